"""A simulated model behind a real chat API on loopback, for tests and benchmarks."""
