"""The REST API, and the server that also carries the pages."""
