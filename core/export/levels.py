"""Every way in which a level may be written, since an export cannot call the table's reader."""

import re
from collections import Counter
from dataclasses import dataclass

from core.dataset.features import Feature

NO_LEVEL = -1
_TRUTHS = {"true": "1", "false": "0"}


@dataclass(frozen=True)
class Spelling:
    text: str
    level: int
    is_exact: bool = False  # its case tells it from another level


def spellings(feature: Feature) -> list[Spelling]:
    """A text that is not among them counts as `feature.other`."""
    keys = Counter(map(_key, [*feature.levels, *feature.pooled]))
    listed = [Spelling(text, level, keys[_key(text)] > 1) for level, text in enumerate(feature.levels)]
    if feature.other is not None:
        listed += [Spelling(text, feature.other, True) for text in feature.pooled if keys[_key(text)] > 1]
    stored = [Spelling(text, level) for level, each in enumerate(feature.levels) for text in _as_stored(_key(each))]
    copies = Counter(each.text for each in stored)
    listed += [each for each in stored if each.text not in keys and copies[each.text] == 1]
    if feature.fill is None:
        return listed if feature.other is None else [*listed, Spelling("", NO_LEVEL)]
    return [*listed, Spelling("", int(feature.fill))]


def _key(text: str) -> str:
    return " ".join(text.casefold().split())


def _as_stored(key: str) -> list[str]:
    """What a program makes of a level that it takes for a number or a truth value: 02134 is 2134, or 2134.0."""
    if whole := re.fullmatch(r"(-?)0*(\d+)(\.0*)?", _TRUTHS.get(key, key)):
        return [whole[1] + whole[2], whole[1] + whole[2] + ".0"]
    return [key.rstrip("0")] if re.fullmatch(r"-?\d+\.\d+", key) else []
