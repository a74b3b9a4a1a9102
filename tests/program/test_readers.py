"""HDF5, and our files in yt and pynbody. The calls are those of docs/galaxies.md."""

import resource
import signal
import struct
import unittest
import warnings
from pathlib import Path

import h5py
import numpy as np
import pynbody
import xxhash
import yt
from harness import CLUSTER, InFolder, call, report, rows

yt.set_log_level("error")
GALAXY = "preset:galaxy --count 2000 --units gadget --softening halo=1,disc=0.4,bulge=0.2"
UNIT_BASE = {"length": (1, "kpc"), "mass": (1e10, "Msun"), "velocity": (1, "km/s")}


def table(path, columns):
    return np.array([[float(row[name]) for name in columns.split()] for row in rows(path)])


def foreign(path, header=None, ids=(5, 3), **options):
    """Two disc bodies, in 32 bits, with a header of only three types."""
    with h5py.File(path, "w") as file:
        attributes = {"NumPart_ThisFile": [0, 0, 2], "MassTable": [0, 0, 4], "Time": 0.5}
        file.create_group("Header").attrs.update(attributes | (header or {}))
        disc = file.create_group("PartType2")
        disc.create_dataset("Coordinates", data=np.array([[1, 2, 3], [4, 5, 6]], ">f4"), **options)
        disc["Velocities"] = np.ones((2, 3), "f4")
        disc["ParticleIDs"] = np.array(ids, "u4")
        disc["Masses"] = [9.0, 9.0]


class OtherPrograms(InFolder):
    def setUp(self):
        super().setUp()
        warnings.simplefilter("ignore")
        report(f"run {GALAXY} --dt 0.001 --until 0.002 --output a.hdf5")
        report("convert a.hdf5 a.csv")
        self.speed = np.abs(table("a.csv", "vx vy vz")).mean()
        self.mass, *position = table("a.csv", "mass x y z").T
        self.position = np.array(position).T

    def check(self, mass, position, tolerance=1e-6):
        """In solar masses and kiloparsecs. The three programs' constants differ a little."""
        self.assertAlmostEqual(np.sum(mass, dtype=float) / self.mass.sum() / 1e10, 1, delta=4e-4)
        ours, theirs = (np.sort(np.array(x), axis=0) for x in (self.position, position))
        np.testing.assert_allclose(theirs, ours, rtol=tolerance, atol=1e-9)

    def test_yt(self):
        box = [[-300, 300]] * 3
        for name, rest in (
            ("b.hdf5", ""),
            ("b.gadget", ""),
            ("c.gadget", "--precision float --byte-order big"),
            ("b.gadget2", ""),
            ("b.tipsy", ""),
        ):
            with self.subTest(name):
                report(f"convert a.hdf5 {name} {rest}")
                data = yt.load(name, unit_base=UNIT_BASE, bounding_box=box)
                every = data.all_data()
                position = every["all", "particle_position"].to("kpc")
                self.check(every["all", "particle_mass"].to("Msun").d, position)
                self.assertAlmostEqual(float(data.current_time.to("code_time")), 0.002)
                if name != "b.tipsy":  # For Tipsy, yt takes the unit of time in which G is 1.
                    speed = np.abs(every["all", "particle_velocity"].to("km/s").d).mean()
                    self.assertAlmostEqual(speed / self.speed, 1, places=5)
                plot = yt.ParticleProjectionPlot(data, "z", ("all", "particle_mass"))
                self.assertGreater(np.nansum(plot.frb["all", "particle_mass"]), 0)

    def test_yt_opens_a_plane(self):
        report("convert preset:plummer --dim 2 flat.hdf5")
        data = yt.load("flat.hdf5", unit_base=UNIT_BASE, bounding_box=[[-1000, 1000]] * 3)
        self.assertAlmostEqual(
            float(data.all_data()["all", "particle_mass"].to("code_mass").sum()), 1
        )

    def test_pynbody(self):
        for name in ("b.hdf5", "b.gadget", "b.gadget2"):
            with self.subTest(name):
                report(f"convert a.hdf5 {name}")
                data = pynbody.load(name)
                if "gadget" in name:
                    data.set_units_system(distance="kpc", mass="1e10 Msol", velocity="km s^-1")
                self.check(data["mass"].in_units("Msol"), data["pos"].in_units("kpc"))
                self.assertEqual(sorted(data["iord"]), list(range(2000)))
        report("convert a.hdf5 b.tipsy")
        data = pynbody.load("b.tipsy")
        self.check(np.array(data["mass"]) * 1e10, data["pos"])
        self.assertEqual((len(data.dm), len(data.star), data.dm["eps"][0]), (1000, 1000, 1))

    def test_pynbody_takes_the_units_from_hdf5(self):
        report("convert preset:solar-system planets.hdf5")
        data = pynbody.load("planets.hdf5")
        self.assertAlmostEqual(float(data["mass"].in_units("Msol")[0]), 1, places=3)
        report("convert a.hdf5 b.hdf5")
        time = pynbody.load("b.hdf5").properties["time"]
        self.assertAlmostEqual(time.in_units("Myr"), 1.9556, places=3)
        velocity = np.array(data["vel"].in_units("km s^-1"))
        self.assertAlmostEqual(np.linalg.norm(velocity[3]), 30, delta=0.1)


class Hdf5(InFolder):
    def test_all_survives_a_round_trip(self):
        for source in (GALAXY, "preset:plummer --dim 2", "preset:plummer --count 0"):
            report(f"convert {source} a.csv")
            report(f"convert {source} a.hdf5")
            report("convert a.hdf5 b.csv")
            self.assertEqual(Path("a.csv").read_text(), Path("b.csv").read_text())
        report(f"run {GALAXY} --dt 0.001 --until 0.002 --output a.hdf5")
        report("convert a.hdf5 b.hdf5")
        info = report("info b.hdf5")
        self.assertEqual((info["time"], info["G"], info["kernel"]), (0.002, 43007.1, "spline"))
        with h5py.File("b.hdf5") as file:
            self.assertEqual(file["Units"].attrs["UnitVelocity_in_cm_per_s"], 1e5)

    def test_foreign_files_whole_compressed_and_split(self):
        foreign("one.hdf5", compression="gzip")
        report("convert one.hdf5 a.csv")
        expected = [[5, 4, 1, 3, 2], [3, 4, 4, 6, 2]]
        self.assertEqual(table("a.csv", "id mass x z part_type").tolist(), expected)
        split = {"NumFilesPerSnapshot": 2, "NumPart_Total": [0, 0, 4]}
        foreign("set.0.hdf5", split)
        self.assertIn("set.1.hdf5", call("info set.0.hdf5").stderr)
        foreign("set.1.hdf5", split, ids=(8, 9))
        for name in ("set.hdf5", "set.0.hdf5", "set.1.hdf5"):
            self.assertEqual(report(f"info {name} --softening 1")["total_mass"], 16)

    def test_bad_files_are_refused_by_cause(self):
        cap = {"preexec_fn": lambda: resource.setrlimit(resource.RLIMIT_AS, (2**29, 2**29))}
        for header, cause in (
            ({"Redshift": 1.0}, "cosmological"),
            ({"NumPart_ThisFile": [0, 0, 2**30]}, "but there are 2 by 3"),
            ({"NumPart_ThisFile": [0, 0, -1]}, "count -1"),
            ({"NumPart_ThisFile": [0, 2, 2]}, "PartType1 is missing"),
            ({"Time": "noon"}, "Time"),
        ):
            foreign("a.hdf5", header)
            self.refused("info a.hdf5", cause, **cap)
        foreign("a.hdf5", {"NumPart_ThisFile": [0, 0, 2**30]})
        with h5py.File("a.hdf5", "a") as file:
            del file["PartType2/Coordinates"]
            file.create_dataset("PartType2/Coordinates", (2**30, 3), "f4", chunks=True)
        self.refused("info a.hdf5", "does not hold", **cap)
        Path("a.hdf5").write_bytes(Path("a.hdf5").read_bytes()[:3000])
        self.refused("info a.hdf5", "truncated")

    def test_damage_never_ends_in_a_crash(self):
        self.refused(f"info {Path(__file__).parent / 'crashes_hdf5_1_10.hdf5'}", "virial: ")
        report("convert preset:kepler --units si a.hdf5")
        whole = Path("a.hdf5").read_bytes()
        header = whole.index(b"MassTable")
        for at in range(8, len(whole), 29):
            Path("b.hdf5").write_bytes(whole[:at] + bytes([whole[at] ^ 255]) + whole[at + 1 :])
            done = call("convert b.hdf5 b.csv")
            self.assertIn(done.returncode, (1,) if 0 <= at - header < 60 else (0, 1))
            self.assertNotIn("crashed", done.stderr)

    def test_a_full_disk_leaves_the_old_file(self):
        def small_disk():
            signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
            resource.setrlimit(resource.RLIMIT_FSIZE, (20000, 20000))

        Path("a.hdf5").write_text("precious")
        self.refused("convert preset:plummer a.hdf5", "cannot write", preexec_fn=small_disk)
        self.assertEqual([path.read_text() for path in Path().glob("a.*")], ["precious"])


class Checkpoint(InFolder):
    def test_the_layout_is_as_documented(self):
        report(f"run {CLUSTER} --until 0.1 --checkpoint c --output a.csv")
        data = Path("c").read_bytes()
        self.assertEqual(data[:12], b"\x89VIRIAL\n\1\0\0\0")
        at, checksum, records = 12, 1, {}
        while at < len(data):
            start = at + 10 + data[at]
            kind, count = struct.unpack("<BQ", data[start - 9 : start])
            values = np.frombuffer(data, ["u1", "<u4", "<i8", "<f4", "<f8"][kind - 1], count, start)
            for part in (data[at:start], values.tobytes()):
                checksum = xxhash.xxh64_intdigest(part, checksum)
            records[data[at + 1 : start - 9].decode()] = values
            at = start + values.nbytes + 8
            self.assertEqual(data[at - 8 : at], struct.pack("<Q", checksum))
        self.assertEqual(records["position y"].tolist(), table("a.csv", "y")[:, 0].tolist())
        self.assertEqual(records["steps"], [10])


if __name__ == "__main__":
    unittest.main()
