"""Readers, which turn either format into the same tree of items."""
