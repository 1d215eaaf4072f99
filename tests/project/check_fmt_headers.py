"""Each file includes the headers that declare its fmt functions in every version of fmt."""

import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
FOLDERS = ("contrib", "doc", "examples", "include", "source", "tests")
# fmt 11 moved `join` out of format.h, and fmt 12.2 took `format` out of core.h.
HEADERS = {"fmt::format(": "<fmt/format.h>", "fmt::join(": "<fmt/ranges.h>"}


class FmtHeaders(unittest.TestCase):
    def test_each_function_comes_with_its_header(self) -> None:
        sources = {
            str(path.relative_to(ROOT)): path.read_text()
            for folder in FOLDERS
            for pattern in ("*.h", "*.cc")
            for path in (ROOT / folder).rglob(pattern)
        }
        for call, header in HEADERS.items():
            users = [name for name, text in sources.items() if call in text]
            self.assertTrue(users, f"No file calls {call}")
            lacking = [name for name in users if f"#include {header}" not in sources[name]]
            self.assertEqual(lacking, [], f"These files must include {header}.")


if __name__ == "__main__":
    unittest.main()
