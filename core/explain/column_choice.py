"""All the usable columns, or the best one alone."""

from core.dataset.cache import remembered
from core.dataset.columns import automatic_features
from core.dataset.dataset import Dataset
from core.explain.section import by_effect
from core.model.fitted import Fitted
from core.settings import AUTO
from core.support.watch import Watch
from core.validation.ladder.single import best_single


def has_one_curve(dataset: Dataset) -> bool:
    """Whether a number is fitted on one number or date, perhaps with a curve for each level of one category."""
    numeric = sum(not feature.is_category for feature in dataset.features)
    return numeric == 1 and len(dataset.features) <= 2 and not dataset.classes


@remembered
def usable_columns(dataset: Dataset) -> tuple[str, ...]:
    """The features that naming only the target would give."""
    if len(dataset.table.frame.columns) == len(dataset.settings.features) + 1:
        return dataset.settings.features
    return tuple(automatic_features(dataset.table, dataset.settings.changed(curve=AUTO))[0])


def best_column(fit: Fitted, watch: Watch) -> str:
    """By validation where the search kept its held-out rows, and otherwise the one that moves the fit most."""
    return best_single(fit.search, watch).name if fit.search.held_out else by_effect(fit.problem)[0].name
