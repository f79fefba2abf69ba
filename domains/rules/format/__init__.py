"""Rules for what a builder cannot read, and for the order of a plan."""
