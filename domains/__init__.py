"""The design and all that can be decided about it exactly. No I/O and no model."""
