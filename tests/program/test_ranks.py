"""virial-mpi, which lies beside the virial program."""

import json
import os
import signal
import subprocess
import time
import unittest
import warnings
from pathlib import Path

import numpy as np
import yt
from harness import PROGRAM, InFolder, report, rows

yt.set_log_level("error")
MERGER = "preset:merger --count 3000 --units gadget --dt 0.0002"
ONE_THREAD = os.environ | {"OMP_NUM_THREADS": "1"}


def command(ranks, line):
    return ["mpiexec", "-n", str(ranks), PROGRAM + "-mpi", *line.split()]


def on(ranks, line):
    return subprocess.run(
        command(ranks, line),
        capture_output=True,
        text=True,
        check=False,
        timeout=120,
        env=ONE_THREAD,
    )


def result(ranks, line):
    done = on(ranks, line + " --json")
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


def state(path):
    report(f"convert {path} state.csv")
    return sorted(rows("state.csv"), key=lambda row: int(row["id"]))


def positions(path):
    return np.array([[float(row[axis]) for axis in "xyz"] for row in state(path)])


def ranks_of(launcher):
    """The processes of virial-mpi under the launcher that a test has started."""
    for children in Path(f"/proc/{launcher}/task").glob("*/children"):
        for child in children.read_text().split():
            if Path(f"/proc/{child}/comm").read_text().strip() == "virial-mpi":
                yield int(child)
            else:
                yield from ranks_of(child)


class Ranks(InFolder):
    def test_a_run_agrees_with_one_process_and_yt_opens_its_files(self):
        warnings.simplefilter("ignore")
        line = f"run {MERGER} --until 0.002"
        alone = report(f"{line} --solver direct --output alone.gadget --log alone.csv")
        expected = positions("alone.gadget")
        for name, first in (("a.hdf5", "a.0.hdf5"), ("b.gadget", "b.0"), ("c.gadget2", "c.0")):
            with self.subTest(name):
                shared = result(3, f"{line} --output {name} --log {name}.csv")
                self.assertEqual((shared["bodies"], shared["ranks"]), (3000, 3))
                self.assertAlmostEqual(
                    shared["energy_start"] / alone["energy_start"], 1, delta=1e-13
                )
                np.testing.assert_allclose(positions(name), expected, atol=1e-3)
                last, exact = rows(f"{name}.csv")[-1], rows("alone.csv")[-1]
                self.assertAlmostEqual(float(last["r50"]) / float(exact["r50"]), 1, delta=1e-3)

                every = yt.load(first, bounding_box=[[-999, 999]] * 3).all_data()
                order = np.argsort(every["all", "particle_index"].d)
                seen = every["all", "particle_position"].to("code_length").d[order]
                np.testing.assert_allclose(seen, expected, atol=1e-3)
                again = result(2, f"run {name} --softening 0.1 --until 0.002 --dt 1")
                self.assertAlmostEqual(again["energy_start"] / shared["energy_end"], 1, delta=1e-13)

    def test_a_checkpoint_resumes_on_any_number_and_with_the_same_bits_on_its_own(self):
        result(3, f"run {MERGER} --until 0.004 --output whole.gadget2")
        result(3, f"run {MERGER} --until 0.002 --checkpoint a.ckpt --snapshots shots")
        self.assertEqual(rows("shots/times.csv")[-1]["file"], "snapshot_000010.0")
        for ranks in (3, 1, 2, 8):
            line = (
                f"resume a.ckpt --until 0.004 --checkpoint {ranks}.ckpt --output on{ranks}.gadget2"
            )
            self.assertEqual(result(ranks, line)["steps"], 20)
            np.testing.assert_allclose(
                positions(f"on{ranks}.gadget2"), positions("whole.gadget2"), atol=1e-3
            )
        self.assertEqual(state("on3.gadget2"), state("whole.gadget2"))
        self.refused("resume a.ckpt", "virial-mpi")

    def test_a_killed_rank_leaves_the_last_checkpoint(self):
        line = f"run {MERGER} --until 0.03"
        result(3, f"{line} --output whole.gadget2")
        for number, kind in enumerate((signal.SIGKILL, signal.SIGKILL, signal.SIGTERM)):
            saving = f"--checkpoint {number}.ckpt --checkpoint-every 0.0002"
            job = subprocess.Popen(
                command(3, f"{line} {saving} --output cut{number}.gadget2"),
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
                env=ONE_THREAD,
            )
            self.addCleanup(job.kill)
            while job.poll() is None and not list(Path().glob(f"{number}.ckpt.parts/[1-9][0-9].*")):
                time.sleep(0.001)
            os.kill(sorted(ranks_of(job.pid))[number], kind)
            self.assertNotEqual(job.wait(60), 0)
            result(3, f"resume {number}.ckpt")
            self.assertEqual(state(f"cut{number}.gadget2"), state("whole.gadget2"))

    def test_large_presets_and_tables_and_the_default_step(self):
        self.assertEqual(result(3, "forces preset:plummer --count 70000")["bodies"], 70000)
        line = "run pair.csv --softening 0.5 --until 1"
        self.assertEqual(result(3, line)["dt"], report(line)["dt"])

    def test_a_write_that_fails_on_one_rank_leaves_the_old_set(self):
        result(2, f"run {MERGER} --until 0.0002 --output a.gadget")
        before = state("a.gadget")
        line = f"{PROGRAM}-mpi run {MERGER} --until 0.0004 --output a.gadget"
        full = ["-n", "1", "sh", "-c", f"trap '' XFSZ; ulimit -f 4; exec {line}"]
        done = subprocess.run(
            ["mpiexec", "-n", "1", *line.split(), ":", *full],
            capture_output=True,
            text=True,
            check=False,
            timeout=60,
        )
        self.assertIn("rank 1: cannot write", done.stderr)
        self.assertIn(
            "would replace a.0", on(2, "run a.gadget --until 1 --output a.gadget2").stderr
        )
        self.assertEqual(state("a.gadget"), before)
        self.assertEqual(sorted(path.name for path in Path().glob("a.*")), ["a.0", "a.1"])

    def test_a_refusal_is_said_once(self):
        run = f"run {MERGER} --until 1"
        for line, cause in (
            (f"{run} --output a.csv", "must be .gadget"),
            (f"{run} --integrator block-verlet", "cannot be distributed"),
            (f"{run} --log none/log.csv", "cannot write"),
            ("run none.gadget --until 1", "cannot read"),
            ("run a.1.hdf5 --until 1 --output a.hdf5", "would replace a.1.hdf5"),
            (f"{run} --output a.gadget --log a.1", "would replace a.1"),
            (f"{run} --field relativity", "one process"),
        ):
            with self.subTest(line):
                done = on(3, line)
                self.assertEqual((done.returncode, done.stdout), (1, ""))
                self.assertEqual(done.stderr.count(cause), 1, done.stderr)


if __name__ == "__main__":
    unittest.main()
