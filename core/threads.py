"""Blocks that fit one core's cache take twice as long when BLAS shares them between cores."""

from contextlib import AbstractContextManager, nullcontext
from functools import cache
from typing import Any

_WORTH_IT_FROM_ROWS = 20_000  # finding the libraries takes longer than a small job


def one_blas_thread(rows: int) -> AbstractContextManager[Any]:
    return _controller().limit(limits=1, user_api="blas") if rows >= _WORTH_IT_FROM_ROWS else nullcontext()


@cache
def _controller() -> Any:
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController()
