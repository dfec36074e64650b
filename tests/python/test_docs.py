"""The manual's Python runs, and its links lead somewhere. tools/snippets runs its C and its commands."""

import re
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
GUIDES = [*ROOT.glob("*.md"), *sorted(ROOT.glob("docs/*.md"))]
PAGES = [*GUIDES, *sorted(ROOT.glob("docs/reference/*.md"))]
BLOCK = re.compile(
    r"(?:<!-- (?P<note>file|not run): (?P<detail>[^\n]*?) -->\n)?```(?P<language>\w*)\n(?P<text>.*?)```", re.DOTALL
)


def name_of(page):
    return str(page.relative_to(ROOT))


@pytest.mark.parametrize("page", [page for page in GUIDES if "```python" in page.read_text()], ids=name_of)
def test_python_runs_from_top_to_bottom(page, tmp_path, monkeypatch):
    text, names = page.read_text(), {}
    for package in re.findall(r"(?m)^import (torch|jax|dask|trimesh)", text):
        pytest.importorskip(package)
    (tmp_path / "data").symlink_to(ROOT / "data")
    monkeypatch.chdir(tmp_path)
    for block in BLOCK.finditer(text):
        if block["note"] == "file":
            Path(block["detail"]).write_text(block["text"])
        elif block["language"] == "python":
            code = compile("\n" * text.count("\n", 0, block.start("text")) + block["text"], str(page), "exec")
            if block["note"] != "not run":
                exec(code, names)


def prose_of(page):
    return BLOCK.sub("", page.read_text())


def anchors_of(page):
    """GitHub's anchor for a heading is its text in lower case, without punctuation and with dashes for spaces."""
    headings = re.findall(r"(?m)^#+ (.*)", prose_of(page))
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def broken_links(page):
    for link in re.findall(r"\]\((?!https?:)([^)\s]+)\)", re.sub(r"`[^`\n]*`", "", prose_of(page))):
        path, _, anchor = link.partition("#")
        target = page.parent / path if path else page
        if not target.exists() or (anchor and anchor not in anchors_of(target)):
            yield link


@pytest.mark.parametrize("page", PAGES, ids=name_of)
def test_links_resolve(page):
    assert list(broken_links(page)) == []


def test_a_broken_link_is_noticed(tmp_path):
    page = tmp_path / "page.md"
    page.write_text("# It's here\n\n[a](#its-here) [b](page.md#its-here) [c](#elsewhere) [d](other.md)\n")
    assert list(broken_links(page)) == ["#elsewhere", "other.md"]


def test_the_readme_links_to_every_page():
    readme = (ROOT / "README.md").read_text()
    assert [name_of(page) for page in PAGES if page.parent != ROOT and f"({name_of(page)})" not in readme] == []
