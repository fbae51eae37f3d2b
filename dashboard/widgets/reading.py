"""What the reader detected, each part with an override."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import streamlit as st

from core.tables import ReadOptions, Table
from dashboard.widgets.inputs import bound

_NAMES = {",": "comma", ";": "semicolon", "\t": "tab", " ": "spaces", "|": "bar", ".": "point", 0: "none"}
_CHOICES: dict[str, tuple[str, list[Any]]] = {
    "separator": ("Separator", [",", ";", "\t", " ", "|"]),
    "decimal": ("Decimal mark", [".", ","]),
    "header_line": ("Header line", list(range(101))),
    "date_order": ("Dates", ["day-first", "month-first"]),
    "encoding": (
        "Encoding",
        ["utf-8", "utf-16", "cp1252", "cp1250", "cp1251", "gb18030", "big5", "shift_jis", "euc-kr"],
    ),
}
_DETECT = "detect"


def reading_summary(table: Table) -> str:
    parts = [
        f"{label.lower()}: {_NAMES.get(found, found)}"
        for name, (label, _) in _CHOICES.items()
        if (found := getattr(table.detected, name)) is not None
    ]
    return "Read with " + " · ".join([f"sheet: {table.detected.sheet}"] * bool(table.sheets) + parts)


def reading_form(key: str, reading: ReadOptions, table: Table | None, apply: Callable[[ReadOptions], Any]) -> None:
    """Without a table, the file could not be read, so nothing is known of it."""
    choices = dict(_CHOICES)
    if table and table.sheets:
        del choices["separator"], choices["encoding"]
        choices = {"sheet": ("Sheet", list(table.sheets))} | choices
    with st.container(horizontal=True):
        for name, (label, options) in choices.items():
            _override(f"{key}-{name}", name, label, options, reading, table, apply)
        if table is None:
            bound(
                st.text_input,
                "Sheet",
                f"{key}-sheet",
                reading.sheet or "",
                lambda text: apply(replace(reading, sheet=text or None)),
                width=190,
            )
            bound(
                st.text_input,
                "Column of type date",
                f"{key}-date",
                next((name for name, _ in reading.kinds), ""),
                lambda name: apply(replace(reading, kinds=((name, "date"),) if name else ())),
                placeholder="its name",
                width=190,
            )
        bound(
            st.text_input,
            "Missing-value marks",
            f"{key}-missing",
            "; ".join(reading.missing),
            lambda text: apply(replace(reading, missing=tuple(filter(str.strip, text.split(";"))))),
            placeholder="such as -200; none",
            help="Your own marks, besides the usual ones. Part them with semicolons.",
            width=190,
        )


def _override(
    key: str,
    name: str,
    label: str,
    options: list[Any],
    reading: ReadOptions,
    table: Table | None,
    apply: Callable[[ReadOptions], Any],
) -> None:
    given, found = getattr(reading, name), table and getattr(table.detected, name)
    names = _NAMES if name != "sheet" else {}

    def shown(option: tuple[Any, ...]) -> str:
        if option:
            return str(names.get(option[0], option[0]))
        return _DETECT if given is not None or found is None else f"{names.get(found, found)} (detected)"

    def store(option: Any) -> None:
        # What is typed in arrives as bare text.
        value: Any = option if isinstance(option, str) else next(iter(option), None)
        if name == "header_line" and isinstance(value, str) and value.strip().isdecimal():
            value = int(value)
        apply(replace(reading, **{name: value}))

    listed = [(), *((option,) for option in dict.fromkeys([*options, given]) if option is not None)]
    bound(
        st.selectbox,
        label,
        key,
        () if given is None else (given,),
        store,
        options=listed,
        format_func=shown,
        accept_new_options=name in ("encoding", "header_line"),
        width=190,
    )
