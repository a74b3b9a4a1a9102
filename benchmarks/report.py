"""Runs the benchmarks, prints their tables and draws the plots of the manual."""

import argparse
import csv
import itertools
import json
import math
import statistics
import subprocess
import time
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import matplotlib.pyplot as plt
import rebound

LABELS = {
    "direct": "Direct",
    "theta": "BarnesHut by theta",
    "tolerance": "BarnesHut by tolerance",
    "fmm": "Fmm",
    "auto": "Automatic",
}
Curve = list[tuple[float, float]]


@dataclass
class Result:
    suite: str
    solver: str
    workload: str
    kind: str
    count: int
    threads: int
    ns: float
    error: float


def run(program: Path, pattern: str, reuse: bool) -> list[dict[str, Any]]:
    output = program.with_name(program.name + "_" + "".join(filter(str.isalpha, pattern)) + ".json")
    if not reuse:
        command = [str(program), f"--benchmark_filter={pattern}", f"--benchmark_out={output}"]
        subprocess.run(command, check=True)
    return list(json.loads(output.read_text())["benchmarks"])


def parse(row: dict[str, Any]) -> Result:
    suite, solver, workload, kind, count, _, threads = row["name"].split("/")[:7]
    ns, error = row["ns_per_body"], row["error"]
    return Result(suite, solver, workload, kind, int(count), int(threads), ns, error)


def cost_at(curve: Curve, error: float) -> float:
    """Follows the straight line, in logarithms, through the two points that bracket the error,
    or else through the nearest two. Far from them all it gives NaN."""
    points = sorted(curve)
    if not points[0][0] / 2.5 < error < points[-1][0] * 2.5:
        return math.nan
    upper = min(max(sum(e < error for e, _ in points), 1), len(points) - 1)
    (e0, t0), (e1, t1) = points[upper - 1], points[upper]
    return t0 * math.pow(t1 / t0, math.log(error / e0) / math.log(e1 / e0))


def print_costs(accuracy: dict[tuple[str, int], dict[str, Curve]]) -> None:
    errors = (1e-2, 1e-3, 1e-4, 1e-6)
    print("\nworkload, bodies, solver, ns a body at the errors", *errors)
    ratios: dict[tuple[str, float], list[float]] = defaultdict(list)
    for (workload, count), curves in accuracy.items():
        for solver, curve in curves.items():
            costs = [f"{cost_at(curve, error):.0f}" for error in errors]
            print(workload, count, LABELS.get(solver, solver), *costs, sep=", ")
            for error in errors if solver not in LABELS and count == 10**6 else ():
                ratios[solver, error].append(cost_at(curve, error) / cost_at(curves["fmm"], error))
    for (peer, error), all_ratios in sorted(ratios.items()):
        if known := [ratio for ratio in all_ratios if not math.isnan(ratio)]:
            mean = statistics.geometric_mean(known)
            print(
                f"Fmm against {peer} at {error}:",
                *(f"{r:.1f}" for r in known),
                f"mean {mean:.2f}",
            )


def rebound_step_ns(count: int) -> float:
    sim = rebound.Simulation()
    sim.integrator = "leapfrog"
    sim.dt = 1e-3
    sim.add(m=1)
    for i in range(1, count):
        sim.add(m=1e-5, a=1 + i / 2, f=i)
    steps = 50_000
    start = time.perf_counter()
    sim.steps(steps)
    return (time.perf_counter() - start) / steps * 1e9


def print_steps(program: Path) -> None:
    """The two take turns, so that both meet the same state of the machine."""
    ours: dict[str, float] = defaultdict(lambda: math.inf)
    theirs = dict.fromkeys((5, 10, 16), math.inf)
    for _ in range(10):
        command = [str(program), "--benchmark_filter=verlet_step", "--benchmark_format=json"]
        for row in json.loads(subprocess.check_output(command))["benchmarks"]:
            name = row["name"].rsplit("/", 1)[0]
            ours[name] = min(ours[name], row["real_time"])
        theirs = {count: min(best, rebound_step_ns(count)) for count, best in theirs.items()}
    print("\nbodies, ns a Verlet step, ns in REBOUND, ratio")
    for count, peer in theirs.items():
        own = ours[f"verlet_step/{count}"]
        print(f"{count}, {own:.0f}, {peer:.0f}, {peer / own:.2f}")


def draw(path: Path, panels: dict[str, dict[str, Curve]], x_label: str) -> None:
    size = (5.5 * min(len(panels), 2), 4.0 * math.ceil(len(panels) / 2))
    figure = plt.figure(figsize=size, layout="constrained")
    for number, (title, curves) in enumerate(panels.items()):
        axes = figure.add_subplot(math.ceil(len(panels) / 2), min(len(panels), 2), number + 1)
        shades = itertools.cycle(("black", "grey"))
        for solver, curve in curves.items():
            x, y = zip(*sorted(curve), strict=True)
            ours = solver in LABELS
            colour = f"C{list(LABELS).index(solver)}" if ours else next(shades)
            axes.loglog(
                x, y, "o-" if ours else "s--", color=colour, label=LABELS.get(solver, solver)
            )
        axes.set(title=title, xlabel=x_label, ylabel="ns a body, one thread")
        axes.grid(which="both", alpha=0.2)
        axes.legend()
    figure.savefig(path, dpi=90)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("programs", type=Path, help="the folder of the benchmark programs")
    parser.add_argument("docs", type=Path, help="where the plots go")
    parser.add_argument("--peers", type=Path, help="other codes' times on this machine, as CSV")
    parser.add_argument("--reuse", action="store_true", help="redraw from the last results")
    options = parser.parse_args()

    results = [parse(row) for row in run(options.programs / "bench_solvers", "all", options.reuse)]
    accuracy: dict[tuple[str, int], dict[str, Curve]] = defaultdict(lambda: defaultdict(list))
    sizes: dict[str, dict[str, Curve]] = defaultdict(lambda: defaultdict(list))
    for result in results:
        if result.suite == "accuracy":
            accuracy[result.workload, result.count][result.solver].append((result.error, result.ns))
        if result.suite == "unsoftened":
            accuracy[result.suite, result.count][result.solver].append((result.error, result.ns))
        if result.suite == "size":
            sizes[result.kind][result.solver].append((result.count, result.ns))
    if options.peers:
        for row in csv.DictReader(options.peers.read_text().splitlines()):
            point = float(row["error"]), float(row["ns_per_body"])
            accuracy[row["workload"], int(row["bodies"])][row["code"]].append(point)

    print_costs(accuracy)
    for (workload, count), curves in accuracy.items():
        for solver, curve in curves.items():
            if solver not in LABELS and workload == "plummer":
                sizes["3d-double"][f"{solver} at error 1e-3"].append((count, cost_at(curve, 1e-3)))
    panels = {f"Plummer sphere, {n:,} bodies": accuracy["plummer", n] for n in (10**5, 10**6)}
    draw(options.docs / "time_against_error.png", panels, "99th percentile of the force error")
    draw(options.docs / "time_against_count.png", sizes, "bodies, at tolerance 1e-3")

    if not options.reuse:
        run(options.programs / "bench_steps", "drift|energy|real_time", reuse=False)
        print_steps(options.programs / "bench_steps")


if __name__ == "__main__":
    main()
