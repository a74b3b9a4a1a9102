"""Measures the models' equilibrium and block steps, and runs two mergers."""

import matplotlib.pyplot as plt
import numpy as np
from program import Bench, Table, main

COUNT = "--count 100000"


def spheres(bench: Bench) -> None:
    """model, largest change in % of the radii of 10, 50 and 90% over ten dynamical times"""
    for name in ("plummer", "hernquist", "king"):
        line = f"run preset:{name} {COUNT} --softening 0.005 --dt 0.015625 --tolerance 1e-2"
        bench.virial(f"{line} --until 16 --log log.csv --log-every 0.5")
        radii = bench.read("log.csv", "r10 r50 r90")
        print(name, *np.round(100 * np.abs(radii / radii[0] - 1).max(axis=0), 1), sep=", ")


def disc_of(bench: Bench, name: str) -> Table:
    bodies = bench.read(name, "x y z part_type")
    return np.array(bodies[bodies[:, 3] == 2, :3])


def disc(bench: Bench) -> None:
    """rotations, the disc's scale length fitted from 0.5 to 4.5, its median height"""
    line = f"run preset:galaxy {COUNT} --dt 0.05 --until 45 --snapshots s --snapshot-every 15"
    bench.virial(line)
    for turn in range(4):
        stars = disc_of(bench, f"s/snapshot_{turn:06}.csv")
        stars -= np.median(stars, axis=0)
        counts, edges = np.histogram(np.hypot(*stars[:, :2].T), 16, (0.5, 4.5))
        radii = (edges[1:] + edges[:-1]) / 2
        slope = np.polyfit(radii, np.log(counts / radii), 1, w=np.sqrt(counts))[0]
        print(f"{turn}, {-1 / slope:.3f}, {np.median(np.abs(stars[:, 2])):.3f}")


def block_steps(bench: Bench) -> None:
    """system, integrator, setting, seconds on one thread, largest energy error at four times"""
    bench.virial(f"convert preset:hernquist {COUNT} cusp.csv")
    cusp = bench.read("cusp.csv")
    nucleus = np.vstack([cusp, [0.01, 0, 0, 0, 0, 0, 0]])
    for title, bodies, until, rates in (
        ("with a black hole", nucleus, 1 / 16, (2048, 4096, 8192)),
        ("without", cusp, 1 / 4, (256, 512, 1024)),
    ):
        line = f"run {bench.write('in.txt', bodies)} --softening 0.001 --until {until} --threads 1"
        line += f" --energy exact --log log.csv --log-every {until / 4}"
        options = [f"verlet --dt {1 / rate}" for rate in rates]
        options += [f"block-verlet --dt {until / 4} --accuracy {a}" for a in (0.3, 0.15, 0.1)]
        for option in options:
            seconds = bench.virial(f"{line} --integrator {option}")["seconds"]
            error = np.abs(bench.read("log.csv", "energy_error")).max()
            print(f"{title}, {option}, {seconds:.1f}, {error:.1e}", flush=True)


def merger(bench: Bench) -> None:
    """input, dt, steps, seconds, energy error"""
    runs = [("preset:merger", f"{COUNT} --until 180 --snapshot-every 45", 45.0, 40)]
    if bench.data:
        options = "--units gadget --softening halo=1,disc=0.4 --until 3 --snapshot-every 0.75"
        runs.append((str(bench.data / "galaxy_littleendian.dat"), options, 0.75, 110))
    figure = plt.figure(figsize=(11, 2.35 * len(runs)), facecolor="black", layout="constrained")
    for row, (source, options, interval, reach) in enumerate(runs):
        run = bench.virial(f"run {source} {options} --snapshots s{row} --energy exact")
        figures = f"{run['dt']}, {run['steps']}, {run['seconds']:.0f}, {run['energy_error']:.0e}"
        print(f"{source}, {figures}", flush=True)
        for column in range(5):
            x, y, _ = disc_of(bench, f"s{row}/snapshot_{column:06}.csv").T
            image = np.histogram2d(y, x, 180, [[-reach, reach]] * 2)[0]
            axes = figure.add_subplot(len(runs), 5, 5 * row + column + 1)
            axes.imshow(np.log1p(2 * image), cmap="magma", origin="lower", vmax=5)
            axes.set_title(f"t = {column * interval:g}", color="white", size=9)
            axes.axis("off")
    figure.savefig(bench.docs / "mergers.png", dpi=90)


if __name__ == "__main__":
    main(__doc__, [spheres, disc, block_steps, merger])
