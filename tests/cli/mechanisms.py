"""Parts that meet only in vertices or edges are refused exactly if they can move."""

import itertools
import unittest

from bad_input import RefusalTest

Cell = tuple[int, ...]

ELASTIC = """\
[mesh]
file = cells.msh
[equation]
type = elasticity
youngs_modulus = 1
density = 1
source_y = -1
[boundary.1]
type = dirichlet
"""
DIFFUSIVE = "[mesh]\nfile = cells.msh\n[equation]\ntype = diffusion\n[boundary.1]\ntype = dirichlet"

# Gmsh's order of the corners of a hexahedron, whose first four make a quadrilateral.
CORNERS = [(x, y, z) for z in (0, 1) for x, y in ((0, 0), (1, 0), (1, 1), (0, 1))]


class Mechanisms(RefusalTest):
    def write_mesh(self, held: list[Cell], others: list[Cell], size: float = 1) -> None:
        """Squares or cubes at places of a grid. The left sides of those `held` are the group 1."""
        dim = len(held[0])
        nodes: dict[Cell, int] = {}

        def element(kind: int, group: int, cell: Cell, corners: list[int]) -> str:
            places = [tuple(map(sum, zip((*cell, 0), CORNERS[c], strict=False))) for c in corners]
            tags = [nodes.setdefault(place, len(nodes) + 1) for place in places]
            return f"{kind} 2 {group} {group} {' '.join(map(str, tags))}"

        side_kind, cell_kind, side = (1, 3, [0, 3]) if dim == 2 else (3, 5, [0, 3, 7, 4])
        elements = [element(side_kind, 1, cell, side) for cell in held]
        elements += [element(cell_kind, 2, cell, list(range(2**dim))) for cell in held + others]
        lines = ["$MeshFormat", "2.2 0 8", "$EndMeshFormat", "$Nodes", str(len(nodes))]
        lines += [f"{tag} {size * x} {size * y} {size * z}" for (x, y, z), tag in nodes.items()]
        lines += ["$EndNodes", "$Elements", str(len(elements))]
        lines += [f"{tag} {text}" for tag, text in enumerate(elements, 1)]
        (self.folder / "cells.msh").write_text("\n".join([*lines, "$EndElements\n"]))

    def assert_carries_its_weight(self, held: list[Cell], others: list[Cell]) -> None:
        self.write_mesh(held, others)
        self.assert_close(self.report(ELASTIC)["forces"]["1"][1], len(held + others), 1e-6)

    def test_a_part_on_one_vertex_turns_in_any_units(self) -> None:
        for size in (1e-9, 1, 1e9):
            self.write_mesh([(0, 0)], [(1, 1)], size)
            self.assert_refused(ELASTIC, "mesh.refinements=1", r"p.ini:2: .*mechanism")

    def test_the_message_has_the_joint_of_the_loose_part(self) -> None:
        self.write_mesh([(0, 0), (2, 0)], [(1, 1), (2, 2)])
        self.assert_refused(ELASTIC, "", r"mechanism.* at \(2, 2\)")

    def test_a_three_hinged_arch_stands_unless_it_is_flat(self) -> None:
        self.assert_carries_its_weight([(0, 0), (3, 1)], [(1, 1), (2, 2)])
        self.write_mesh([(0, 0), (3, 3)], [(1, 1), (2, 2)])
        self.assert_refused(ELASTIC, "", "mechanism")

    def test_a_ring_of_four_hinges_shears(self) -> None:
        self.write_mesh([(0, 1)], [(1, 0), (1, 2), (2, 1)])
        self.assert_refused(ELASTIC, "", "mechanism")

    def test_a_cube_turns_about_an_edge_or_the_line_through_two_vertices(self) -> None:
        supports: list[list[Cell]] = [[(0, 0, 0)], [(0, 0, 1)], [(0, 0, 0), (2, 2, 2)]]
        for held in supports:
            self.write_mesh(held, [(1, 1, 1)])
            self.assert_refused(ELASTIC, "", "mechanism")

    def test_an_edge_and_a_vertex_hold_a_cube(self) -> None:
        self.assert_carries_its_weight([(0, 0, 1), (2, 2, 2)], [(1, 1, 1)])

    def test_a_checkerboard_moves_unless_two_neighbors_are_held(self) -> None:
        # The board has no corner cells, which would hang on one vertex each.
        cells: list[Cell] = [c for c in itertools.product(range(7), repeat=2) if sum(c) % 2 == 1]
        self.write_mesh(cells[:1], cells[1:])
        self.assert_refused(ELASTIC, "", "mechanism")
        self.assert_carries_its_weight(cells[:4], cells[4:])

    def test_cubes_that_share_edges_make_a_stiff_lattice(self) -> None:
        cells: list[Cell] = [c for c in itertools.product(range(3), repeat=3) if sum(c) % 2 == 1]
        self.assert_carries_its_weight(cells[:1], cells[1:])
        self.write_mesh([(-1, -1, 1)], cells)
        self.assert_refused(ELASTIC, "", "mechanism")

    def test_a_period_does_not_keep_a_body_from_sliding(self) -> None:
        strip = ELASTIC.replace("file = cells.msh", "shape = square").replace(".1]", ".ymin]")
        strip += "[boundary.xmin]\ntype = periodic\npartner = xmax\n"
        self.assert_close(self.report(strip)["forces"]["ymin"][1], 1, 1e-6)
        self.assert_refused(strip, "boundary.ymin.value_x=free", "move rigidly")

    def test_a_part_that_touches_nothing_is_no_mechanism(self) -> None:
        self.write_mesh([(0, 0)], [(2, 2)])
        self.assert_refused(ELASTIC, "", "move rigidly")

    def test_one_vertex_passes_a_temperature_on(self) -> None:
        self.write_mesh([(0, 0)], [(1, 1)])
        self.assert_close(self.report(DIFFUSIVE, "boundary.1.value=3")["integral"], 6, 1e-8)

    def test_a_hinge_adds_one_zero_eigenvalue(self) -> None:
        self.write_mesh([(0, 0)], [(1, 1)])
        report = self.report(ELASTIC, "eigen.count=2 mesh.refinements=1 solver.tolerance=1e-8")
        self.assert_close(report["eigenvalues"][0], 0, absolute=1e-7)
        self.assertGreater(report["eigenvalues"][1], 1e-3)


if __name__ == "__main__":
    unittest.main()
