"""Text as people type it, or paste it from documents, works or has its fault named."""

import gzip
import unittest
from pathlib import Path

from bad_input import PLATE, RefusalTest
from command import EXAMPLES, SQUARE

MINUS = "\N{MINUS SIGN}"
SPACE = "\N{NO-BREAK SPACE}"
MESH = EXAMPLES / "meshes/plate_with_hole.msh"
DATA = Path(__file__).resolve().parents[1] / "data"

# Its solution is u = value, whatever plane that is.
PLANE = """\
[mesh]
shape = square
upper = 2, 1
[equation]
type = diffusion
[boundary]
type = dirichlet
value = {}
[probes]
"""


class TypedText(RefusalTest):
    def test_a_point_may_be_typed_in_many_ways(self) -> None:
        points = (
            "1.5\t0.25",
            "1.5,\t0.25",
            f"1.5{SPACE}0.25",
            '"1.5, 0.25"',
            "'1.5 0.25'  # quoted",
            '"1.5", "0.25"',
            "\N{LEFT DOUBLE QUOTATION MARK}1.5, 0.25\N{RIGHT DOUBLE QUOTATION MARK}",
            "(1.5, 0.25)",
            "(1 + 0.5) (1/4)",
            "max(1, 1.5), min(1, 0.25)",
            f"1.5D0, 25d{MINUS}2{SPACE}; Fortran",
        )
        lines = "".join(f"p{i}{SPACE}={SPACE}{point}\n" for i, point in enumerate(points))
        probes = self.report(PLANE.format("x + 10*y") + lines)["probes"]
        self.assert_close(list(probes.values()), [4] * len(points))

    def test_quotes_go_round_any_value(self) -> None:
        problem = PLANE.format(f'"x {MINUS} 1d-3" # quoted').replace("square", "'square'")
        result = self.report(problem + "p = 1, 0.5\n", "element.degree='3' output.exact=\"x-.001\"")
        self.assert_close(result["probes"]["p"], 0.999)
        self.assertEqual(result["n_dofs"], 16)
        self.assertLess(result["l2_error"], 1e-12)

    def test_quotes_protect_a_comment_sign(self) -> None:
        (self.folder / "plate #2.msh").write_bytes(MESH.read_bytes())
        problem = SQUARE.replace("shape = square\nrefinements = 2", 'file = "plate #2.msh" # new')
        self.assertGreater(self.report(problem + '[material."steel"]\nsource = 2\n')["integral"], 0)

    def test_an_option_may_start_with_a_dash_from_a_document(self) -> None:
        report = self.folder / "dash.json"
        (self.folder / "p.ini").write_text(SQUARE)
        result = self.sumac("run", "p.ini", "\N{EN DASH}output.report", report)
        self.assertEqual(result.returncode, 0, result.stderr)
        self.assertTrue(report.exists())

    def test_a_character_that_cannot_be_read_is_named(self) -> None:
        for line, pattern in (
            ("diffusivity = 2\N{MULTIPLICATION SIGN}x", r"p.ini:7: .*U\+00D7"),
            ("diffusivity\N{ZERO WIDTH SPACE} = 2", r'p.ini:7: .*U\+200B.*"diffusivity"'),
            ('diffusivity = "2', r"p.ini:7: .*Quotes"),
        ):
            self.assert_refused(SQUARE.replace("[boundary]", f"{line}\n[boundary]"), "", pattern)

    def test_another_encoding_is_named(self) -> None:
        (self.folder / "wide.ini").write_text(SQUARE, encoding="utf-16")
        self.assert_refused(self.folder / "wide.ini", "", "wide.ini: .*UTF-16")
        (self.folder / "wide.msh").write_text(MESH.read_text(), encoding="utf-16")
        self.assert_refused(PLATE, "mesh.file=wide.msh", "wide.msh.*UTF-16")
        (self.folder / "packed.msh").write_bytes(gzip.compress(MESH.read_bytes()))
        self.assert_refused(PLATE, "mesh.file=packed.msh", "packed.msh.*gzip")

    def test_a_skipped_periodic_section_gets_a_note(self) -> None:
        result = self.sumac("mesh", DATA / "periodic_strip.msh")
        self.assertRegex(result.stdout, r"Note: .*\$Periodic")


if __name__ == "__main__":
    unittest.main()
