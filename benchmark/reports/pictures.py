"""Turns picture blocks into images."""

import io
from collections.abc import Iterator, Sequence
from pathlib import Path

from benchmark.reports.document import Block, Details, Picture
from benchmark.storage import atomic_write

_STYLE = {
    "font.size": 9,
    "axes.titlesize": 10,
    "figure.titlesize": 10,
    "text.parse_math": False,  # a label with dollar signs stays text
    "axes.formatter.use_mathtext": False,
    "svg.hashsalt": "gearbench",  # with no dates either, an unchanged figure is an unchanged file
    "svg.fonttype": "none",
    "pdf.fonttype": 42,
}
_NO_DATE = {"svg": {"Date": None}, "pdf": {"CreationDate": None}}


def render_picture(picture: Picture, image_format: str) -> bytes:
    from matplotlib import style
    from matplotlib.figure import Figure

    stream = io.BytesIO()
    with style.context(["default", _STYLE]):
        figure = Figure(figsize=picture.size, layout="constrained")
        picture.draw(figure)
        figure.savefig(stream, format=image_format, dpi=130, metadata=_NO_DATE.get(image_format))
    return stream.getvalue()


def pictures_in(blocks: Sequence[Block]) -> Iterator[Picture]:
    for block in blocks:
        if isinstance(block, Picture):
            yield block
        elif isinstance(block, Details):
            yield from pictures_in(block.blocks)


def write_picture(path: Path, picture: Picture) -> None:
    with atomic_write(path) as stream:
        stream.write(render_picture(picture, path.suffix[1:].lower()))


def write_pictures(folder: Path, blocks: Sequence[Block], image_format: str) -> None:
    for picture in pictures_in(blocks):
        write_picture(folder / f"{picture.name}.{image_format}", picture)
