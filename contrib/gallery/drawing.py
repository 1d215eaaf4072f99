"""Draws fields on a surface, in one style and with no display."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib import colormaps
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.cm import ScalarMappable
from matplotlib.collections import LineCollection, TriMesh
from matplotlib.colors import Normalize
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator
from matplotlib.tri import LinearTriInterpolator, Triangulation
from PIL import Image
from surface import Array, Surface
from vtkmodules.util.numpy_support import numpy_to_vtk, numpy_to_vtkIdTypeArray
from vtkmodules.vtkCommonCore import reference, vtkPoints
from vtkmodules.vtkCommonDataModel import vtkCellArray, vtkPolyData, vtkStaticCellLocator

WIDTH, HEIGHT = 600, 380
INK = "#333333"


@dataclass
class View:
    """One field of a picture, and the lines on it."""

    label: str
    value: Callable[[Surface], Array]  # As [face, row, column].
    is_signed: bool = False  # Centers the scale on zero.
    has_mesh: bool = False
    has_contours: bool = False
    streamlines: str = ""  # The name of a velocity without divergence, in 2D.
    moves_by: str = ""  # The name of a displacement.
    magnification: float = 1
    eye: tuple[float, float, float] = (1.0, -1.5, 1.0)  # The direction to the viewer, in 3D.


def camera(eye: Array) -> Array:
    """Rows that point to the right, upward, and to the viewer."""
    right = np.cross([0, 0, 1], eye)
    rows = np.array([right, np.cross(eye, right), eye])
    return rows / np.linalg.norm(rows, axis=1, keepdims=True)


def brightness(grids: Array) -> Array:
    """For each sample, how squarely the light meets the surface."""
    normals = np.cross(np.gradient(grids, axis=1), np.gradient(grids, axis=2))
    normals[:, -1] = normals[:, -2]  # The last row of a triangle is a single point.
    normals /= np.linalg.norm(normals, axis=-1, keepdims=True)
    normals *= np.sign(normals[..., 2:])
    return (0.7 + 0.3 * np.clip(normals @ [-0.3, 0.75, 0.7], 0, 1)).reshape(-1, 1)


def are_visible(places: Array, points: Array, triangles: Array) -> Array:
    """Whether no triangle lies between each of `places` and the viewer."""
    vertices, polygons, body = vtkPoints(), vtkCellArray(), vtkPolyData()
    vertices.SetData(numpy_to_vtk(points, deep=True))
    polygons.SetData(3, numpy_to_vtkIdTypeArray(triangles.ravel(), deep=True))
    body.SetPoints(vertices)
    body.SetPolys(polygons)
    locator = vtkStaticCellLocator()
    locator.SetDataSet(body)
    locator.BuildLocator()
    ray = np.array([0, 0, np.ptp(points[:, 2])])
    unused = reference(0.0), [0.0] * 3, [0.0] * 3, reference(0)
    return np.array(
        [not locator.IntersectWithLine(x + ray / 200, x + ray, 1e-12, *unused) for x in places]
    )


def draw_streamlines(axes: Any, points: Array, velocity: Array) -> None:
    """They are the contours of the flow between the lower wall and each point."""
    _, distinct = np.unique(np.round(points / np.ptp(points), 7), True, axis=0)
    speed = LinearTriInterpolator(Triangulation(*points[distinct, :2].T), velocity[distinct, 0])
    x, y = np.meshgrid(*np.linspace(points.min(0), points.max(0), 400)[1:-1, :2].T)
    flow = speed(x, y).filled(0).cumsum(0)
    levels = np.linspace(flow.min(), flow.max(), 14)[1:-1]
    axes.contour(x, y, flow, levels, colors="white", linewidths=0.6, linestyles="solid", alpha=0.8)


def draw_view(axes: Any, surface: Surface, view: View) -> Any:
    """Returns the colors, for a scale."""
    grids = surface.points
    if view.moves_by:
        grids = grids + view.magnification * surface.fields[view.moves_by]
    if surface.dim == 3:
        grids = grids @ camera(view.eye).T
    points, values = grids.reshape(-1, 3), view.value(surface).ravel()
    triangles, edges = surface.triangles(), points[surface.edges()]

    largest = np.abs(values).max()
    scale = ScalarMappable(
        Normalize(*((-largest, largest) if view.is_signed else (values.min(), values.max()))),
        colormaps["coolwarm" if view.is_signed else "viridis"],
    )
    colors = scale.to_rgba(values)
    if surface.dim == 3:
        colors[:, :3] *= brightness(grids)
        triangles = triangles[np.argsort(points[triangles, 2].sum(1))]
        edges = edges[are_visible(edges.mean(1), points, triangles)]
    triangulation = Triangulation(points[:, 0], points[:, 1], triangles)
    axes.add_collection(TriMesh(triangulation, facecolors=colors), autolim=False)

    line_color = INK if view.is_signed else "white"
    if view.has_mesh:
        axes.add_collection(LineCollection(edges[..., :2], colors=line_color, lw=0.3, alpha=0.3))
    if view.has_contours:
        style = {"colors": line_color, "linewidths": 0.5, "linestyles": "solid", "alpha": 0.6}
        levels = np.linspace(scale.norm.vmin, scale.norm.vmax, 14)[1:-1]
        axes.tricontour(triangulation, values, levels, **style)
    if view.streamlines:
        draw_streamlines(axes, points, surface.fields[view.streamlines].reshape(-1, 3))
    (left, bottom, _), (right, top, _) = points.min(0), points.max(0)
    axes.set(aspect="equal", xlim=(left, right), ylim=(bottom, top))
    axes.set_axis_off()
    return scale


def save_small(figure: Any, path: Path) -> None:
    """Crops the top, halves the size, which smooths the outlines, and keeps 256 colors."""
    canvas = FigureCanvasAgg(figure)
    canvas.draw()
    pixels = np.asarray(canvas.buffer_rgba())[..., :3]
    first_row = np.flatnonzero((pixels < 255).any((1, 2)))[0]
    image = Image.fromarray(pixels[max(first_row - 12, 0) :]).reduce(2)
    # The default method would drop rare colors, and so falsify the scale.
    image.quantize(256, Image.Quantize.MAXCOVERAGE).save(path, optimize=True)


def draw_picture(path: Path, surface: Surface, views: list[View]) -> None:
    """Puts the views side by side, each above its scale."""
    figure = Figure(figsize=(WIDTH / 100, HEIGHT / 100), dpi=200)
    share = 1 / len(views)
    for i, view in enumerate(views):
        axes = figure.add_axes([share * i + 0.015, 0.18, share - 0.03, 0.8], anchor="S")
        length = min(0.4, 0.75 * share)
        bar = figure.colorbar(
            draw_view(axes, surface, view),
            figure.add_axes([share * (i + 0.5) - length / 2, 0.12, length, 0.025]),
            orientation="horizontal",
            ticks=MaxNLocator(4),
            format="%g",
        )
        bar.outline.set_visible(False)
        bar.ax.tick_params(labelsize=8, length=2, colors=INK)
        bar.set_label(view.label, size=9, color=INK, labelpad=3)
    save_small(figure, path)
