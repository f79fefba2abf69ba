"""Rules for tables, their fields and their views."""
