"""An experiment: run strategies on generated errands, and let one checker judge them all."""

from gridlab.evaluation.errands import Errand, judge, make_errands
from gridlab.evaluation.experiment import Interrupted, Strategy, evaluate, strategies
from gridlab.evaluation.results import Attempt, Evaluation, wilson_interval
