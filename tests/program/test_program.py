"""The virial program, run as a user runs it. The first argument is its path."""

import json
import math
import os
import pty
import subprocess
import unittest
from pathlib import Path

from harness import CLUSTER, PROGRAM, InFolder, call, report, rows


class Program(InFolder):
    def test_info_gives_the_energy_in_the_units_asked_for(self):
        info = report("info pair.csv --G 3 --softening 12")
        self.assertEqual((info["bodies"], info["total_mass"], info["kinetic_energy"]), (2, 3, 0))
        self.assertAlmostEqual(info["potential_energy"], -6 / 13, places=14)
        self.assertEqual(report("info pair.csv --units si")["G"], 6.6743e-11)
        self.assertIn("total mass", call("info pair.csv").stdout)

    def test_forces_are_written_in_the_order_of_the_input(self):
        self.assertGreater(
            report("forces pair.csv --potential --repeat 3 --output a.csv")["seconds"], 0
        )
        sun, rock = rows("a.csv")
        self.assertEqual(list(sun), ["id", "ax", "ay", "az", "potential"])
        self.assertEqual((sun["id"], rock["id"]), ("9", "4"))
        self.assertAlmostEqual(float(sun["az"]), 4 / 125, places=15)
        self.assertAlmostEqual(float(rock["potential"]), -0.4, places=15)

    def test_every_choice_of_policies_conserves_energy(self):
        for solver in ("auto", "direct", "barnes-hut", "fmm"):
            for kernel in ("plummer", "radius-plummer", "spline"):
                for rest in (
                    "--dim 2",
                    "--precision float",
                    "--integrator rk4",
                    "--dim 2 --precision float",
                ):
                    run = report(
                        f"run {CLUSTER} --until 0.2 --solver {solver} --kernel {kernel} {rest}"
                    )
                    self.assertEqual((run["steps"], run["time"]), (20, 0.2))
                    self.assertEqual((run["solver"], run["kernel"]), (solver, kernel))
                    self.assertLess(abs(run["energy_end"] / run["energy_start"] - 1), 1e-3)

    def test_a_tighter_tolerance_takes_more_work(self):
        for solver in ("auto", "barnes-hut", "fmm"):
            line = f"forces preset:plummer --count 8000 --solver {solver} --tolerance "
            loose, tight = (report(line + tolerance) for tolerance in ("1e-2", "1e-4"))
            self.assertGreater(tight["body_interactions"], 2 * loose["body_interactions"])

    def test_every_preset_runs(self):
        for name in ("plummer", "uniform-sphere", "cold-disc", "kepler", "figure-eight"):
            run = report(f"run preset:{name} --softening 0.05 --dt 0.001 --until -0.05")
            self.assertLess(abs(run["energy_error"]), 1e-4)

    def test_output_and_threads_do_not_alter_the_trajectory(self):
        report(f"run {CLUSTER} --until 0.505 --threads 1 --output plain.csv")
        report(
            f"run {CLUSTER} --until 0.505 --threads 3 --output watched.csv --log log.csv "
            "--log-every 0.1 --snapshots shots --snapshot-every 0.123"
        )
        self.assertEqual(Path("plain.csv").read_text(), Path("watched.csv").read_text())
        self.assertEqual([int(row["step"]) for row in rows("log.csv")], [0, 10, 20, 30, 40, 50, 51])
        shots = rows("shots/times.csv")
        self.assertEqual([int(row["step"]) for row in shots], [0, 12, 24, 36, 48, 51])
        self.assertEqual(
            Path("shots", shots[-1]["file"]).read_text(), Path("plain.csv").read_text()
        )

    def test_a_run_continues_from_its_output_with_the_same_bits(self):
        report(f"run {CLUSTER} --until 0.5 --output whole.csv")
        report(f"run {CLUSTER} --until 0.2 --output part.csv")
        report("run part.csv --softening 0.05 --dt 0.01 --start 0.2 --until 0.5 --output part.csv")
        self.assertEqual(Path("whole.csv").read_text(), Path("part.csv").read_text())

    def test_a_large_system_gets_an_estimate_and_says_so(self):
        done = call(
            "run preset:plummer --count 30000 --softening 0.02 --dt 0.01 --until 0.01 --json"
        )
        self.assertIn("estimate", done.stderr)
        exact = report("info preset:plummer --count 30000 --softening 0.02")
        self.assertTrue(
            math.isclose(json.loads(done.stdout)["energy_start"], exact["energy"], rel_tol=1e-3)
        )

    def test_convert_keeps_ids_and_names(self):
        report("convert pair.csv b.csv")
        self.assertEqual(
            [(row["id"], row["name"]) for row in rows("b.csv")], [("9", "Sun"), ("4", "Rock")]
        )

    def test_the_command_line_overrides_a_configuration(self):
        Path("c.json").write_text(
            '\ufeff{"dt": 0.25, "until": 1, "G": 2, "repeat": 2}', encoding="utf-8"
        )
        run = report("run pair.csv --config c.json --until 2")
        self.assertEqual((run["steps"], run["G"]), (8, 2))
        Path("c.json").write_text('{"softning": 1}')
        self.refused("info pair.csv --config c.json", "softning")

    def test_a_terminal_gets_a_progress_bar(self):
        ours, theirs = pty.openpty()
        line = f"run {CLUSTER} --until 1e5".split()
        with subprocess.Popen([PROGRAM, *line], stderr=theirs) as process:
            os.close(theirs)
            shown = os.read(ours, 200).decode()
            process.kill()
        os.close(ours)
        self.assertRegex(shown, r"\[[#.]+\] +\d+% .* left")
        self.assertEqual(call(f"run {CLUSTER} --until 1").stderr, "")

    def test_help_lists_the_options(self):
        self.assertIn("convert", call("--help").stdout)
        self.assertIn("--snapshot-every", call("run --help").stdout)

    def test_a_refusal_is_one_line_and_changes_no_file(self):
        Path("twins.csv").write_text("m,x,y\n1,0,0\n1,0,0\n")
        Path("old.csv").write_text("precious")
        self.refused("", "command")
        self.refused("run preset:plummer --until 1", "--dt")
        self.refused("run pair.csv --until 100 --output old.csv", "collide")
        self.refused("run pair.csv --dt 0.1", "--until")
        self.refused("run pair.csv --until 1 --dt 0 --output old.csv", "dt")
        self.refused("run pair.csv --until nan --dt 1", "end time")
        self.refused("run pair.csv --until 1e9 --dt 1e-3 --output no/a.csv", "no/a.csv")
        self.refused("run pair.csv --until 1 --dt 1 --log pair.csv", "--log")
        self.refused("run twins.csv --until 1 --dt 1 --log old.csv", "body 0 and body 1")
        self.refused("forces twins.csv --output old.csv", "body 0 and body 1")
        self.refused("forces pair.csv --output pair.csv", "input")
        self.refused("info missing.csv", "missing.csv")
        self.refused("info pair.csv --tolerance 0.5", "tolerance")
        self.refused("info pair.csv --dim 2", "not 2D")
        self.refused("info pair.csv --solver fast", "barnes-hut")
        self.refused("info pair.csv --softening -1", "negative")
        self.refused("info preset:nothing", "plummer")
        self.refused("info preset:plummer --count -5", "--count")
        self.refused("info preset:plummer --count 99999999999", "limit")
        self.assertEqual(Path("old.csv").read_text(), "precious")
        self.assertEqual(sorted(os.listdir()), ["old.csv", "pair.csv", "twins.csv"])


if __name__ == "__main__":
    unittest.main()
