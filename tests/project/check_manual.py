"""The manual's C++ comes from files that are compiled, and its links lead somewhere."""

import re
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
PAGES = [ROOT / "README.md", *sorted((ROOT / "doc").glob("*.md"))]
SOURCES = [path for top in ("examples", "doc/snippets") for path in (ROOT / top).rglob("*.cc")]
BLOCK = re.compile(r"^ *```(\w*)\n(.*?)^ *```$", re.MULTILINE | re.DOTALL)


def lines_of(code: str) -> str:
    """The non-blank lines with single spaces, each between newlines so that it matches whole."""
    return "\n" + "".join(
        " ".join(line.split()) + "\n" for line in code.split("\n") if line.strip()
    )


def cpp_paragraphs(page: Path) -> list[str]:
    return [
        paragraph
        for language, code in BLOCK.findall(page.read_text("utf-8"))
        if language == "cpp"
        for paragraph in re.split(r"\n\s*\n", code)
    ]


def prose(page: Path) -> str:
    return BLOCK.sub("", page.read_text("utf-8"))


def relative_links(page: Path) -> list[str]:
    links = re.findall(r"\]\(([^)\s]+)[^)]*\)", re.sub(r"`[^`]*`", "", prose(page)))
    return [link for link in links if not re.match(r"\w+:", link)]


def anchors(page: Path) -> list[str]:
    titles = re.findall(r"^#+ (.*)", prose(page), re.MULTILINE)
    return [re.sub(r"[^\w -]", "", title).lower().replace(" ", "-") for title in titles]


class Manual(unittest.TestCase):
    def test_code_comes_from_compiled_files(self) -> None:
        sources = [lines_of(path.read_text("utf-8")) for path in SOURCES]
        quotes = [(page, lines_of(text)) for page in PAGES for text in cpp_paragraphs(page)]
        self.assertTrue(quotes)
        for page, quote in quotes:
            with self.subTest(page=page.name):
                is_found = any(quote in source for source in sources)
                self.assertTrue(is_found, f"No file in examples or doc/snippets has:{quote}")

    def test_links_lead_somewhere(self) -> None:
        links = [(page, link) for page in PAGES for link in relative_links(page)]
        self.assertTrue(links)
        for page, link in links:
            with self.subTest(page=page.name, link=link):
                path, _, anchor = link.partition("#")
                target = page.parent / path if path else page
                self.assertTrue(target.exists(), "There is no such file.")
                if anchor and target.suffix == ".md":
                    self.assertIn(anchor, anchors(target))


if __name__ == "__main__":
    unittest.main()
