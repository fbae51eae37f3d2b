"""Arrow and NumPy release the interpreter, so pieces of a long table can be read side by side."""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

import pyarrow as pa

Piece = TypeVar("Piece")
Result = TypeVar("Result")
MAX_THREADS = 8


def in_threads(job: Callable[[Piece], Result], pieces: Sequence[Piece]) -> list[Result]:
    if len(pieces) < 2:
        return list(map(job, pieces))
    with ThreadPoolExecutor(min(pa.cpu_count(), MAX_THREADS)) as pool:
        return list(pool.map(job, pieces))
