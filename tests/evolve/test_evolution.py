import json
from collections import Counter
from contextlib import suppress
from math import exp
from random import Random
from statistics import pstdev

import pytest
from support import HOSTILE, Scripted

from gridlab import CustomGrid, Llm, TaskPlanner, World
from gridlab.errors import BudgetError, InputError, RateLimitError
from gridlab.evolve import (
    Accuracy,
    Evolution,
    Judgement,
    ModelOperators,
    WordingAccuracy,
    WordOperators,
    neighbourhood,
    next_radius,
    reworded,
    spin,
    wording_of,
    z_scores,
)
from gridlab.planning import labelled_instructions, score
from gridlab.ui import Lineage


class Bits:
    def create(self, start, random):
        return "".join(random.choices("01", k=len(start)))

    def mutate(self, text, random):
        at = random.randrange(len(text))
        return text[:at] + random.choice("01") + text[at + 1 :]

    def recombine(self, one, other, random):
        return "".join(map(random.choice, zip(one, other, strict=True)))


def minus_zeros(text):
    return -text.count("0")


def bits(fitness=minus_zeros, **options):
    return Evolution("0" * 12, Bits(), fitness, **{"size": (4, 5), "generations": 25, **options})


@pytest.mark.parametrize("values", [[1, 2, 3], [-30, -20, -10], [0.501, 0.502, 0.503]])
def test_the_wheels_frequencies_depend_on_standing_alone(values):
    random, scores = Random(0), z_scores(values)
    counts, weights = (
        Counter(spin(scores, random) for _ in range(20_000)),
        [exp(z * 1.5**0.5) for z in (-1, 0, 1)],
    )
    assert [counts[n] / 20_000 for n in range(3)] == pytest.approx(
        [w / sum(weights) for w in weights], abs=0.01
    )


def test_equal_scores_share_the_wheel():
    random = Random(0)
    assert z_scores([0.1] * 3) == [0, 0, 0] and {spin([0, 0, 0], random) for _ in range(50)} == {0, 1, 2}
    assert spin([-9999, 9999], random) == 1 and bits(lambda _: -1).run(progress=False).finished


def test_neighbourhoods_wrap_around():
    assert neighbourhood((0, 0), 1, (4, 5)) == [(0, 0), (0, 1), (0, 4), (1, 0), (3, 0)]
    assert len(neighbourhood((3, 4), 4, (4, 5))) == 20 and neighbourhood((0, 0), 1, (1, 1)) == [(0, 0)]


def test_the_neighbourhood_adapts():
    assert [next_radius(2, [4, spread], (6, 6)) for spread in (0, 1, 3, 9)] == [3, 3, 1, 1]
    assert (next_radius(1, [1], (6, 6)), next_radius(6, [0], (6, 6))) == (1, 6)
    generations = bits().run(progress=False).generations
    assert (generations[1].radius, generations[-1].radius) == (1, 4)
    assert pstdev(value for row in generations[-1].fitness for value in row) == 0


@pytest.mark.parametrize("seed", range(5))
def test_parents_are_neighbours_nothing_is_lost_and_nothing_scored_twice(seed):
    scored = []
    evolution = bits(lambda text: scored.append(text) or minus_zeros(text), seed=seed).run(progress=False)
    assert len(scored) == len(set(scored)) == evolution.evaluations
    assert (
        evolution.best.fitness == max(map(minus_zeros, scored)) == 0
        and evolution.lineage[0].origin == "start"
    )
    for number, now in enumerate(evolution.generations[1:], 1):
        before = evolution.generations[number - 1]
        for row, col in neighbourhood((0, 0), 9, (4, 5)):
            child = now.cells[row][col]
            near = [before.cells[r][c] for r, c in neighbourhood((row, col), now.radius, (4, 5))]
            assert child.fitness >= before.cells[row][col].fitness
            parents = (
                [evolution.individuals[n] for n in child.parents] if child.generation == number else [child]
            )
            assert all(parent in near for parent in parents)


class Writer(Llm):
    """Its reply depends on the prompt alone, and it fails at the given calls."""

    def __init__(self, *failures, error=RateLimitError("Wait.")):  # noqa: B008
        self.failures, self.error = failures, error

    def complete(self, messages, tools):
        if self.usage.calls in self.failures:
            raise self.error
        luck = Random(messages[-1]["content"]).random()
        if "to be judged" in messages[-1]["content"]:
            return "no idea" if luck < 0.1 else f"{luck:.2f}"
        return f"Sure! <prompt>Version {luck:.4f}</prompt>" if luck > 0.1 else ""


def judged(llm, **options):
    return Evolution("Be brief.", ModelOperators(llm, "brevity"), Judgement(llm, "brevity"), **options)


@pytest.mark.parametrize("error", [RateLimitError("Wait."), KeyboardInterrupt()])
def test_a_resumed_run_equals_an_uninterrupted_one(tmp_path, error):
    whole, llm, stops = judged(Writer()).run(progress=False), Writer(1, 4, 5, 20, 33, error=error), 0
    while True:
        resumed = judged(llm, path=tmp_path / "run.json")
        with suppress(KeyboardInterrupt):
            resumed.run(progress=False)
        if not resumed.error:
            break
        stops += 1
        assert "resume" in repr(resumed) and not resumed.finished
    assert (resumed.generations, resumed.individuals) == (whole.generations, whole.individuals)
    assert stops == 5 and resumed.calls == whole.calls + stops and "unusable replies: 0" not in repr(whole)
    longer = judged(Writer(), generations=3, path=tmp_path / "run.json").run(progress=False)
    assert longer.generations == judged(Writer(), generations=3).run(progress=False).generations


def test_an_interrupted_run_keeps_its_generations_without_a_file():
    evolution = judged(Writer(25, error=KeyboardInterrupt()))
    with pytest.raises(KeyboardInterrupt):  # so that the cell stops
        evolution.run(progress=False)
    whole, kept = judged(Writer()).run(progress=False).generations, evolution.generations
    assert 0 < len(kept) < len(whole)
    assert kept == whole[: len(kept)]
    assert evolution.run(progress=False).generations == whole


def test_a_run_is_not_resumed_with_another_prompt_or_temperature(tmp_path):
    path, llm = tmp_path / "run.json", Writer()
    judged(llm, path=path).run(progress=False)
    with pytest.raises(InputError, match="another prompt or model setting"):
        Evolution(
            "Be brief.", ModelOperators(llm, "brevity"), Judgement(llm, "brevity", "Rate it."), path=path
        )
    llm.temperature = 1
    with pytest.raises(InputError, match="another prompt or model setting"):
        judged(llm, path=path)


def test_a_longer_runs_file_is_not_past_its_end(tmp_path):
    judged(Writer(), generations=3, path=tmp_path / "run.json").run(progress=False)
    assert "36 of 36" in repr(judged(Writer(), generations=1, path=tmp_path / "run.json"))


def test_the_budget_is_stated_and_kept(capsys):
    llm = Writer()
    evolution = Evolution("List cells.", ModelOperators(llm, "cells"), Accuracy(llm), max_calls=50).run()
    assert "at most 50 model calls" in capsys.readouterr().err and isinstance(evolution.error, BudgetError)
    assert evolution.report().best_on_test is not None and llm.usage.calls == evolution.calls <= 50
    assert "at most 259 model calls." in Evolution("x", ModelOperators(llm, "cells"), Accuracy(llm)).cost


def test_accuracy_sends_the_text_as_the_prompt():
    llm = Scripted("[[0, 4]]")
    assert Accuracy(llm)("My prompt") == 2 / 8
    assert llm.history[0].messages[0] == {"role": "system", "content": "My prompt"}


@pytest.mark.parametrize(
    ("change", "words"),
    [
        ({"format": 3}, "format 1 or 2, not 3"),
        ({"kind": "x"}, "not a gridlab"),
        ({"grids": [[99]]}, "damaged"),
        ({"grids": [[0], [0]], "radii": [1, 1]}, "damaged"),
        ({"settings": {"seed": 1}}, "seed"),
    ],
)
def test_another_file_is_refused_and_left_alone(tmp_path, change, words):
    path = tmp_path / "run.json"
    bits(generations=0, path=path).run(progress=False)
    header, run = map(json.loads, path.read_text().splitlines()[:2])
    text = json.dumps(
        {
            **header,
            **run,
            "individuals": [vars(bits(generations=0).run(progress=False).individuals[0])],
            "radii": [1],
            "grids": [[0]],
            **change,
        },
        indent=1,
    )
    path.write_text(text, encoding="utf-8-sig")
    with pytest.raises(InputError, match=words):
        bits(path=path)
    assert path.read_text(encoding="utf-8-sig") == text


def test_bad_input():
    with pytest.raises(InputError, match="finite"):
        bits(lambda _: float("nan")).run(progress=False)
    with pytest.raises(InputError, match="needs a language model"):
        ModelOperators(None, "a goal")


@pytest.mark.slow
def test_the_wording_evolves_on_the_tuning_split_alone():
    start, operators = wording_of(World.load("classroom")), WordOperators()
    tuning = " ".join(each.text for each in labelled_instructions())
    assert all(word in tuning for phrase in operators.phrases for word in phrase)
    report = (
        Evolution(start, operators, WordingAccuracy(), size=(4, 4), generations=5)
        .run(progress=False)
        .report()
    )
    assert (report.start.fitness, report.start_on_test) == (27 / 40, 22 / 40)
    assert report.best.fitness == WordingAccuracy()(report.best.text) > report.start.fitness


def test_the_lineage_shows_differences_as_text():
    llm = Scripted(f"Be {HOSTILE}")
    evolution = Evolution("Be brief.", ModelOperators(llm, "length"), len, size=(1, 2)).run(progress=False)
    html = Lineage(evolution.lineage)._repr_html_()
    assert ">brief.</del>" in html and "&lt;script" in html and "<script" not in html


def test_remembered_readings_give_the_same_accuracy_as_fresh_ones():
    world, random, operators, accuracy = (
        World.load("classroom"),
        Random(0),
        WordOperators(),
        WordingAccuracy(),
    )
    wording, shares = wording_of(world), set()
    for _ in range(40):
        wording = operators.mutate(wording, random)
        fresh = score(TaskPlanner(CustomGrid(reworded(world, wording))).read, labelled_instructions())
        assert accuracy(wording) == fresh.accuracy
        shares.add(fresh.accuracy)
    assert len(shares) > 1


def test_an_echo_of_the_request_is_not_taken_for_the_prompt():
    llm = Scripted("<prompt>Be exact.</prompt> It stands between <prompt> and </prompt>.")
    assert ModelOperators(llm, "brevity").mutate("Be brief.", Random(0)) == "Be exact."
