"""What is said to a model, and the shape of its answer."""
