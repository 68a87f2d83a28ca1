"""A cellular evolutionary algorithm over texts, for prompts or for the baseline's wording."""

from gridlab.evolve.evolution import Evolution, Fitness, Operators, neighbourhood, next_radius, spin, z_scores
from gridlab.evolve.operators import (
    Accuracy,
    Judgement,
    ModelOperators,
    WordingAccuracy,
    WordOperators,
    reworded,
    wording_of,
)
