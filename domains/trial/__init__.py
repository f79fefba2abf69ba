"""The trial build: a base made in memory from a design, to see what it does before anyone builds it."""
