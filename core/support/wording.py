"""Numbers as a person reads them."""

import math


def figure(value: float | None, digits: int = 4) -> str:
    """A few significant digits, with no exponent at everyday sizes."""
    if value is None or not math.isfinite(value):
        return "–"
    short = float(f"{value:.{digits}g}")
    return f"{short:,.12g}" if 1e-4 <= abs(short) < 1e12 else f"{short:.{digits}g}"


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"
