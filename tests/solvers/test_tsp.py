import json
from itertools import pairwise, permutations, product

import numpy as np
import pytest
from support import reference_data

from gridlab.errors import InputError, LimitError, UnreachableError
from gridlab.solvers import solve_tsp, tsp


def random_problem(seed, count):
    """Asymmetric, with alternatives and precedence, and either open or closed."""
    random = np.random.default_rng(seed)
    ends = np.cumsum([1, *random.choice([1, 1, 2], count)]).tolist()
    stops = [list(range(first, after)) for first, after in pairwise(ends)]
    matrix = random.integers(0, 60, (ends[-1], ends[-1])) / random.choice([1, 7])
    rank = random.permutation(count)
    before = [(stops[a][0], stops[b][-1]) for a, b in permutations(range(count), 2) if rank[a] < rank[b]]
    before = [pair for pair in before if random.random() < 1 / count]
    return matrix, {"stops": stops, "before": before, "closed": bool(seed % 2)}


def cost_if_allowed(matrix, nodes, stops, before, closed):
    place = {
        node: turn for turn, chosen in enumerate(nodes) for stop in stops if chosen in stop for node in stop
    }
    if (
        len(nodes) != len(stops)
        or len(place) < len(matrix) - 1
        or any(place[a] > place[b] for a, b in before)
    ):
        return None
    return sum(matrix[a, b] for a, b in pairwise([0, *nodes, *[0] * closed]))


@pytest.mark.parametrize("seed", range(120))
def test_held_karp_equals_brute_force(seed):
    matrix, rules = random_problem(seed, count=1 + seed % 11 // 2)
    tours = (nodes for order in permutations(rules["stops"]) for nodes in product(*order))
    best = min(cost for nodes in tours if (cost := cost_if_allowed(matrix, nodes, **rules)) is not None)
    tour = solve_tsp(matrix, **rules)
    assert tour.optimal and tour.order[0] == 0
    assert tour.length == pytest.approx(best) == cost_if_allowed(matrix, tour.order[1:], **rules)


@pytest.mark.parametrize("seed", range(4))
def test_local_search_keeps_the_constraints_and_its_seed(seed):
    matrix, rules = random_problem(seed, count=19 + seed)
    tour = solve_tsp(matrix, **rules)
    assert not tour.optimal and tour == solve_tsp(matrix, **rules)
    assert tour.length == pytest.approx(cost_if_allowed(matrix, tour.order[1:], **rules))


def test_an_order_among_the_stops_does_not_lift_the_cap_on_work(monkeypatch):
    rounds, best_move = [], tsp._Search._best_move
    monkeypatch.setattr(tsp._Search, "_best_move", lambda *given: rounds.append(1) or best_move(*given))
    monkeypatch.setattr(tsp, "_MAX_WORK", 300 * 60**2)
    matrix = np.random.default_rng(0).random((61, 61))
    solve_tsp(matrix, before=[(stop, stop + 15) for stop in range(1, 12)])
    assert 300 < len(rounds) < 400  # the descent that passes the cap is finished


def test_eighteen_stops_are_exact():
    places = np.random.default_rng(0).permutation(19)
    tour = solve_tsp(np.abs(places[:, None] - places))
    assert tour.optimal and tour.length == 36  # along a line and back


@pytest.mark.parametrize("name", ["burma14", "gr17", "berlin52", "eil76", "kroA100"])
def test_tsplib(name):
    instance = json.loads((reference_data("tsplib") / f"{name}.json").read_text())
    matrix, tour = instance["matrix"], solve_tsp(instance["matrix"])
    assert sorted(tour.order) == list(range(len(matrix)))
    assert tour.length == sum(matrix[a][b] for a, b in pairwise([*tour.order, 0]))
    assert tour.optimal == (len(matrix) <= 19)
    assert tour.length <= instance["optimum"] * (1 if tour.optimal else 1.02)


@pytest.mark.parametrize(
    ("matrix", "options", "error", "words"),
    [
        ([[0, 1]], {}, InputError, "square"),
        ([[0, np.nan], [1, 0]], {}, InputError, "NaN"),
        ([[0, np.inf], [1, 0]], {}, UnreachableError, "No tour"),
        (np.ones((3, 3)), {"before": [(1, 2), (2, 1)]}, InputError, "circle"),
        (np.ones((202, 202)), {}, LimitError, "200"),
    ],
)
def test_refusals(matrix, options, error, words):
    with pytest.raises(error, match=words):
        solve_tsp(matrix, **options)
