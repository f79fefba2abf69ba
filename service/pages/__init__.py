"""What a browser shows: rendered on the server, with nothing loaded from elsewhere."""
