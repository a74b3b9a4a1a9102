"""Runs bench_ranks on several numbers of ranks, and prints its tables."""

import json
import math
import subprocess
import sys


def run(ranks: int, bodies: int, model: str = "plummer", kind: str = "ranks") -> dict[str, float]:
    line = ["mpiexec", "-n", str(ranks), sys.argv[1], str(bodies), model, "1e-3", kind]
    counts: dict[str, float] = json.loads(subprocess.check_output(line))
    return counts


def main() -> None:
    print("model    bodies  seconds a step (plain, 1 rank, 2 ranks)  2 against 1, and plain")
    for model, bodies in (("plummer", 2_000_000), ("merger", 2_000_000), ("plummer", 20_000)):
        plain = run(1, bodies, model, "plain")["seconds"]
        one, two = (run(ranks, bodies, model)["seconds"] for ranks in (1, 2))
        figures = (plain, one, two, one / two, plain / two)
        print(f"{model:8} {bodies:7}", *(f"{x:8.4g}" for x in figures), flush=True)

    print("model    bodies ranks  imbalance  MB sent a step (mean, most)  peak MB (mean, most)")
    sent = {}
    cases = [("plummer", 2_000_000, ranks) for ranks in (2, 4, 8, 16, 32)]
    cases += [("plummer", bodies, 8) for bodies in (125_000, 500_000, 8_000_000)]
    for model, bodies, ranks in [*cases, ("merger", 2_000_000, 8), ("merger", 2_000_000, 32)]:
        counts = run(ranks, bodies, model)
        sent[model, bodies, ranks] = counts["bytes"]
        sizes = [counts[name] / 1e6 for name in ("bytes", "most_bytes", "memory", "most_memory")]
        imbalance = counts["imbalance"]
        print(
            f"{model:8} {bodies:7} {ranks:4} {imbalance:10.1%}",
            *(f"{x:10.2f}" for x in sizes),
            flush=True,
        )
    growth = math.log(sent["plummer", 8_000_000, 8] / sent["plummer", 125_000, 8], 64)
    print(f"on 8 ranks, traffic grows as bodies^{growth:.2f}")


if __name__ == "__main__":
    main()
