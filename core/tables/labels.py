"""A column of text → a category, where its values recur."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from core.support.threads import in_threads
from core.tables.grid import Column
from core.tables.names import folded, tidied
from core.tables.spelling import MISSING_LOWERCASE, are_missing
from core.tables.strings import BATCH, Strings, stripped

FEW_LEVELS = 50  # so few are a category even if most occur once
ANSWERS = {"y", "n", "yes", "no", "t", "f", "true", "false", "m", "male", "female"}


def parse_labels(text: Strings) -> Column:
    if len(text) > BATCH and len(text[:BATCH].unique()) > 0.98 * BATCH:  # ids or remarks, not worth counting
        return Column(as_str(text := stripped(text), are_missing(text)))
    encoded = pa.chunked_array(in_threads(pc.dictionary_encode, text.chunks)).combine_chunks()
    codes = encoded.indices.to_numpy().astype(np.intp)  # or NumPy converts them at each use
    spellings = list(map(tidied, stripped(encoded.dictionary).to_pylist()))
    counts: Counter[str] = Counter()
    for spelling, count in zip(spellings, np.bincount(codes).tolist(), strict=True):
        counts[spelling] += count
    words = [spelling for spelling in counts if spelling.lower() not in MISSING_LOWERCASE]
    marks = counts.keys() - words
    counts = Counter({label: counts[label] for label in [*words, *(mark for mark in marks if _is_level(mark, words))]})

    level_of = _merged_by_case(counts)
    levels, total = sorted(set(level_of.values())), counts.total()
    if not levels or len(levels) == total > 1 or len(levels) > max(FEW_LEVELS, total / 2):
        return Column(as_str(stripped(text), np.array([spelling not in counts for spelling in spellings])[codes]))
    places = pd.Index(levels, dtype="str")
    new_codes = places.get_indexer([level_of.get(spelling) for spelling in spellings])
    return Column(pd.Categorical.from_codes(new_codes.astype(np.min_scalar_type(-len(levels)))[codes], places))


def as_str(text: Strings, is_missing: np.ndarray) -> pd.api.extensions.ExtensionArray:
    return pd.array(pc.if_else(is_missing, None, text) if is_missing.any() else text, dtype="str")


def _is_level(mark: str, words: list[str]) -> bool:
    """A missing mark is a level where it looks like the others: None beside Mild, NA beside EU, and - beside +."""
    if mark in ("NA", "Na"):
        code = "[A-Z]{2,5}" if mark == "NA" else "[A-Z][a-z]?"
        alike = sum(bool(re.fullmatch(code, word)) and word.lower() not in ANSWERS - {"f", "n"} for word in words)
        return alike > len(words) / 2
    return mark.lower() in ("none", "nil") or (mark in ("-", "--", "–") and "+" in words)


def _merged_by_case(counts: Counter[str]) -> dict[str, str]:
    """Spellings of a word are one level, named by the commonest. In symbols such as AA and Aa, case is the meaning."""
    groups = defaultdict(list)
    for spelling, _ in counts.most_common():
        groups[spelling.casefold()].append(spelling)

    def is_symbol(key: str, spellings: list[str]) -> bool:
        is_genotype = re.fullmatch(r"(?:([a-z])[/|]?\1[ /_-]?){1,8}", key)
        is_habitual = 4 * counts[spellings[1]] > counts[spellings[0]]  # a slip of the shift key is rare
        return bool(is_genotype) or (len(key) <= 2 and key not in ANSWERS and is_habitual)

    return {
        spelling: spelling if len(spellings) == 1 or is_symbol(key, spellings) else spellings[0]
        for key, spellings in groups.items()
        for spelling in spellings
    }


def level_codes(column: pd.Series, levels: Sequence[str]) -> np.ndarray:
    """Each value's place among the levels, or -1. Case matters only where it tells two levels apart."""
    exact = {tidied(level): place for place, level in enumerate(levels)}
    loose: dict[str, int] = {}
    for place, key in enumerate(map(_loosely, levels)):
        loose[key] = -1 if key in loose else place
    codes, values = pd.factorize(column)
    return np.array([*(exact.get(tidied(str(value)), loose.get(_loosely(value), -1)) for value in values), -1])[codes]


def _loosely(label: object) -> str:
    """4.0 is the level 4, and 2134 is 02134 after a program has taken it for a number."""
    return re.sub(r"^(-?)0*([1-9][0-9]*+|0)(?:\.0)?$", r"\1\2", folded(str(label)))
