"""What a run leaves behind when it fails, is interrupted, or meets other files."""

import json
import os
import re
import signal
import subprocess
import tempfile
import time
import unittest
from pathlib import Path
from xml.etree import ElementTree

from command import EXAMPLES, RANKS, SQUARE, CommandTest
from simplex_box import SimplexBox

HEAT = "time.step=0.1 output.filename=heat "
ENDLESS = "--time.step=0.1 --time.end=1e6 --output.filename=heat"


def frames_of(series: Path) -> list[Path]:
    """The files that a PVD file lists, all of which must be whole."""
    frames = [series.parent / e.attrib["file"] for e in ElementTree.parse(series).iter("DataSet")]
    for frame in frames:
        if not frame.read_bytes().endswith(b"</VTKFile>\n"):
            raise AssertionError(f"{frame} is cut short.")
    return frames


class FileTest(CommandTest):
    def setUp(self) -> None:
        super().setUp()
        (self.folder / "p.ini").write_text(SQUARE)

    def names(self, folder: str = ".") -> set[str]:
        return {path.name for path in (self.folder / folder).iterdir()}

    def contents(self) -> dict[str, bytes]:
        return {path.name: path.read_bytes() for path in self.folder.iterdir() if path.is_file()}


class Kept(FileTest):
    def test_a_failed_run_keeps_its_frames_and_the_earlier_results(self) -> None:
        self.report(SQUARE, HEAT + "time.end=0.3")
        before = self.contents()
        for folder in ("heat.partial", "heat.partial-2"):
            result = self.run_problem(SQUARE, HEAT + "time.end=1 equation.source=sqrt(0.25-t)")
            self.assertEqual(result.returncode, 2)
            self.assertRegex(result.stderr, rf"is nan at .*\n.* in {folder}/heat.pvd\n")
            self.assertEqual(len(frames_of(self.folder / folder / "heat.pvd")), 3)
        result = self.run_problem(SQUARE, "solver.max_iterations=1 output.filename=heat")
        self.assertEqual(result.returncode, 3)
        self.assertEqual(self.contents(), before)
        self.assertEqual(self.names(), {*before, "heat.partial", "heat.partial-2"})

    def test_a_failed_cycle_keeps_those_before_it(self) -> None:
        result = self.run_problem(
            SQUARE,
            "adaptivity.cycles=3 adaptivity.strategy=uniform output.filename=u "
            "equation.diffusivity=x-0.01",
        )
        self.assertEqual(result.returncode, 2)
        self.assertIn("u.partial/report.json and u.partial/u.vtu\n", result.stderr)
        report = json.loads((self.folder / "u.partial/report.json").read_text())
        self.assertEqual([cycle["n_cells"] for cycle in report["cycles"]], [16, 64])
        self.assertIn(b'NumberOfCells="64"', (self.folder / "u.partial/u.vtu").read_bytes())
        self.assertRegex(result.stdout, r"(?s)Integral.*\n +64 +289 ")
        self.assertEqual(self.names(), {"p.ini", "u.partial"})

    def test_an_interrupted_run_keeps_its_frames(self) -> None:
        self.report(SQUARE, HEAT + "time.end=0.1")
        before = self.contents()
        launcher = [] if RANKS == "1" else [*os.environ["MPIEXEC"].split(), RANKS]
        command = [os.environ["SUMAC"], "run", "p.ini", *ENDLESS.split()]
        # The mpirun of Open MPI 5 passes on no output once it has had a signal.
        launcher += ["bash", "-c", 'exec "$@" 2>>"$0"']
        for number, folder in ((signal.SIGINT, "heat.partial"), (signal.SIGTERM, "heat.partial-2")):
            with (
                tempfile.NamedTemporaryFile("r") as errors,
                subprocess.Popen(
                    [*launcher, errors.name, *command], cwd=self.folder, stdout=subprocess.DEVNULL
                ) as run,
            ):
                while run.poll() is None and not (self.folder / folder / "heat_0003.vtu").exists():
                    time.sleep(0.01)
                run.send_signal(number)
                run.wait()
                messages = errors.read()
            self.assertNotEqual(run.returncode, 0)
            if RANKS == "1":
                self.assertEqual(run.returncode, -number)
            self.assertEqual(messages.count(f" in {folder}/heat.pvd\n"), 1, messages)
            self.assertGreaterEqual(len(frames_of(self.folder / folder / "heat.pvd")), 3)
            self.assertEqual({Path(name).suffix for name in self.names(folder)}, {".pvd", ".vtu"})
        self.assertEqual(self.contents(), before)

    def test_a_shorter_rerun_leaves_no_stale_frames(self) -> None:
        self.report(SQUARE, HEAT + "time.end=0.5")
        (self.folder / "heat_0003.vtu").unlink()
        (self.folder / "heat_2024.vtu").write_text("mine")
        self.report(SQUARE, HEAT + "time.end=0.1 adaptivity.cycles=1")
        frames = {"heat_0000.vtu", "heat_0001.vtu", "heat_2024.vtu"}
        self.assertEqual(self.names(), {"p.ini", "report.json", "heat.pvd", *frames})

    def test_links_are_written_through(self) -> None:
        # On Linux, this is another file system.
        other = tempfile.TemporaryDirectory(dir="/dev/shm" if Path("/dev/shm").is_dir() else None)
        self.addCleanup(other.cleanup)
        store = Path(other.name)
        names = ("heat.vtu", "heat.pvd", "heat_0001.vtu", "report.json")
        for name in names:
            (self.folder / name).symlink_to(store / name)
        (store / "heat.vtu").write_text("earlier")
        self.report(SQUARE, "output.filename=heat")
        self.report(SQUARE, HEAT + "time.end=0.2")
        self.assertTrue(all((self.folder / name).is_symlink() for name in names))
        self.assertEqual({path.name for path in store.iterdir()}, set(names))
        self.assertIn(b"<VTKFile", (store / "heat.vtu").read_bytes())
        for folder in (self.folder, store):
            self.assertEqual(len(frames_of(folder / "heat.pvd")), 3)

    def test_no_output_replaces_an_input_or_another_output(self) -> None:
        mesh = (EXAMPLES / "meshes/lshape.msh").read_bytes()
        for name in ("m.msh", "mesh_0002.vtu"):
            (self.folder / name).write_bytes(mesh)
        (self.folder / "p.ini").write_text(SQUARE.replace("shape = square", "file = m.msh"))
        (self.folder / "link_0001.vtu").symlink_to("m.msh")
        (self.folder / "twin_0001.vtu").symlink_to("twin_0000.vtu")
        before = self.contents()
        series = "run p.ini -time.step 0.1 -time.end 0.3 -output.filename"
        for arguments, profile, cause in (
            ("run p.ini", "m.msh", "SUMAC_PROFILE"),
            ("run p.ini", "./p.ini", "SUMAC_PROFILE"),
            ("mesh m.msh", "m.msh", "SUMAC_PROFILE"),
            ("run p.ini -solver.metod cg", "m.msh", "metod"),
            ("run p.ini -output.report r.json", "r.json", "SUMAC_PROFILE"),
            (f"{series} heat", "heat_0001.vtu", "SUMAC_PROFILE"),
            (f"{series} heat -output.report heat_0001.vtu", "", "the report"),
            (f"{series} mesh -mesh.file mesh_0002.vtu", "", "the mesh"),
            (f"{series} link", "", "the mesh"),
            (f"{series} twin", "", "another frame"),
        ):
            with self.subTest(arguments):
                result = self.sumac(*arguments.split(), SUMAC_PROFILE=profile)
                self.assertEqual(result.returncode, 2, result.stderr)
                self.assertIn(cause, result.stderr)
                self.assertEqual(self.contents(), before)


class Shortages(FileTest):
    def in_shell(self, script: str, options: str = "") -> subprocess.CompletedProcess[str]:
        """Runs a script on each rank, in which "$@" is the command."""
        launcher = [] if RANKS == "1" else [*os.environ["MPIEXEC"].split(), RANKS]
        command = [os.environ["SUMAC"], *options.split()]
        return subprocess.run(
            [*launcher, "bash", "-c", script, "bash", *command],
            cwd=self.folder,
            capture_output=True,
            text=True,
            check=False,
        )

    def test_a_failed_write_to_standard_output_is_an_error(self) -> None:
        mesh = f"mesh {EXAMPLES / 'meshes/lshape.msh'}"
        for redirection, options in (
            (">/dev/full", "run p.ini -output.report r.json"),
            (">/dev/full", mesh),
            (">&-", "--version"),
        ):
            with self.subTest(options):
                result = self.in_shell(f'exec "$@" {redirection}', options)
                self.assertEqual(result.returncode, 2)
                self.assertEqual(result.stderr.count("Cannot write to standard output"), 1)
        self.assertEqual(self.names(), {"p.ini", "r.json"})

    def test_the_numbers_outlive_a_picture_that_does_not_fit(self) -> None:
        options = "run p.ini -mesh.refinements 8 -output.filename u -output.report r.json"
        result = self.in_shell('ulimit -f 10000; exec "$@"', options)
        self.assertEqual(result.returncode, 2)
        self.assertRegex(result.stderr, r"Cannot write .*u.vtu.*\n.* in u.partial/report.json\n")
        self.assertEqual(result.stdout.count("Integral"), 1)
        self.assertEqual(self.names("u.partial"), {"report.json"})

    def test_running_out_of_memory_has_its_own_exit_code(self) -> None:
        # The estimate does not look at this limit, and with several ranks only one has it.
        is_spared = "[[ $RANKS -gt 1 && ${OMPI_COMM_WORLD_RANK:-$PMI_RANK} != 1 ]]"
        script = f'{is_spared} || ulimit -d 400000; OMP_NUM_THREADS=1 exec "$@"'
        if self.in_shell(script, "run p.ini").returncode != 0:
            self.skipTest("A GPU's driver or a sanitizer takes more than that to start.")
        options = "-adaptivity.cycles 2 -adaptivity.strategy uniform -output.report r.json"
        result = self.in_shell(script, f"run p.ini -mesh.refinements 8 {options}")
        self.assertEqual(result.returncode, 4, result.stderr)
        self.assertIn("sumac: Out of memory.", result.stderr)
        self.assertIn(" in r.partial/report.json\n", result.stderr)
        self.assertEqual(self.names(), {"p.ini", "r.partial"})


class Estimate(FileTest):
    def estimate(self, options: str, problem: str = SQUARE) -> float:
        """The memory estimate in bytes, for a mesh that is too large for any machine."""
        result = self.run_problem(problem, options)
        self.assertEqual(result.returncode, 2)
        return 1e9 * float(re.findall(r"need about (\S+) GB", result.stderr)[0])

    def peak(self, options: str) -> float:
        command = [os.environ["SUMAC"], "run", "p.ini", *(f"--{word}" for word in options.split())]
        with subprocess.Popen(command, cwd=self.folder, stdout=subprocess.DEVNULL) as run:
            _, status, usage = os.wait4(run.pid, 0)
        self.assertEqual(status, 0)
        return 1024 * usage.ru_maxrss

    def setUp(self) -> None:
        super().setUp()
        self.sumac("run", "p.ini", SUMAC_PROFILE="profile.json")
        if json.loads((self.folder / "profile.json").read_text())["stages"][0]["gpu_flops"] > 0:
            self.skipTest("The memory of a GPU does not show in that of the process.")

    def test_it_is_near_what_a_run_takes(self) -> None:
        at_rest = self.peak("")
        SimplexBox((1, 1, 1)).write_msh(self.folder / "box.msh")
        tetrahedra = SQUARE.replace("shape = square", "file = box.msh\nsimplices = keep")
        for problem, options, refinements, dim in (
            (SQUARE, "mesh.shape=cube", 5, 3),
            (SQUARE, "element.degree=3 equation.diffusivity=1+x", 8, 2),
            (SQUARE, "mesh.shape=disk time.step=1 time.end=1", 7, 2),
            (tetrahedra, "solver.tolerance=0.1", 5, 3),
        ):
            with self.subTest(options):
                huge = self.estimate(f"{options} mesh.refinements={refinements + 10}", problem)
                used = self.peak(f"{options} mesh.refinements={refinements}") - at_rest
                self.assertTrue(0.8 < huge / 1024**dim / used < 1.6, (huge / 1024**dim, used))

    def test_it_counts_the_vectors_of_gmres(self) -> None:
        options = "mesh.refinements=20 solver.method=gmres solver.preconditioner=jacobi"
        short, long = (self.estimate(f"{options} solver.restart={n}") for n in (10, 510))
        self.assert_close(long - short, 500 * 8 * 4**21, 0.1)


if __name__ == "__main__":
    unittest.main()
