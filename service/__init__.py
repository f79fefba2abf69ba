"""What users touch: the REST API, the pages and the command line."""
