"""Renders a report as GitHub-flavoured Markdown."""

import html
import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from benchmark.reports.document import Block, Command, Details, Grid, Heading, Paragraph, Picture
from benchmark.reports.pictures import render_picture
from benchmark.storage import atomic_write, write_text

# An underscore between two letters is no emphasis, and brackets are a link only before a parenthesis.
_SPECIAL = re.compile(r"[\\`*|<>&~$]|(?<![^\W_])_|_(?![^\W_])|\](?=[(\[:])|^[#+=-](?=[\s#=-])")


def escape(text: str) -> str:
    return _SPECIAL.sub(lambda match: "&lt;" if match[0] == "<" else f"\\{match[0]}", " ".join(text.split()))


def to_markdown(blocks: Sequence[Block], figures: str | None = None, suffix: str = "png") -> str:
    """`figures` is the pictures' folder as the page links to it. Without one they are left out."""
    return "\n\n".join(part for block in blocks for part in _parts(block, figures, suffix)) + "\n"


def write_markdown(path: Path, blocks: Sequence[Block], suffix: str = "png") -> None:
    """Writes the page, with its pictures in figures/ beside it."""
    for picture in pictures_in(blocks):
        with atomic_write(path.parent / "figures" / f"{picture.name}.{suffix}") as stream:
            stream.write(render_picture(picture, suffix))
    write_text(path, to_markdown(blocks, "figures", suffix))


def pictures_in(blocks: Sequence[Block]) -> Iterator[Picture]:
    for block in blocks:
        if isinstance(block, Picture):
            yield block
        elif isinstance(block, Details):
            yield from pictures_in(block.blocks)


def _parts(block: Block, figures: str | None, suffix: str) -> Iterator[str]:
    match block:
        case Heading(text, level):
            yield f"{'#' * level} {escape(text)}"
        case Paragraph(text):
            yield escape(text)
        case Command(text):
            fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", text))])
            yield f"{fence}sh\n{text}\n{fence}"
        case Grid():
            yield _grid(block)
            if block.caption:
                yield escape(block.caption)
        case Picture(name, description) if figures:
            yield f"![{escape(description).replace('[', '(').replace(']', ')')}]({figures}/{name}.{suffix})"
        case Details(summary, blocks):
            yield f"<details><summary>{html.escape(summary)}</summary>"
            yield from (part for inner in blocks for part in _parts(inner, figures, suffix))
            yield "</details>"


def _grid(grid: Grid) -> str:
    lines = [list(map(escape, cells)) for cells in (grid.headers, *grid.rows)]
    lines.insert(1, ["---" if column < grid.text_columns else "--:" for column in range(len(grid.headers))])
    if grid.notes:
        notes = ["Reason", "---", *(escape(grid.notes.get(row, "")) for row in range(len(grid.rows)))]
        lines = [[*cells, note] for cells, note in zip(lines, notes, strict=True)]
    return "\n".join(f"| {' | '.join(cells)} |" for cells in lines)
