"""The rows of the sweep that need whole programs. The argument is the folder of the binaries."""

import json
import math
import os
import random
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


def virial(line: str, rounds: int = 3) -> tuple[float, float]:
    """The wall time, and that of the work alone."""
    wall, output = timed(f"{BIN}/virial {line} --json", rounds)
    return wall, json.loads(output).get("seconds", 0)


def row(feature: str, yardstick: str, ratios: list[float]) -> None:
    cells = [f"**{ratio:.1f}**" if ratio >= 2.05 else f"{ratio:.1f}" for ratio in ratios]
    print(
        "|",
        " | ".join([feature, yardstick, *cells]),
        "|" + " |" * (len(COUNTS) - len(cells)),
        flush=True,
    )


def clusters(start: float) -> None:
    forces, infos, converts, runs = [], [], [], []
    for count in COUNTS:
        rounds = 1 if count > 100_000 else 3
        virial(f"convert preset:king --depth 9 --count {count} in.gadget", 1)
        given = "in.gadget --softening 2e-4"
        wall, evaluation = virial(f"forces {given}", rounds)
        forces.append(wall / (start + evaluation))
        infos.append(virial(f"info {given} --energy estimate", rounds)[0] / (start + evaluation))
        converts.append(
            virial("convert in.gadget out.hdf5")[0]
            / (start + sum(timed(f"cp {name} copy")[0] for name in ("in.gadget", "out.hdf5")))
        )
        steps = max(4, 1_000_000 // count)
        files = "--output out.gadget --checkpoint run.ckpt"
        wall, stepping = virial(f"run {given} --dt 1e-6 --until {steps}e-6 {files}", rounds)
        runs.append(wall / (start + stepping))
    row("`virial forces` on a file", "Start-up and the evaluation", forces)
    row("`virial info --energy estimate`", "The same", infos)
    row("`virial convert` from Gadget to HDF5", "Start-up, and `cp` of both files", converts)
    row("A short `virial run`, with output and checkpoint", "Start-up and the steps", runs)


def write_planets(count: int) -> None:
    """A star, nine planets, and tracers whose orbits cross theirs."""
    draw = random.Random(count).uniform
    lines = ["mass,radius,x,y,z,vx,vy,vz", "1,0.005,0,0,0,0,0,0"]
    for i in range(1, count):
        mass, radius, r, share = (
            (1e-5, 1e-4, 1.5**i, 1) if i < 10 else (0, 0, draw(2, 6), draw(0.8, 1.1))
        )
        angle, speed = draw(0, 2 * math.pi), share / math.sqrt(r)
        x, y = math.cos(angle), math.sin(angle)
        state = r * x, r * y, draw(-0.05, 0.05) * r, -speed * y, speed * x, 0
        lines.append(",".join(map(str, (mass, radius, *state))))
    Path("planets.csv").write_text("\n".join(lines))


def planets() -> None:
    logs, events, fields = [], [], []
    for count in COUNTS[:3]:
        write_planets(count)
        end = max(100, 500_000 // count)
        run = f"run planets.csv --integrator wisdom-holman --dt 0.05 --until {end}"
        plain = virial(run, 2)[0]
        logs.append(virial(f"{run} --log log.csv", 2)[0] / plain)
        events.append(virial(f"{run} --on-collision merge --escape-distance 100", 2)[0] / plain)
        fields.append(virial(f"{run} --field nfw:mass=1e-6,radius=50", 2)[0] / plain)
    row("`virial run` of planets and tracers, with `--log`", "The run without it", logs)
    row("The same with collisions and escapes", "The same", events)
    row("The same with `--field`", "The same", fields)


def builds() -> None:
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
    print(f"the first program compiles in {first:.1f} s, and its dependencies in {bare:.1f} s")


def main() -> None:
    os.environ["OMP_NUM_THREADS"] = "1"
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        start = timed(f"{BIN}/virial --version", 10)[0]
        clusters(start)
        planets()
        print(f"start-up takes {1e3 * start:.1f} ms")
        builds()


if __name__ == "__main__":
    main()
