"""What the ladder chose, and why, in words."""

from collections.abc import Sequence

from core.curves.variables import TIMES
from core.objective.losses.poisson import Poisson
from core.objective.losses.squared import SquaredLog
from core.support.wording import counted, figure
from core.validation.ladder.climb import Rung
from core.validation.ladder.pieces import BENT, Shapes
from core.validation.search import Scored, Search

_MOST_NAMED = 3


def label_of(rung: Rung, shapes: Sequence[Shapes]) -> str:
    curves, products = _curves(rung, shapes), _products(rung, shapes)
    if not curves and not products:
        return "a linear model with ridge"
    extras = [counted(len(names), noun) for names, noun in ((curves, "curve"), (products, "product")) if names]
    return f"a model with {' and '.join(extras)}"


def story_of(search: Search, rung: Rung | None, shapes: Sequence[Shapes], *, is_named: bool) -> str:
    chosen = search.chosen
    if chosen.degree == 0:
        return f"No lines, curves or products did clearly better on held-out rows than {search.baseline_name}."
    return f"{_what(search, rung, shapes)} {_why(search, is_named)}".strip()


def notes_on(left_out: Sequence[str], rows_searched: int, rows: int) -> tuple[str, ...]:
    notes = []
    if left_out:
        notes.append(f"The model had no room for the terms of {_listed(left_out)}, and kept those that do more.")
    if rows_searched < rows:
        notes.append(f"The terms were chosen and scored on {rows_searched:,} of the rows, and fitted on all {rows:,}.")
    return tuple(notes)


def _what(search: Search, rung: Rung | None, shapes: Sequence[Shapes]) -> str:
    candidate = search.chosen.candidate
    scale = ""
    if isinstance(candidate.loss, SquaredLog | Poisson):
        scale = ", with effects that multiply" + (" a count" if isinstance(candidate.loss, Poisson) else "")
    if rung is None:
        shape = "a plain line in each feature" if candidate.degree == 1 else f"a polynomial of {candidate.label}"
        return f"The model is {shape}{scale}."
    curves, products = _curves(rung, shapes), _products(rung, shapes)
    noun = "curves" if len(curves) > 1 else "a curve"
    clauses = [f"has {noun} for {_listed(curves)}"] if curves else ["is a line in each feature, held back by ridge"]
    if products:
        clauses.append(f"has the product{'s' if len(products) > 1 else ''} {_listed(products)}")
    return f"The model {', and '.join(clauses)}{scale}."


def _why(search: Search, is_named: bool) -> str:
    chosen = search.chosen
    place = search.scored.index(chosen)
    lines = [each for each in search.scored[1:place] if each.is_scored and each.degree != 0]
    plainest = [each for each in lines if each.degree == 1 or each.candidate.changes.get("rung") == "lines"]
    if plainest and chosen.degree != 1 and chosen.candidate.changes.get("rung") != "lines":
        rival = min(plainest, key=lambda each: each.validation_error)
        return f"On held-out rows, {_gain(search, chosen, rival)} than that of lines alone."
    return "" if is_named else "Nothing more elaborate did clearly better on held-out rows."


def _gain(search: Search, chosen: Scored, rival: Scored) -> str:
    ours, theirs = (float(search.loss.readable(each.validation_error)) for each in (chosen, rival))
    ratio = ours / (theirs or 1.0)
    return f"its {search.loss.error_name} is {figure(100 * abs(1 - ratio), 2)}% {'lower' if ratio < 1 else 'higher'}"


def _curves(rung: Rung, shapes: Sequence[Shapes]) -> list[str]:
    """The strongest first. A date's month, weekday or hour counts as a curve."""
    names = [
        shapes[piece.owners[0]].variable.part
        for piece in rung.by_strength
        if piece.kind in BENT or (len(piece.owners) == 1 and shapes[piece.owners[0]].variable.is_calendar)
    ]
    return list(dict.fromkeys(names))


def _products(rung: Rung, shapes: Sequence[Shapes]) -> list[str]:
    pairs = dict.fromkeys(piece.owners for piece in rung.by_strength if len(piece.owners) > 1)
    return [TIMES.join(shapes[owner].variable.part for owner in pair) for pair in pairs]


def _listed(names: Sequence[str]) -> str:
    named = list(names) if len(names) <= _MOST_NAMED + 1 else [*names[:_MOST_NAMED], f"{len(names) - _MOST_NAMED} more"]
    return " and ".join(filter(None, [", ".join(named[:-1]), named[-1]]))
