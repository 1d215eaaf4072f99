"""Samples the visible surface of the high-order cells in a VTU file."""

import itertools
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from vtkmodules.util.numpy_support import vtk_to_numpy
from vtkmodules.vtkIOXML import vtkXMLUnstructuredGridReader

Array = Any  # The linters have no numpy.


@dataclass
class Surface:
    """The cells of a 2D mesh, or the outer faces of a 3D one, each with a grid of samples."""

    points: Array  # As [face, row, column, 3].
    fields: dict[str, Array]  # Each as [face, row, column, component].
    dim: int

    def triangles(self) -> Array:
        """The corners of triangles that cover the grids, as indices among all samples."""
        index = np.arange(self.points.size // 3).reshape(self.points.shape[:3])
        a, b, c, d = index[:, :-1, :-1], index[:, :-1, 1:], index[:, 1:, 1:], index[:, 1:, :-1]
        return np.concatenate([np.stack([a, b, c], -1), np.stack([a, c, d], -1)]).reshape(-1, 3)

    def edges(self) -> Array:
        """The pieces of the faces' edges, as pairs of indices among all samples."""
        index = np.arange(self.points.size // 3).reshape(self.points.shape[:3])
        sides = np.concatenate([index[:, 0], index[:, -1], index[:, :, 0], index[:, :, -1]])
        return np.stack([sides[:, :-1], sides[:, 1:]], -1).reshape(-1, 2)


def reference_faces(dim: int, is_simplex: bool) -> Array:
    """Four corners for each face of the reference cell. A triangle repeats its last."""
    if is_simplex:
        corners = np.eye(4, 3, -1)[: dim + 1]
        return np.array([[a, b, c, c] for a, b, c in itertools.combinations(corners, 3)])
    square = np.array([[0, 0, 0], [1, 0, 0], [0, 1, 0], [1, 1, 0]])
    if dim == 2:
        return square[None]
    return np.array([np.roll(square + [0, 0, side], d, 1) for d in range(3) for side in (0, 1)])


def read_surface(path: Path, cuts_corner: bool = False) -> Surface:
    """`cuts_corner` leaves out the octant with the highest x and z, and the lowest y."""
    reader = vtkXMLUnstructuredGridReader()
    reader.SetFileName(str(path))
    reader.Update()
    grid = reader.GetOutput()
    cell = grid.GetCell(0)
    dim, n_nodes = cell.GetCellDimension(), cell.GetNumberOfPoints()
    nodes = vtk_to_numpy(grid.GetPoints().GetData())
    cells = vtk_to_numpy(grid.GetCells().GetConnectivityArray()).reshape(-1, n_nodes)
    if cuts_corner:
        offsets = nodes[cells].mean(1) - (nodes.min(0) + nodes.max(0)) / 2
        cells = cells[(offsets * [1, -1, 1] < 0).any(1)]

    def shape_values(places: Array) -> Array:
        result = np.empty((*places.shape[:-1], n_nodes))
        for place, row in zip(places.reshape(-1, 3), result.reshape(-1, n_nodes), strict=True):
            cell.InterpolateFunctions(place, row)
        return result

    # A face is on the surface if no other has the same center.
    faces = reference_faces(dim, is_simplex=cell.GetNumberOfEdges() in (3, 6))
    middles = np.array([np.unique(face, axis=0).mean(0) for face in faces])
    centers = (shape_values(middles) @ nodes[cells]).reshape(-1, 3) / np.ptp(nodes)
    _, first, count = np.unique(np.round(centers + np.pi, 9), True, return_counts=True, axis=0)
    owners, face_numbers = np.divmod(first[count == 1], len(faces))

    line = np.linspace(0, 1, int(np.clip(150 / len(owners) ** 0.5, 3, 12)))
    s, t = np.meshgrid(line, line)
    bilinear = np.stack([(1 - s) * (1 - t), s * (1 - t), (1 - s) * t, s * t], -1)
    weights = shape_values(np.einsum("rck,fkd->frcd", bilinear, faces))[face_numbers]

    def sample(values: Array) -> Array:
        return weights @ values.reshape(len(nodes), -1)[cells[owners]][:, None]

    data = grid.GetPointData()
    arrays = [data.GetArray(i) for i in range(data.GetNumberOfArrays())]
    return Surface(sample(nodes), {a.GetName(): sample(vtk_to_numpy(a)) for a in arrays}, dim)
