"""Each folder includes only those that doc/architecture.md lists above it."""

import re
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
TABLE = (ROOT / "doc/architecture.md").read_text()
FOLDERS = re.findall(r"^\| `(?:source/)?([a-z_]+)` \|", TABLE, re.MULTILINE)


def included_folders(folder: str) -> dict[str, Path]:
    """The folders that this one includes, each with a file that does so."""
    return {
        name: path
        for top in ("include/sumac", "source")
        for pattern in ("*.h", "*.cc")
        for path in (ROOT / top / folder).rglob(pattern)
        for name in re.findall(r'#include "(?:sumac/|\.\./)*(\w+)/', path.read_text())
        if name in FOLDERS and "// Moved there." not in path.read_text()
    }


class Folders(unittest.TestCase):
    def test_the_table_lists_all(self) -> None:
        present = {
            path.parent.name
            for top in ("include/sumac", "source")
            for path in (ROOT / top).glob("*/*.h")
            if "// Moved there." not in path.read_text()
        }
        self.assertEqual(present, set(FOLDERS))

    def test_none_includes_a_later_one(self) -> None:
        for place, folder in enumerate(FOLDERS):
            for name, path in included_folders(folder).items():
                self.assertIn(name, FOLDERS[: place + 1], path)

    def test_solvers_know_only_vectors(self) -> None:
        self.assertEqual(set(included_folders("solvers")), {"base", "linalg", "solvers"})


if __name__ == "__main__":
    unittest.main()
