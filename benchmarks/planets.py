"""Times the integrators on the solar system, beside REBOUND, on one thread."""

import time

import matplotlib.pyplot as plt
import numpy as np
import rebound
from program import Bench, Table, main

KM = 149_597_870.7


def systems(bench: Bench) -> tuple[Table, Table]:
    """The whole solar system and its outer part, with G = 1."""
    if bench.data:
        outer = np.loadtxt(bench.data / "hlw_outer_solar_system.txt")
        outer[:, 0] *= 2.95912208286e-4
        return np.loadtxt(bench.data / "solar_system_1969-07-28.txt"), outer
    bench.virial("convert preset:solar-system all.csv")
    whole = bench.read("all.csv")
    return whole, whole[[0, 5, 6, 7, 8, 9]]


def in_rebound(bodies: Table, until: float, dt: float | None) -> tuple[float, float]:
    sim = rebound.Simulation()
    for m, x, y, z, vx, vy, vz in bodies:
        sim.add(m=m, x=x, y=y, z=z, vx=vx, vy=vy, vz=vz)
    if not bodies[:, 0].all():
        sim.N_active = np.count_nonzero(bodies[:, 0])
    before = sim.energy()
    if dt:
        sim.integrator = "whfast"
        sim.integrator.safe_mode = 0
        sim.dt = dt
    start = time.perf_counter()
    sim.integrate(until)
    return time.perf_counter() - start, abs(sim.energy() / before - 1)


def race(bench: Bench, title: str, bodies: Table, until: float, dt: float | None = None) -> None:
    """The two take turns. Each time is the best of three, and each error the rms of three ends."""
    line = f"run {bench.write('in.txt', bodies)} --threads 1"
    line += f" --integrator wisdom-holman --dt {dt}" if dt else ""
    results = []
    for end in (until, until + 40, until + 80):
        run = bench.virial(f"{line} --until {end}")
        results.append((run["seconds"], run["energy_error"], *in_rebound(bodies, end, dt)))
    ours, _, theirs, _ = np.min(results, axis=0)
    _, our_error, _, their_error = np.sqrt(np.mean(np.square(results), axis=0))
    times = f"{ours:.3f}, {theirs:.3f}, {theirs / ours:.1f}"
    print(f"{title}, {times}, {our_error:.0e}, {their_error:.0e}", flush=True)


def asteroids(sun: Table, count: int) -> Table:
    dice = np.random.default_rng(1)
    sim = rebound.Simulation()
    sim.add(m=sun[0])
    for a, e, inc, *angles in dice.uniform(0, 1, (count, 6)):
        node, omega, mean = 2 * np.pi * np.array(angles)
        sim.add(a=2.1 + 1.2 * a, e=0.2 * e, inc=0.3 * inc, Omega=node, omega=omega, M=mean)
    return np.array([[0, *(sun[1:] + (p.xyz + p.vxyz))] for p in sim.particles[1:]])


def races(bench: Bench) -> None:
    """work, seconds, seconds in REBOUND, ratio, energy error, energy error in REBOUND"""
    whole, outer = systems(bench)
    race(bench, "GaussRadau: 10 bodies for 1000 years", whole, 365_250)
    race(bench, "GaussRadau: 6 bodies for 100000 years", outer, 36_525_000)
    race(bench, "WisdomHolman: 10 bodies for 1000000 steps", whole, 4_000_000, 4)
    belt = np.vstack([whole, asteroids(whole[0], 10_000)])
    race(bench, "WisdomHolman: with 10000 tracers for 2000 steps", belt, 8000, 4)


def error_against_cost(bench: Bench) -> None:
    """integrator, setting, seconds, km that the worst planet is off after ten years"""
    line = "run preset:solar-system --until 3652 --threads 1 --output end.csv"
    bench.virial(f"{line} --accuracy 1e-10")
    exact = bench.read("end.csv", "x y z")

    def steps(longest: float, count: int) -> list[str]:
        return [f"--dt {longest / 2**n}" for n in range(count)]

    settings = {
        "euler": steps(2**-6, 4),
        "constant-acceleration": steps(2**-6, 4),
        "symplectic-euler": steps(0.5, 9),
        "verlet": steps(1, 10),
        "block-verlet": [f"--dt 4 --softening 1e-9 --accuracy {500 / 2**n}" for n in range(7)],
        "rk4": steps(2, 8),
        "yoshida4": steps(2, 8),
        "omelyan4": steps(4, 8),
        "blanes-moan6": steps(16, 6),
        "kahan-li8": steps(16, 6),
        "wisdom-holman": steps(16, 8),
        "gauss-radau": [f"--accuracy 1e-{n}" for n in range(1, 8)],
    }
    figure, axes = plt.subplots(figsize=(9, 5.5), layout="constrained")
    for number, (name, options) in enumerate(settings.items()):
        points = []
        for option in options:
            runs = [bench.virial(f"{line} --integrator {name} {option}") for _ in range(5)]
            miss = np.linalg.norm(bench.read("end.csv", "x y z") - exact, axis=1).max() * KM
            points.append((min(run["seconds"] for run in runs), miss))
            print(f"{name}, {option}, {points[-1][0]:.1e}, {miss:.1e}")
        axes.loglog(*zip(*points, strict=True), "o-" if number > 1 else "s:", label=name, ms=4)
    axes.set(title="The solar system after ten years", xlabel="seconds", ylabel="worst error in km")
    axes.grid(alpha=0.2)
    figure.legend(loc="outside right center")
    figure.savefig(bench.docs / "error_against_cost.png", dpi=90)


if __name__ == "__main__":
    main(__doc__, [races, error_against_cost])
