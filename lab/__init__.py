"""Offline work on datasets and recorded runs."""
