"""One model of descent: a problem, an optimiser, batches and a stopping rule, and the loop that runs them."""

# ruff: noqa: F401
from graders.descent.model.batches import allowed_batches, allowed_splits, as_counts, cut, shuffle_and_cut
from graders.descent.model.descent import Descent, Timing, min_max, with_ones
from graders.descent.model.loop import record_of, replay, run, walk, with_next_row
from graders.descent.model.optimizers import plain
from graders.descent.model.problem import Loss, lengths, settings_of
from graders.descent.model.stopping import SMALL_GRADIENT, Progress, StoppingRule
