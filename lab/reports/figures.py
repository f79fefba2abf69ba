"""Estimates as text and as bars."""

from lab.estimates import Mean, Rate
from lab.reports.parts import Bar

_DIGITS = {"calls": 1, "tokens": 0, "cost": 4}


def rate_cells(rate: Rate) -> tuple[str, str, str]:
    low, high = rate.interval
    return f"{rate.count:,}", f"{rate.share:.1%}", f"{low:.1%} to {high:.1%}"


def mean_cells(name: str, mean: Mean, sign: str = "") -> tuple[str, str, str]:
    """The total, the mean and its interval."""
    form = f"{sign},.{_DIGITS[name]}f"
    total = format(mean.total, form if name == "cost" else f"{sign},.0f")
    return total, format(mean.mean, form), " to ".join(format(end, form) for end in mean.interval or ())


def bar(rate: Rate) -> Bar:
    return Bar(rate.share, rate.interval)
