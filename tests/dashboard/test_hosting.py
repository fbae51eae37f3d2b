import gc

import pytest

from core import InputError
from core.limits import MEGABYTE
from core.storage.project import Upload
from dashboard.hosting import LIMITS_VARIABLE
from dashboard.session.visit import Visit


def file_of(megabytes, name="table.csv"):
    remark = "a" * 1000
    rows = (f"{row},{row % 7},{remark}\n" for row in range(int(megabytes * MEGABYTE) // 1010))
    return Upload(name, f"x,y,remark\n{''.join(rows)}".encode())


def visitor_with(megabytes):
    visit = Visit()
    visit.upload(file_of(megabytes))
    return visit


def test_a_full_server_refuses_large_files_until_someone_leaves():
    visits, late = [visitor_with(9) for _ in range(2)], visitor_with(0.9)
    with pytest.raises(InputError, match="no room"):
        late.upload(file_of(9, "large.csv"))
    assert (late.loaded.table.name, late.screen.rejected) == ("table.csv", None)

    visits[0].upload(file_of(9.5, "in its place.csv"))
    visits.pop(0)
    gc.collect()
    late.upload(file_of(9, "large.csv"))
    assert late.loaded.table.name == "large.csv"


def test_ones_own_machine_has_no_such_limit(monkeypatch):
    monkeypatch.setenv(LIMITS_VARIABLE, "local")
    assert all(visit.loaded for visit in [visitor_with(9) for _ in range(3)])
