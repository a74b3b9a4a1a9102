"""The viewer under a virtual screen. The arguments are its path and that of the virial program."""

import json
import os
import queue
import struct
import subprocess
import sys
import tempfile
import threading
import time
import unittest
import zlib
from pathlib import Path

VIEWER, PROGRAM = (str(Path(sys.argv.pop(1)).resolve()) for _ in range(2))
WIDTH, HEIGHT = 240, 160
SMALL = f"--size {WIDTH} {HEIGHT}"
# X11's numbers for places on the keyboard.
SPACE, COMMA, PERIOD, SHIFT, CONTROL = 65, 59, 60, 50, 37
F, G, N, T, F1, F2 = 41, 42, 57, 28, 67, 68


def call(line, **options):
    command = [VIEWER, *line.split()]
    return subprocess.run(command, capture_output=True, text=True, check=False, **options)


def report(line):
    done = call(f"{line} {SMALL} --json")
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


def pixels(path):
    """Rows of (red, green, blue), from a PNG file with one block of data."""
    png = Path(path).read_bytes()
    width, height = struct.unpack(">II", png[16:24])
    data = zlib.decompressobj().decompress(png[png.index(b"IDAT") + 4 :])
    rows, above = [], [0] * (3 * width + 3)
    for start in range(0, height * (3 * width + 1), 3 * width + 1):
        row = [0, 0, 0]
        for i, byte in enumerate(data[start + 1 : start + 1 + 3 * width]):
            a, b, c = row[i], above[i + 3], above[i]
            paeth = min((a, b, c), key=lambda x, guess=a + b - c: abs(guess - x))
            row.append((byte + (0, a, b, (a + b) // 2, paeth)[data[start]]) % 256)
        rows.append(list(zip(row[3::3], row[4::3], row[5::3], strict=True)))
        above = row
    return rows


def lit_share(image):
    return sum(max(pixel) > 70 for row in image for pixel in row) / (WIDTH * HEIGHT)


def xdotool(*arguments):
    return subprocess.check_output(["xdotool", *map(str, arguments)], text=True, timeout=60)


class Running:
    """A viewer with the keyboard's focus."""

    def __init__(self, test, line):
        command = [VIEWER, *line.split(), "--json"]
        pipe = subprocess.PIPE
        self.process = subprocess.Popen(command, stdout=pipe, stderr=pipe, text=True)
        test.addCleanup(self.process.communicate)
        self.notices = queue.Queue()
        listen = threading.Thread(target=lambda: [*map(self.notices.put, self.process.stderr)])
        listen.start()
        test.addCleanup(listen.join)
        test.addCleanup(self.process.kill)
        self.window = xdotool("search", "--sync", "--name", "virial: ").strip()
        xdotool("windowfocus", "--sync", self.window)

    def notice(self):
        return self.notices.get(timeout=60).strip().removeprefix("virial: ")

    def press(self, *keys):
        xdotool("keydown", "--delay", 1, *keys, "keyup", "--delay", 1, *reversed(keys))
        return self.notice()

    def click(self, x, y):
        xdotool("mousemove", "--window", self.window, x, y, "sleep", 0.4, "click", 1, "sleep", 0.4)

    def megabytes(self):
        pages = int(Path(f"/proc/{self.process.pid}/statm").read_text().split()[1])
        return pages * os.sysconf("SC_PAGE_SIZE") / 1e6

    def quit(self):
        xdotool("sleep", 0.3, "keydown", "--delay", 1, "Escape", "keyup", "Escape")
        assert self.process.wait(timeout=60) == 0
        return json.loads(self.process.stdout.read())


class Viewer(unittest.TestCase):
    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.addCleanup(os.chdir, os.getcwd())
        os.chdir(folder.name)

    def test_the_star_system_is_drawn_the_same_every_time(self):
        for name in ("a.png", "b.png"):
            state = report(f"--frames 120 --no-hud --screenshot {name}")
        self.assertEqual(Path("a.png").read_bytes(), Path("b.png").read_bytes())
        self.assertAlmostEqual(state["time"], 2)
        self.assertLess(abs(state["energy_drift"]), 1e-5)
        image = pixels("a.png")
        self.assertGreater(min(image[HEIGHT // 2][WIDTH // 2]), 200)
        self.assertLess(max(image[0][0]), 20)
        self.assertTrue(0.02 < lit_share(image) < 0.3)
        self.assertTrue(any(b > r + 80 for row in image for r, _, b in row))

    def test_every_preset_shows_in_2d_and_3d(self):
        clouds = (f"{name} --count 3000" for name in ("plummer", "uniform-sphere", "cold-disc"))
        for number, preset in enumerate((*clouds, "kepler", "figure-eight", "star-system")):
            with self.subTest(preset):
                options = f"--dim {2 + number % 2} --frames 9 --no-hud --screenshot a.png"
                state = report(f"preset:{preset} {options}")
                self.assertTrue(0.002 < lit_share(pixels("a.png")) < 0.7)
                # Most frames of an adaptive integrator only interpolate.
                zone = "integration" if state["integrator"] == "gauss-radau" else "forces"
                self.assertGreater(state["seconds"][zone], 0)
                self.assertGreater(state["seconds"]["integration"], 0)
                self.assertEqual(state["seconds"]["tree build"] > 0, state["bodies"] > 200)
        self.assertGreater(state["seconds"]["trails"], 0)

    def test_a_file_in_si_units_moves_at_a_pace_to_watch(self):
        Path("moon.csv").write_text("mass,x,y,vx,vy\n6e24,0,0,0,0\n7e22,3.84e8,0,0,1020\n")
        state = report("moon.csv --units si --frames 60 --no-hud --screenshot a.png")
        self.assertTrue(1 < state["time"] / 86400 < 10)
        self.assertGreater(lit_share(pixels("a.png")), 0.002)

    def test_snapshots_play_back_into_a_folder_of_frames(self):
        run = "run preset:kepler --dt 0.01 --until 4 --snapshots in --snapshot-every 0.4"
        subprocess.run([PROGRAM, *run.split()], capture_output=True, check=True)
        state = report("in --frames 7 --frame-rate 20 --no-hud --screenshot out")
        self.assertAlmostEqual(state["time"], 1.0)
        frames = [path.read_bytes() for path in sorted(Path("out").iterdir())]
        self.assertEqual(len(frames), 7)
        self.assertEqual(len(set(frames[2:])), 5)
        self.assertIn("already holds frames", call("in --frames 1 --screenshot out").stderr)

    def test_refusals_are_one_line(self):
        Path("empty").mkdir()
        no_screen = {name: value for name, value in os.environ.items() if "DISPLAY" not in name}
        for done, cause in (
            (call("", env=no_screen), "no display"),
            (call("missing.csv"), "missing.csv"),
            (call("empty"), "no snapshots"),
            (call("--frames 1 --screenshot a.jpg"), ".png"),
            (call("--wall -3"), "radius"),
        ):
            self.assertEqual((done.returncode, len(done.stderr.splitlines())), (1, 1), done.stderr)
            self.assertIn(cause, done.stderr)

    def test_keys_act_by_their_place_on_an_azerty_keyboard(self):
        viewer = Running(self, f"{SMALL} --screenshot a.png")
        subprocess.run(["setxkbmap", "fr"], check=True)
        self.addCleanup(subprocess.run, ["setxkbmap", "us"], check=True)
        for keys, notice in (
            ([PERIOD], "speed 2x"),
            ([COMMA], "speed 1x"),
            ([COMMA], "speed 0.5x"),
            ([SHIFT, PERIOD], "G = 2"),
            ([SHIFT, PERIOD], "G = 4"),
            ([SHIFT, COMMA], "G = 2"),
            ([CONTROL, SHIFT, G], "time runs backward"),
            ([F2], "keys shown"),
            ([F2], "keys hidden"),
            ([F1], "HUD hidden"),
            ([T], "cells shown"),
            ([F], "following body 0"),
        ):
            self.assertEqual(viewer.press(*keys), notice)
        time.sleep(0.6)
        self.assertEqual(viewer.press(SPACE), "paused")
        state = viewer.quit()
        self.assertEqual((state["G"], state["paused"]), (2, True))
        self.assertTrue(-0.5 <= state["scale"] < 0)
        self.assertGreater(min(pixels("a.png")[HEIGHT // 2][WIDTH // 2]), 200)

    def test_the_panel_changes_the_solver_of_a_running_scene(self):
        viewer = Running(self, "--size 560 240")
        viewer.click(380, 74)
        viewer.click(380, 150)
        self.assertEqual(viewer.notice(), "solver fmm")
        self.assertEqual(viewer.quit()["solver"], "fmm")

    def test_a_hundred_scenes_leak_nothing(self):
        objects = report("--frames 1 --no-hud")["gl_objects"]
        viewer = Running(self, f"{SMALL} --no-hud")
        sizes = []
        for _ in range(9):
            for _ in range(12):
                scene = viewer.press(N)
            sizes.append(viewer.megabytes())
        self.assertEqual(scene, "preset:star-system")
        self.assertLess(min(sizes[-3:]) - max(sizes[:3]), 3, sizes)
        self.assertEqual(viewer.quit()["gl_objects"], objects)


if __name__ == "__main__":
    unittest.main()
