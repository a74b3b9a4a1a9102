"""Each way of getting the library, outside the checkout. The argument is the compiler."""

import os
import platform
import shlex
import shutil
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
COMPILER = sys.argv.pop(1)
PROGRAM = """
#include <virial/virial.hpp>
#include <cstdio>
int main() {
    using namespace virial;
    Simulation<2, Direct, Verlet> sim{kepler_pair<2>({}), {.dt = 0.001}};
    const double before = sim.diagnostics().energy();
    sim.advance_to(3);
    std::printf("%d steps, %.4f", int(sim.steps()), sim.diagnostics().energy() / before);
}
"""
WITH_COMPONENTS = """
#include <virial/io/hdf5.hpp>
#include <virial/parallel/tbb.hpp>
bool linked = (virial::Executor{virial::OneTbb{}}.for_each(2, [](std::size_t) {}), H5open() >= 0);
"""


def run(*line, **options):
    done = subprocess.run(
        list(map(str, line)), capture_output=True, text=True, check=False, **options
    )
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def configure(source, build, *options):
    run(
        "cmake",
        "-S",
        source,
        "-B",
        build,
        "-GUnix Makefiles",
        f"-DCMAKE_CXX_COMPILER={COMPILER}",
        *options,
    )


class Builds(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        folder = tempfile.TemporaryDirectory()
        cls.addClassCleanup(folder.cleanup)
        cls.top = top = Path(folder.name)
        cls.source = top / "virial"
        shutil.copytree(ROOT, cls.source, ignore=shutil.ignore_patterns("build", ".*", "docs"))
        configure(
            cls.source, top / "build", "-DVIRIAL_BUILD_EXAMPLES=OFF", "-DVIRIAL_BUILD_TESTS=OFF"
        )
        run("cmake", "--install", top / "build", "--prefix", top / "first")
        run("cpack", "-B", top / "packed", cwd=top / "build")
        shutil.rmtree(top / "build")
        cls.prefix = (top / "first").rename(top / "moved prefix")

    def project(self, lines, *options, program=PROGRAM):
        folder = Path(tempfile.mkdtemp(dir=self.top))
        (folder / "main.cpp").write_text(program)
        (folder / "CMakeLists.txt").write_text(
            "cmake_minimum_required(VERSION 3.24)\nproject(app CXX)\n"
            "add_executable(app main.cpp)\n"
            f"{lines}\ntarget_link_libraries(app PRIVATE virial::virial)\n"
        )
        configure(folder, folder / "build", *options)
        return folder / "build"

    def check(self, build):
        run("cmake", "--build", build)
        self.assertEqual(run(build / "app"), "3000 steps, 1.0000")
        return (build / "CMakeCache.txt").read_text()

    def check_plain(self, build):
        """No component was looked for, and nothing else was built."""
        self.assertNotRegex(self.check(build), r"(?m)^(HDF5_|MPI|TBB_|CMAKE_CUDA|CLI11_|doctest_)")

    def check_line(self, *flags):
        (self.top / "main.cpp").write_text(PROGRAM)
        run(COMPILER, "-std=c++20", *flags, "main.cpp", "-o", "app", cwd=self.top)
        self.assertEqual(run(self.top / "app"), "3000 steps, 1.0000")

    def test_a_moved_prefix(self):
        self.check_plain(
            self.project("find_package(virial 0.1 REQUIRED)", f"-DCMAKE_PREFIX_PATH={self.prefix}")
        )

    def test_an_archive_with_components(self):
        shutil.unpack_archive(next(self.top.glob("packed/*.tar.gz")), self.top / "unpacked")
        prefix = f"-DCMAKE_PREFIX_PATH={next(self.top.glob('unpacked/*'))}"
        lines = """find_package(virial REQUIRED COMPONENTS hdf5 tbb)
            target_link_libraries(app PRIVATE virial::hdf5 virial::tbb)"""
        cache = self.check(self.project(lines, prefix, program=WITH_COMPONENTS + PROGRAM))
        self.assertNotRegex(cache, r"(?m)^(MPI_CXX|CMAKE_CUDA)")
        with self.assertRaisesRegex(AssertionError, "component warp"):
            self.project("find_package(virial REQUIRED COMPONENTS warp)", prefix)

    def test_the_other_components_are_found_where_their_tools_are(self):
        for component, tool in (("mpi", "mpicxx"), ("cuda", "nvcc")):
            if shutil.which(tool):
                lines = f"find_package(virial REQUIRED COMPONENTS {component})\n"
                lines += f"target_link_libraries(app PRIVATE virial::{component})"
                self.assertTrue(self.project(lines, f"-DCMAKE_PREFIX_PATH={self.prefix}").exists())

    def test_fetch_content_from_git(self):
        git = (
            "git",
            "-C",
            self.source,
            "-c",
            "user.name=test",
            "-c",
            "user.email=test@example.org",
        )
        for command in ("init -b main", "add .", "commit -m all"):
            run(*git, *command.split())
        self.check_plain(
            self.project(f"""include(FetchContent)
            FetchContent_Declare(virial GIT_REPOSITORY {self.source.as_uri()} GIT_TAG main)
            FetchContent_MakeAvailable(virial)""")
        )

    def test_add_subdirectory(self):
        self.check_plain(self.project(f"add_subdirectory({self.source} virial)"))

    def test_pkg_config(self):
        path = os.environ | {"PKG_CONFIG_PATH": str(self.prefix / "share/pkgconfig")}
        self.check_line(*shlex.split(run("pkg-config", "--cflags", "virial", env=path)))

    def test_a_bare_compiler_line(self):
        self.check_line("-I", self.source / "include", "-isystem", "/usr/include/eigen3")

    @unittest.skipIf(os.environ.get("CI"), "too long for CI")
    @unittest.skipUnless(platform.machine() == "x86_64" and shutil.which("qemu-x86_64"), "no qemu")
    def test_one_binary_runs_on_each_processor(self):
        """Unoptimised, so that every inline function is a symbol that the linker could mix up."""
        folder = self.source / "examples/shipped"
        lines = f"""find_package(virial REQUIRED)
            target_include_directories(app PRIVATE {folder})
            virial_add_dispatch(app {folder}/cluster.cpp)"""
        build = self.project(
            lines, f"-DCMAKE_PREFIX_PATH={self.prefix}", program=(folder / "main.cpp").read_text()
        )
        run("cmake", "--build", build, "--parallel", 2)
        for cpu, expected in (
            ("Opteron_G1", "sse2"),
            ("core2duo", "sse2"),
            ("Haswell,-xsave", "sse2"),
            ("Haswell", "avx2_fma"),
        ):
            output = run("qemu-x86_64", "-cpu", cpu, build / "app", 100)
            self.assertRegex(output, rf"^{expected}: energy drift -?[\d.]+e-0[4-9]")
        with self.assertRaisesRegex(AssertionError, "more than the limit"):
            run(build / "app", 10**10)
        configure(build.parent, build, "-DCMAKE_CXX_FLAGS=-mavx2")
        with self.assertRaisesRegex(AssertionError, "leave out -march"):
            run("make", "-C", build, "main.o")


if __name__ == "__main__":
    unittest.main()
