from itertools import permutations
from random import Random
from xml.etree import ElementTree

import pytest
from support import HOSTILE, Scripted, markup, needs_spot, shown

from gridlab import ColabGUI, CustomGrid, TaskPlanner, World
from gridlab.errors import RateLimitError
from gridlab.ui import (
    Confirmation,
    RepairGame,
    RuleGame,
    Table,
    draw_automaton,
    draw_blocks,
    draw_roads,
    rounds_table,
)
from gridlab.verify import (
    InvariantLanguage,
    ModelProposer,
    PddlVerifier,
    RepairLoop,
    RouteVerifier,
    automaton,
    blocksworld,
    draft_specification,
)
from gridlab.verify.diagrams import Slot, laid_out

TASK = blocksworld(["ab", "c"], ["ca"])


def confirmation():
    return Confirmation(draft_specification("Never put b on c", InvariantLanguage(*TASK)))


def test_accepting_and_then_rejecting():
    panel = confirmation()
    assert panel.accepted is None and "In every state, b is not on c." in shown(panel)
    panel.accept_button.click()
    assert panel.accepted.formula == "(not (on b c))"
    panel.reject_button.click()
    assert panel.accepted is None and "Rejected" in shown(panel)


def test_an_edited_formula_can_be_rejected():
    panel = confirmation()
    panel.formula.value = "(not (holding c))"
    panel.reject_button.click()
    assert panel.state == "rejected"


def test_an_edit_is_read_back_before_it_can_be_accepted():
    panel = confirmation()
    panel.formula.value = "(NOT (holding c))"
    panel.accept_button.click()
    assert panel.accepted is None and "you are not holding c" in shown(panel)
    panel.accept_button.click()
    assert panel.accepted.formula == "(not (holding c))"


@pytest.mark.parametrize(
    ("formula", "words"),
    [("(on b z)", "z"), ("(or (clear b) (not (clear b)))", "always true"), (HOSTILE, "⚠")],
)
def test_a_doubtful_edit_is_flagged(formula, words):
    panel = confirmation()
    panel.formula.value = formula
    panel.read_back_button.click()
    assert words in shown(panel) and "<script" not in markup(panel) and panel.accepted is None


def test_the_game_keeps_each_round_and_ends():
    verifier = RouteVerifier(World.load("tiny"), "F dog")
    game = RepairGame(RepairLoop(verifier, max_rounds=3), verifier.draw, f"1. {HOSTILE}")
    for plan in (game.plan.value, "up", "down"):
        game.plan.value = plan
        game.check_button.click()
    assert all(words in shown(game) for words in ("unreadable at line 1", "is shut", "Verified in round 3"))
    assert game.check_button.disabled and "<script" not in markup(game)
    assert [row[2][0] for row in rounds_table(game.loop).rows] == ["✗", "✗", "✓"]
    game.restart_button.click()
    assert not game.loop.rounds and not game.check_button.disabled


@needs_spot
def test_the_rules_box():
    gui = ColabGUI(TaskPlanner(CustomGrid(World.load("classroom"))))
    gui.instruction.value, gui.rules.value = "Go to the Exit", "G !red\r\n\r\nF library\n"
    gui.plan_button.click()
    assert gui.plan.length == 22 and "F library: pending" in shown(gui)
    gui.step_button.click()
    gui.step_button.click()
    assert "G !red: pending" in shown(gui) and "F library: met" in shown(gui)
    gui.rules.value = "G !lava"
    gui.plan_button.click()
    assert gui.plan is None and "lava" in str(gui.error)


@needs_spot
def test_an_automaton_is_drawn_with_no_other_program(monkeypatch):
    machine = automaton("!b U a", ["a", "b"])
    monkeypatch.setenv("PATH", "")
    picture = draw_automaton(machine, [set(), set(), {"b"}])
    texts = list(ElementTree.fromstring(picture.svg).itertext())
    assert {"q0", "dead", "!a & !b", "step 0–1", "b & !a", "step 2"} <= set(
        texts
    ) and "is dead" in picture.alt


@needs_spot
def test_a_large_automaton_is_a_table():
    table = draw_automaton(automaton("F a & F b & F c & F d & F e", [*"abcde"]), [set(), set(), {*"abcde"}])
    taken = {row[2].split()[1]: row[3] for row in table.rows if row[3]}
    assert isinstance(table, Table) and taken == {"(waits)": "0–1", "(accepts)": "2"}


@pytest.mark.parametrize("seed", range(40))
def test_nothing_covers_anything_in_a_graph(seed):
    random = Random(seed)
    nodes = [Slot(42, random.randint(20, 80), 20) for _ in range(random.randint(1, 9))]
    edges = [(random.randrange(node), node) for node in range(1, len(nodes))]
    edges += [edge for edge in permutations(range(len(nodes)), 2) if random.random() < 0.2]
    ways, width, height = laid_out(nodes, {edge: Slot(random.randint(9, 120), 19) for edge in edges})
    assert all((way[0], way[-1]) == (nodes[a], nodes[b]) for (a, b), way in ways.items()) and {*ways} == {
        *edges
    }
    slots = {*nodes, *(slot for way in ways.values() for slot in way)}
    assert all(0 < s.x < width and s.above - 1 <= s.y <= height - s.below + 1 for s in slots)
    for one, other in permutations(slots, 2):
        is_beside = abs(one.x - other.x) >= (one.width + other.width) / 2
        assert is_beside or one.y > other.y or one.y + one.below < other.y - other.above


@needs_spot
def test_names_stay_text_in_an_automaton():
    name = r"<b>\N & </svg>"
    picture = draw_automaton(automaton(f'F "{name}"', [name]), [set(), {name}])
    text = "".join(ElementTree.fromstring(picture.svg).itertext())
    assert name in text and "step 1" in text and "accepts" in picture.alt


def test_blocks_and_roads_say_what_they_show():
    held = PddlVerifier(*TASK).states("(unstack b a)")[-1]
    assert draw_blocks(held).alt == "a on the table; c on the table; b in the hand."
    roads = draw_roads([("A", "B"), ("B", HOSTILE)], ["A", HOSTILE], fault=1, title=HOSTILE)
    assert "dasharray" in roads.svg and HOSTILE in "".join(ElementTree.fromstring(roads.svg).itertext())
    assert "dasharray" not in draw_roads(["AB"], "ABA").svg


def test_a_table_of_no_rounds_names_no_proposer():
    assert "steps by" not in rounds_table(RepairLoop(PddlVerifier(*TASK)))._repr_html_()


def test_a_repeated_round_is_not_written_out_again():
    loop = RepairLoop(PddlVerifier(*blocksworld(["a", "b"], ["ba"])))
    for reply in ["(stack a b)", "(stack a b)", "(pick-up a)"]:
        loop.submit(reply)
    assert [row[1] for row in rounds_table(loop).rows] == ["(stack a b)", "(the same again)", "(pick-up a)"]


def test_a_table_of_rounds_says_what_stopped_the_loop():
    proposer = ModelProposer(Scripted(RateLimitError("Wait a minute.")), "")
    assert "Wait a minute." in repr(rounds_table(RepairLoop(PddlVerifier(*TASK)).run(proposer)))


def test_a_game_is_played_only_by_the_rule_that_is_accepted_now():
    task = blocksworld(["a", "b"], ["ba"])
    panel = Confirmation(InvariantLanguage(*task).review("(not (holding a))"))
    game = RuleGame(
        panel,
        lambda formula: PddlVerifier(*task, invariants=formula),
        lambda verifier, plan: draw_blocks(verifier.states(plan)[-1]),
        "pick-up a, stack a b",
    )

    def verdicts():
        game.check_button.click()
        return [attempt.verdict.kind for attempt in game.loop.rounds]

    assert verdicts() == [] and "accept a rule" in shown(game)
    panel.accept_button.click()
    assert verdicts() == ["invariant"]
    panel.reject_button.click()
    assert verdicts() == [] and game.check_button.disabled
    panel.formula.value = "(not (holding b))"
    panel.read_back_button.click()
    assert verdicts() == []
    panel.accept_button.click()
    assert verdicts() == ["ok"] and "The rule: (not (holding b))" in shown(game)
