"""Whether a table is first shown with all its usable columns, or with one."""

from core.dataset.dataset import Dataset
from core.support.watch import Watch
from core.validation.choice import choose
from core.validation.ladder.search import Ladder
from core.validation.ladder.single import best_single
from core.validation.search import Search

_CLEARLY_LESS = 0.9  # of the error that one feature leaves


def all_or_best_one(every: Dataset, likeliest: str, watch: Watch) -> Dataset:
    """`every` has all usable columns, and `likeliest` is a guess at the best one, from names and correlations."""
    if every.settings.features == (likeliest,):
        return every

    def only(name: str) -> Dataset:
        return every.under(every.settings.but(features=[name]))

    search = choose(every, every.settings, watch)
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


def _unexplained(search: Search) -> float:
    return 1 - (search.skill(search.chosen) or 0.0)
