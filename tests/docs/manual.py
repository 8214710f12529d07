"""The README and the pages under docs/, parsed."""

import os
from itertools import pairwise
from pathlib import Path

from markdown_it import MarkdownIt

ROOT = Path(__file__).resolve().parents[2]
BUILD = ROOT / os.environ.get("BUILD_DIR", "build")
PAGES = {
    str(path.relative_to(ROOT)): MarkdownIt().enable("table").parse(path.read_text())
    for path in [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
}


def blocks(tokens):
    """The language and text of each code block. An indented one has no language."""
    return [(token.info, token.content) for token in tokens if token.type in ("fence", "code_block")]


def inline(tokens, *kinds):
    return [child for token in tokens for child in token.children or [] if child.type in kinds]


def code_spans(tokens):
    return [span.content for span in inline(tokens, "code_inline")]


def headings(tokens):
    return [text.content for opening, text in pairwise(tokens) if opening.type == "heading_open"]


def section(title):
    """From the second-level heading with this title, on whichever page, up to the next."""
    for tokens in PAGES.values():
        starts = [index for index, token in enumerate(tokens) if (token.type, token.tag) == ("heading_open", "h2")]
        for start, end in pairwise([*starts, len(tokens)]):
            if tokens[start + 1].content == title:
                return tokens[start:end]
    return []
