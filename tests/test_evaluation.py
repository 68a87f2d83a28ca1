import json
from collections import deque
from inspect import signature
from random import Random
from xml.etree import ElementTree

import pytest
from support import HOSTILE, Scripted
from typer.testing import CliRunner

from gridlab import Llm, connect
from gridlab.cli import app
from gridlab.errors import BudgetError, InputError, NoPlanError, RateLimitError
from gridlab.evaluation import (
    Strategy,
    evaluate,
    judge,
    make_errands,
    strategies,
    wilson_interval,
    wish_strategies,
)
from gridlab.verify import RouteVerifier
from gridlab.world import Action

ERRANDS = make_errands(60)
MOVES = ["left", "down", "right", "up"]


def searched(errand):
    """A shortest route, by a search that knows none of the solvers."""
    routes, stops = {(errand.world.start, frozenset()): []}, errand.stops
    queue = deque(routes)
    while (state := queue.popleft()) != (errand.world.start, frozenset(stops)):
        for action, move in enumerate(MOVES):
            cell, done = errand.world.move(state[0], action), state[1]
            due = cell in stops and (not errand.ordered or cell == stops[0] or stops[0] in done)
            if (
                cell not in errand.avoid
                and (following := (cell, done | {cell} if due else done)) not in routes
            ):
                routes[following] = [*routes[state], move]
                queue.append(following)
    return routes[state]


def test_errands_know_their_answer_and_say_it():
    assert make_errands(7) == ERRANDS[:7] != make_errands(7, seed=1)
    assert any(errand.avoid for errand in ERRANDS)
    for errand in ERRANDS:
        assert judge(errand, route := searched(errand))[0] == "ok" and len(route) == errand.best
    baseline, greedy = evaluate(ERRANDS, strategies(), progress=False).summary()
    assert (baseline["right"], baseline["excess"], baseline["failures"]) == (30, 0, {"refused": 30})
    assert greedy["right"] == 30 and greedy["excess"] > 0


def test_the_judge_agrees_with_the_errands_formula():
    random, kinds = Random(0), set()
    for errand in ERRANDS[2:4] + ERRANDS[7:9]:
        route, verifier = searched(errand), RouteVerifier(errand.world, errand.formula)
        back = [MOVES[MOVES.index(move) - 2] for move in reversed(route)]
        careless = searched(type(errand)(**{**vars(errand), "avoid": ()}))
        spoilt = [route[: random.randrange(len(route))] + random.choices(MOVES, k=k % 2) for k in range(20)]
        for moves in (route, back, careless, route[:-1], ["jump"], *spoilt):
            kinds.add(kind := judge(errand, moves)[0])
            assert (kind in ("ok", "an extra stop")) == verifier.verify(
                "\n".join(f"({move})" for move in moves)
            ).ok
    assert len(kinds - {"an extra stop"}) == 7


@pytest.mark.parametrize(("right", "total"), [(81, 263), (0, 20), (1, 29), (12, 12)])
def test_wilsons_bounds_lie_where_the_result_is_just_surprising(right, total):
    low, high = wilson_interval(right, total)
    assert low < high and low - 1e-9 <= right / total <= high + 1e-9
    for bound in (low, high):
        assert (right / total - bound) ** 2 == pytest.approx(1.96**2 * bound * (1 - bound) / total, abs=1e-12)


def test_the_three_ways_to_use_a_model():
    errand, right = ERRANDS[5], ", ".join(searched(ERRANDS[5]))
    request = {"stops": [{"label": "it", "cells": errand.stops}]}
    llm = Scripted("up", request, "I can't.", right)
    result = evaluate([errand], strategies(llm), progress=False)
    assert [(a.outcome, a.calls) for a in result.attempts[2:]] == [("hit a wall", 1), ("ok", 1), ("ok", 2)]
    assert sum(row["tokens"] for row in result.summary()) == llm.usage.tokens
    assert errand.items[0] not in llm.history[0].messages[0]["content"].partition("Task:")[2]
    assert "A cross marks (0, 0)" in result.failures[-1].draw().alt
    hopeless = evaluate([errand], strategies(Scripted("Hm.")), progress=False)
    assert [a.outcome for a in hopeless.attempts[2:]] == ["unusable reply", "unusable reply", "refused"]


def test_a_failures_picture_says_what_was_asked_and_why_it_was_refused():
    def refuse(errand):
        raise NoPlanError(f"I can't read {HOSTILE}")

    errand = ERRANDS[9]
    picture = evaluate(errand, Strategy("shy", refuse), progress=False).failures[0].draw()
    words = "".join("".join(ElementTree.fromstring(picture.svg).itertext()).split())
    for sentence in (errand.text, f"I can't read {HOSTILE}"):
        assert "".join(sentence.split()) in words and sentence in picture.alt
    assert "<script" not in picture.svg


@pytest.mark.parametrize(
    ("flags", "count", "known"), [(["--errands"], 20, strategies), ([], 10, wish_strategies)]
)
def test_the_default_budget_pays_for_the_commands_default_run(flags, count, known, monkeypatch):
    llm = Wanderer()
    monkeypatch.setattr("gridlab.cli.common.connect", lambda *_, **__: llm)
    report = json.loads(CliRunner().invoke(app, ["eval", "--json", *flags]).stdout)
    assert report["finished"] and report["strategies"][0]["errands"] == count
    most = count * sum(each.most_calls for each in known(llm).values())
    assert most <= signature(evaluate).parameters["max_calls"].default


def test_a_strategy_gets_the_answer_key_only_if_it_asks():
    with pytest.raises(AttributeError, match="stops"):
        evaluate(ERRANDS[0], Strategy("peeking", searched), progress=False)
    assert not evaluate(ERRANDS[0], Strategy("oracle", searched, sees_answers=True), progress=False).failures


def test_extra_stops_are_not_right_but_a_longer_order_is():
    for errand in ERRANDS[:20]:
        route = searched(errand)
        there_and_back = [route[0], MOVES[MOVES.index(route[0]) - 2]]
        for moves in (2 * route, there_and_back + route, route + there_and_back):
            assert judge(errand, moves)[0] == "an extra stop"
    greedy = evaluate(ERRANDS, strategies()["greedy"], progress=False)
    assert any(attempt.ok and attempt.excess > 0 for attempt in greedy.attempts)


def test_a_run_that_finishes_no_errand_says_so_and_shows_no_table():
    result = evaluate(ERRANDS[0], strategies(Scripted("up")), max_calls=1, progress=False)
    for shown in (repr(result), result._repr_html_()):
        assert "No errand was finished." in shown and "The budget of 1 model call allows" in shown
        assert "95% interval" not in shown


class Wanderer(Llm):
    def __init__(self, *failures):
        self.failures = failures

    def complete(self, messages, tools):
        if self.usage.calls in self.failures:
            raise RateLimitError("Wait.")
        return ", ".join(Random(str(messages)).choices(MOVES, k=3))


def test_a_stopped_run_is_fair_and_resumes(tmp_path):
    def run(llm, **options):
        return evaluate(ERRANDS[:3], strategies(llm), progress=False, **options)

    whole, llm, path = run(Wanderer()), Wanderer(15), tmp_path / "run.json"
    stopped = run(llm, max_calls=10, path=path)
    assert isinstance(stopped.error, BudgetError) and llm.usage.calls <= 10 and len(stopped.attempts) == 5
    assert "Wait." in repr(run(llm, path=path))
    assert run(llm, path=path).attempts == whole.attempts and llm.usage.calls == 22
    path.write_text("my notes")
    with pytest.raises(InputError, match="not a gridlab"):
        run(llm, path=path)


def test_a_strategy_that_never_ends():
    endless = Strategy("endless", lambda errand: iter(lambda: "up", None))
    assert evaluate(ERRANDS[:1], [endless], progress=False).attempts[0].outcome == "hit a wall"


def test_the_command(tmp_path):
    (tmp_path / "failure-9.svg").write_text("from an earlier run")
    result = CliRunner().invoke(app, ["eval", "--count=4", "--level=1", "--json", f"--pictures={tmp_path}"])
    assert [row["right"] for row in json.loads(result.stdout)["strategies"]] == [2, 2]
    assert len(list(tmp_path.glob("failure-*.svg"))) == 4 and (tmp_path / "chart.png").exists()
    refused = CliRunner().invoke(app, ["eval", "--strategy=alone"])
    assert refused.exit_code == 2 and "needs a model" in refused.stderr


def test_results_by_level():
    small_only = Strategy(
        "small only", lambda errand: searched(errand) if errand.level == 1 else [], sees_answers=True
    )
    result = evaluate(make_errands(5, levels=[2, 1]), [small_only], progress=False)
    assert result.summary()[0]["levels"] == {1: (2, 2), 2: (0, 3)}
    assert repr(result.level_table()) == "strategy    level 1  level 2\nsmall only  2 of 2   0 of 3"


@pytest.mark.parametrize("spelt", [str.upper, lambda move: Action[move.upper()], list(MOVES).index])
def test_moves_may_be_actions_or_capitals(spelt):
    strategy = Strategy("mine", lambda errand: map(spelt, searched(errand)), sees_answers=True)
    assert not evaluate(ERRANDS[:2], [strategy], progress=False).failures


@pytest.mark.parametrize("answer", [None, "left, up", 3])
def test_a_strategy_that_gives_no_list_is_named(answer):
    with pytest.raises(InputError, match=r"'mine' returned .* list of moves"):
        evaluate(ERRANDS[:1], [Strategy("mine", lambda errand: answer)], progress=False)


def test_a_bare_function_is_no_strategy():
    with pytest.raises(InputError, match="wrap"):
        evaluate(ERRANDS[:1], [searched], progress=False)


def test_failures_open_on_the_board(monkeypatch):
    shown = []
    monkeypatch.setattr("gridlab.ui.widgets.show", lambda widget, still: shown.append(widget))
    evaluate(ERRANDS[:2], [Strategy("up", lambda errand: ["up"])], progress=False).show_failures()
    control, picture = shown[0].children
    control.value = 1
    assert "up: hit a wall. A grid of 4 rows" in picture.value


def test_a_wrong_move_is_named_and_a_route_is_never_judged_by_its_beginning():
    route = searched(ERRANDS[0])
    for moves, words in [(["jump"], "'jump' is none of left"), (route * 10_000, "limit of 10,000")]:
        (attempt,) = evaluate(ERRANDS[0], Strategy("mine", lambda _, m=moves: m), progress=False).attempts
        assert attempt.outcome == "not a move" and words in attempt.note


def test_the_budget_holds_for_a_strategy_that_takes_more_than_it_declares():
    llm = Wanderer()
    greedy = Strategy("mine", lambda errand: [llm.ask(errand.text) for _ in range(10)], llm, most_calls=1)
    assert isinstance(evaluate(ERRANDS, greedy, max_calls=15, progress=False).error, BudgetError)
    assert llm.usage.calls == 15 and llm.ask("Is the budget lifted again?")
    with pytest.raises(InputError, match="most_calls"):
        Strategy("mine", searched, llm)


def test_a_crash_names_the_strategy():
    with pytest.raises(KeyError, match="In the strategy 'mine', on: Visit"):
        evaluate(ERRANDS[0], Strategy("mine", lambda errand: {}["dog"]), progress=False)


def test_an_interrupt_stops_the_cell_and_keeps_what_was_finished():
    def interrupted(errand):
        if errand == ERRANDS[1].question:
            raise KeyboardInterrupt
        return []

    with pytest.raises(KeyboardInterrupt) as raised:
        evaluate(ERRANDS, Strategy("mine", interrupted), progress=False)
    assert len(raised.value.evaluation.attempts) == 1
    assert repr(raised.value.evaluation).endswith("It was interrupted.")


@pytest.mark.parametrize(
    "change", [{"prompt": "Other: {problem}"}, {"temperature": 1}, {"max_output_tokens": 9}]
)
def test_a_saved_answer_is_used_only_for_what_shaped_it(server, tmp_path, change):
    def moves(prompt=None, **settings):
        alone = strategies(connect("model", base_url=server.url, **settings), prompt=prompt)["alone"]
        return evaluate(ERRANDS[0], alone, path=tmp_path / "saved", progress=False).attempts[0].moves

    server.say("down")
    server.say("right")
    assert [moves(), moves(**change), moves(), moves(**change)] == [("down",), ("right",)] * 2
    assert len(server.requests) == 2


def test_a_changed_prompt_is_noticed_in_a_strategy_of_your_own(tmp_path):
    llm = Scripted("down", "right")

    def run(prompt):
        own = Strategy("mine", lambda errand: [llm.ask(prompt)], llm, 1)
        return evaluate(ERRANDS[0], own, path=tmp_path / "saved", progress=False).attempts[0]

    first, second = run("Which way?"), run("Where to?")
    assert (first.moves, second.moves) == (("down",), ("right",))
    assert run("Which way?") == first and llm.usage.calls == 2
