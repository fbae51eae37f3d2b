"""Which search the settings and the table call for."""

from core.dataset.cache import remembered
from core.dataset.dataset import Dataset
from core.settings import AUTO, Settings
from core.support.watch import Watch
from core.validation import one_feature, splines
from core.validation.ladder import search as ladder
from core.validation.search import Search
from core.validation.series import search as series
from core.validation.sweep import choose_polynomial


def choose(dataset: Dataset, settings: Settings, watch: Watch) -> Search:
    """Its `chosen` is the model to fit."""
    return _choose(dataset, settings.without_descent, watch)


@remembered
def _choose(dataset: Dataset, settings: Settings, watch: Watch) -> Search:
    if series.is_series(dataset, settings):
        search = series.search(dataset, settings, watch, _ordinary)
    else:
        search = _ordinary(dataset, settings, watch)
    return series.with_horizon(search, dataset)


def _ordinary(dataset: Dataset, settings: Settings, watch: Watch) -> Search:
    if one_feature.applies(dataset, settings):
        return one_feature.search(dataset, settings, watch)
    if settings.shape == "spline" and splines.has_one_curve(dataset):
        return splines.search(dataset, settings, watch)
    is_for_ladder = dataset.classes or len(dataset.features) > 1
    if settings.shape in ("spline", "additive") or (settings.shape == AUTO and is_for_ladder):
        return ladder.search(dataset, settings, watch)
    return choose_polynomial(dataset, settings, watch)
