"""Long runs with the virial program: defaults, formats, events, interruption and resuming."""

import math
import os
import random
import resource
import shutil
import signal
import struct
import subprocess
import time
import unittest
from pathlib import Path

from harness import CLUSTER, PROGRAM, InFolder, call, report, rows

RECORDED = "--output end.gadget2 --log log.csv --snapshots shots --checkpoint run.ckpt"


def contents(folder):
    files = (path for path in Path(folder).rglob("*") if path.is_file())
    skipped = (".ckpt", ".part")
    return {
        str(path.relative_to(folder)): path.read_bytes()
        for path in files
        if not path.suffix.startswith(skipped)
    }


def interrupt(line, folder, how, rows_more):
    """Sends a signal once the log has grown, and returns the exit status."""

    def length():
        log = Path(folder, "log.csv")
        return log.read_bytes().count(b"\n") if log.exists() else 0

    goal = length() + rows_more
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    with subprocess.Popen([PROGRAM, *line.split()], cwd=folder, **quiet) as process:
        while process.poll() is None and length() < goal:
            time.sleep(0.001)
        process.send_signal(how)
    return process.returncode


def limit(kind, size):
    return {"preexec_fn": lambda: resource.setrlimit(kind, (size, size))}


class Defaults(InFolder):
    def test_few_unsoftened_bodies_get_gauss_radau(self):
        run = report("run preset:pythagorean --until 70 --log log.csv --log-every 7")
        self.assertEqual((run["integrator"], run["time"]), ("gauss-radau", 70))
        self.assertLess(abs(run["energy_error"]), 1e-11)
        self.assertEqual([float(row["time"]) for row in rows("log.csv")], list(range(0, 71, 7)))
        self.assertEqual(
            report("run preset:pythagorean --until 70")["energy_end"], run["energy_end"]
        )

    def test_a_softened_run_picks_its_step_and_says_so(self):
        for integrator in ("verlet", "block-verlet"):
            line = f"run preset:merger --count 600 --until 10 --integrator {integrator}"
            run = report(line)
            self.assertIn(f"dt = {run['dt']:g},", call(line).stderr)
            self.assertLess(abs(run["energy_error"]), 1e-3)

    def test_planets_in_any_units_and_precision(self):
        for rest, year, error in (
            ("", 365.25, 1e-14),
            ("--units si --field relativity", 31557600, 1e-10),
            ("--units au-year-msun --integrator wisdom-holman", 1, 1e-10),
            ("--precision float", 365.25, 1e-6),
        ):
            run = report(f"run preset:solar-system --until {year} {rest} --output end.csv")
            self.assertLess(abs(run["energy_error"]), error)
            earth = rows("end.csv")[3]
            self.assertEqual(earth["name"], "Earth-Moon")
            self.assertAlmostEqual(float(earth["y"]) / float(earth["x"]), -0.319, places=2)

    def test_wisdom_holman_does_not_choose_a_step_that_loses_a_moon(self):
        Path("a.csv").write_text("m,x,y,vx,vy\n1,0,0,0,0\n3e-6,1,0,0,1\n0,1.0026,0,0,1.034\n")
        self.refused("run a.csv --until 6 --integrator wisdom-holman", "orbit one another")
        self.refused("run preset:pythagorean --until 6 --integrator wisdom-holman", "as heavy")

    def test_a_step_that_misses_a_pericentre_is_noted(self):
        Path("a.csv").write_text("m,x,y,vx,vy\n1,0,0,0,0\n1e-3,5,0,0,0.45\n0,9,0,0,0.01\n")
        line = "run a.csv --until 1 --integrator wisdom-holman --dt"
        self.assertIn("pericentre of body 2", call(f"{line} 0.1").stderr)
        self.assertNotIn("pericentre", call(f"{line} 1e-4").stderr)

    def test_a_field_acts_and_has_an_energy(self):
        Path("a.csv").write_text("m,x,y,vx,vy\n1,4,0,0,1\n")
        line = f"run a.csv --field point-mass:mass=4 --until {4 * math.pi} --output b.csv"
        self.assertEqual(report(line)["energy_start"], -0.5)
        self.assertAlmostEqual(float(rows("b.csv")[0]["x"]), -4, places=12)
        self.refused("info a.csv --field nfw:size=3", "radius")
        self.refused("info a.csv --field relativity", "speed of light")

    def test_presets_take_their_own_options_only(self):
        info = report("info preset:merger --count 800 --mass-ratio 3 --spin2 90,10 --softening 0.1")
        self.assertEqual((info["disc_bodies"], round(info["total_mass"], 3)), (320, 28.333))
        report("info preset:king --depth 9 --profile p.csv")
        self.assertGreater(sum(float(row["mass"]) for row in rows("p.csv")), 0.99)
        report("convert preset:galaxy --count 300 --units gadget g.gadget")
        two = report("info preset:merger --galaxy g.gadget --pericentre 5 --separation 80")
        self.assertEqual((two["bodies"], two["G"]), (600, 43007.1))
        self.refused("info preset:plummer --depth 3", "--depth")
        self.refused("info preset:king --dim 2", "3D")

    def test_events(self):
        Path("a.csv").write_text("m,x,y,vx,vy,radius\n1,0,0,0,0,.1\n3,2,0,0,0,.1\n0,0,9,0,5,0\n")
        line = "run a.csv --until 9 --escape-distance 20 --on-escape remove --event-log e.csv"
        run = report(f"{line} --on-collision merge")
        self.assertEqual((run["bodies"], run["events"], run["time"]), (1, 2, 9))
        self.assertLess(abs(run["energy_error"]), 1e-13)
        self.assertEqual([row["event"] for row in rows("e.csv")], ["collision", "escape"])
        run = report(f"{line} --on-collision stop")
        self.assertTrue(run["stopped"] and 1.5 < run["time"] < math.pi / 2)


class Files(InFolder):
    def test_time_and_units_and_softening_pass_from_run_to_run(self):
        start = "preset:galaxy --count 300 --units gadget --softening halo=1,disc=0.4,bulge=0.2"
        report(f"run {start} --dt 1e-4 --until 2e-3 --output whole.gadget2")
        report(f"run {start} --dt 1e-4 --until 1e-3 --output part.gadget2 --byte-order big")
        report("run part.gadget2 --dt 1e-4 --until 2e-3 --output end.gadget2")
        self.assertEqual(Path("whole.gadget2").read_bytes(), Path("end.gadget2").read_bytes())
        self.refused("info preset:galaxy --softening halos=1", "bulge")

    def test_a_checkpoint_converts_with_its_units(self):
        line = "preset:galaxy --count 300 --units gadget --until 1e-3"
        run = report(f"run {line} --checkpoint c --output a.gadget")
        report("convert c b.gadget")
        self.assertEqual(Path("a.gadget").read_bytes(), Path("b.gadget").read_bytes())
        self.assertEqual(report("info c")["energy"], run["energy_end"])

    def test_a_file_without_g_is_not_run_with_a_wrong_one(self):
        report("convert preset:galaxy --count 500 --units gadget g.tipsy")
        self.refused("run g.tipsy --softening 0.1 --until 1", "--units gadget")
        self.assertIn("does not hold G", call("info g.tipsy").stderr)
        report("convert g.tipsy g.csv")
        self.assertIn("G is 1", call("run g.csv --softening 1 --until 0").stderr)

    def test_gas_is_mass_and_the_program_says_so(self):
        Path("a.csv").write_text("m,x,y,z,part_type\n1,0,0,0,gas\n2,1,0,0,4\n")
        report("convert a.csv a.gadget")
        self.assertIn("plain mass", call("info a.gadget").stderr)

    def test_absurd_counts_are_refused_under_a_memory_cap(self):
        header = struct.pack("<7i", 256, 0, 2**31 - 9, 0, 0, 0, 0).ljust(260, b"\0")
        Path("a").write_bytes(header + struct.pack("<2i", 256, 2**31 - 9))
        Path("b").write_bytes(struct.pack(">d6i", 0, 2**31 - 9, 3, 0, 2**31 - 9, 0, 0))
        report(f"run {CLUSTER} --until 0 --checkpoint c")
        saved = Path("c").read_bytes()
        count = saved.index(b"\x04mass\x05") + 6
        Path("c").write_bytes(saved[:count] + struct.pack("<q", 2**40) + saved[count + 8 :])
        for line in ("info a", "info b", "info c", "resume c"):
            self.refused(line, "truncated", **limit(resource.RLIMIT_AS, 2**28))


class Resuming(InFolder):
    def check_interrupted(self, line, signals):
        for folder in ("whole", "parts"):
            shutil.rmtree(folder, ignore_errors=True)
            os.mkdir(folder)
        line = f"run {line} {RECORDED} --threads 1"
        whole = report(line, cwd="whole")
        dice = random.Random(1)
        for how in signals:
            status = interrupt(line, "parts", how, dice.randint(2, 9))
            self.assertIn(status, (0, -how if how == signal.SIGKILL else 128 + how))
            line = "resume run.ckpt --threads 2"
        os.rename("parts", "moved")
        resumed = report("resume moved/run.ckpt")
        self.assertEqual({**resumed, "seconds": 0}, {**whole, "seconds": 0})
        self.assertEqual(contents("moved"), contents("whole"))
        shutil.rmtree("moved")

    def test_signals_and_kills_lose_and_double_nothing(self):
        line = f"{CLUSTER} --until 10 --checkpoint-every 0.25 --field nfw:mass=2"
        self.check_interrupted(line, [signal.SIGINT, signal.SIGTERM] + [signal.SIGKILL] * 8)

    def test_the_state_of_every_kind_of_integrator_is_kept(self):
        for line in (
            "preset:solar-system --until 1e5 --checkpoint-every 1700",
            "preset:solar-system --until 1e6 --integrator wisdom-holman --checkpoint-every 3e4",
            f"{CLUSTER} --until 10 --integrator block-verlet --precision float --dim 2",
            "preset:plummer --count 40 --until 10 --encounter-distance 0.02 --on-encounter merge "
            "--event-log events.csv",
        ):
            with self.subTest(line):
                self.check_interrupted(line, [signal.SIGTERM, signal.SIGKILL, signal.SIGINT])

    def test_a_finished_run_goes_on_to_a_later_end(self):
        report(f"run {CLUSTER} --until 1 --log whole.log --log-every 0.1 --output whole.csv")
        report(f"run {CLUSTER} --until 0.3 --log log --log-every 0.1 --checkpoint c --output a.csv")
        first = Path("a.csv").read_text()
        self.assertEqual(report("resume c --until 1 --output b.csv")["steps"], 100)
        self.assertEqual(Path("a.csv").read_text(), first)
        self.assertEqual(Path("b.csv").read_text(), Path("whole.csv").read_text())
        for ours, theirs in zip(rows("log"), rows("whole.log"), strict=True):
            self.assertAlmostEqual(float(ours.pop("time")), float(theirs.pop("time")), places=15)
            self.assertEqual(ours, theirs)
        Path("log").write_text("precious")
        self.refused("resume c --until 2", "has changed")
        self.refused("run c --until 2", "resume")

    def test_a_full_disk_leaves_the_last_checkpoint_whole(self):
        report(f"run {CLUSTER} --until 0.1 --checkpoint c")
        saved = Path("c").read_bytes()
        self.refused("resume c --until 1", "cannot write c", **limit(resource.RLIMIT_FSIZE, 9000))
        self.assertEqual(Path("c").read_bytes(), saved)
        self.assertEqual(sorted(os.listdir()), ["c", "pair.csv"])

    def test_an_unfinished_run_is_not_overwritten(self):
        line = f"run {CLUSTER} --until 1e5 --log log.csv --log-every 0.1 --checkpoint c"
        self.assertEqual(interrupt(line, ".", signal.SIGTERM, 3), 128 + signal.SIGTERM)
        self.refused(line, "unfinished")

    def test_a_run_of_version_1_resumes(self):
        shutil.copy(Path(__file__).parent / "version1_run.ckpt", "c")
        run = report("resume c --until 2")
        self.assertEqual((run["bodies"], run["steps"], run["kernel"]), (3, 200, "spline"))
        self.assertLess(abs(run["energy_error"]), 1e-3)
        self.assertEqual([row["step"] for row in rows("log.csv")], ["50", "100", "150", "200"])


if __name__ == "__main__":
    unittest.main()
