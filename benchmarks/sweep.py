"""The rows of the sweep that need whole programs. The argument is the folder of the binaries."""

import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
BIN = Path(sys.argv[1]).resolve()
COUNTS = (10, 1000, 100_000, 10_000_000)
COMPILE = "g++ -std=c++20 -O3 -march=native -fopenmp -isystem /usr/include/eigen3"


def timed(line: str, rounds: int = 3) -> tuple[float, str]:
    """The wall time and the output of the fastest run."""
    runs = []
    for _ in range(rounds):
        start = time.perf_counter()
        done = subprocess.run(line.split(), capture_output=True, text=True, check=True)
        runs.append((time.perf_counter() - start, done.stdout))
    return min(runs)


def row(feature: str, yardstick: str, ratios: list[float]) -> None:
    cells = [f"**{ratio:.1f}**" if ratio >= 2.05 else f"{ratio:.1f}" for ratio in ratios]
    print(
        "|",
        " | ".join([feature, yardstick, *cells]),
        "|" * (1 + len(COUNTS) - len(cells)),
        flush=True,
    )


def programs() -> None:
    start = timed(f"{BIN}/virial --version", 10)[0]
    forces, infos, runs = [], [], []
    for count in COUNTS:
        rounds = 1 if count > 100_000 else 3
        timed(f"{BIN}/virial convert preset:king --depth 9 --count {count} in.gadget", 1)
        given = "in.gadget --softening 2e-4 --json"
        wall, output = timed(f"{BIN}/virial forces {given}", rounds)
        evaluation = json.loads(output)["seconds"]
        forces.append(wall / (start + evaluation))
        info = f"{BIN}/virial info {given} --energy estimate"
        infos.append(timed(info, rounds)[0] / (start + evaluation))
        steps = max(4, 1_000_000 // count)
        files = "--output out.gadget --checkpoint run.ckpt"
        wall, output = timed(
            f"{BIN}/virial run {given} --dt 1e-6 --until {steps}e-6 {files}", rounds
        )
        runs.append(wall / (start + json.loads(output)["seconds"]))
    row("`virial forces` on a file", "Start-up and the evaluation", forces)
    row("`virial info --energy estimate`", "The same", infos)
    row("A short `virial run`, with output and checkpoint", "Start-up and the steps", runs)

    shipped = ROOT / "examples/shipped"
    timed(
        f"{COMPILE} -DNDEBUG -I {ROOT}/include {shipped}/main.cpp {shipped}/cluster.cpp -o native",
        1,
    )

    def step(program: str, count: int) -> float:
        return min(float(timed(f"{program} {count}", 1)[1].split()[-4]) for _ in range(5))

    ratios = [step(f"{BIN}/shipped", count) / step("./native", count) for count in COUNTS[:3]]
    print("a dispatched step against a native one:", *(f"{ratio:.2f}" for ratio in ratios))

    Path("bare.cpp").write_text(
        "#include <Eigen/Core>\n#include <xsimd/xsimd.hpp>\nint main() {}\n"
    )
    bare = timed(f"{COMPILE} bare.cpp")[0]
    first = timed(f"{COMPILE} -I {ROOT}/include {ROOT}/examples/first_program.cpp")[0]
    print(f"start-up takes {1e3 * start:.1f} ms")
    print(f"the first program compiles in {first:.1f} s, and its dependencies in {bare:.1f} s")


if __name__ == "__main__":
    os.environ["OMP_NUM_THREADS"] = "1"
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        programs()
