"""Runs the virial program for the benchmarks."""

import argparse
import json
import subprocess
from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
from numpy.typing import NDArray

Table = NDArray[np.float64]


class Bench:
    def __init__(self, options: argparse.Namespace, scratch: Path) -> None:
        self.program: Path = options.program.resolve()
        self.docs: Path = options.docs
        self.data: Path | None = options.data.resolve() if options.data else None
        self.scratch = scratch

    def virial(self, line: str) -> dict[str, Any]:
        command = [str(self.program), *line.split(), "--json"]
        done = subprocess.run(command, cwd=self.scratch, capture_output=True, check=False)
        if done.returncode != 0:
            raise RuntimeError(done.stderr.decode())
        return dict(json.loads(done.stdout))

    def read(self, name: str, columns: str = "mass x y z vx vy vz") -> Table:
        with (self.scratch / name).open() as file:
            header = file.readline().strip().split(",")
            wanted = [header.index(column) for column in columns.split()]
            return np.loadtxt(file, delimiter=",", usecols=wanted, ndmin=2)

    def write(self, name: str, bodies: Table) -> str:
        np.savetxt(self.scratch / name, bodies, fmt="%.17g")
        return name


def main(description: str | None, parts: list[Callable[[Bench], None]]) -> None:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("program", type=Path, help="the virial program")
    parser.add_argument("docs", type=Path, help="where the plots go")
    parser.add_argument("--data", type=Path, help="a folder of other people's input files")
    parser.add_argument("--only", choices=[part.__name__ for part in parts])
    options = parser.parse_args()
    for part in parts:
        if options.only in (None, part.__name__):
            print(f"\n{part.__doc__}", flush=True)
            with TemporaryDirectory() as scratch:
                part(Bench(options, Path(scratch)))
