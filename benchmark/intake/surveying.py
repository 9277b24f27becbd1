"""Opens each file of a folder once, and fills its manifest row with what it says."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path, PurePosixPath

import numpy as np

from benchmark.files.collection import heads_of
from benchmark.files.contents import Channel, Contents
from benchmark.files.reading import open_signals
from benchmark.intake.examining import Findings, examine


@dataclass
class Surveyed:
    row: dict[str, str]
    contents: Contents  # with only the first samples
    findings: list[Findings]

    @property
    def named(self) -> bool:
        return "channel" in self.row or self.contents.channels[0].named

    def signals(self) -> Iterator[tuple[str, Channel, Findings]]:
        """Each with the name that the dataset will know it by."""
        for channel, found in zip(self.contents.channels, self.findings, strict=True):
            yield self.row.get("channel", channel.name), channel, found

    def number(self, column: str) -> float:
        """A cell's value, or 0."""
        return float(self.row.get(column, "0").replace(",", "."))


def survey(folder: Path, row: dict[str, str], sample_rate: float | None, rpm: float | None) -> Surveyed | None:
    """None if the file is skipped. `sample_rate` and `rpm` fill in what neither the file nor its name says."""
    if "skip" in row:
        return None
    path = folder / row["file"]
    try:
        with open_signals(path) as contents:
            file = Surveyed(row, heads_of(contents), [examine(channel) for channel in contents.channels])
    except Exception as error:  # a damaged file can fail at any sample
        row["skip"] = "unreadable: " + re.sub(r"^ cannot be (used: |read )", "", str(error).removeprefix(str(path)))
        return None
    if rate := contents.sample_rate or file.number("sample_rate") or sample_rate:
        row["sample_rate"] = _plain(rate)
    if len(contents.channels) > 1:
        row.pop("channel", None)
    logged = [np.nanmedian(one.samples) for one in file.contents.channels if "rpm" in f"{one.name} {one.unit}".lower()]
    if (speed := contents.rpm or next((one for one in logged if one > 0), rpm)) and not {
        "rpm",
        "speed_hz",
    } & row.keys():
        row["rpm"] = _plain(speed)
    return file


def _plain(number: float) -> str:
    """Never with three decimals, which could be read as thousands."""
    return f"{number:.4f}" if len((short := f"{round(number, 4):.10g}").partition(".")[2]) == 3 else short


def join_parts(files: list[Surveyed]) -> None:
    """Files of one class and folder are one recording if each one's time column goes on where the last one's ended."""
    timed = [(file, span) for file in files if (span := file.contents.span) and "recording" not in file.row]
    timed.sort(key=lambda one: (_place(one[0]), one[1]))
    for (first, (start, end)), (second, (resumed, _)) in pairwise(timed):
        step = (end - start) / max(first.contents.channels[0].length - 1, 1)
        if _place(first) == _place(second) and 0 <= resumed - end <= 3 * step:
            second.row["recording"] = first.row.setdefault("recording", first.row["file"])


def _place(file: Surveyed) -> tuple[str, str]:
    """Names that differ only in their last number."""
    return file.row.get("label", ""), re.sub(r"\d+(?=\D*$)", "", str(PurePosixPath(file.row["file"]).with_suffix("")))
