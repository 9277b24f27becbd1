"""Turns a picture block into the bytes of an image."""

import io

from benchmark.reports.document import Picture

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
