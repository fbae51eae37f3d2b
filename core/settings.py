"""Each setting's name, default and range, once. Flags, widgets and links derive from this."""

import difflib
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, fields, replace
from typing import Any, Literal

from core.errors import InputError
from core.limits import MAX_DEGREE
from core.support.spec import Spec

AUTO: Literal["auto"] = "auto"
Auto = Literal["auto"]
COLUMN = "a column's name"
NAMED_CURVES = (
    "logarithmic",
    "power",
    "power-baseline",
    "exponential",
    "exponential-to-zero",
    "exponential-plateau",
    "two-phase-decay",
    "saturation",
    "logistic-growth",
    "logistic-baseline",
    "sigmoid",
    "sigmoid-5",
    "peak",
    "sinusoid",
)
FORMATS = ("python", "excel", "sql", "javascript", "c", "java", "latex")  # of exports
LEVEL = 0.95  # of intervals


def _setting(default: Any, label: str, help: str, kind: type = str, *words: str, **more: Any) -> Any:
    return field(default=default, metadata={"spec": Spec(label, help, kind, words, **more)})


# fmt: off
@dataclass(frozen=True)
class Settings:
    target: str = _setting("", "Target", "The column to predict: y.", holds=COLUMN)
    features: tuple[str, ...] = _setting((), "Features", "The columns to predict it from: x.", many=True, holds=COLUMN)

    curve: str = _setting(
        AUTO, "Curve", "The shape to fit. Auto compares them on held-out rows, and takes the simplest that does well.",
        str, AUTO, "polynomial", "spline", "additive", "seasonal", *NAMED_CURVES)
    formula: str = _setting(
        "", "Formula", "Your own curve, such as a*exp(-b*x) + c. A name that is no column is a parameter.",
        holds="a formula")
    parameters: str = _setting(
        "", "Starts, bounds and fixed values", "None is needed. a ~ 2 starts a, 0 < b < 5 bounds b, and c = 0 fixes c.",
        holds="starts, bounds or fixed values")
    rung: str = _setting(
        AUTO, "Terms", "How far an additive model goes: lines, a smooth curve for each feature, or products too.",
        str, AUTO, "lines", "curves", "products")
    season: str = _setting(
        AUTO, "Season", "The period over which a series repeats.", str, AUTO, "none", "year", "week", "day")
    log: tuple[str, ...] = _setting(
        (), "Logarithms", "The columns to take the logarithm of, the target included.", many=True, holds=COLUMN)
    empty_cells: str = _setting(
        AUTO, "Empty cells", "Fill a feature's empty cell, or drop its row. Auto fills when it chooses among features.",
        str, AUTO, "fill", "drop")

    loss: str = _setting(
        AUTO, "Loss", "The price of a miss. Huber resists outliers, Poisson is for counts, and logistic for classes.",
        str, AUTO, "squared", "huber", "poisson", "logistic")
    positive: str = _setting(
        "", "Positive class", "The class that counts as yes. By default yes, true or 1, else the rarer one.",
        holds="a class")
    threshold: float = _setting(
        0.5, "Threshold", "The probability from which a row counts as the positive class.", float, low=0, high=1)
    weights: str = _setting("", "Weights", "A column that says how much each row counts.", holds=COLUMN)
    sd: str = _setting("", "SD", "A column with each y's standard deviation. A row counts as 1/SD².", holds=COLUMN)
    weighting: str = _setting(
        "none", "Weighting", "Weights from the values themselves, for a spread that grows with them.",
        str, "none", "1/x", "1/x2", "1/y", "1/y2")

    degree: int | Auto = _setting(
        AUTO, "Degree", "1 is a line, 2 a parabola, 0 the mean. Auto takes the simplest that validation supports.",
        int, AUTO, low=0, high=MAX_DEGREE)
    intercept: bool = _setting(True, "Intercept", "Without it, the curve goes through the origin.", bool)
    products: bool = _setting(True, "Products of features", "From degree 2, also use terms such as a·b.", bool)
    per_level: bool = _setting(
        False, "A curve per level", "Each level of a category gets its own curve, not only a shift.", bool)
    scaling: str = _setting(
        "standard", "Scaling", "Standard gives every term mean 0 and spread 1. None uses the raw powers of x.",
        str, "standard", "none")

    penalty: str = _setting(
        "none", "Penalty", "Holds coefficients back, against overfitting. Ridge shrinks them; lasso sets some to zero.",
        str, "none", "ridge", "lasso", "elastic-net")
    lambda_: float | Auto = _setting(
        AUTO, "Strength λ", "How hard the penalty pulls. Auto takes the strongest that validation supports.",
        float, AUTO, low=0)
    l1_ratio: float = _setting(
        0.5, "L1 share", "Elastic net's mix: 0 is ridge and 1 is lasso.", float, low=0, high=1)

    optimizer: str = _setting(
        AUTO, "Optimizer", "Auto always ends at the optimum. With any other, the model is where the descent stops.",
        str, AUTO, "batch", "mini-batch", "sgd")
    learning_rate: float | Auto = _setting(
        AUTO, "Learning rate", "The size of each step, α. Too small crawls; too large diverges.",
        float, AUTO, low=1e-100)
    max_iterations: int | Auto = _setting(
        AUTO, "Iterations", "The most steps to take. In textbook mode, exactly this many.",
        int, AUTO, low=1, high=10**8)
    textbook: bool = _setting(
        False, "Textbook mode", "Raw x, plain steps, a zero start and exactly the steps asked for, as in a course.",
        bool)
    precondition: bool = _setting(
        True, "Preconditioning", "Steps in coordinates that make the cost a round bowl. The optimum is the same.", bool)
    update: str = _setting(
        "plain", "Update rule", "Momentum remembers past gradients. Adam also sizes each coefficient's step.",
        str, "plain", "momentum", "adam")
    momentum: float = _setting(
        0.9, "Momentum β", "The share of the last step that carries over.", float, low=0, high=0.999)
    schedule: str = _setting(
        AUTO, "Rate schedule", "Auto keeps the rate constant, but lets the automatic rate of noisy steps decay.",
        str, AUTO, "constant", "decaying")
    batch_size: int = _setting(32, "Batch size", "Rows in each mini-batch step.", int, low=1, high=10**9)
    start: tuple[float, ...] | str = _setting(
        "zero", "Start", "zero, random, or θ₀, θ₁, … on the terms as scaled. One value fills all.",
        float, "zero", "random", many=True)
    gradient_tolerance: float = _setting(
        0.0, "Gradient tolerance", "Stop once every component of the gradient in θ is below this. 0 is off.",
        float, low=0)
    step_tolerance: float = _setting(
        0.0, "Step tolerance", "Stop after a step in θ shorter than this. 0 is off.", float, low=0)
    cost_tolerance: float = _setting(
        0.0, "Cost tolerance", "Stop once the cost changes by less than this. 0 is off.", float, low=0)

    cv: str = _setting(
        AUTO, "Validation", "How rows are held out. Auto: forward for time, leave-one-out under 50 rows, else k-fold.",
        str, AUTO, "k-fold", "leave-one-out", "holdout", "forward")
    groups: str = _setting(
        AUTO, "Held out together", "Rows with one value in this column share a fold. Auto finds replicates and ids.",
        str, AUTO, "none", holds=COLUMN)
    folds: int = _setting(10, "Folds", "How many groups of rows are held out in turn.", int, low=2, high=100)
    holdout_share: float = _setting(
        0.2, "Holdout share", "The share of rows that each holdout keeps back.", float, low=0.05, high=0.9)
    repeats: int = _setting(5, "Repeats", "How many random holdouts are scored.", int, low=1, high=100)
    test_share: float = _setting(
        0.0, "Test share", "The share of rows put aside for a final score. No choice and no fit sees them.",
        float, low=0, high=0.5)
    seed: int = _setting(0, "Seed", "Fixes every shuffle and random start.", int, low=0, high=2**32 - 1)
    # fmt: on

    def __post_init__(self) -> None:
        for name, spec in SPECS.items():
            value = getattr(self, name)
            object.__setattr__(self, name, getattr(Settings, name) if value is None else spec.check(value))
        if self.penalty == "none" and self.lambda_ not in (AUTO, 0):
            raise InputError("λ has no effect without a penalty. Name one: ridge, lasso or elastic-net.")
        if self.update != "plain" and (reason := self.why_only_plain_updates):
            raise InputError(reason)
        if sum(map(bool, (self.weights, self.sd, self.weighting != "none"))) > 1:
            raise InputError("Weights, SD and weighting each set the rows' weights. Use one of them.")
        self._settle_curve()

    def _settle_curve(self) -> None:
        if self.formula and self.curve != AUTO:
            raise InputError("A formula is a curve of its own. Give a curve or a formula, and not both.")
        needing = [name for name in self._not_for(self.shape) if getattr(self, name) != getattr(Settings, name)]
        if needing and self.shape != AUTO:
            raise InputError(f"{SPECS[needing[0]].label} is a setting of the polynomial. Leave it or the curve out.")
        if needing or (self.textbook and self.shape == AUTO):
            object.__setattr__(self, "curve", "polynomial")

    @staticmethod
    def _not_for(shape: str) -> tuple[str, ...]:
        """The settings that mean nothing to a curve."""
        if shape == "polynomial":
            return ()
        return _OF_POLYNOMIAL if shape in ("spline", "additive") else (*_OF_POLYNOMIAL, "penalty")

    def named(self, **keywords: Any) -> "Settings":
        """With the settings that a flag or a keyword names. One that belongs to a method selects that method."""
        given = {name: value for name, value in keywords.items() if value is not None}
        implied = dict(_BELONGS_TO[name] for name in given if name in _BELONGS_TO)
        if self.shape == AUTO and "formula" not in given and given.keys() & _SELECTING_POLYNOMIAL:
            implied["curve"] = "polynomial"
        return self.changed(**implied | given)

    def changed(self, **changes: Any) -> "Settings":
        """With these changes. Any other setting that would no longer make sense gives way."""
        _check_names(changes)
        changes = {name: SPECS[name].check(value) for name, value in changes.items()}
        moved = {name for name, value in changes.items() if value != getattr(self, name)}
        implied: dict[str, Any] = {}
        if "curve" in changes or changes.get("formula"):
            shape = "formula" if changes.get("formula") else changes["curve"]
            implied |= DEFAULTS.pick(("curve", "formula", *self._not_for(shape)))
            if shape == AUTO:
                implied["textbook"] = False
            if shape != self.shape:
                implied |= DEFAULTS.pick(("parameters", "rung"))
        elif moved & set(self._not_for(self.shape)):
            implied |= {"curve": "polynomial", "formula": "", "parameters": ""}
        if "penalty" in moved or (implied | changes).get("penalty") == "none":
            implied["lambda_"] = AUTO
        if changes.get("optimizer") == AUTO:
            implied |= DEFAULTS.pick(STEERING)
        if changes.get("textbook"):
            implied |= DEFAULTS.pick(("schedule", *STOP_RULES))
        if any(changes.get(name, "none") not in ("", "none") for name in _OF_WEIGHTS):
            implied |= DEFAULTS.pick(_OF_WEIGHTS)
        if "target" in moved and self.target:
            implied |= DEFAULTS.pick(("loss", "positive", "threshold"))
            implied["features"] = [self.target if name == changes["target"] else name for name in self.features]
        new = self.but(**implied | changes | {"update": "plain"})
        kept_update = "plain" if new.why_only_plain_updates else implied.get("update", self.update)
        return new.but(update=changes.get("update", kept_update))

    def but(self, **changes: Any) -> "Settings":
        """With exactly these changes."""
        _check_names(changes)
        pairs = ((value, getattr(self, name)) for name, value in changes.items())
        is_same = all(type(new) is type(old) and new == old for new, old in pairs)
        return self if is_same else replace(self, **changes)

    def pick(self, names: Iterable[str]) -> dict[str, Any]:
        return {name: getattr(self, name) for name in names}

    def as_json(self) -> dict[str, Any]:
        return {
            public_name(name): list(value) if isinstance(value, tuple) else value
            for name, value in self.pick(SPECS).items()
        }

    @classmethod
    def from_json(cls, stored: Mapping[str, Any]) -> "Settings":
        if missing := [public_name(name) for name in SPECS if public_name(name) not in stored]:
            raise InputError(f"The setting {missing[0]!r} is missing.")
        return cls(**{name: stored[public_name(name)] for name in SPECS})

    @property
    def shape(self) -> str:
        """The curve in effect, which may be a formula."""
        return "formula" if self.formula else self.curve

    @property
    def without_descent(self) -> "Settings":
        """All that decides which model is chosen, and nothing of how it is reached."""
        return self.but(**DEFAULTS.pick(DESCENT), **({"scaling": "none"} if self.is_raw_polynomial else {}))

    @property
    def is_raw_polynomial(self) -> bool:
        return self.curve == "polynomial" and not self.standardised

    @property
    def l1_share(self) -> float:
        return {"lasso": 1.0, "elastic-net": self.l1_ratio}.get(self.penalty, 0.0)

    @property
    def why_only_plain_updates(self) -> str:
        if self.textbook:
            return "Textbook mode takes plain steps. Turn it off to use momentum or Adam."
        if self.l1_share:
            return "Lasso and elastic net take plain proximal steps. Use ridge or no penalty with momentum or Adam."
        return ""

    @property
    def why_no_preconditioning(self) -> str:
        if self.textbook:
            return "Textbook mode takes plain steps, with no preconditioning."
        if self.l1_share:
            return "Lasso and elastic net step in the terms' own coordinates, with no preconditioning."
        return ""

    @property
    def preconditioned(self) -> bool:
        return self.precondition and not self.why_no_preconditioning

    @property
    def standardised(self) -> bool:
        return self.scaling == "standard" and not self.textbook

    @property
    def has_stop_rule(self) -> bool:
        return bool(self.gradient_tolerance or self.step_tolerance or self.cost_tolerance)

    @property
    def method(self) -> str:
        """The optimizer in effect: steering the descent by hand selects batch."""
        steered = self.pick(STEERING) != DEFAULTS.pick(STEERING)
        return "batch" if self.optimizer == AUTO and steered else self.optimizer


def _check_names(names: Iterable[str]) -> None:
    for name in set(names) - SPECS.keys():
        nearest = difflib.get_close_matches(name, SPECS, n=1)
        raise InputError(f"There is no setting {name!r}." + (f" Did you mean {nearest[0]!r}?" if nearest else ""))


def public_name(name: str) -> str:
    return name.rstrip("_")


SPECS: dict[str, Spec] = {each.name: each.metadata["spec"] for each in fields(Settings)}

STOP_RULES = ("gradient_tolerance", "step_tolerance", "cost_tolerance")
STEERING = ("learning_rate", "max_iterations", "textbook", "update", "schedule", "start", *STOP_RULES)
DESCENT = ("optimizer", "precondition", "momentum", "batch_size", *STEERING)
_OF_POLYNOMIAL = ("degree", "intercept", "products", "scaling")
_OF_WEIGHTS = ("weights", "sd", "weighting")
_SELECTING_POLYNOMIAL = {*_OF_POLYNOMIAL, "per_level", "penalty", "lambda_", "l1_ratio", *DESCENT}
_BELONGS_TO = {
    "l1_ratio": ("penalty", "elastic-net"),
    "batch_size": ("optimizer", "mini-batch"),
    "momentum": ("update", "momentum"),
    "holdout_share": ("cv", "holdout"),
    "repeats": ("cv", "holdout"),
}
# These leave the rows, their encoding and their folds as they are.
AFTER_THE_ROWS = (*_SELECTING_POLYNOMIAL, "parameters", "rung", "threshold")

DEFAULTS = Settings()
