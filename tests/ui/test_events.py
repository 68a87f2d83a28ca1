"""Controls in random order, with a model that answers, refuses, fails and is interrupted."""

import re
from random import Random
from threading import Event

import pytest
from support import ByPrompt, markup, shown
from ui.controls import buttons, click_on_page, tick

from gridlab import ColabGUI, CustomGrid, Llm, TaskPlanner, World
from gridlab.errors import GridlabError, ModelError
from gridlab.htn import GridPlanner
from gridlab.npc import NPC, NPCConfig
from gridlab.planning import Execution
from gridlab.ui import ChatGUI, Confirmation, HtnGUI, RepairGame
from gridlab.verify import InvariantLanguage, RepairLoop, RouteVerifier, blocksworld, draft_specification

WORLD = World.load("classroom")
WALLS = [((0, 2), (1, 2)), ((0, 2), (0, 3)), ((1, 0), (2, 0)), ((0, 0), (1, 0)), ((2, 0), (3, 0))]
CELLS = [(0, 2), (3, 0), (2, 2), (1, 1), *WORLD.blocked]
HEADLINES = {
    "idle": "press Plan",
    "asking": "Asking",
    "failed": "No plan",
    "planned": "Ready",
    "running": "Walking|Working",
    "paused": "Paused",
    "stuck": "Stuck",
    "done": "Done|Replay",
    "outdated": "earlier text",
}


class Moody(Llm):
    """While `is_slow`, it answers only once it is `released`."""

    def __init__(self, random, answer):
        self.random, self.answer, self.is_slow, self.released = random, answer, False, Event()

    def complete(self, messages, tools):
        mood = self.random.choice(["answers"] * 6 + ["refuses", "fails", "is interrupted"])
        if self.is_slow:
            self.released.wait()
        if mood in ("fails", "is interrupted"):
            raise ModelError("The server is down.") if mood == "fails" else KeyboardInterrupt
        return self.answer(messages) if mood == "answers" else "Missing: that"


def fire(gui, llm, random, typing):
    """One thing that a user might do, as the page reports it. Return where the robot was put down."""
    put_down = set()

    def release():
        llm.released.set()
        if gui._job:
            gui._job.has_ended(within=None)
        llm.released.clear()
        tick(gui)

    def send(message):
        if "robot" in message:
            put_down.add(message["to"])
        gui._board._handle_custom_msg(message, [])

    def press():
        click_on_page(random.choice([*buttons(gui).values(), *[gui.execute_button] * 3]))

    def plan():
        click_on_page(getattr(gui, "plan_button", None) or gui.ask_button)

    def walk():
        for _ in range(random.choice([1, 3, 20])):
            tick(gui)

    def edit():
        cell, other = random.sample(CELLS, 2)
        walls = [{"edge": random.choice(WALLS)}] * 8
        send(
            random.choice([*walls, {"cell": cell}, {"item": cell, "to": other}, {"robot": cell, "to": other}])
        )

    llm.is_slow = True
    random.choice([release, release, press, press, press, plan, walk, walk, edit, edit, typing])()
    return put_down


def check_the_controls(gui):
    state, pressable = gui.state, {label for label, each in buttons(gui).items() if not each.disabled}
    assert ("Cancel" in pressable) == (state == "asking")
    assert ("Pause" in pressable) == (state == "running")
    assert gui._board.running == (state in ("running", "asking"))
    assert gui.execute_button.disabled == (state not in ("planned", "paused"))
    assert isinstance(gui.error, GridlabError | KeyboardInterrupt | None), gui.error
    if state == "asking":
        assert pressable == {"Cancel"}
    else:
        assert ('role="alert"' in gui._alert.value) == (gui.error is not None)
        assert gui.error or state not in ("stuck", "failed")
        assert f"The agent is at {gui._editor.env.position}" in gui._board.value or gui._at is not None


@pytest.fixture(autouse=True)
def in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def test_the_plan_panel():
    seen = set()
    for seed in range(12):
        seen |= play_the_plan_panel(Random(seed))
    assert seen == HEADLINES.keys()


def play_the_plan_panel(random):
    llm, env = Moody(Random(random.random()), lambda _: "Visit the dog, then the flower"), CustomGrid(WORLD)
    env.reset(seed=0)
    gui, seen, put_down = ColabGUI(TaskPlanner(env, llm, reader="rules-first")), set(), set()

    def typing():
        texts = [
            "Visit the Library, then the flower",
            "Pop over to the barker, then the flower",
            "Go to (9, 9)",
            "Bring the flower to the dog",
        ]
        choices = [(gui.instruction, texts), (gui.instruction, texts), (gui.slip, [0, 0.3])]
        choices += [(gui.show_values, [False, True]), (gui.world_chooser, ["classroom"] * 3 + ["tiny"])]
        choices.append((gui.replay, [0, gui.replay.max // 2, gui.replay.max]))
        control, values = random.choice(choices)
        control.value = random.choice(values)

    for _ in range(90):
        put_down |= fire(gui, llm, random, typing)
        check_the_controls(gui)
        seen.add(gui.state)
        assert re.search(HEADLINES[gui.state], gui._status.value)
        if gui.state != "asking" and isinstance(gui.execution, Execution):
            assert (gui.state == "outdated") == (gui.plan.instruction != gui.instruction.value)
            check_the_ticks(gui, env, put_down)
    gui.cancel_button.click()
    llm.released.set()
    return seen


def check_the_ticks(gui, env, put_down):
    rows = re.findall(r'<li class="gridlab-(\w+)">.*? (\d+\.|home) .*?\((\d+), (\d+)\)', markup(gui))
    trail, at = gui.execution.trail, 0
    assert env.position in (trail[-1], *put_down)
    assert len(rows) == len(gui.execution.done) + len(gui.execution.todo) + gui.execution.request.home
    for look, _, row, col in rows:
        if look == "done" and (int(row), int(col)) not in put_down:
            at = trail.index((int(row), int(col)), at)
    if gui.state != "outdated" and gui._at is None:
        assert all(look == "done" for look, *_ in rows) == (gui.state == "done") or gui.state == "stuck"


def test_the_htn_panel():
    seen, steps = set(), ["go to the flower", "pick up the flower", "go to the dog", "drop the flower"]
    for seed in range(16):
        random, script = Random(seed), ByPrompt(split=[steps])
        llm = Moody(Random(seed), lambda messages, script=script: script.complete(messages, []))
        gui = HtnGUI(GridPlanner(CustomGrid(WORLD.with_wall(*WALLS[1])), llm if seed % 2 else None))
        tasks = ["Bring the flower to the dog", "Go to the Library", "Cheer the dog up"]

        def retype_or_step(gui=gui, random=random, tasks=tasks):
            if random.random() < 0.5:
                gui.task.value = random.choice(tasks)
                return
            for _ in range(8):
                click_on_page(gui.step_button)

        for _ in range(100):
            fire(gui, llm, random, retype_or_step)
            check_the_controls(gui)
            seen.add(gui.state)
            assert re.search(HEADLINES[gui.state], gui._status.value)
            if gui.state != "asking" and gui.execution:
                done = [
                    node for node in gui.execution.tree.walk() if node.is_action and node.status == "done"
                ]
                assert [node.after.position for node in done] == [
                    s.position for s in gui.execution.states[1:]
                ]
        gui.cancel_button.click()
        llm.released.set()
    assert seen == HEADLINES.keys()


def test_the_chat_panel():
    def answer(messages):
        return (
            '{"name": "find", "arguments": {"name": "flower"}}'
            if "?" in messages[-1]["content"]
            else "There."
        )

    seen = set()
    for seed in range(10):
        random, llm = Random(seed), Moody(Random(seed), answer)
        gui = ChatGUI(CustomGrid(WORLD), NPC(NPCConfig(name="Guide"), WORLD, llm if seed % 2 else None))
        for _ in range(90):
            gui.message.value = gui.message.value or "Where is the flower?"
            fire(gui, llm, random, lambda: click_on_page(gui.go_button))  # noqa: B023
            check_the_controls(gui)
            seen.add(gui.state)
            if gui.state != "asking":
                assert f"At {gui.env.position}, facing {gui.env.heading.name.lower()}" in shown(gui)
                assert markup(gui).count('class="gridlab-question"') == len(gui.replies)
                assert ("Arrived" in shown(gui)) == (gui.state == "done")
        gui.cancel_button.click()
        llm.released.set()
    assert seen >= {"idle", "asking", "running", "stuck", "done"}


@pytest.mark.parametrize("seed", range(3))
def test_the_confirmation(seed):
    random = Random(seed)
    draft = draft_specification("Never put b on c", InvariantLanguage(*blocksworld(["ab", "c"], ["ca"])))
    panel = Confirmation(draft)
    for _ in range(60):
        if random.random() < 0.3:
            panel.formula.value = random.choice([draft.formula, "(NOT (holding c))", "(on b"])
        else:
            click_on_page(random.choice([*buttons(panel).values()]))
        assert ("Accepted." in shown(panel)) == (panel.accepted is not None)
        assert panel.specification.formula in shown(panel)
        if panel.accepted:
            assert panel.accepted.formula == panel.formula.value == panel.specification.formula


def test_the_repair_game():
    random, verifier = Random(0), RouteVerifier(World.load("tiny"), "F dog")
    game = RepairGame(RepairLoop(verifier, max_rounds=3), verifier.draw)
    for _ in range(60):
        game.plan.value = random.choice(["down", "up", "fly", ""])
        click_on_page(random.choice([game.check_button] * 3 + [game.restart_button]))
        assert game.check_button.disabled == game.loop.finished
        assert game.loop.outcome in shown(game)
        assert verifier.draw(game.loop.rounds[-1].reply if game.loop.rounds else "").svg in markup(game)
