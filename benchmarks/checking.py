"""Checking plans and traces, and drawing a frame."""

import sys
from collections import Counter
from collections.abc import Iterator
from functools import partial
from itertools import count
from pathlib import Path
from random import Random

import numpy as np
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure
from timing import against, growth, shown, timed
from unified_planning.engines import SequentialPlanValidator, ValidationResultStatus
from unified_planning.exceptions import UPException
from unified_planning.io import PDDLReader

from gridlab.solvers import shortest_path
from gridlab.verify import PddlVerifier, blocksworld, check_trace
from gridlab.world import World, maze

sys.path.append(str(Path(__file__).parents[1] / "tests"))


def _block_plan(steps: int, idle: int = 0) -> tuple[str, str, str]:
    """Random moves of 20 blocks, with where they end up as the goal. `idle` blocks only stand by."""
    random, towers, lines = Random(0), [[f"b{number}"] for number in range(20)], []
    start = [list(tower) for tower in towers]
    while len(lines) < steps:
        source, target = random.choice([tower for tower in towers if tower]), random.choice(towers)
        block = source.pop()
        lines.append(f"(unstack {block} {source[-1]})" if source else f"(pick-up {block})")
        lines.append(f"(stack {block} {target[-1]})" if target else f"(put-down {block})")
        target.append(block)
    start += [[f"idle{number}"] for number in range(idle)]
    return *blocksworld(start, [tower for tower in towers if tower]), "\n".join(lines)


def plans() -> Iterator[str]:
    domain, problem, plan = _block_plan(100)
    reader, verifier = PDDLReader(), PddlVerifier(domain, problem)
    task = reader.parse_problem_string(domain, problem)
    peer = partial(SequentialPlanValidator().validate, task, reader.parse_plan_string(task, plan))
    assert verifier.verify(plan) and peer().status == ValidationResultStatus.VALID
    yield against(ours := timed(partial(verifier.verify, plan)), timed(peer), "unified-planning")
    domain, problem, plan = _block_plan(1_000)
    yield growth(ours, timed(partial(PddlVerifier(domain, problem).verify, plan)), "1,000 steps")
    domain, problem, plan = _block_plan(100, idle=180)
    yield growth(ours, timed(partial(PddlVerifier(domain, problem).verify, plan)), "200 blocks")


def verdicts() -> Iterator[str]:
    from verify.adl import RandomTask, text

    random, outcomes = Random(0), Counter[str]()
    for _ in range(300):
        generated, reader = RandomTask(random, unusual=False), PDDLReader()
        texts, plan = generated.texts(), "\n".join(map(text, generated.plan()))
        try:
            task = reader.parse_problem_string(*texts)
            peer = SequentialPlanValidator().validate(task, reader.parse_plan_string(task, plan))
        except UPException as error:  # such as one forall inside another
            outcomes[f"the peer raised {type(error).__name__}"] += 1
            continue
        verdict = PddlVerifier(*texts).verify(plan)
        assert verdict.ok == (peer.status == ValidationResultStatus.VALID), (*texts, plan)
        assert not verdict.ok or [verdict.cost] == [*peer.metric_evaluations.values()]
        outcomes[verdict.kind] += 1
    yield f"unified-planning agrees on all that it judges: {dict(outcomes)}"


def traces() -> Iterator[str]:
    def seconds(steps: int) -> float:
        trace = [{"a"}, set(), {"b"}, set()] * (steps // 4)
        assert check_trace("G(a -> F b) & G !c", trace, ["a", "b", "c"])
        return timed(partial(check_trace, "G(a -> F b) & G !c", trace, ["a", "b", "c"]))

    yield shown(small := seconds(1_000))
    yield growth(small, seconds(10_000), "10,000 steps")


def _frame_seconds(world: World) -> float:
    path, step = shortest_path(world, world.start, world.free_cells[-1]), count()
    return timed(lambda: world.draw(path=path[(at := next(step)) :], agent=path[at]).svg, 20)


def frames() -> Iterator[str]:
    world = maze(30, 30, loops=0.2)
    path, step = np.array(shortest_path(world, world.start, world.free_cells[-1])), count()
    canvas = FigureCanvasAgg(Figure((6.2, 6.2)))
    axes = canvas.figure.add_subplot(xlim=(0, 30), ylim=(30, 0))
    walls = [[(b[1], b[0]), (b[1] + b[0] - a[0], b[0] + b[1] - a[1])] for a, b in world.walls]
    axes.add_collection(LineCollection(walls))
    route, agent = axes.plot([], [], "-", [], [], "o")

    def peer() -> None:
        rows, cols = path[next(step) :].T + 0.5
        route.set_data(cols, rows)
        agent.set_data(cols[:1], rows[:1])
        canvas.draw()

    yield against(ours := _frame_seconds(world), timed(peer, 20), "matplotlib")
    yield growth(ours, _frame_seconds(maze(95, 95, loops=0.2)), "95x95")
