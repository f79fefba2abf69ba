"""The record: every job, result and ledger, in SQLite or PostgreSQL. Its functions each work within a transaction."""
