"""All that the pages take from `core.explain`, with the types that it comes in."""

import core.explain.races as races
import core.explain.studies as studies
from core.explain.class_scores import OneAgainstRest, held_out_classes
from core.explain.class_view import PROBABILITY, ClassView
from core.explain.column_choice import best_column, has_one_curve, usable_columns
from core.explain.diagnostics import Diagnostics, diagnose, lone_outlier
from core.explain.effects import Axis, Effect, Effects, ProductPicture
from core.explain.importance import Importances, importances, simpler
from core.explain.landscape import (
    Landscape,
    Progress,
    cost_history,
    first_steps,
    key_frames,
    landscape_of,
    on_slice,
    progress_of,
    theta_names,
)
from core.explain.outliers import least_squares_beside, outliers_pull
from core.explain.panels import SMALL_SAMPLE, Panels, small_sample, three_fits
from core.explain.parameters import has_parameters, parameters_by_level
from core.explain.races import Runner
from core.explain.ratios import ratio_table, ratio_words
from core.explain.repair import Remedy
from core.explain.rivals import polynomial_grid, survey
from core.explain.runners_up import contenders, find_runners_up, place_in_grid
from core.explain.section import (
    MOST_POINTS,
    Backdrop,
    Dots,
    Section,
    along_choices,
    by_effect,
    colour_choices,
    shown_rows,
)
from core.explain.series import Profile, Timeline, is_seasonal, profiles, season_parts, timeline
from core.explain.standings import race_standings
from core.explain.studies import LearningCurve
from core.explain.verdict import Verdict
from core.model.forecast import MOST_PERIODS, Forecast, forecast, why_no_forecast
from core.model.intervals import LEVEL, Bands, coefficient_table
from core.objective.losses.loss import Loss
from core.optimizers.problem import Problem
from core.validation.search import Scored, Search
from core.validation.sweep import Sweep

__all__ = [
    "LEVEL",
    "MOST_PERIODS",
    "MOST_POINTS",
    "PROBABILITY",
    "SMALL_SAMPLE",
    "Axis",
    "Backdrop",
    "Bands",
    "ClassView",
    "Diagnostics",
    "Dots",
    "Effect",
    "Effects",
    "Forecast",
    "Importances",
    "Landscape",
    "LearningCurve",
    "Loss",
    "OneAgainstRest",
    "Panels",
    "Problem",
    "ProductPicture",
    "Profile",
    "Progress",
    "Remedy",
    "Runner",
    "Scored",
    "Search",
    "Section",
    "Sweep",
    "Timeline",
    "Verdict",
    "along_choices",
    "best_column",
    "by_effect",
    "coefficient_table",
    "colour_choices",
    "contenders",
    "cost_history",
    "diagnose",
    "find_runners_up",
    "first_steps",
    "forecast",
    "has_one_curve",
    "has_parameters",
    "held_out_classes",
    "importances",
    "is_seasonal",
    "key_frames",
    "landscape_of",
    "least_squares_beside",
    "lone_outlier",
    "on_slice",
    "outliers_pull",
    "parameters_by_level",
    "place_in_grid",
    "polynomial_grid",
    "profiles",
    "progress_of",
    "race_standings",
    "races",
    "ratio_table",
    "ratio_words",
    "season_parts",
    "shown_rows",
    "simpler",
    "small_sample",
    "studies",
    "survey",
    "theta_names",
    "three_fits",
    "timeline",
    "usable_columns",
    "why_no_forecast",
]
