import gc
from types import SimpleNamespace

import pytest

from core import InputError
from core.limits import MEGABYTE
from core.storage.project import Upload
from dashboard import fair_time, hosting
from dashboard.session.visit import Visit
from tests.oracles import noisy_table


def visitor_with(upload):
    visit = Visit()
    visit.upload(upload)
    return visit


def short_rows(name="dense.csv"):
    """Under 1 MB as a file, and 3 MB as a table."""
    return Upload(name, b"x,y\n" + b"1,2\n2,5\n3,7\n4,8\n" * 50_000)


@pytest.fixture
def small_server(monkeypatch):
    gc.collect()
    monkeypatch.setattr(hosting, "_held", {})
    monkeypatch.setattr(hosting, "ROOM", 30 * MEGABYTE)


def test_a_full_server_refuses_a_small_file_of_a_large_table_until_someone_leaves(small_server):
    visits = [visitor_with(short_rows()) for _ in range(2)]
    late = visitor_with(Upload("small.csv", noisy_table().to_csv().encode()))
    with pytest.raises(InputError, match="no room"):
        late.upload(short_rows())
    assert (late.loaded.table.name, late.screen.rejected) == ("small.csv", None)

    visits[0].upload(short_rows("in its place.csv"))
    visits.pop().clear()
    gc.collect()
    late.upload(short_rows())
    assert late.loaded.table.name == "dense.csv"


def test_files_that_take_little_memory_do_not_fill_the_server():
    content = noisy_table(200_000).to_csv(index=False).encode()
    assert len(content) > 6 * MEGABYTE
    visits = [visitor_with(Upload("large.csv", content)) for _ in range(5)]
    assert [len(visit.loaded.frame) for visit in visits] == [200_000] * 5


def test_ones_own_machine_has_no_such_limit(small_server, monkeypatch):
    monkeypatch.setenv(hosting.LIMITS_VARIABLE, "local")
    visits = [visitor_with(short_rows()) for _ in range(3)]
    assert [len(visit.loaded.frame) for visit in visits] == [200_000] * 3


def test_the_time_limit_counts_a_visitors_share_of_a_busy_server(monkeypatch):
    now = [0.0]
    monkeypatch.setattr(fair_time, "time", SimpleNamespace(monotonic=lambda: now[0]))
    monkeypatch.setattr(fair_time, "CLOCK", clock := fair_time.SharedClock())
    with clock.running():
        watch = fair_time.new_watch()
        with clock.running(), clock.running():
            now[0] += 27
        assert watch.has_time("Fitting", 0)
        now[0] += 1.5
        assert not watch.has_time("Fitting", 0)
