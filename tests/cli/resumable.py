"""Problems with checkpoints, and runs of them that a test can watch and send signals to."""

import json
import os
import signal
import subprocess
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

from command import RANKS, CommandTest
from nothing_lost import frames_of

# The source has no value once t passes the constant `stop`, which ends a run in a known step. Steps
# are binary fractions, so runs to different ends take the same ones.
RECORDED = """\
[constants]
stop = 1e9
[mesh]
shape = square
refinements = 2
[output]
filename = u
every = 2
history = history.csv
report = report.json
[probes]
p = 0.3, 0.6
[line.across]
from = 0, 0.4
to = 1, 0.4
points = 5
file = line.csv
[checkpoint]
file = run.h5
"""
FAULT = "(t > stop && x < 0.03 ? sqrt(-1 - x) : 0)"
HEAT = f"""{RECORDED}\
[equation]
type = diffusion
diffusivity = 0.05
source = 2 + sin(3*t) + {FAULT}
[boundary]
type = dirichlet
value = y * sin(t)
[time]
scheme = bdf2
step = 1/16
end = 1
"""
WAVE = f"""{RECORDED}\
[equation]
type = elasticity
youngs_modulus = 1 + t/4
density = 1 + x
source_y = cos(t) + {FAULT}
[boundary.xmin]
type = dirichlet
value_x = 0.1 * sin(t)
[time]
step = 1/16
end = 1
"""
RESUME = " checkpoint.resume=run.h5"


def times_of(series: Path) -> list[float]:
    """The times in a PVD file. Its frames must be whole, and the only ones in its folder."""
    if sorted(series.parent.glob(f"{series.stem}_*")) != frames_of(series):
        raise AssertionError(f"{series} does not list the frames that are there.")
    return [float(e.attrib["timestep"]) for e in ElementTree.parse(series).iter("DataSet")]


def numbers_in(report: Any) -> list[float]:
    """All numbers in a report, except the counts of iterations."""
    if isinstance(report, dict):
        return numbers_in([value for key, value in report.items() if "iterations" not in key])
    if isinstance(report, list):
        return [number for entry in report for number in numbers_in(entry)]
    return [report]


def rows_of(table: Path) -> list[list[float]]:
    return [[float(x) for x in line.split(",")] for line in table.read_text().splitlines()[1:]]


class Job:
    """A run of p.ini in the background. It notes its ranks, to signal no other process."""

    def __init__(self, folder: Path, options: str, ranks: str, prelude: str = "") -> None:
        self.folder = folder
        self.log = folder.with_suffix(".log")
        self.pid_file = folder.with_suffix(".pids")
        self.pid_file.write_text("")
        launcher = [] if ranks == "1" else [*os.environ["MPIEXEC"].split(), ranks]
        script = (
            f'{prelude} echo "${{OMPI_COMM_WORLD_RANK:-${{PMI_RANK:-0}}}} $$" >>"$0"; exec "$@"'
        )
        command = [os.environ["SUMAC"], "run", "p.ini", *(f"--{word}" for word in options.split())]
        with self.log.open("w") as log:
            self.process = subprocess.Popen(
                [*launcher, "bash", "-c", script, self.pid_file, *command],
                cwd=folder,
                # Otherwise Open MPI waits for seconds after a rank has failed.
                env=os.environ | {"OMPI_MCA_odls_base_sigkill_timeout": "0"},
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
            )

    def pids(self) -> list[int]:
        """The process ids, in the order of the ranks."""
        lines = sorted(self.pid_file.read_text().splitlines())
        return [int(line.split()[1]) for line in lines]

    def output(self) -> str:
        return self.log.read_text()

    def n_rows(self) -> int:
        history = self.folder / "history.csv"
        return history.read_bytes().count(b"\n") - 1 if history.exists() else 0

    def wait_until(self, condition: Callable[[], bool]) -> None:
        deadline = time.monotonic() + 120
        while not condition():
            if (self.process.poll() is not None and not condition()) or time.monotonic() > deadline:
                raise AssertionError(f"The run has not got that far:\n{self.output()}")
            time.sleep(0.002)

    def wait_for(self, text: str) -> None:
        self.wait_until(lambda: text in self.output())

    def wait_for_rows(self, count: int) -> None:
        self.wait_until(lambda: self.n_rows() >= count)

    def finish(self) -> int:
        return self.process.wait(120)

    def kill(self) -> None:
        if self.process.poll() is not None:
            return
        for pid in self.pids():
            with suppress(ProcessLookupError):
                os.kill(pid, signal.SIGKILL)
        self.finish()


class ResumeTest(CommandTest):
    def case(self, name: str, problem: str) -> Path:
        """A new folder with the problem file."""
        folder = self.folder / name
        folder.mkdir()
        (folder / "p.ini").write_text(problem)
        return folder

    def start(self, folder: Path, options: str = "", ranks: str = RANKS, prelude: str = "") -> Job:
        job = Job(folder, options, ranks, prelude)
        self.addCleanup(job.kill)
        return job

    def run_in(self, folder: Path, options: str = "", code: int = 0, ranks: str = RANKS) -> str:
        """Returns all that the run has printed."""
        job = self.start(folder, options, ranks)
        self.assertEqual(job.finish(), code, job.output())
        return job.output()

    def report_in(self, folder: Path) -> Any:
        return json.loads((folder / "report.json").read_text())

    def contents_of(self, folder: Path) -> dict[str, bytes]:
        return {path.name: path.read_bytes() for path in folder.iterdir()}

    def assert_same_answer(self, folder: Path, reference: Path, tolerance: float = 1e-7) -> None:
        """Expects the same answer to the solver's tolerance, and the same set of files."""
        self.assertEqual(self.contents_of(folder).keys(), self.contents_of(reference).keys())
        numbers, expected = (numbers_in(self.report_in(f)) for f in (folder, reference))
        self.assert_close(numbers, expected, tolerance, tolerance)
        for table in reference.glob("*.csv"):
            self.assert_close(rows_of(folder / table.name), rows_of(table), tolerance, tolerance)
        for series in reference.glob("*.pvd"):
            self.assert_close(times_of(folder / series.name), times_of(series), tolerance)
