"""Widgets that show a value kept elsewhere, so that it survives page changes and links can set it."""

import json
import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial
from typing import Any

import streamlit as st

from core import InputError
from core.storage.project import Upload
from core.support.spec import Spec
from dashboard.session import internals
from dashboard.session.actions import on_change
from dashboard.session.current import visit


def bound(
    widget: Callable[..., Any],
    label: str,
    name: str,
    value: Any,
    store: Callable[[Any], Any],
    *,
    of_table: bool = True,
    tidy: Callable[[Any], Any] = lambda held: held,
    **more: Any,
) -> Any:
    """A widget is never written to, since that could arrive after the user's next entry. It is kept or replaced."""
    state, key = visit(), ""
    last, _ = state.widgets.controls.get(name, (None, None))
    with suppress(InputError):
        if last and tidy(last.value) == value:
            key = last.key
    key = key or state.widgets.new_key(name)
    more |= _starting_at(value, widget, more.get("options", ()))
    widget(label, key=key, on_change=on_change(name, key, store, shown=value, of_table=of_table), **more)
    return value


def typed_in(spec: Spec, label: str, name: str, value: Any, store: Callable[[Any], Any], **more: Any) -> None:
    """A text box, which keeps the user's own spelling of its value."""
    read = partial(parsed, spec)
    bound(
        st.text_input,
        label,
        name,
        typed(value),
        lambda text: store(read(text)),
        tidy=lambda text: typed(read(text)),
        **more,
    )


def _starting_at(value: Any, widget: Callable[..., Any], options: Sequence[Any]) -> dict[str, Any]:
    """As the widget's own default. A value in session state is sent once, and a busy browser may skip that run."""
    if widget in (st.selectbox, st.radio):
        return {"index": options.index(value) if value in options else None}
    return {"default" if widget in (st.multiselect, st.segmented_control, st.pills) else "value": value}


def for_spec(spec: Spec, name: str, value: Any, store: Callable[[Any], Any], **more: Any) -> None:
    """The plain widget for a setting."""
    more = {"help": spec.help} | more
    if spec.kind is bool:
        bound(st.toggle, spec.label, name, value, store, **more)
    elif spec.is_choice:
        bound(st.selectbox, spec.label, name, value, store, options=spec.words, **more)
    elif spec.words or spec.high > 1e10:
        typed_in(spec, spec.label, name, value, store, **more)
    else:
        low, high = spec.kind(spec.low), spec.kind(spec.high)
        step: dict[str, Any] = {} if spec.kind is int else {"step": 0.05 if high <= 1 else 0.25, "format": "%g"}
        bound(st.number_input, spec.label, name, value, store, min_value=low, max_value=high, **step, **more)


def typed(value: Any) -> str:
    if isinstance(value, tuple):
        return ", ".join(map(typed, value))
    return repr(value).removesuffix(".0") if isinstance(value, float) else str(value)


def parsed(spec: Spec, text: str) -> Any:
    """As people type: 0,01 and 10,000 are both fine, and nothing at all means the default."""
    if not text.strip():
        return spec.words[0] if spec.words else spec.kind()
    if spec.kind is str:
        return spec.check(text.strip())
    text = text.replace("−", "-")  # the minus sign that the app itself prints
    if spec.many:
        # A comma parts the values, unless semicolons do or it plainly groups thousands.
        text = text.replace(",", ".") if ";" in text else re.sub(r"(?<=\d),(?=0\d\d(?!\d))", "", text)
        return spec.check(re.split(r"[;,\s]+", text.strip("()[] ,;")))
    grouped = re.fullmatch(r"\s*-?[1-9]\d{0,2}(,\d{3})+(\.\d*)?\s*", text)
    if spec.kind is int:
        return spec.check(re.sub(r"[,. ](?=\d{3}(?!\d))", "", text))
    return spec.check(text.replace(",", "" if grouped and not visit().writes_decimal_comma else "."))


def choice(
    widget: Callable[..., Any], label: str, name: str, options: Sequence[Any], default: Any = None, **more: Any
) -> Any:
    """One of some options, by default the first. Like the inputs below it is kept in the view, which links carry."""
    chosen = (option for option in options if str(option) == visit().view.get(name))
    value = next(chosen, options[0] if default is None else default)
    return _of_view(widget, label, name, value, options=options, **more)


def several(
    widget: Callable[..., Any], label: str, name: str, options: Sequence[Any], default: Sequence[Any], **more: Any
) -> list[Any]:
    def written(chosen: Sequence[Any]) -> str:
        return json.dumps([str(each) for each in chosen])

    def in_order(listed: str) -> list[Any]:
        return [option for option in options if json.dumps(str(option)) in listed]

    value = in_order(visit().view.get(name, written(default)))
    if widget != st.multiselect:
        more["selection_mode"] = "multi"
    return _of_view(
        widget, label, name, value, written, options=options, tidy=lambda held: in_order(written(held)), **more
    )


def number(
    widget: Callable[..., Any], label: str, name: str, default: Any, low: Any, high: Any, step: Any = None, **more: Any
) -> Any:
    """For a slider or a number field. The value has the type of `default`."""
    try:
        value = Spec(label, "", type(default), low=low, high=high).check(visit().view.get(name, default))
    except InputError:
        value = default  # a link can hold anything
    return _of_view(widget, label, name, value, min_value=low, max_value=high, step=step, **more)


def text(label: str, name: str, default: str = "", **more: Any) -> str:
    return _of_view(st.text_input, label, name, visit().view.get(name, default), **more)


def switch(label: str, name: str, default: bool = False, **more: Any) -> bool:
    return _of_view(st.toggle, label, name, visit().view.get(name, str(default)) == "True", **more)


def _of_view(
    widget: Callable[..., Any], label: str, name: str, value: Any, written: Callable[[Any], str] = str, **more: Any
) -> Any:
    def store(new: Any) -> None:
        visit().view[name] = written(new)

    return bound(widget, label, f"view-{name}", value, store, of_table=False, **more)


def section_picker(name: str, options: Sequence[str]) -> str:
    """Like tabs, but only the open one is computed, and a link remembers which."""
    return choice(st.segmented_control, "Section", name, options, required=True, label_visibility="collapsed")


def uploader(label: str, name: str, take: Callable[[Upload], Any], **more: Any) -> None:
    """Hands the file over and empties itself, so that the server holds no second copy."""
    state = visit()
    key = f"{name}-{state.widgets.token}-{state.widgets.uploads}"

    def receive(file: Any) -> None:
        if hasattr(file, "getvalue"):
            with state.action():
                take(Upload(file.name, file.getvalue()))
            state.widgets.uploads += 1
            internals.drop_upload(file)

    st.file_uploader(label, key=key, on_change=on_change(name, key, receive, of_table=False), **more)
