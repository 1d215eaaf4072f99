"""Runs that go on from a checkpoint: their answers, their files, and what they refuse."""

import json
import shutil
import unittest
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

from command import SQUARE
from resumable import HEAT, RESUME, WAVE, Job, ResumeTest, rows_of, times_of

STEADY = f"{SQUARE}[output]\nfilename = u\nreport = report.json\n[checkpoint]\nfile = run.h5\n"


@cache
def is_on_gpu() -> bool:
    with TemporaryDirectory() as name:
        folder = Path(name) / "probe"
        folder.mkdir()
        (folder / "p.ini").write_text(SQUARE)
        Job(folder, "", "1", "export SUMAC_PROFILE=profile.json;").finish()
        return bool(json.loads((folder / "profile.json").read_text())["stages"][0]["gpu_flops"])


class SameBits(ResumeTest):
    def compare(self, name: str, problem: str, options: str, short: str, code: int) -> None:
        """Compares a resumed run with an unbroken one. The options `short` end it early."""
        with self.subTest(name):
            unbroken, broken = self.case(name, problem), self.case(f"{name}-broken", problem)
            self.run_in(unbroken, options)
            words = dict(word.split("=") for word in f"{options} {short}".split())
            self.run_in(broken, " ".join(map("=".join, words.items())), code)
            self.assertIn("Resuming", self.run_in(broken, options + RESUME))
            self.assert_same_answer(broken, unbroken, 1e-5)
            if is_on_gpu():
                return
            files, expected = self.contents_of(broken), self.contents_of(unbroken)
            self.assertEqual([n for n in files if files[n] != expected[n] and n != "run.h5"], [])

    def test_after_a_failure_between_two_checkpoints(self) -> None:
        nonlinear = "equation.diffusivity=0.05+u^2/9 equation.reaction=u^3 time.scheme=sdirk2"
        # Here multigrid turns into a factorization.
        rubber = "equation.youngs_modulus=1e3 equation.poisson_ratio=0.4999 mesh.refinements=4"
        for name, problem, options in (
            ("bdf2", HEAT, "equation.diffusivity=0.05+x*t"),
            ("nonlinear", HEAT, nonlinear),
            ("control", HEAT, "time.scheme=dormand-prince time.tolerance=1e-5 time.step=0.2"),
            ("wave", WAVE, ""),
            ("rubber", WAVE, rubber),
        ):
            self.compare(name, problem, f"checkpoint.every=5 {options}", "constants.stop=0.55", 2)

    def test_in_the_last_cycle_of_adaptivity(self) -> None:
        # Only the second mesh has a quadrature point so near the wall.
        problem = HEAT.replace("x < 0.03", "x < 0.02")
        options = "checkpoint.every=5 adaptivity.cycles=1 adaptivity.fraction=0.8"
        self.compare("adaptive", problem, options, "constants.stop=0.55", 2)

    def test_to_a_later_end_or_with_more_cycles(self) -> None:
        # The frame of step 9 is there only because the run has ended.
        self.compare("later", HEAT, "checkpoint.every=9", "time.end=9/16", 0)
        cycles = "adaptivity.cycles=3 checkpoint.every=1 equation.reaction=u^3 output.exact=x"
        self.compare("steady", STEADY, cycles, "adaptivity.cycles=1", 0)
        self.compare("wave", WAVE, "adaptivity.cycles=1 time.end=1/4", "adaptivity.cycles=0", 0)

    def test_a_finished_run_gives_its_results_again(self) -> None:
        self.compare("heat", HEAT, "time.end=0.3 time.step=0.1", "", 0)
        self.compare("wave", WAVE, "time.end=0.1 time.step=0.02 time.scheme=leapfrog", "", 0)


class Guesses(ResumeTest):
    def test_a_steady_problem_starts_from_the_file(self) -> None:
        for name, options in (("linear", ""), ("nonlinear", "equation.diffusivity=1+50*u^2")):
            with self.subTest(name):
                folder = self.case(name, STEADY)
                options += " mesh.refinements=4 boundary.value=x"
                self.run_in(folder, options)
                first = self.report_in(folder)
                self.run_in(folder, options + RESUME)
                again = self.report_in(folder)
                self.assert_close(again["h1_seminorm"], first["h1_seminorm"])
                key = "linear_iterations" if name == "linear" else "newton_iterations"
                self.assertLess(again[key], first[key] / 2)

                changed = options.replace("value=x", "value=y/2") + " equation.source=3"
                fresh = self.case(f"{name}-fresh", STEADY)
                self.run_in(fresh, changed)
                self.run_in(folder, changed + RESUME)
                self.assert_same_answer(folder, fresh)

    def test_a_guess_does_not_hide_that_a_root_is_false(self) -> None:
        problem = STEADY.replace("[boundary]", "[boundary.xmin]")
        options = "equation.source=0 equation.reaction=-20*u*(1-u) boundary.xmin.value=0.1"
        folder, fresh = self.case("false", problem), self.case("fresh", problem)
        self.run_in(fresh, options)
        self.run_in(folder, options + " solver.guess=0.1")
        self.assertLess(self.report_in(folder)["integral"], self.report_in(fresh)["integral"] / 2)
        self.assertIn("starts anew", self.run_in(folder, options + RESUME))
        self.assert_same_answer(folder, fresh)

    def test_new_data_and_points_count_in_later_cycles(self) -> None:
        folder = self.case("flat", STEADY)
        self.run_in(folder, "equation.source=0 mesh.refinements=6")
        options = "mesh.refinements=6 adaptivity.cycles=1"
        self.assertNotIn("Adaptivity stops", self.run_in(folder, options + RESUME))
        self.assertGreater(self.report_in(folder)["n_cells"], 4**6)
        self.assertIn("outside the mesh", self.run_in(folder, f"{options} probes.p=3,6{RESUME}", 2))


class Continuations(ResumeTest):
    def test_a_warning_outlasts_the_run_that_had_it(self) -> None:
        folder = self.case("stiff", HEAT.replace("2 + sin(3*t)", "(t < 0.1) * 3e12 * (x - 0.5)"))
        options = "boundary.type=neumann equation.diffusivity=t<0.1?3e12:1 checkpoint.every=3"
        self.run_in(folder, options + " constants.stop=0.3", 2)
        self.assertIn("Resuming at t = 0.1875", self.run_in(folder, options + RESUME))
        self.assertIn("ill-conditioned", self.report_in(folder)["warnings"][0])

    def test_adaptivity_that_has_stopped_early_stays_so(self) -> None:
        folder = self.case("flat", HEAT)
        options = "equation.source=0 boundary.value=0 mesh.refinements=6 adaptivity.cycles=2"
        self.assertIn("Adaptivity stops", self.run_in(folder, f"{options} time.end=1/16"))
        output = self.run_in(folder, f"{options} time.end=1/4" + RESUME)
        self.assertEqual(output.count("Reached t"), 1, output)
        self.assertEqual(times_of(folder / "u.pvd"), [0, 1 / 8, 1 / 4])

    def test_a_run_in_time_takes_new_boundary_values(self) -> None:
        folder = self.case("heat", HEAT)
        self.run_in(folder, "boundary.value=1 probes.p=0,0.5 time.end=1/8")
        self.run_in(folder, "boundary.value=2 probes.p=0,0.5 time.end=1/4" + RESUME)
        self.assert_close([row[1] for row in rows_of(folder / "history.csv")], [1, 1, 1, 2, 2])

    def test_earlier_cycles_are_not_compared_with_those_of_a_later_end(self) -> None:
        folder = self.case("heat", HEAT)
        self.run_in(folder, "adaptivity.cycles=1 time.end=1/8")
        output = self.run_in(folder, "adaptivity.cycles=1 time.end=1/4" + RESUME)
        self.assertIn("their results are left out", output)
        self.assertNotIn("cycles", self.report_in(folder))
        self.assertEqual(times_of(folder / "u.pvd"), [0, 1 / 8, 1 / 4])


class Files(ResumeTest):
    def setUp(self) -> None:
        super().setUp()
        self.heat = self.case("heat", HEAT)
        self.run_in(self.heat, "time.end=1/4")

    def assert_refused(self, options: str, pattern: str) -> None:
        with self.subTest(pattern):
            before = self.contents_of(self.heat)
            output = self.run_in(self.heat, options, 2)
            self.assertEqual(output.count("sumac: "), 1, output)
            self.assertRegex(output, pattern)
            self.assertEqual(self.contents_of(self.heat), before)

    def test_what_a_kill_leaves_is_mended(self) -> None:
        with (self.heat / "history.csv").open("a") as history:
            history.write("0.3125,0.")
        series = self.heat / "u.pvd"
        series.write_text(
            series.read_text().replace("</Collection>\n</VTK", '<DataSet timestep="0')
        )
        for name in ("u_0003.vtu", "u_0004.vtu"):
            shutil.copy(self.heat / "u_0002.vtu", self.heat / name)
        (self.heat / "run.h5.staging").mkdir()
        for name in ("run.h5", "u.pvd", "u_0005.vtu", "run.h5.staging/line.csv"):
            (self.heat / f"{name}.17.part").write_text("half")
        self.run_in(self.heat, "time.end=3/8" + RESUME)
        unbroken = self.case("unbroken", HEAT)
        self.run_in(unbroken, "time.end=3/8")
        self.assert_same_answer(self.heat, unbroken)

    def test_the_files_of_another_run_are_not_continued(self) -> None:
        self.assert_refused("probes.q=0.5,0.5" + RESUME, "history.csv .*does not name these probes")
        self.run_in(self.heat, "time.end=1/2 equation.source=1 checkpoint.file=other.h5")
        self.assert_refused(RESUME, "history.csv is not the history")
        self.assert_refused("output.history=new.csv" + RESUME, "u.pvd is not the series")

    def test_a_series_with_a_gap_is_refused(self) -> None:
        (self.heat / "u_0001.vtu").unlink()
        self.assert_refused(RESUME, "u_0001.vtu is missing")

    def test_new_files_start_at_the_checkpoint(self) -> None:
        # A kill has come before this frame was listed.
        shutil.copy(self.heat / "u_0002.vtu", self.heat / "v_0000.vtu")
        options = "time.end=1/2 output.filename=v output.history=v.csv checkpoint.file=v.h5"
        for _ in range(2):
            output = self.run_in(self.heat, options + RESUME)
            self.assertEqual(output.count("so it starts at t = 0.25"), 2, output)
            self.assertEqual(times_of(self.heat / "v.pvd"), [1 / 4, 3 / 8, 1 / 2])
            times = [row[0] for row in rows_of(self.heat / "v.csv")]
            self.assertEqual(times, [step / 16 for step in range(4, 9)])

    def test_a_full_disk_leaves_the_last_checkpoint(self) -> None:
        # MPI's own files must fit, so the limit is some megabytes.
        folder = self.case("large", STEADY.replace("filename = u\n", ""))
        options = "mesh.refinements=8 element.degree=3 solver.tolerance=0.5"
        self.run_in(folder, options)
        before = self.contents_of(folder)
        limit = len(before["run.h5"]) // 1024 - 1
        job = self.start(folder, options + RESUME, prelude=f"ulimit -f {limit};")
        self.assertEqual(job.finish(), 2, job.output())
        self.assertRegex(job.output(), "Cannot write run.h5")
        self.assertEqual(self.contents_of(folder), before)

    def test_a_checkpoint_that_does_not_fit_is_refused(self) -> None:
        (self.heat / "cut.h5").write_bytes((self.heat / "run.h5").read_bytes()[:5000])
        steady = self.case("steady", STEADY)
        self.run_in(steady, "adaptivity.cycles=1")
        self.assertIn("Set cycles = 1 or more", self.run_in(steady, RESUME, 2))
        for options, pattern in (
            ("checkpoint.resume=none.h5", "none.h5: There is no such file.*remove this key"),
            ("checkpoint.resume=cut.h5", "-checkpoint.resume: .*cut.h5"),
            ("checkpoint.resume=../steady/run.h5", "of a steady problem"),
            ("time.end=0.2" + RESUME, "at t = 0.25, beyond end = 0.2"),
            ("mesh.refinements=3" + RESUME, "Set refinements = 2"),
            ("mesh.upper=1,2" + RESUME, "-checkpoint.resume: .*mesh"),
            ("element.degree=1" + RESUME, "-checkpoint.resume: .*degree"),
        ):
            self.assert_refused(options, pattern)

    def test_bad_keys_are_refused(self) -> None:
        for options, pattern in (
            ("checkpoint.evry=2", '"every"'),
            ("checkpoint.every=0", "from 1 to"),
            ("checkpoint.file=none/run.h5", "Cannot write none/run.h5"),
            ("checkpoint.file=p.ini", "the problem file"),
            ("checkpoint.file=u_0001.vtu", "it is the checkpoint"),
            ("checkpoint.file=b.h5 output.history=run.h5" + RESUME, "it is the history"),
            ("output.precision=half", "single"),
        ):
            self.assert_refused(options, pattern)
        square = self.case("square", SQUARE)
        self.assertIn('Add the key "file"', self.run_in(square, "checkpoint.every=2", 2))
        self.assertIn("eigenproblem", self.run_in(square, "checkpoint.file=c eigen.count=1", 2))


if __name__ == "__main__":
    unittest.main()
