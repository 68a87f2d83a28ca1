"""The released path of `gridlab.evaluation`."""

from gridlab.evaluation import *  # noqa: F403
from gridlab.evaluation import __all__ as __all__
