"""The one cache. It lives on a visitor's own dataset, so nothing is shared and an edit leaves nothing stale."""

from collections.abc import Callable
from functools import wraps
from typing import Any, ParamSpec, TypeVar

from cachetools import LRUCache

from core.support.watch import Watch

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")

_MOST_REMEMBERED = 40


def new_cache() -> LRUCache[Any, Any]:
    return LRUCache(_MOST_REMEMBERED)


def remembered(work: Callable[Arguments, Result]) -> Callable[Arguments, Result]:
    """For a function of a dataset, or of a result that has one. Its arguments are the key, all but a `Watch`.

    Pass whole settings, so that a new setting cannot leave a result stale.
    """

    @wraps(work)
    def recall(*arguments: Arguments.args, **keywords: Arguments.kwargs) -> Result:
        first: Any = arguments[0]
        cache = getattr(first, "dataset", first).cache
        # A fit is known by its dataset and its settings. Holding the fit itself would keep it alive.
        named = [*enumerate([getattr(first, "settings", first), *arguments[1:]]), *sorted(keywords.items())]
        key = (work, *(pair for pair in named if not isinstance(pair[1], Watch)))
        try:
            return cache[key]
        except KeyError:
            pass
        result = cache[key] = work(*arguments, **keywords)
        return result

    return recall
