#!/usr/bin/python3
"""Runs the examples and some problem files, and draws their results for doc/gallery.md.

It needs Debian's python3-matplotlib and python3-vtk9.
"""

import argparse
import subprocess
import tempfile
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
from drawing import View, draw_picture
from surface import Array, Surface, read_surface

ROOT = Path(__file__).resolve().parents[2]


@dataclass
class Picture:
    name: str  # Of the example, or of the problem file in `problems`.
    views: list[View]
    arguments: str = ""
    problems: str = ""
    file_suffix: str = ""  # Chooses a file of a series.
    cuts_corner: bool = False

    def run(self, programs: Path, folder: Path) -> Path:
        """Returns the VTU file."""
        command = [f"{programs}/example-{self.name}"]
        if self.problems:
            problem = f"{ROOT}/{self.problems}/{self.name}.ini"
            command = [f"{programs}/sumac", "run", problem, "-output.filename", self.name]
        subprocess.run(command + self.arguments.split(), cwd=folder, check=True)
        return folder / f"{self.name}{self.file_suffix}.vtu"


def field(name: str) -> Callable[[Surface], Array]:
    """The first component."""
    return lambda surface: surface.fields[name][..., 0]


def magnitude(name: str) -> Callable[[Surface], Array]:
    return lambda surface: np.linalg.norm(surface.fields[name], axis=-1)


def penalty_error(surface: Surface) -> Array:
    return field("u")(surface) - np.sin(2 * np.pi * surface.points[..., :2]).prod(-1)


def gas_speed(surface: Surface) -> Array:
    state = surface.fields["state"]
    return np.linalg.norm(state[..., 1:3], axis=-1) / state[..., 0]


U_WITH_MESH = View("u", field("u"), has_mesh=True)
U_WITH_CONTOURS = View("u", field("u"), has_contours=True)
TEMPERATURE = View("temperature", field("temperature"), has_contours=True)
STREAMLINES = View("speed", magnitude("velocity"), streamlines="velocity")
DEFORMED = View("displacement", magnitude("displacement"), has_mesh=True, moves_by="displacement")
PLASTIC_STRAIN = replace(DEFORMED, label="plastic strain", value=field("plastic_strain"))
VON_MISES = View("von Mises stress", field("von_mises"), has_mesh=True, moves_by="u")

PICTURES = [
    Picture("poisson", [U_WITH_MESH]),
    Picture("helmholtz", [U_WITH_MESH], cuts_corner=True),
    Picture("advection", [U_WITH_CONTOURS]),
    Picture("plate", [TEMPERATURE]),
    Picture("nonlinear_poisson", [U_WITH_CONTOURS]),
    Picture("heat", [TEMPERATURE], file_suffix="_0005"),
    Picture("adaptivity", [U_WITH_MESH]),
    Picture(
        "eigenvalues", [View(f"mode {i}", field(f"mode_{i}"), is_signed=True) for i in (1, 3, 6)]
    ),
    Picture("elasticity", [replace(DEFORMED, magnification=2)]),
    Picture("neo_hookean", [DEFORMED]),
    Picture("plasticity", [replace(PLASTIC_STRAIN, magnification=40, eye=(-0.6, -1.5, 1.1))]),
    Picture(
        "thermo_elasticity",
        [TEMPERATURE, View("displacement in mm", magnitude("displacement"), has_contours=True)],
    ),
    Picture("impact", [View("velocity in m/s", field("velocity"), has_mesh=True)]),
    Picture("consolidation", [View("pore pressure", field("pressure"), has_mesh=True)]),
    Picture(
        "stirring", [View("dye", field("dye")), View("speed", magnitude("velocity"), has_mesh=True)]
    ),
    Picture("stokes", [STREAMLINES]),
    Picture("heated_cavity", [TEMPERATURE, STREAMLINES]),
    Picture(
        "interior_penalty",
        [U_WITH_MESH, View("error", penalty_error, is_signed=True, has_mesh=True)],
        arguments="1",
    ),
    Picture("euler", [View("density", field("state")), View("speed", gas_speed)]),
    Picture("petsc", [U_WITH_CONTOURS]),
    Picture("own_dof_handler", [U_WITH_MESH], cuts_corner=True),
    Picture("twisted_ring", [U_WITH_MESH], problems="examples/problems"),
    Picture(
        "bracket_elasticity",
        [replace(VON_MISES, magnification=2)],
        problems="examples/problems",
    ),
    Picture(
        "channel",
        [View("speed in m/s", magnitude("u"), has_mesh=True)],
        problems="examples/problems",
    ),
    Picture(
        "cylinder",
        [View("speed", magnitude("u"), streamlines="u")],
        arguments="-mesh.simplices keep",
        problems="tests/data/published",
    ),
]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", help="the pictures to make (default: all)")
    parser.add_argument("--programs", type=Path, default=ROOT / "build/bin", help="their folder")
    options = parser.parse_args()
    pictures = {picture.name: picture for picture in PICTURES}
    if unknown := set(options.names) - set(pictures):
        parser.error(f"There is no picture {min(unknown)}. Choose from {', '.join(pictures)}.")
    for name in options.names or pictures:
        picture = pictures[name]
        with tempfile.TemporaryDirectory() as folder:
            result = picture.run(options.programs.resolve(), Path(folder))
            surface = read_surface(result, picture.cuts_corner)
        draw_picture(ROOT / f"doc/figures/gallery/{name}.png", surface, picture.views)


if __name__ == "__main__":
    main()
