"""Whether a table is first shown with all its usable columns, or with one."""

import pandas as pd

from core.dataset.dataset import Dataset
from core.settings import AUTO
from core.support.watch import Watch
from core.validation.choice import choose
from core.validation.ladder.search import Ladder
from core.validation.ladder.single import best_single
from core.validation.search import Search

_CLEARLY_LESS, _FAR_LESS = 0.9, 0.4  # of the error that the other leaves
_FEW_FEATURES, _FEW_ROWS = 5, 100


def all_or_best_one(every: Dataset, likeliest: str, watch: Watch) -> Dataset:
    """`every` has all usable columns, and `likeliest` is a guess at the best one, from names and correlations."""
    if every.settings.features == (likeliest,):
        return every

    def only(name: str) -> Dataset:
        return every.under(every.settings.but(features=[name]))

    search = choose(every, every.settings, watch)
    if alone := better_alone(search, watch):
        return alone.dataset
    if not search.beats_baseline:
        return only(likeliest if likeliest in every.settings.features else every.settings.features[0])
    if isinstance(search, Ladder):
        best = best_single(search, watch)
        return every if best.all_do_better else only(best.name)
    if likeliest not in every.settings.features:
        return every
    single = only(likeliest)
    return (
        every if _unexplained(search) < _CLEARLY_LESS * _unexplained(choose(single, single.settings, watch)) else single
    )


def better_alone(search: Search, watch: Watch) -> Search | None:
    """On few rows, one feature's named curve can do far better than any model of several, whose curves are splines."""
    dataset, rows = search.dataset, search.dataset.training
    numeric = [place for place, feature in enumerate(dataset.features) if feature.kind == "number"]
    if not numeric or not 1 < len(dataset.features) <= _FEW_FEATURES or len(rows) > _FEW_ROWS or dataset.classes:
        return None
    ranks = pd.DataFrame(rows.x[numeric].T).rank()
    closeness = ranks.corrwith(pd.Series(rows.y).rank()).abs().fillna(0.0).to_numpy()
    single = dataset.under(
        dataset.settings.changed(features=[dataset.features[numeric[closeness.argmax()]].name], curve=AUTO)
    )
    alone = choose(single, single.settings, watch)
    is_far_better = _unexplained(alone) < _FAR_LESS * min(_unexplained(search), 1.0)
    return alone if alone.beats_baseline and is_far_better else None


def _unexplained(search: Search) -> float:
    r2 = getattr(search.honest, "r2", None)
    return 1 - ((search.skill(search.chosen) if r2 is None else r2) or 0.0)
