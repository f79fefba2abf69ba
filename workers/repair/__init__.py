"""The repair of one document."""
