"""The one language of formulas, conditions and references."""
