"""From either format to the other."""

from domains.converting.conversion import convert

__all__ = ["convert"]
