"""Pictures of an evolution: the torus, its course over time, and how the winner came about."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher
from itertools import pairwise, product
from statistics import mean

from IPython.display import display

from gridlab.errors import InputError
from gridlab.evolve.evolution import Evolution, neighbourhood
from gridlab.evolve.run import Individual
from gridlab.text import BAD, GOOD, escape, table
from gridlab.ui.charts import line_chart
from gridlab.ui.widgets import slider
from gridlab.world import Cell, Picture
from gridlab.world.picture import INK, MUTED, TARGET, svg_text, titled

_PALE, _DARK, _MARKED = (222, 233, 246), (8, 69, 148), "#fbcf9b"


def draw_torus(
    values: Sequence[Sequence[float]],
    *,
    value_range: tuple[float, float] | None = None,
    marked: Collection[Cell] = (),
    title: str = "",
) -> Picture:
    """Darker is fitter. `marked` cells are framed. The dashed rim shows that opposite edges are joined."""
    rows, cols = len(values), len(values[0])
    every = [value for row in values for value in row]
    low, high = value_range or (min(every), max(every))
    side = min(52, 520 // max(rows, cols))
    left, top = 20, 44 if title else 20
    parts, frames = [], []
    for row, col in product(range(rows), range(cols)):
        value = values[row][col]
        share = min(1, max(0, (value - low) / (high - low))) if high > low else 0
        fill = _MARKED if (row, col) in marked and share < 0.1 else _shade(share)
        x, y = left + col * side, top + row * side
        square = f'<rect x="{x + 1:g}" y="{y + 1}" width="{side - 2}" height="{side - 2}" rx="4"'
        parts.append(f'{square} fill="{fill}"><title>{(row, col)}: {value:.3g}</title></rect>')
        ink = "#fff" if share > 0.55 else INK
        if side >= 36:
            parts.append(svg_text(x + side / 2, y + side / 2 + 4, 12, f"{value:.3g}", f'fill="{ink}"'))
        if (row, col) in marked:
            frames.append(f'{square} fill="none" stroke="{TARGET}" stroke-width="4"/>')
    rim = f"M{left - 5:g} {top - 5}h{cols * side + 10}v{rows * side + 10}h-{cols * side + 10}z"
    parts.append(f'<path d="{rim}" fill="none" stroke="{MUTED}" stroke-dasharray="4 4"/>')
    alt = f"A torus of {rows}x{cols}, with values from {min(every):.3g} to {max(every):.3g}."
    if marked:
        alt += f" Framed: {', '.join(map(str, marked))}."
    return titled(title, "".join(parts + frames), cols * side + 2 * left, top + rows * side + 20, alt)


def _shade(share: float) -> str:
    channels = (round(pale + (dark - pale) * share) for pale, dark in zip(_PALE, _DARK, strict=True))
    return "#" + bytes(channels).hex()


def show_evolution(evolution: Evolution) -> None:
    """The torus under a generation slider, and charts of fitness and neighbourhood size."""
    generations = evolution.generations
    if not generations:
        raise InputError("No generation is finished yet. Run the evolution first.")
    scores = [[value for row in each.fitness for value in row] for each in generations]
    span = min(map(min, scores)), max(map(max, scores))
    numbers = range(len(generations))

    def frame(number: int) -> Picture:
        title = f"Fitness in generation {number}"
        return draw_torus(generations[number].fitness, value_range=span, title=title)

    slider(frame, numbers, "Generation", start=len(generations) // 2)
    fitness = {"best": [*map(max, scores)], "mean": [*map(mean, scores)], "worst": [*map(min, scores)]}
    sizes = [len(neighbourhood((0, 0), each.radius, evolution.size)) for each in generations[1:]]
    display(line_chart(numbers, fitness, title="Fitness over time", x_label="generation", y_label="fitness"))
    if sizes:
        label, title = "cells in a neighbourhood", "How far away parents are sought"
        display(line_chart(numbers[1:], {label: sizes}, title=title, x_label="generation", y_label=label))


@dataclass(frozen=True, repr=False)
class Lineage:
    """The winner's ancestors, each with what it added (underlined) and removed (struck out)."""

    individuals: Sequence[Individual]

    def _repr_html_(self) -> str:
        texts = [escape(self.individuals[0].text)]
        texts += [_difference(old.text, new.text) for old, new in pairwise(self.individuals)]
        rows = (
            [str(each.generation), escape(each.origin), f"{each.fitness:.3g}", text]
            for each, text in zip(self.individuals, texts, strict=True)
        )
        return table(["generation", "how", "fitness", "text"], rows)

    def __repr__(self) -> str:
        return " → ".join(f"{each.origin} {each.fitness:.3g}" for each in self.individuals)


def _difference(old: str, new: str) -> str:
    before, after = (re.findall(r"\S+ *|\s", text) for text in (old, new))
    parts = []
    for change, i, j, k, m in SequenceMatcher(None, before, after, autojunk=False).get_opcodes():
        gone, come = escape("".join(before[i:j])), escape("".join(after[k:m]))
        if change == "equal":
            parts.append(come)
        else:
            parts.append(f'<del style="{BAD}">{gone}</del>' if gone else "")
            parts.append(f'<ins style="{GOOD}">{come}</ins>' if come else "")
    return "".join(parts)
