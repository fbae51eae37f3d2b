"""What else could have been fitted. The verdict must be true of all of it."""

from contextlib import suppress

from core.dataset.cache import remembered
from core.errors import InputError
from core.model.fitted import Fitted
from core.settings import AUTO, DEFAULTS
from core.support.watch import Watch
from core.validation.choice import choose
from core.validation.cross_validation import including
from core.validation.search import Scored, Search
from core.validation.series.search import beside_polynomials
from core.validation.sweep import Sweep, auto_degrees, auto_lambdas, sweep_polynomials

# With very many rows, validation can prove a difference that nobody would care about.
NEGLIGIBLE = 0.01
_WORTH_ANOTHER_CURVE = 0.05


@remembered
def survey(fit: Fitted, watch: Watch) -> Search:
    """The fit's candidate among all of its own kind that auto would try."""
    try:
        if fit.problem.curve.name == "seasonal":
            return beside_polynomials(fit.search, fit.settings, watch)
        return polynomial_grid(fit, watch) if fit.settings.curve == "polynomial" else fit.search
    except InputError:
        # Too costly to look further afield, which is no reason to withhold a fit that was possible.
        return fit.search


def polynomial_grid(fit: Fitted, watch: Watch) -> Sweep:
    """Every degree × λ that auto would try, with the fit's own where it is a polynomial."""
    dataset, candidate = fit.dataset, fit.problem.candidate
    settings = fit.settings.changed(curve="polynomial", threshold=DEFAULTS.threshold)
    degrees = {*auto_degrees(dataset, settings), candidate.degree or 1}
    lambdas = auto_lambdas(dataset, settings, max(degrees), watch)
    grid = sweep_polynomials(dataset, settings, watch, degrees, lambdas)
    if settings.penalty == "none" or candidate.asked_lambda in lambdas:
        return grid
    # Two sweeps, so that the large one is remembered while λ is moved.
    return grid.with_lambdas(sweep_polynomials(dataset, settings, watch, degrees, [candidate.asked_lambda]))


def strongest_rivals(fit: Fitted, watch: Watch) -> tuple[Search, Scored]:
    """The search to judge the fit by, and the fit's own place in it: its own kind, unless auto has clearly better."""
    search = survey(fit, watch)
    if (fit.settings.shape, fit.settings.season) != (AUTO, AUTO) and (search.skill(search.chosen) or 0.0) < 1 - 1e-12:
        with suppress(InputError):
            search = _clearly_better(fit, search, watch) or search
    search = including(search, fit.problem.candidate, watch)
    mine = search.find(fit.problem.candidate)
    assert mine
    return search, mine


def _clearly_better(fit: Fitted, own: Search, watch: Watch) -> Search | None:
    automatic = choose(fit.dataset, fit.settings.changed(curve=AUTO, season=AUTO, threshold=DEFAULTS.threshold), watch)
    if not automatic.beats_baseline:
        return None
    together = including(automatic, own.chosen.candidate, watch)
    best_of_own = together.find(own.chosen.candidate)
    assert best_of_own
    is_near = best_of_own.validation_error <= (1 + _WORTH_ANOTHER_CURVE) * automatic.chosen.validation_error
    return None if own.beats_baseline and (is_near or together.as_good_as_best(best_of_own)) else together
