"""The losses. A new one is a file here, and a line in `LOSSES`."""

from collections.abc import Callable

from core.dataset.rows import Rows
from core.objective.losses.loss import Loss
from core.objective.losses.squared import Squared, SquaredLog
from core.settings import Settings

StoredLoss = Squared | SquaredLog

# From the training rows, the target's classes and the settings.
LOSSES: dict[str, Callable[[Rows, tuple[str, ...], Settings], Loss]] = {
    "squared": lambda rows, classes, settings: SquaredLog() if settings.target in settings.log else Squared(),
}


def loss_for(rows: Rows, classes: tuple[str, ...], settings: Settings) -> Loss:
    by_default = "logistic" if classes else "squared"
    return LOSSES[by_default if settings.loss == "auto" else settings.loss](rows, classes, settings)
