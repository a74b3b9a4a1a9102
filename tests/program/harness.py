"""Runs the virial program, whose path is the first argument, in a scratch folder."""

import csv
import json
import os
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

PROGRAM = str(Path(sys.argv.pop(1)).resolve())
CLUSTER = "preset:plummer --count 300 --softening 0.05 --dt 0.01"


def call(line, **options):
    return subprocess.run(
        [PROGRAM, *line.split()], capture_output=True, text=True, check=False, **options
    )


def report(line, **options):
    done = call(line + " --json", **options)
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


def rows(path):
    with open(path, newline="") as file:
        return list(csv.DictReader(file))


class InFolder(unittest.TestCase):
    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.addCleanup(os.chdir, os.getcwd())
        os.chdir(folder.name)
        Path("pair.csv").write_text("id,name,mass,x,y,z\n9,Sun,2,0,0,0\n4,Rock,1,3,0,4\n")

    def refused(self, line, cause, **options):
        with self.subTest(line):
            done = call(line, **options)
            self.assertEqual((done.returncode, done.stdout), (1, ""))
            self.assertEqual(len(done.stderr.splitlines()), 1, done.stderr)
            self.assertIn(cause, done.stderr)
