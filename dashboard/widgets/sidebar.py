"""The sidebar: the settings that act on this page and this model, with the rarely used ones folded away."""

from collections.abc import Callable
from typing import Any

import streamlit as st

from core import Fit, explain
from core.curves.parser import FUNCTIONS
from core.limits import MAX_DEGREE
from core.settings import AUTO, DEFAULTS, NAMED_CURVES, SPECS, STOP_RULES
from dashboard.session.actions import act
from dashboard.session.current import literal, loaded, visit
from dashboard.widgets.inputs import bound, for_spec, typed, typed_in

_FORMULA = "formula"
_CURVE_TITLES = {
    "additive": "a curve for each feature",
    "seasonal": "trend and season",
    "power": "power law",
    "exponential-to-zero": "exponential, to zero",
    "exponential-plateau": "exponential, to a plateau",
    "two-phase-decay": "two-phase decay",
    "saturation": "saturation (Vmax, Km)",
    "logistic-growth": "logistic growth",
    "sigmoid": "dose–response (4PL)",
    "sigmoid-5": "dose–response (5PL)",
    "peak": "Gaussian peak",
    _FORMULA: "your own formula",
}
_WEIGHT_TITLES = {"weights": "from {}", "sd": "SD in {}", "weighting": "{}"}
_SLIDER_STOPS = {
    "learning_rate": [float(f"{digit}e{power}") for power in range(-7, 1) for digit in (1, 2, 5)],
    "lambda_": [float(f"{digit}e{power}") for power in range(-4, 7) for digit in (1, 3)],
    "max_iterations": [digit * 10**power for power in range(6) for digit in (1, 2, 5)] + [10**6],
}
_NAMING_COLUMNS = ("target", "features", "formula", "parameters", "log", "weights", "groups", "positive")
_CHOSEN: dict[str, Callable[[Fit], str]] = {
    "curve": lambda fit: "" if fit.problem.curve.degree is not None else f"Auto chose {fit.problem.candidate.label}.",
    "degree": lambda fit: "" if fit.problem.curve.degree is None else f"Auto chose {fit.problem.curve.degree}.",
    "lambda_": lambda fit: f"Auto chose {fit.problem.candidate.lambda_:g}.",
    "learning_rate": lambda fit: (
        f"Auto chose {fit.run.rate.initial:g}. {'Preconditioned' if fit.run.preconditioned else 'Plain'} batch steps "
        f"are stable below {fit.run.stable_rate:.4g}."
    ),
    "max_iterations": lambda fit: f"Auto took {fit.iterations:,}." if fit.model else "It stopped when it diverged.",
    "cv": lambda fit: f"Auto chose {fit.dataset.plan.description}.",
}


class Controls:
    """Drawn before the fit, so that they can interrupt it. What auto chose is filled in afterwards."""

    def __init__(self) -> None:
        self._settings, self._table = visit().settings, loaded()
        self._slots: dict[str, Any] = {}
        self._season: Any = None  # only the fit can tell whether the table is a series
        page = visit().page
        descends, validates = page in ("Fit", "Descent"), page in ("Fit", "Validate")
        with st.sidebar, st.container(gap="xsmall"):
            self._columns()
            if page == "Data":
                return
            self._curve()
            if descends:
                self._descent()
            st.space("xxsmall")
            _fold("Loss, weights and terms", self._rows_and_terms)
            if descends:
                _fold("Optimizer", self._optimizer)
            if validates:
                _fold("Validation", self._validation)
            columns = self._settings.pick(("target", "features"))
            if self._settings != DEFAULTS.but(**columns):
                reset = act(lambda: visit().change(**DEFAULTS.pick(SPECS) | columns))
                st.button("Reset the settings", icon=":material/restart_alt:", type="tertiary", on_click=reset)

    def show_choices(self, fit: Fit) -> None:
        for name, slot in self._slots.items():
            if words := _CHOSEN[name](fit):
                slot.caption(literal(words))
        if self._season and explain.is_seasonal(fit.model):
            with self._season:
                self._plain("season")

    def _columns(self) -> None:
        settings, table = self._settings, self._table
        usable = {*table.columns_of("number", "date", "category"), *table.table.doubts, *settings.features}
        targets = [*table.columns_of("number"), *table.table.doubts, *table.columns_of("category")]
        self._bound(st.selectbox, "target", options=list(dict.fromkeys(targets)))
        features = [name for name in table.frame if name in usable and name != settings.target]
        self._bound(st.multiselect, "features", options=features, select_all=False)

    def _curve(self) -> None:
        settings, shape = self._settings, self._settings.shape
        self._bound(st.selectbox, "curve", shape, _choose_curve, options=self._curves(), format_func=_curve_title)
        if shape == _FORMULA:
            self._text("formula", f"{SPECS['formula'].help} It may use {', '.join(FUNCTIONS)}, pi and ^.")
        if shape in (_FORMULA, *NAMED_CURVES):
            self._text("parameters", SPECS["parameters"].help)
        if shape == "additive":
            self._plain("rung")
        if shape == "seasonal" or settings.season != AUTO:
            self._plain("season")
        elif shape == AUTO:
            self._season = st.empty()
        if shape in (AUTO, "polynomial"):
            self._bound(st.select_slider, "degree", options=[AUTO, *range(MAX_DEGREE + 1)])
        if shape in ("polynomial", "spline") and 0 < len(self._features_of("category")) < len(settings.features):
            self._plain("per_level")
        if shape in (AUTO, "polynomial", "spline", "additive"):
            self._plain("penalty")
        if settings.penalty != "none":
            self._on_log_scale("lambda_")
        if settings.penalty == "elastic-net":
            self._plain("l1_ratio")

    def _curves(self) -> list[str]:
        """Those that the features allow, and the one in use."""
        allowed = {AUTO, "polynomial", _FORMULA, self._settings.shape}
        if len(self._settings.features) > 1:
            allowed.add("additive")
        if self._features_of("date") or 0 < len(self._features_of("number")) <= 2:
            allowed |= {"spline", "seasonal", *NAMED_CURVES}
        return [name for name in (*SPECS["curve"].words, _FORMULA) if name in allowed]

    def _descent(self) -> None:
        self._on_log_scale("learning_rate")
        self._on_log_scale("max_iterations")
        for_spec(SPECS["textbook"], _key("textbook"), self._settings.textbook, _set_textbook, of_table=False)

    def _rows_and_terms(self) -> None:
        settings, numbers = self._settings, self._table.columns_of("number")
        in_use = [name for name in (*settings.features, settings.target) if name in numbers]
        self._bound(st.multiselect, "log", options=list(dict.fromkeys([*in_use, *settings.log])), select_all=False)
        self._weights([name for name in numbers if name != settings.target])
        self._plain("loss")
        self._plain("empty_cells")
        if settings.shape in (AUTO, "polynomial"):
            self._plain("scaling", "Textbook mode uses raw x." * settings.textbook, "none")
            bound(
                st.toggle,
                "Through the origin",
                _key("intercept"),
                not settings.intercept,
                lambda through: visit().change(intercept=not through),
                of_table=False,
                help="A polynomial with no intercept: it is 0 where x is 0.",
            )
        if settings.shape == "polynomial" and len(settings.features) > 1:
            self._plain("products")

    def _weights(self, columns: list[str]) -> None:
        """One list for three settings, since only one of them can be in use."""
        options = [("weighting", word) for word in SPECS["weighting"].words]
        options += [(name, column) for name in ("sd", "weights") for column in columns]
        in_use = next((each for each in options[1:] if getattr(self._settings, each[0]) == each[1]), options[0])
        bound(
            st.selectbox,
            "Row weights",
            _key("weights"),
            in_use,
            _set_weights,
            options=options,
            format_func=lambda option: _WEIGHT_TITLES[option[0]].format(option[1]),
            help="How much each row counts. A column of SDs gives 1/SD² and error bars. 1/y2 is 1/y².",
        )

    def _optimizer(self) -> None:
        settings = self._settings
        for_spec(SPECS["optimizer"], _key("optimizer"), settings.method, _store("optimizer"), of_table=False)
        if settings.method == "mini-batch":
            self._plain("batch_size")
        self._plain("update", settings.why_only_plain_updates, "plain")
        if settings.update == "momentum":
            self._plain("momentum")
        self._plain("precondition", settings.why_no_preconditioning, False)
        for name in ("schedule", "start", *STOP_RULES):
            self._plain(name)

    def _validation(self) -> None:
        settings = self._settings
        self._plain("cv")
        for name in {"holdout": ("holdout_share", "repeats"), "leave-one-out": ()}.get(settings.cv, ("folds",)):
            self._plain(name)
        columns = [name for name in self._table.frame if name != settings.target]
        self._bound(st.selectbox, "groups", options=list(dict.fromkeys([*SPECS["groups"].words, *columns])))
        self._plain("test_share")
        self._plain("seed")

    def _features_of(self, kind: str) -> set[str]:
        return set(self._settings.features) & set(self._table.columns_of(kind))

    def _plain(self, name: str, why_not: str = "", forced: Any = None) -> None:
        value = forced if why_not else getattr(self._settings, name)
        for_spec(SPECS[name], _key(name), value, _store(name), disabled=bool(why_not), of_table=False)
        if why_not:
            st.caption(why_not)
        self._leave_slot(name)

    def _text(self, name: str, help: str) -> None:
        value = getattr(self._settings, name)
        bound(st.text_input, SPECS[name].label, _key(name), value, _store(name), help=literal(help))

    def _bound(
        self,
        widget: Callable[..., Any],
        name: str,
        value: Any = None,
        store: Callable[[Any], None] | None = None,
        **more: Any,
    ) -> None:
        spec = SPECS[name]
        value = getattr(self._settings, name) if value is None else value
        more |= {"help": spec.help, "of_table": name in _NAMING_COLUMNS}
        bound(widget, spec.label, _key(name), list(value) if spec.many else value, store or _store(name), **more)
        self._leave_slot(name)

    def _on_log_scale(self, name: str) -> None:
        spec, value, store = SPECS[name], getattr(self._settings, name), _store(name)
        options = [AUTO, *sorted({*_SLIDER_STOPS[name], value} - {AUTO})]
        slider: dict[str, Any] = {"options": options, "format_func": typed, "help": spec.help, "of_table": False}
        box: dict[str, Any] = {"label_visibility": "collapsed", "width": 84, "of_table": False}
        with st.container(horizontal=True, wrap=False, vertical_alignment="bottom"):
            bound(st.select_slider, spec.label, _key(name), value, store, **slider)
            typed_in(spec, f"{spec.label}, typed", _key(f"typed-{name}"), value, store, **box)
        self._leave_slot(name)

    def _leave_slot(self, name: str) -> None:
        if name in _CHOSEN and getattr(self._settings, "shape" if name == "curve" else name) == AUTO:
            self._slots[name] = st.empty()


def _fold(title: str, draw: Callable[[], None]) -> None:
    with st.expander(title, key=f"fold-{title}", on_change="rerun") as fold:
        if fold.open:
            draw()


def _curve_title(name: str) -> str:
    return _CURVE_TITLES.get(name, name)


def _choose_curve(name: str) -> None:
    if name != _FORMULA:
        visit().change(curve=name)
        return
    # A line to begin with, which shows how the columns are named.
    numbers = [each for each in visit().settings.features if each in loaded().columns_of("number")]
    names = [each if each.isidentifier() else f"`{each}`" for each in numbers] or ["x"]
    visit().change(formula=" + ".join(["b0", *(f"b{place}*{each}" for place, each in enumerate(names, 1))]))


def _set_weights(option: tuple[str, str]) -> None:
    """A column that weighs the rows is no feature, unless it is the only one."""
    (name, value), features = option, visit().settings.features
    others = [each for each in features if name == "weighting" or each != value]
    visit().change(**DEFAULTS.pick(_WEIGHT_TITLES) | {name: value}, features=others or features)


def _set_textbook(on: bool) -> None:
    """By itself, textbook mode would select the polynomial in place of the curve on screen."""
    shown = visit().results.shown_fit
    keeps_curve = on and shown and shown.problem.curve.degree is None
    visit().change(**shown.problem.candidate.changes if shown and keeps_curve else {}, textbook=on)


def _store(name: str) -> Callable[[Any], None]:
    return lambda value: visit().change(**{name: value})


def _key(name: str) -> str:
    return f"setting-{name}"
