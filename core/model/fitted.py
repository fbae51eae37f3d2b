"""The textbook's steps in order: choose a curve and a cost, descend, and keep what validation saw."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Self

import pandas as pd
from msgspec.structs import replace

from core.dataset.cache import remembered
from core.dataset.dataset import Dataset
from core.dataset.overview import left_out_note
from core.dataset.rows import Rows
from core.model.building import build_model, polished
from core.model.model import Model
from core.objective.losses.loss import Loss
from core.objective.metrics import AnyScores, Scores
from core.optimizers.descent.run import Run, run_descent
from core.optimizers.problem import Problem
from core.optimizers.refine import Refined
from core.settings import AUTO, DEFAULTS, Settings
from core.support.arrays import Floats
from core.support.watch import Watch
from core.validation.choice import choose
from core.validation.cross_validation import held_out_predictions
from core.validation.search import Search
from core.validation.separation import solve_chosen


@dataclass(frozen=True, eq=False)
class Fitted:
    """What goes back to the rows, such as the MAE, is computed when it is first asked for."""

    settings: Settings
    search: Search
    problem: Problem
    run: Run
    watch: Watch = field(repr=False)  # for its time limit

    @classmethod
    def of(cls, dataset: Dataset, settings: Settings, watch: Watch) -> Self:
        # The threshold plays no part until the model decides, so moving it costs no refit.
        undecided = settings.but(threshold=DEFAULTS.threshold)
        search = choose(dataset, undecided, watch)
        search, problem = solve_chosen(dataset, search, settings.method != AUTO, watch)
        fitted = cls(settings, search, problem, _descended(problem, undecided, watch), watch.afresh())
        fitted.model  # noqa: B018
        return fitted

    @property
    def dataset(self) -> Dataset:
        return self.problem.dataset

    @property
    def model(self) -> Model | None:
        """A descent that diverged leaves none."""
        return self._built[0]

    @property
    def status(self) -> str:
        return self.run.status

    @property
    def iterations(self) -> int:
        return self.run.history.steps

    @property
    def rows_used(self) -> int:
        return self.dataset.rows_used

    @property
    def yardstick(self) -> Loss:
        """The loss whose scores are reported. A model of log y that auto chose is scored in y's own units."""
        own = self.problem.loss
        return (own if type(own) is type(self.search.loss) else self.search.loss).at_threshold(self.settings.threshold)

    @property
    def held_out(self) -> tuple[Rows, Floats]:
        """Rows, with what this candidate predicted for each without having seen it."""
        searched = self.search.dataset
        return self.search.held_out or (
            searched.held_out,
            _held_out(searched, self.problem.candidate, self.watch.afresh()),
        )

    @cached_property
    def train(self) -> AnyScores | None:
        return self._with_mae("train")

    @cached_property
    def validation(self) -> AnyScores | None:
        """Of this candidate at the optimum, wherever the descent stopped."""
        return self._with_mae("validation")

    @property
    def test(self) -> AnyScores | None:
        return self.model.scores["test"] if self.model else None

    @property
    def score_table(self) -> pd.DataFrame:
        named = {
            "Training": self.train,
            "Validation, at the optimum" if self.status == "unfinished" else "Validation": self.validation,
            "Test": self.test,
        }
        if self.search.loss.error_key == "mse":
            named[f"Validation, {self.search.baseline_name}"] = self.search.baseline
        lines = {name: scores.as_shown() for name, scores in named.items() if scores}
        return pd.DataFrame.from_dict(lines, orient="index", dtype=float)

    @cached_property
    def notes(self) -> list[str]:
        """What was left out, filled or capped along the way, and why."""
        dataset, search = self.dataset, self.search
        notes = [*dataset.table.notes, left_out_note(dataset.columns), *dataset.notes]
        notes += [*self.problem.notes, *search.notes, *self._built[1]]
        if search.dataset.groups is not None:
            notes.append(f"Rows that have {search.dataset.sharing} were held out together.")
        if not search.chosen.is_scored:
            notes.append("There is no validation score: with a fold held out, the other rows do not fix this model.")
        return list(filter(None, notes))

    @cached_property
    def _built(self) -> tuple[Model | None, list[str]]:
        if self.status == "diverged":
            return None, []
        solution = polished(self.problem, self.run)
        scores = {
            "train": self._training_scores(solution),
            "validation": self._validation_scores(),
            "test": self._scores_on(self.dataset.test) if len(self.dataset.test) else None,
        }
        return build_model(self.settings, self.search, self.problem, self.run, solution, scores, self.watch)

    def _training_scores(self, solution: Refined) -> AnyScores | None:
        problem, search = self.problem, self.search
        is_same_sum = problem.loss == search.loss and search.dataset is self.dataset and not problem.candidate.reweigh
        if not (is_same_sum and problem.loss.is_least_squares):
            return self._scores_on(self.dataset.training)
        return Scores.of(2 * solution.total_loss / len(problem.rows), search.constant.train_error)

    def _validation_scores(self) -> AnyScores | None:
        search, chosen = self.search, self.search.chosen
        if not chosen.is_scored:
            return None
        if search.honest and not (self.dataset.labels and search.held_out):
            return search.honest
        if search.loss.error_key == "mse" and not search.held_out:
            return Scores.of(chosen.validation_error, search.constant.held_out_error)
        rows, predicted = self.held_out
        return self.yardstick.scores(predicted, rows.y, rows.weights)

    def _scores_on(self, rows: Rows) -> AnyScores | None:
        return self._scores_of(self.problem.predict(self.run.theta, rows.x), rows)

    def _scores_of(self, predicted: Floats, rows: Rows) -> AnyScores | None:
        yardstick = self.yardstick
        if not (abs(predicted) < 1e150).all():
            return None
        if yardstick.is_least_squares and not self.settings.intercept:
            return Scores.of_rows(
                yardstick.response(predicted), yardstick.response(rows.y), rows.weights, centred=False
            )
        return yardstick.scores(predicted, rows.y, rows.weights)

    def _with_mae(self, name: str) -> AnyScores | None:
        scores = self.model.scores[name] if self.model else None
        if not isinstance(scores, Scores) or scores.mae is not None:
            return scores
        if not scores.mse:
            return replace(scores, mae=0.0)
        from_rows = self._scores_on(self.dataset.training) if name == "train" else self._scores_of(*self.held_out[::-1])
        return replace(scores, mae=getattr(from_rows, "mae", None))


_descended = remembered(run_descent)
_held_out = remembered(lambda dataset, candidate, watch: held_out_predictions(candidate, dataset, watch))
