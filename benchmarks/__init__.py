"""Benchmarks, and the simulated model that they and the tests run against."""
