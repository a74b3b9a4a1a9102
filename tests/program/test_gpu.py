"""The program as it is built with CUDA."""

import unittest
from pathlib import Path

from harness import CLUSTER, InFolder, call, report

HAS_DEVICE = call("forces preset:kepler --solver cuda-direct").returncode == 0


class Gpu(InFolder):
    @unittest.skipIf(HAS_DEVICE, "there is a device")
    def test_no_device_is_refused_and_nothing_is_written(self):
        for solver in ("cuda-direct", "cuda-tree"):
            line = f"run {CLUSTER} --until 1 --solver {solver} --output a.csv --checkpoint a.ckpt"
            self.refused(line, "no usable CUDA device")
        self.assertEqual([path.name for path in Path().iterdir()], ["pair.csv"])

    @unittest.skipUnless(HAS_DEVICE, "there is no device")
    def test_a_run_ends_with_the_energy_of_the_direct_sum(self):
        exact = report(f"run {CLUSTER} --until 0.2 --solver direct")["energy_end"]
        for solver, delta in (("cuda-direct", 1e-12), ("cuda-tree --tolerance 1e-4", 1e-5)):
            energy = report(f"run {CLUSTER} --until 0.2 --solver {solver}")["energy_end"]
            self.assertAlmostEqual(energy, exact, delta=delta)


if __name__ == "__main__":
    unittest.main()
