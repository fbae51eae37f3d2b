"""Widgets that show a value kept elsewhere, so that it survives page changes and links can set it."""

import re
from collections.abc import Callable, Sequence
from typing import Any

import streamlit as st
from streamlit.runtime.scriptrunner import get_script_run_ctx

from core.settings import Spec
from core.sharing.project import Upload
from dashboard.parts.session import act, visit


def bound(
    widget: Callable[..., Any], label: str, key: str, value: Any, store: Callable[[Any], Any], **more: Any
) -> Any:
    if key not in st.session_state or st.session_state[key] != value:
        st.session_state[key] = value
    widget(label, key=key, on_change=act(lambda: store(st.session_state[key])), **more)
    return value


def for_spec(spec: Spec, key: str, value: Any, store: Callable[[Any], Any], **more: Any) -> None:
    """The plain widget for a setting."""
    more = {"help": spec.help} | more
    if spec.kind is bool:
        bound(st.toggle, spec.label, key, value, store, **more)
    elif spec.kind is str:
        bound(st.selectbox, spec.label, key, value, store, options=spec.words, **more)
    elif spec.words or spec.high > 1e10:
        bound(st.text_input, spec.label, key, typed(value), lambda text: store(parsed(spec, text)), **more)
    else:
        low, high = spec.kind(spec.low), spec.kind(spec.high)
        step = {} if spec.kind is int else {"step": 0.05 if high <= 1 else 0.25, "format": "%g"}
        bound(st.number_input, spec.label, key, value, store, min_value=low, max_value=high, **step, **more)


def typed(value: Any) -> str:
    if isinstance(value, tuple):
        return ", ".join(map(typed, value))
    return repr(value).removesuffix(".0") if isinstance(value, float) else str(value)


def parsed(spec: Spec, text: str) -> Any:
    """As people type: 0,01 and 10,000 are both fine, and nothing at all means the default."""
    if not text.strip():
        return spec.words[0] if spec.words else 0
    if spec.many:
        # A comma parts the values, unless semicolons do or it plainly groups thousands.
        text = text.replace(",", ".") if ";" in text else re.sub(r"(?<=\d),(?=0\d\d(?!\d))", "", text)
        return spec.check(re.split(r"[;,\s]+", text.strip("()[] ,;")))
    grouped = re.fullmatch(r"\s*-?[1-9]\d{0,2}(,\d{3})+(\.\d*)?\s*", text)
    if spec.kind is int:
        return spec.check(re.sub(r"[,. ](?=\d{3}(?!\d))", "", text))
    return spec.check(text.replace(",", "" if grouped and not visit().writes_decimal_comma else ".").replace("−", "-"))


def choice(widget: Callable[..., Any], label: str, name: str, options: Sequence[Any], **more: Any) -> Any:
    """One of some options for what to draw. The first is the default."""
    view = visit().view
    value = next((option for option in options if str(option) == view.get(name)), options[0])
    return bound(
        widget, label, f"view-{name}", value, lambda new: view.update({name: str(new)}), options=options, **more
    )


def switch(label: str, name: str, default: bool = False, **more: Any) -> bool:
    view = visit().view
    value = view.get(name, str(default)) == "True"
    return bound(st.toggle, label, f"view-{name}", value, lambda new: view.update({name: str(new)}), **more)


def section_picker(name: str, options: Sequence[str]) -> str:
    """Like tabs, but only the open one is computed, and a link remembers which."""
    return choice(st.segmented_control, "Section", name, options, required=True, label_visibility="collapsed")


def uploader(label: str, name: str, take: Callable[[Upload], Any], **more: Any) -> None:
    """Hands the file over and empties itself, so that the server holds no second copy."""
    key = f"{name}-{visit().uploads}"

    def receive() -> None:
        if file := st.session_state[key]:
            visit().uploads += 1
            context: Any = get_script_run_ctx()
            context.uploaded_file_mgr.remove_file(context.session_id, file.file_id)
            with st.spinner("Reading the file…"):
                take(Upload(file.name, file.getvalue()))

    st.file_uploader(label, key=key, on_change=act(receive), **more)
