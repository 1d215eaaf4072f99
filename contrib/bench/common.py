"""What the drivers in this folder share: meshes, programs' output, tables and figures."""

import importlib
import json
import shlex
import subprocess
import sys
import zlib
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import Any

HERE = Path(__file__).resolve().parent
PROBLEMS = HERE / "whole_runs"
DOLFINX = HERE / "peer_dolfinx.py"
MESHES = {
    **{f"housing_{size}": f"-3 -setnumber size {size} housing.geo" for size in (6, 3, 1.6, 0.8)},
    "square_small": "-2 -clmax 0.018 square.geo",
    "square_large": "-2 -clmax 0.0057 square.geo",
}
# u . A u loses about a factor 1 / h^2 to cancellation.
CHECKSUM_TOLERANCE = 1e-9
# The colors and markers of sumac's first and second variant, and of a peer.
STYLES = (("#b2182b", "o-"), ("#ef8a62", "s-"), ("#4d4d4d", "^--"))

# One JSON object that a program wrote.
Result = dict[str, Any]


def listed(items: Iterable[object]) -> str:
    return ",".join(map(str, items))


def degree_list(text: str) -> list[int]:
    return [int(item) for item in text.split(",")]


def mesh_file(folder: Path, name: str) -> Path:
    """Return the path of one of MESHES, which Gmsh makes if the folder lacks it."""
    path = folder.resolve() / f"{name}.msh"
    if not path.exists():
        folder.mkdir(parents=True, exist_ok=True)
        command = ["gmsh", *MESHES[name].split(), "-v", "1", "-o", str(path)]
        subprocess.run(command, cwd=PROBLEMS, check=True)
    return path


def results_of(*arguments: object) -> list[Result]:
    """Run a program that prints lines of JSON. If it fails or prints none, raise its errors."""
    command = list(map(str, arguments))
    print(shlex.join(command), file=sys.stderr, flush=True)
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    if done.returncode != 0:
        raise ChildProcessError(f"{command[0]} ended with code {done.returncode}:\n{done.stderr}")
    results = [json.loads(line) for line in done.stdout.splitlines() if line.startswith("{")]
    if not results:
        raise ChildProcessError(f"{command[0]} printed no result:\n{done.stderr}")
    return results


class Cache:
    """Results that are slow to measure, in a JSON file. Without a path, nothing is kept."""

    def __init__(self, path: Path | None) -> None:
        self.path = path
        self.results: dict[str, Result] = {}
        if path and path.exists():
            self.results = json.loads(path.read_text())

    def get(self, case: str, mesh: Path, measure: Callable[[], Result]) -> Result:
        """Measure a case unless the file has it, for a mesh with the same bytes."""
        key = f"{case}, on {mesh.name} with CRC {zlib.crc32(mesh.read_bytes()):08x}"
        if key not in self.results:
            self.results[key] = measure()
            if self.path:
                self.path.write_text(json.dumps(self.results, indent=1) + "\n")
        return self.results[key]


def print_markdown(header: Sequence[str], body: Iterable[Sequence[str]]) -> None:
    for cells in (header, ["---"] * len(header), *body):
        print(f"| {' | '.join(cells)} |")
    print()


def new_figure(n_panels: int, panel_width: float) -> tuple[Any, Any]:
    """Return a figure in the manual's style, and its panels, which share their vertical axis."""
    # Imported late, since a host that only runs the benchmark need not have it.
    pyplot = importlib.import_module("matplotlib.pyplot")
    pyplot.switch_backend("svg")
    pyplot.rcParams.update({"svg.fonttype": "none", "svg.hashsalt": "sumac", "font.size": 9})
    size = (0.6 + panel_width * n_panels, 2.6)
    figure, grid = pyplot.subplots(
        1, n_panels, figsize=size, sharey=True, squeeze=False, constrained_layout=True
    )
    for axes in grid[0]:
        axes.spines[["top", "right"]].set_visible(False)
        axes.grid(axis="y", color="0.9")
    return figure, grid[0]


def save_figure(figure: Any, path: Path) -> None:
    """Write an SVG file that changes only with its data."""
    path.parent.mkdir(parents=True, exist_ok=True)
    figure.savefig(path, metadata={"Date": None, "Creator": None})
