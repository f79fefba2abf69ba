"""Rules for roles and their grants."""
