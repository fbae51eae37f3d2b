"""A series' model in words."""

import math

from core.curves.season import adjective
from core.support.wording import counted
from core.validation.series.regression import Regression


def label(regression: Regression) -> str:
    trend = "a trend" if regression.structure.wander or regression.has_drift else "a level"
    return f"{trend} with {_seasons(regression) or 'no season'}"


def story(regression: Regression) -> str:
    structure = regression.structure
    if structure.wander:
        fading = "goes on with a slope that fades" if regression.has_drift else "levels off"
        sentences = [f"The trend bends with the data, and after the last row it {fading}."]
    elif regression.has_drift:
        sentences = ["The trend changes at a steady rate." if structure.is_log else "The trend is a straight line."]
    else:
        sentences = ["The rows show no trend."]
    if seasons := _seasons(regression):
        is_one = len(structure.seasons) == 1
        growing = f", which grow{'s' if is_one else ''} with the level" if structure.is_log else ""
        sentences.append(f"There {'is' if is_one else 'are'} {seasons}{growing}.")
    if math.isfinite(regression.half_life):
        name, period = max(structure.seasons.items(), key=lambda season: season[1])
        age = counted(round(regression.half_life / period), name if name.isalpha() else "season")
        sentences.append(f"Its latest shape forecasts best, so a row counts half as much for every {age} of its age.")
    return " ".join(sentences)


def _seasons(regression: Regression) -> str:
    names = [adjective(name) for name in regression.structure.seasons]
    if len(names) > 1:
        return f"{', '.join(names[:-1])} and {names[-1]} seasons"
    return f"a {names[0]} season" if names else ""
