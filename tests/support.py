"""What several test modules share."""

import html
import json
import os
import re
import shutil
from collections import Counter
from functools import cache
from importlib.util import find_spec
from itertools import pairwise
from pathlib import Path
from random import Random

import pytest

from gridlab import Llm, World
from gridlab.errors import ModelError
from gridlab.htn import SentenceEncoder
from gridlab.verify import spot_available

ROOT = Path(__file__).parents[1]
CASES = ROOT / "tests" / "cases"
LESSONS = sorted((ROOT / "notebooks").glob("*.ipynb"))
LOCAL_LESSONS = [lesson for lesson in LESSONS if lesson.name[:2] in ("13", "16")]  # these need torch
HOSTILE = "<script>alert(1)</script> & <img src=x onerror=alert(2)>"


def json_lines(path):
    return [json.loads(line) for line in path.read_text(encoding="utf-8").splitlines()]


def reference_data(name):
    """Other people's benchmarks, which aren't part of this repository."""
    path = Path(os.environ.get("GRIDLAB_TEST_DATA", ROOT.parent / "shared" / "data")) / name
    if not path.exists():
        stop = pytest.fail if os.environ.get("GRIDLAB_TEST_NEEDS_DATA") else pytest.skip
        stop(f"the reference data '{name}' is absent; see docs/contributing.md")
    return path


def give_up(reason):
    (pytest.fail if os.environ.get("GRIDLAB_TEST_NEEDS_TOOLS") else pytest.skip)(reason)


def need_the_local_extra():
    if not all(map(find_spec, ("torch", "transformers", "llguidance", "peft"))):
        give_up("the local extra isn't installed")


def lesson_names(number, until):
    """What a lesson defines, up to and with the first cell that holds this text."""
    (lesson,) = (each for each in LESSONS if each.name.startswith(number))
    names = {}
    for cell in json.loads(lesson.read_bytes())["cells"]:
        if cell["cell_type"] == "code":
            exec(source := "".join(cell["source"]), names)
            if until in source:
                return names
    raise LookupError(until)


def program(*names):
    if found := next(filter(None, map(shutil.which, names)), None):
        return found
    return give_up(f"{names[0]} is not on PATH")


def random_world(seed, largest=7):
    """Any mix of walls and blocked cells, so that parts are often shut off."""
    random = Random(seed)
    rows, cols = random.randint(1, largest), random.randint(2, largest)
    cells = [(row, col) for row in range(rows) for col in range(cols)]
    edges = [(a, b) for a in cells for b in ((a[0] + 1, a[1]), (a[0], a[1] + 1)) if b in cells]
    walls = [edge for edge in edges if random.random() < 0.2]
    return World((rows, cols), walls=walls, blocked=[cell for cell in cells[1:] if random.random() < 0.1])


def plain_bfs(world, start, avoid=()):
    """Distances from the walls themselves, sharing nothing with the package's tables."""
    distance, queue = {start: 0}, [start]
    for row, col in queue:
        for cell in ((row, col - 1), (row + 1, col), (row, col + 1), (row - 1, col)):
            inside = 0 <= cell[0] < world.rows and 0 <= cell[1] < world.cols
            shut = tuple(sorted([(row, col), cell])) in world.walls or cell in world.blocked or cell in avoid
            if inside and not shut and cell not in distance:
                distance[cell] = distance[row, col] + 1
                queue.append(cell)
    return distance


def essence(request):
    """What a request means. Labels, and pairs that follow from others, mean nothing."""
    pairs = set(request.before)
    for middle in range(len(request.stops)):
        pairs |= {(a, d) for a, b in pairs if b == middle for c, d in pairs if c == middle}
    return [set(stop.cells) for stop in request.stops], pairs, request.avoid, request.home


def is_walk(world, path):
    return all(b in world.neighbours(a) for a, b in pairwise(path))


def descendants(widget):
    return [widget, *(part for child in getattr(widget, "children", ()) for part in descendants(child))]


def markup(gui):
    panels = (part for part in descendants(gui.widget) if type(part).__name__ in ("HTML", "Board", "Outline"))
    return "".join(panel.value for panel in panels)


def shown(gui):
    return html.unescape(re.sub("<[^>]*>", "", markup(gui)))


class Scripted(Llm):
    """Gives its replies in turn, and the last one for ever."""

    def __init__(self, *replies, tools=False):
        self.replies, self.supports_tools = list(replies), tools

    def complete(self, messages, tools):
        reply = self.replies.pop(0) if len(self.replies) > 1 else self.replies[0]
        if isinstance(reply, Exception):
            raise reply
        return json.dumps(reply) if isinstance(reply, dict | list) else reply


class ByPrompt(Llm):
    """For HTN planning: a `Scripted` model for each kind of question. `asked` keeps the prompts by kind."""

    SIGNS = (
        ("split", "You split a task"),
        ("score", "How likely"),
        ("primitive", "just one of those"),
        ("translate", "Which capability"),
        ("judge", "been achieved"),
        ("command", "Write the one command"),
        ("track", "Describe the whole state"),
    )

    def __init__(self, **replies):
        replies = {"score": ["1"], "primitive": ["false"], "judge": ["true"], **replies}
        self.scripts = {kind: Scripted(*script) for kind, script in replies.items()}
        self.asked = {kind: [] for kind, _ in self.SIGNS}

    def complete(self, messages, tools):
        prompt = "\n".join(message["content"] for message in messages)
        kind = next(kind for kind, sign in self.SIGNS if sign in prompt)
        self.asked[kind].append(prompt)
        return self.scripts[kind].complete(messages, tools)


class LetterCounts:
    """An encoder for tests of the library's file."""

    name = "letter counts"

    def __call__(self, text):
        return [text.count(letter) + 0.1 for letter in "abcdefghijklmnopqrstuvwxyz0123456789"]


@cache
def encoder():
    try:
        return SentenceEncoder()
    except ModelError as error:
        return give_up(str(error))


needs_spot = pytest.mark.skipif(not spot_available(), reason="Spot is not installed")


def as_pddl(world, actions):
    """An HTN plan's actions as steps for `world_to_pddl`. Of twins, the first is taken."""
    offsets = {"left": (0, -1), "down": (1, 0), "right": (0, 1), "up": (-1, 0)}
    numbers, lying, steps, (row, col) = Counter(), {}, [], world.start
    for cell, contents in world.cells.items():
        for kind in contents.items:
            numbers[kind] += 1
            lying.setdefault((cell, kind), []).append(f"{kind}-{numbers[kind]}")
    for name, what in actions:
        here = f"c{row}-{col}"
        if name == "move":
            row, col = row + offsets[what][0], col + offsets[what][1]
            steps.append(f"(move {here} c{row}-{col})")
            continue
        source, target = ((row, col), "hand") if name == "pick" else ("hand", (row, col))
        item = lying[source, what].pop(0)
        lying.setdefault((target, what), []).append(item)
        steps.append(f"({name} {item} {here})")
    return "\n".join(steps)
