"""The curves that have a name, each with the parameters and the figures of its own field."""

from dataclasses import dataclass, field
from functools import lru_cache

from core.curves.expression import Expression, call, input_at, parameter_at
from core.curves.formula import Derived, Formula, Parameter
from core.curves.parser import parse
from core.dataset.features import Feature
from core.errors import InputError


@dataclass(frozen=True, eq=False)
class Named:
    """In its formulas, t is x counted from the start of the data where zero is far away, as it is for years."""

    name: str
    label: str
    formula: str
    parameters: str
    positive: str = ""  # the parameters that cannot be negative, which keeps any pole out of the range
    derived: dict[str, str] = field(default_factory=dict)
    condition: str = ""  # stays positive
    inverse: str = ""  # where x stands twice; any other tree is undone step by step
    usually: str = ""  # further bounds, for when nobody asked for this curve
    needs: str = ""  # of x: a key of `_NEEDS`

    def suits(self, feature: Feature) -> bool:
        return _NEEDS[self.needs](feature)

    def curve(self, feature: Feature, place: int, on_logs: bool = False) -> Formula:
        """Where the loss wants log y, it is the logarithm of the same curve, so the parameters keep their meaning.

        The logarithmic curve is the exception: log y = a + b·log x is what its user asks for.
        """
        origin = feature.low if is_far_from_zero(feature) else 0.0
        return _built(self, place, origin, on_logs and self.name != "logarithmic")


def is_far_from_zero(feature: Feature) -> bool:
    return min(abs(feature.low), abs(feature.high)) > 3 * (feature.high - feature.low)


def _is_dose(feature: Feature) -> bool:
    is_year = feature.low >= 1500 and feature.high <= 2500
    return feature.kind == "number" and feature.low >= 0 and not (feature.log or is_year)


_NEEDS = {
    "": lambda feature: True,
    "above zero": lambda feature: feature.low > 0,
    "zero or more": lambda feature: feature.low >= 0,
    "a dose": _is_dose,
    "no dose": lambda feature: not _is_dose(feature),
}
_TIMES = {"half-life": "-log(2)/rate", "doubling time": "log(2)/rate"}
_STEP = "bottom + (top - bottom)/(1 + exp(-slope*(x - midpoint)))"
_SIGMOID, _FIVE = "the four-parameter sigmoid", "the five-parameter sigmoid"

# fmt: off
NAMED = (
    Named("logarithmic", "the logarithmic curve", "a + b*log(x)", "a b", needs="above zero",
          derived={"change per doubling": "b*log(2)"}),
    Named("power", "the power law", "a*x^b", "a b", needs="zero or more", derived={"factor per doubling": "2^b"}),
    Named("power-baseline", "the power law with a baseline", "baseline + a*x^b", "a b baseline", needs="zero or more",
          usually="b > 0"),
    Named("exponential-to-zero", "the exponential", "initial*exp(rate*t)", "initial rate", derived=_TIMES),
    Named("exponential-plateau", "the exponential with a plateau", "plateau + (initial - plateau)*exp(rate*t)",
          "initial rate plateau", derived=_TIMES),
    Named("two-phase-decay", "the two-phase decay", "fast*exp(-k_fast*t) + slow*exp(-k_slow*t)",
          "fast k_fast slow k_slow", positive="k_fast k_slow", condition="k_fast - k_slow",
          derived={"fast half-life": "log(2)/k_fast", "slow half-life": "log(2)/k_slow"}),
    Named("saturation", "the saturation curve", "Vmax*x/(Km + x)", "Vmax Km", positive="Km", needs="zero or more",
          inverse="Km*y/(Vmax - y)", derived={"Vmax/Km": "Vmax/Km"}),
    Named("logistic-growth", "logistic growth", "capacity/(1 + exp(-rate*(x - midpoint)))", "capacity rate midpoint",
          derived={"doubling time": "log(2)/rate"}),
    Named("logistic-baseline", "the logistic curve with a baseline", _STEP, "bottom top midpoint slope",
          condition="top - bottom"),
    Named("sigmoid", _SIGMOID, "bottom + (top - bottom)/(1 + (EC50/x)^slope)", "bottom top EC50 slope",
          positive="EC50", condition="top - bottom", needs="a dose"),
    Named("sigmoid", _SIGMOID, _STEP, "bottom top midpoint slope", condition="top - bottom", needs="no dose"),
    Named("sigmoid-5", _FIVE, "bottom + (top - bottom)/(1 + (C/x)^slope)^asymmetry", "bottom top C slope asymmetry",
          positive="C asymmetry", condition="top - bottom", needs="zero or more",
          derived={"EC50": "C/(2^(1/asymmetry) - 1)^(1/slope)"}),
    Named("sigmoid-5", _FIVE, "top + (bottom - top)/(1 + (x/C)^slope)^asymmetry", "bottom top C slope asymmetry",
          positive="C asymmetry", condition="top - bottom", needs="zero or more",
          derived={"EC50": "C*(2^(1/asymmetry) - 1)^(1/slope)"}),
    Named("peak", "the Gaussian peak", "baseline + height*exp(-((x - centre)/width)^2/2)",
          "baseline height centre width", positive="width",
          derived={"FWHM": "sqrt(8*log(2))*width", "area": "sqrt(2*pi)*height*width"}),
    Named("sinusoid", "the sinusoid", "mean + amplitude*sin(2*pi*(x - shift)/period)", "mean amplitude period shift",
          positive="amplitude period", derived={"frequency": "1/period"}),
)
# fmt: on
ONLY_IF_POSITIVE = tuple(_TIMES)  # a decay has no doubling time


def forms_of(name: str, feature: Feature) -> list[Named]:
    """The entries of this name that suit the feature. `exponential` is both with a plateau and without."""
    names = ("exponential-to-zero", "exponential-plateau") if name == "exponential" else (name,)
    return [each for each in NAMED if each.name in names and each.suits(feature)]


def why_unsuited(name: str, feature: Feature) -> InputError:
    named = next(each for each in NAMED if each.name == name)
    column = f"the logarithm of {feature.name!r}" if feature.log else repr(feature.name)
    lowest = "is a date, counted from 0" if feature.kind == "date" else f"goes down to {feature.low:g}"
    return InputError(
        f"{named.label.capitalize()} needs every x to be {named.needs}, and {column} {lowest}. "
        "Choose another curve, or leave out those rows."
    )


@lru_cache(maxsize=128)
def _built(named: Named, place: int, origin: float, on_logs: bool) -> Formula:
    names = named.parameters.split()
    leaves = {name: parameter_at(order) for order, name in enumerate(names)}
    leaves |= {"x": input_at(place), "t": input_at(place) - origin}
    leaves["y"] = call("exp", input_at(place)) if on_logs else input_at(place)

    def tree_of(text: str) -> Expression:
        return parse(text, leaves)[0]

    return Formula(
        name=named.name,
        tree=tree_of(f"log({named.formula})" if on_logs else named.formula),
        parameters=tuple(Parameter(name, low=0.0 if name in named.positive.split() else None) for name in names),
        derived=tuple(Derived(name, tree_of(text)) for name, text in named.derived.items()),
        inverse=tree_of(named.inverse) if named.inverse else None,
        conditions=(tree_of(named.condition),) if named.condition else (),
    )
