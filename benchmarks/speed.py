"""Prints the figures of docs/contributing.md: make benchmarks, or name some: speed.py values frames."""

import os
import sys

os.environ["OMP_NUM_THREADS"] = "1"  # idle threads would count as CPU time

import checking
import houses
import solvers
import starting
import worlds

BENCHMARKS = [
    solvers.exact_tours,
    solvers.large_tours,
    solvers.values,
    solvers.distances,
    worlds.one_search,
    worlds.loading,
    worlds.reading,
    houses.deliveries,
    houses.detours,
    checking.plans,
    checking.verdicts,
    checking.frames,
    checking.traces,
    starting.importing,
    starting.lessons,
]

if __name__ == "__main__":
    for benchmark in BENCHMARKS:
        if benchmark.__name__ in sys.argv[1:] or not sys.argv[1:]:
            print(benchmark.__name__, *benchmark(), sep=" | ", flush=True)
