"""How much work one job may ask for."""

from dataclasses import dataclass

MEGABYTE = 2**20

MAX_DEGREE = 20
MAX_TERMS = 500
MAX_LEVELS = 50
MAX_POOLED_LEVELS = 300
MAX_CLASSES = 20
MAX_COLUMNS = 1_000


@dataclass(frozen=True)
class Limits:
    """The limits that differ between one's own machine and a server that visitors share."""

    file_bytes: int
    workbook_bytes: int  # once unpacked
    cells: int
    generated_rows: int
    seconds: float  # for one descent or one search


LOCAL = Limits(
    file_bytes=500 * MEGABYTE,
    workbook_bytes=500 * MEGABYTE,
    cells=250_000_000,
    generated_rows=1_000_000,
    seconds=600,
)
HOSTED = Limits(
    file_bytes=10 * MEGABYTE,
    workbook_bytes=40 * MEGABYTE,
    cells=2_000_000,
    generated_rows=100_000,
    seconds=10,
)
