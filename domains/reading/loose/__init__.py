"""Reads what is sure from the parts of a SpecDoc that are not in the standard form."""
