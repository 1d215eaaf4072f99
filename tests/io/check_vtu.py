"""Reads the files of write_vtu_samples.cc with VTK, and evaluates them inside their cells."""

import math
import unittest
from array import array as packed
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from vtkmodules.vtkCommonCore import reference
from vtkmodules.vtkIOXML import vtkXMLUnstructuredGridReader

PLACES = [(0.13, 0.71, 0.38), (0.94, 0.87, 0.22), (0.08, 0.96, 0.61), (0.55, 0.07, 0.93)]
SIMPLEX_PLACES = [(0.13, 0.61, 0.18), (0.74, 0.07, 0.12), (0.08, 0.21, 0.57)]


def read(name: str) -> Any:
    reader = vtkXMLUnstructuredGridReader()
    reader.SetFileName(f"{name}.vtu")
    reader.Update()
    grid = reader.GetOutput()
    if grid.GetNumberOfCells() == 0:
        raise ValueError(f"VTK found no cells in {name}")
    return grid


def arrays(name: str) -> dict[str, memoryview]:
    """All arrays of a file, each as one sequence of numbers."""
    grid = read(name)
    found = {
        "points": grid.GetPoints().GetData(),
        "connectivity": grid.GetCells().GetConnectivityArray(),
        "offsets": grid.GetCells().GetOffsetsArray(),
        "types": grid.GetCellTypesArray(),
    }
    for data in (grid.GetFieldData(), grid.GetCellData(), grid.GetPointData()):
        found |= {data.GetArrayName(i): data.GetArray(i) for i in range(data.GetNumberOfArrays())}
    views: dict[str, Any] = {key: memoryview(array) for key, array in found.items()}
    return {key: memoryview(view.tobytes()).cast(view.format) for key, view in views.items()}


def of_type(code: str, name: str) -> set[str]:
    return {key for key, values in arrays(name).items() if values.format == code}


def cells(grid: Any) -> Iterator[Any]:
    assert grid.GetNumberOfCells() > 0, "VTK has found no cells in the file."
    return (grid.GetCell(index) for index in range(grid.GetNumberOfCells()))


def locate(cell: Any, place: Sequence[float]) -> tuple[list[float], list[float]]:
    """The point at these reference coordinates, and the weights of the cell's points there."""
    point, weights = [0.0] * 3, [0.0] * cell.GetNumberOfPoints()
    cell.EvaluateLocation(reference(0), place, point, weights)
    return point, weights


class VtuTest(unittest.TestCase):
    def check_field(
        self,
        grid: Any,
        name: str,
        dim: int,
        degree: int,
        n_components: int,
        bend: int = 0,
        jump: float = 1,
    ) -> None:
        """A `bend` is the power of y that has moved the points of a mesh of simplices.

        The field is multiplied by `jump` beyond x = 1/2.
        """
        array = grid.GetPointData().GetArray(name)
        self.assertEqual(array.GetNumberOfComponents(), 1 if n_components == 1 else 3)
        for cell in cells(grid):
            for place in SIMPLEX_PLACES if bend else PLACES:
                x, weights = locate(cell, place)
                if bend:
                    x[0] -= 0.3 * x[1] ** bend
                for c in range(array.GetNumberOfComponents()):
                    value = sum(
                        weight * array.GetComponent(cell.GetPointId(k), c)
                        for k, weight in enumerate(weights)
                    )
                    exact = (0.3 + c + x[0] - 0.7 * x[1] + 0.4 * x[dim - 1]) ** degree
                    exact *= jump if x[0] > 0.5 else 1
                    self.assertAlmostEqual(value, exact if c < n_components else 0, delta=1e-11)

    def test_fields_are_exact_inside_cells(self) -> None:
        for dim in (2, 3):
            grid = read(f"sheared_{dim}d")
            self.check_field(grid, "u", dim, 4, 1)
            self.check_field(grid, '<"flow" & \u03c3>', dim, 2, dim)
            self.assertEqual(grid.GetFieldData().GetArray("TimeValue").GetValue(0), 0.25)

    def test_blocks_of_a_mixed_vector_are_exact_inside_cells(self) -> None:
        for dim in (2, 3):
            grid = read(f"mixed_{dim}d")
            self.check_field(grid, "u", dim, 3, dim)
            self.check_field(grid, "p", dim, 2, 1)

    def test_cells_with_a_discontinuous_field_have_points_of_their_own(self) -> None:
        for dim in (2, 3):
            for suffix, order in (("", 2), ("_beside", 3)):
                grid = read(f"jumps_{dim}d{suffix}")
                n_points = grid.GetNumberOfCells() * (order + 1) ** dim
                self.assertEqual(grid.GetNumberOfPoints(), n_points)
                self.check_field(grid, "u", dim, 2, dim, jump=2)
            self.check_field(read(f"jumps_{dim}d_beside"), "p", dim, 3, 1)

    def test_simplices_have_the_higher_order_of_field_and_mapping(self) -> None:
        for dim, linear, lagrange in ((2, 5, 69), (3, 10, 71)):
            for degree, mapping in ((1, 1), (1, 2), (3, 1), (4, 2), (2, 5), (3, 8)):
                with self.subTest(dim=dim, degree=degree, mapping=mapping):
                    grid = read(f"simplices_{degree}_{mapping}_{dim}d")
                    order = max(degree, mapping)
                    self.assertEqual(grid.GetCellType(0), linear if order == 1 else lagrange)
                    self.assertEqual(grid.GetNumberOfPoints(), (2 * order + 1) ** dim)
                    self.check_field(grid, "u", dim, degree, 1, mapping)
                    self.check_field(grid, "v", dim, 1, dim, mapping)

    def test_chunks_join_up(self) -> None:
        grid = read("large")
        array = grid.GetPointData().GetArray("u")
        self.assertEqual(grid.GetNumberOfPoints(), 801**2)
        for index in range(0, grid.GetNumberOfPoints(), 97):
            x, y, _ = grid.GetPoint(index)
            self.assertAlmostEqual(array.GetValue(index), (0.3 + x - 0.3 * y) ** 4, delta=1e-11)
        for index in range(0, grid.GetNumberOfCells(), 97):
            self.assertAlmostEqual(grid.GetCell(index).GetLength2(), 2 / 200**2, delta=1e-14)

    def test_a_linear_cell_keeps_its_orientation(self) -> None:
        for dim in (2, 3):
            grid = read(f"cube_{dim}d")
            self.check_field(grid, "u", dim, 1, 1)
            self.assertLess(
                math.dist(locate(grid.GetCell(0), PLACES[0])[0][:dim], PLACES[0][:dim]), 1e-14
            )

    def test_curved_cells_reach_the_sphere(self) -> None:
        for dim in (2, 3):
            centers = [
                [side if e == d else 0.4 for e in range(3)] for d in range(dim) for side in (0, 1)
            ]
            radii = [
                math.hypot(*locate(cell, place)[0])
                for cell in cells(read(f"ball_{dim}d"))
                for place in centers
            ]
            self.assertEqual(sum(abs(radius - 1) < 5e-3 for radius in radii), 2 * dim)

    def test_cells_carry_their_material(self) -> None:
        grid = read("materials")
        materials = grid.GetCellData().GetArray("material")
        for index, cell in enumerate(cells(grid)):
            self.assertEqual(
                materials.GetValue(index), 1 if locate(cell, PLACES[0])[0][0] < 1 else 2
            )


class OptionsTest(unittest.TestCase):
    # On three ranks a cube leaves some empty, and the large file has many blocks on each.
    NAMES = ("cube_2d", "sheared_2d", "sheared_3d", "simplices_4_2_3d", "extremes", "far", "large")

    def test_compression_loses_nothing(self) -> None:
        for name in (name + suffix for name in self.NAMES for suffix in ("", "_single")):
            with self.subTest(name):
                self.assertEqual(arrays(f"{name}_compressed"), arrays(name))

    def test_floats_are_the_nearest_to_the_doubles(self) -> None:
        for name in self.NAMES:
            doubles = arrays(name)
            for key, values in arrays(f"{name}_single").items():
                with self.subTest(name=name, array=key):
                    rounded = packed(values.format, doubles[key])
                    self.assertEqual(values.tobytes(), rounded.tobytes())

    def test_only_what_floats_would_spoil_stays_in_double(self) -> None:
        for name, expected in (
            ("sheared_3d", {"TimeValue"}),
            ("simplices_4_2_3d", set()),
            ("large", set()),
            ("extremes", {"spike", "tiny", "ripple"}),
            ("far", {"points"}),
            ("fine_at_origin", set()),
            ("fine_elsewhere", {"points"}),
        ):
            with self.subTest(name):
                self.assertEqual(of_type("d", f"{name}_single"), expected)
                self.assertEqual(of_type("f", name), set())

    def test_each_option_makes_the_file_smaller(self) -> None:
        plain, single, compressed, both = (
            Path(f"large{suffix}.vtu").stat().st_size
            for suffix in ("", "_single", "_compressed", "_single_compressed")
        )
        self.assertLess(max(single, compressed), 0.7 * plain)
        self.assertLess(both, min(single, compressed))


if __name__ == "__main__":
    unittest.main()
