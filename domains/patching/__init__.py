"""Landing a model's patch on a document: whole and in exactly one way, or not at all."""

from domains.patching.landing import land
from domains.patching.outcomes import Landed, Line, Reason, Refused

__all__ = ["Landed", "Line", "Reason", "Refused", "land"]
