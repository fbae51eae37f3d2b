"""The losses. A new one is a file here, and a line in `LOSSES`."""

from collections.abc import Callable

from core.dataset.rows import Rows
from core.errors import InputError
from core.objective.losses.huber import Huber
from core.objective.losses.logistic import Logistic
from core.objective.losses.loss import Loss
from core.objective.losses.multinomial import Multinomial
from core.objective.losses.poisson import Poisson
from core.objective.losses.squared import Squared, SquaredLog
from core.settings import Settings

StoredLoss = Squared | SquaredLog | Huber | Poisson | Logistic | Multinomial

# From the training rows, the target's classes and the settings.
LOSSES: dict[str, Callable[[Rows, tuple[str, ...], Settings], Loss]] = {
    "squared": lambda rows, classes, settings: SquaredLog() if settings.target in settings.log else Squared(),
    "huber": lambda rows, classes, settings: Huber.of(rows),
    "poisson": lambda rows, classes, settings: Poisson.of(rows, settings.target),
    "logistic": lambda rows, classes, settings: (
        Logistic(labels=classes) if len(classes) == 2 else Multinomial(labels=classes)
    ),
}


def loss_for(rows: Rows, classes: tuple[str, ...], settings: Settings) -> Loss:
    name = settings.loss
    if name == "auto":
        name = "logistic" if classes else "squared"
    if name != "squared" and settings.target in settings.log:
        raise InputError(
            f"Only least squares fits the logarithm of the target. Take {settings.target!r} out of the logarithms, "
            "or use the squared loss."
        )
    return LOSSES[name](rows, classes, settings)
