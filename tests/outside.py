"""Public data that the tests read in place, from a folder beside the checkout."""

import json
from pathlib import Path

import pytest

DATA = Path(__file__).resolve().parents[2] / "shared" / "data"


def outside(relative):
    """The path of an outside file. Skips the test where the folder is absent."""
    if not DATA.is_dir():
        pytest.skip("the outside data (../shared/data) is not on this machine")
    return DATA / relative


def cases(folder):
    """The cases of one folder, as test parameters."""
    if not DATA.is_dir():
        return [pytest.param(None, marks=pytest.mark.skip("the outside data (../shared/data) is not on this machine"))]
    listed = json.loads((DATA / folder / "cases.json").read_text(encoding="utf-8"))
    return [pytest.param(case, id=case["file"]) for case in listed]
