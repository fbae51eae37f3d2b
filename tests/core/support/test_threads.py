import threading
import time

import numpy as np
import pytest
from pytest import approx
from sklearn.linear_model import RidgeCV

import core
from core.support.threads import side_by_side
from core.support.watch import Watch
from tests.oracles import noisy_table, term_maker

MANY_ROWS = 50_000


def endless(item, watch):
    while True:
        watch.tick("Working", 0.5)
        time.sleep(0.01)


def test_a_large_tables_parts_add_up_to_the_whole():
    frame, lambdas = noisy_table(MANY_ROWS), [0.1, 300.0]
    search = core.sweep(frame, target="y", degrees=[4], penalty="ridge", lambdas=lambdas, cv="leave-one-out")
    oracle = RidgeCV(lambdas, store_cv_results=True).fit(term_maker(4).fit_transform(frame[["x"]]), frame.y)
    assert search.validation_errors == approx(np.mean(oracle.cv_results_, axis=0), rel=1e-9)


def test_results_keep_their_order():
    def later_ones_sooner(item, watch):
        time.sleep(0.02 * (3 - item))
        return item

    assert side_by_side(later_ones_sooner, range(4), MANY_ROWS, "Working", Watch()) == [0, 1, 2, 3]


def test_the_time_limit_stops_every_thread():
    before = threading.active_count()
    with pytest.raises(core.InputError, match="needs more than"):
        side_by_side(endless, range(9), MANY_ROWS, "Working", Watch(0.1))
    assert threading.active_count() <= before


def test_progress_is_reported_by_the_calling_thread_which_can_give_up():
    reporters = []

    def give_up(task, share):
        reporters.append(threading.current_thread())
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        side_by_side(endless, range(9), MANY_ROWS, "Working", Watch(report=give_up))
    assert reporters == [threading.current_thread()]
