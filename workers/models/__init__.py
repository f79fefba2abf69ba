"""Calling models: the client, its limits, and the ledger."""
