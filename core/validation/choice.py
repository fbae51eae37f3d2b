"""Which search the settings and the table call for."""

from core.dataset.cache import remembered
from core.dataset.dataset import Dataset
from core.settings import Settings
from core.support.watch import Watch
from core.validation.search import Search
from core.validation.sweep import choose_polynomial


def choose(dataset: Dataset, settings: Settings, watch: Watch) -> Search:
    """Its `chosen` is the model to fit."""
    return _choose(dataset, settings.without_descent, watch)


@remembered
def _choose(dataset: Dataset, settings: Settings, watch: Watch) -> Search:
    return choose_polynomial(dataset, settings, watch)
