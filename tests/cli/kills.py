"""Runs with checkpoints that are killed, or get the signals of a scheduler."""

import os
import random
import re
import signal
import time
import unittest

from command import RANKS, SQUARE
from nothing_lost import frames_of
from resumable import HEAT, RESUME, ResumeTest, times_of
from solutions import point_data

# A run to this end is sure to be there still when its signal comes.
ENDLESS = "time.end=2^20"


class Kills(ResumeTest):
    def test_ten_kills_leave_the_answer_and_the_series_of_an_unbroken_run(self) -> None:
        seed = int(os.environ.get("SEED", random.randrange(2**32)))
        print(f"SEED={seed} repeats these choices.", flush=True)
        chance = random.Random(seed)
        broken = self.case("broken", HEAT)
        options = " checkpoint.every=3 mesh.refinements=3"
        n_rows = 0
        for _ in range(10):
            resume = RESUME if (broken / "run.h5").exists() else ""
            job = self.start(broken, ENDLESS + options + resume, chance.choice("123"))
            # With no further row to wait for, the kill hits the run as it takes over its files.
            job.wait_for("Resuming" if resume else "DoFs")
            job.wait_for_rows(n_rows + chance.randrange(8))
            time.sleep(chance.uniform(0, 0.01))
            self.assertIsNone(job.process.poll(), job.output())
            job.kill()
            n_rows = job.n_rows()

        n_steps = n_rows + 5
        options += f" time.end={n_steps}/16"
        output = self.run_in(broken, options + RESUME, ranks=chance.choice("123"))
        self.assertGreater(int(re.findall(r"Resuming .* after (\d+) steps", output)[0]), n_rows - 5)
        unbroken = self.case("unbroken", HEAT.replace("[checkpoint]\nfile = run.h5\n", ""))
        self.run_in(unbroken, options.replace("checkpoint.every=3", ""))

        (broken / "run.h5").unlink()
        self.assert_same_answer(broken, unbroken)
        steps = sorted({*range(0, n_steps, 2), n_steps})
        self.assertEqual(times_of(broken / "u.pvd"), [step / 16 for step in steps])
        for frame in frames_of(broken / "u.pvd"):
            # The order of the points depends on the ranks.
            values, expected = (
                sorted(u for (u,) in point_data(folder / frame.name, "u"))
                for folder in (broken, unbroken)
            )
            self.assert_close(values, expected, 0, 1e-7)


class Signals(ResumeTest):
    def test_a_signal_to_one_rank_has_all_write_a_checkpoint(self) -> None:
        folder = self.case("heat", HEAT)
        steps = 0
        for number, rank in ((signal.SIGTERM, -1), (signal.SIGINT, 0)):
            job = self.start(folder, ENDLESS + (RESUME if steps else ""))
            job.wait_for_rows(steps + 3)
            # A frame that is away for a while must not spoil the checkpoint.
            (folder / "u_0000.vtu").rename(folder / "away")
            os.kill(job.pids()[rank], number)
            self.assertEqual(job.finish(), -number if RANKS == "1" else 128 + number)
            self.assertEqual(job.output().count(f"Interrupted by {number.name}"), 1, job.output())
            (folder / "away").rename(folder / "u_0000.vtu")
            steps = job.n_rows() - 1
            advice = f"To go on from t = {steps / 16:g}, add -checkpoint.resume run.h5\n"
            self.assertIn(advice, job.output())

        job = self.start(folder, ENDLESS + RESUME)
        job.wait_for_rows(steps + 3)
        job.process.send_signal(signal.SIGUSR1)
        job.wait_for("Saved t = ")
        job.wait_for_rows(job.n_rows() + 3)
        job.kill()
        saved = re.findall(r"Saved (t = \S+) in run.h5", job.output())[-1]

        end = f"time.end={job.n_rows()}/16"
        self.assertIn(f"Resuming at {saved},", self.run_in(folder, end + RESUME))
        unbroken = self.case("unbroken", HEAT)
        self.run_in(unbroken, end)
        self.assert_same_answer(folder, unbroken)

    def test_a_long_steady_solve_saves_its_iterate(self) -> None:
        # Unpreconditioned GMRES(1) gains next to nothing in an iteration.
        slow = (
            "solver.method=gmres solver.restart=1 solver.preconditioner=none "
            "solver.max_iterations=1e9 "
        )
        options = "mesh.refinements=7 output.report=report.json checkpoint.file=run.h5"
        folder = self.case("steady", SQUARE)
        job = self.start(folder, slow + options)
        job.wait_for("DoFs")
        os.kill(job.pids()[-1], signal.SIGUSR1)
        job.wait_for("Saved the unfinished solve")
        os.kill(job.pids()[0], signal.SIGTERM)
        self.assertNotEqual(job.finish(), 0)
        self.assertIn("To go on from the unfinished solve", job.output())
        output = self.run_in(folder, options + RESUME)
        self.assertIn("Resuming", output)
        self.assert_close(self.report_in(folder)["integral"], 0.0351442537, 1e-7)


class Impatience(ResumeTest):
    def test_a_second_signal_does_not_wait_for_the_step(self) -> None:
        folder = self.case("heat", HEAT)
        job = self.start(
            folder,
            "mesh.refinements=7 time.step=1e6 time.end=1e7 solver.method=gmres solver.restart=1 "
            "solver.preconditioner=none solver.max_iterations=1e9",
        )
        job.wait_for_rows(1)
        job.process.send_signal(signal.SIGTERM)
        job.wait_for("Stopping at the next checkpoint")
        job.process.send_signal(signal.SIGINT)
        self.assertEqual(job.finish(), -signal.SIGINT)
        self.assertFalse((folder / "run.h5").exists())

    def test_set_up_does_not_delay_the_end(self) -> None:
        # The run waits for its mesh for ever, as nothing is written into this pipe.
        folder = self.case("waiting", SQUARE.replace("shape = square", "file = mesh.msh"))
        os.mkfifo(folder / "mesh.msh")
        for options, last in (("checkpoint.file=run.h5", signal.SIGTERM), ("", signal.SIGUSR1)):
            job = self.start(folder, options)
            with (folder / "mesh.msh").open("w"):
                job.process.send_signal(signal.SIGUSR1)
                if options:
                    job.process.send_signal(signal.SIGTERM)
                self.assertEqual(job.finish(), -last, job.output())


if __name__ == "__main__":
    unittest.main()
