"""The sidebar: every setting, with the rarely used ones folded away."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import streamlit as st

from core import Fit
from core.limits import MAX_DEGREE
from core.settings import AUTO, DEFAULTS, SPECS, STOP_RULES
from dashboard.session.actions import act
from dashboard.session.current import loaded, visit
from dashboard.widgets.inputs import bound, for_spec, typed, typed_in

_LADDERS = {
    "learning_rate": [float(f"{digit}e{power}") for power in range(-7, 1) for digit in (1, 2, 5)],
    "lambda_": [float(f"{digit}e{power}") for power in range(-4, 7) for digit in (1, 3)],
    "max_iterations": [digit * 10**power for power in range(6) for digit in (1, 2, 5)] + [10**6],
}
_CHOSEN: dict[str, Callable[[Fit], str]] = {
    "degree": lambda fit: f"Auto chose {fit.problem.degree}.",
    "lambda_": lambda fit: f"Auto chose {fit.problem.lambda_:g}.",
    "learning_rate": lambda fit: (
        f"Auto chose {fit.run.rate.initial:g}. {'Preconditioned' if fit.run.preconditioned else 'Plain'} batch steps "
        f"are stable below {fit.run.stable_rate:.4g}."
    ),
    "max_iterations": lambda fit: f"Auto took {fit.iterations:,}." if fit.model else "It stopped when it diverged.",
    "cv": lambda fit: f"Auto chose {fit.search.description}.",
}


class Controls:
    """Drawn before the fit, so that they can interrupt it. What auto chose is filled in afterwards."""

    def __init__(self) -> None:
        self._settings = visit().settings
        self._slots: dict[str, Any] = {}
        with st.sidebar, st.container(gap="xsmall"):
            self._columns()
            self._model()
            self._descent()
            st.space("xxsmall")
            for title, draw in (
                ("Terms and scaling", self._terms),
                ("Optimizer", self._optimizer),
                ("Validation", self._validation),
            ):
                with st.expander(title, key=f"fold-{title}", on_change="rerun") as fold:
                    if fold.open:
                        draw()
            columns = self._settings.pick(("target", "features"))
            if self._settings != DEFAULTS.but(**columns):
                reset = act(lambda: visit().change(**DEFAULTS.pick(SPECS) | columns))
                st.button("Reset the settings", icon=":material/restart_alt:", type="tertiary", on_click=reset)

    def show_choices(self, fit: Fit) -> None:
        for name, slot in self._slots.items():
            slot.caption(_CHOSEN[name](fit))

    def _columns(self) -> None:
        settings, table = self._settings, loaded()
        unsettled = list(table.doubts)
        targets = [
            *table.columns_of("number"),
            *unsettled,
            *table.columns_of("category"),
        ]  # the last get an explanation
        usable = {*table.columns_of("number", "date", "category"), *unsettled, *settings.features} - {settings.target}
        self._bound(st.selectbox, "target", settings.target, options=targets)
        features = [name for name in table.frame if name in usable or name in settings.features]
        self._bound(st.multiselect, "features", list(settings.features), options=features, select_all=False)
        if len(settings.features) > 1 and set(settings.features) & set(table.columns_of("category")):
            self._plain("per_level")

    def _model(self) -> None:
        settings = self._settings
        self._bound(st.select_slider, "degree", settings.degree, options=[AUTO, *range(MAX_DEGREE + 1)])
        self._plain("penalty")
        if settings.penalty != "none":
            self._on_log_scale("lambda_")
        if settings.penalty == "elastic-net":
            self._plain("l1_ratio")

    def _descent(self) -> None:
        self._on_log_scale("learning_rate")
        self._on_log_scale("max_iterations")
        self._plain("textbook")

    def _terms(self) -> None:
        settings = self._settings
        self._plain("scaling", "Textbook mode uses raw x." * settings.textbook, "none")
        bound(
            st.toggle,
            "Through the origin",
            _key("intercept"),
            not settings.intercept,
            lambda through: visit().change(intercept=not through),
            help="No intercept: the curve is 0 where x is 0.",
        )
        if len(settings.features) > 1:
            self._plain("products")

    def _optimizer(self) -> None:
        settings = self._settings
        for_spec(SPECS["optimizer"], _key("optimizer"), settings.method, self._store("optimizer"))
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
        self._plain("test_share")
        self._plain("seed")

    def _plain(self, name: str, why_not: str = "", forced: Any = None) -> None:
        value = forced if why_not else getattr(self._settings, name)
        for_spec(SPECS[name], _key(name), value, self._store(name), disabled=bool(why_not))
        if why_not:
            st.caption(why_not)
        self._leave_slot(name)

    def _bound(self, widget: Callable[..., Any], name: str, value: Any, **more: Any) -> None:
        bound(widget, SPECS[name].label, _key(name), value, self._store(name), help=SPECS[name].help, **more)
        self._leave_slot(name)

    def _on_log_scale(self, name: str) -> None:
        spec, value, store = SPECS[name], getattr(self._settings, name), self._store(name)
        options = [AUTO, *sorted({*_LADDERS[name], value} - {AUTO})]
        with _side_by_side():
            bound(
                st.select_slider,
                spec.label,
                _key(name),
                value,
                store,
                options=options,
                format_func=typed,
                help=spec.help,
            )
            label = f"{spec.label}, typed"
            typed_in(spec, label, _key(f"typed-{name}"), value, store, label_visibility="collapsed", width=84)
        self._leave_slot(name)

    def _leave_slot(self, name: str) -> None:
        if name in _CHOSEN and getattr(self._settings, name) == AUTO:
            self._slots[name] = st.empty()

    @staticmethod
    def _store(name: str) -> Callable[[Any], None]:
        return lambda value: visit().change(**{name: value})


def _key(name: str) -> str:
    return f"setting-{name}"


@contextmanager
def _side_by_side() -> Iterator[None]:
    with st.container(horizontal=True, wrap=False, vertical_alignment="bottom"):
        yield
