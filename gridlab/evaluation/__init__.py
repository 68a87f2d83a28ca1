"""An experiment: run strategies on generated wishes or errands, and let one judge walk every answer."""

from gridlab.evaluation.ablation import wish_strategies
from gridlab.evaluation.errand_strategies import strategies
from gridlab.evaluation.errands import Errand, make_errands
from gridlab.evaluation.experiment import Interrupted, Strategy, evaluate
from gridlab.evaluation.results import Attempt, Evaluation, judge, wilson_interval
from gridlab.evaluation.wish_files import load_wishes
from gridlab.evaluation.wish_sets import make_wishes
from gridlab.evaluation.wishes import LabelledWish, Wish
