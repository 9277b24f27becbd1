"""Drafts manifest.csv and dataset.yaml for a folder, and lists its problems."""

import json
import os
import re
from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from benchmark.deployment.drafting import guess_rows, healthy_label, rows_by_pattern
from benchmark.deployment.examining import Findings, examine
from benchmark.errors import GearbenchError
from benchmark.evaluation.file_dataset import default_window
from benchmark.files.collection import duplicates, heads_of
from benchmark.files.contents import Contents
from benchmark.files.reading import open_signals, signal_files
from benchmark.progress import progress_bar
from benchmark.reports.exports import csv_text
from benchmark.signals.resampling import SAME_RATE
from benchmark.threads import parallel_map

_NOT_VIBRATION = re.compile(r"(rpm|speed|load|torque|temp|temperature|label|class|fault)([_ ].*)?", re.IGNORECASE)
_USUAL_COLUMNS = ("file", "label", "sample_rate", "rpm", "load", "unit")
_MACHINE_HINTS = """\
# Some methods need the machine's orders. Give them in multiples of the shaft speed, or give its geometry:
# mesh_orders: [32, 16]
# fault_orders: {inner: 5.4152, outer: 3.5848}
# gears: [[32, 96], [48, 80]]
# planetary: {sun: 28, ring: 100, planets: 4}
# bearing: {balls: 9, ball_diameter: 7.94, pitch_diameter: 39.04, contact_angle: 0}
"""


@dataclass
class _File:
    row: dict[str, str]
    contents: Contents
    findings: list[Findings]


@dataclass
class Draft:
    manifest: str = ""
    description: str = ""
    guesses: list[str] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)


def scan(folder: Path, out: Path, pattern: str | None, sample_rate: float | None, rpm: float | None) -> Draft:
    """`out` is where the manifest will lie. `sample_rate` and `rpm` fill in what neither a file nor its name says."""
    names = [path.relative_to(folder).as_posix() for path in signal_files(folder)]
    if not names:
        raise GearbenchError(f"There are no signal files in {folder}. Check the path; `inspect FILE` tries one file.")
    rows = rows_by_pattern(names, pattern) if pattern else guess_rows(names)
    draft = Draft()
    with progress_bar("Scanning", len(rows)) as advance:
        opened = parallel_map(lambda row: (_open(folder, row, sample_rate, rpm), advance())[0], rows)
    files = [file for file in opened if file]
    if not files:
        raise GearbenchError(f"No file in {folder} can be used. {names[0]}: {rows[0]['skip']}")

    vibration, tacho = _channel_roles(files, draft)
    window = default_window(int(np.median([file.contents.channels[0].length for file in files]) / 2 + 1))
    for file in files:
        draft.problems += _judge(file, vibration, window)
    draft.problems += [f"{row['file']}: {row['skip']} It is marked as skip." for row in rows if "skip" in row]
    files = [file for file in files if "skip" not in file.row]
    draft.problems += _across_files(files, vibration)
    labels = Counter(file.row.get("label", "") for file in files)
    healthy = healthy_label(list(labels))
    draft.guesses[:0] = [
        "Classes: " + ", ".join(f"{label or 'no label'} ({count} files)" for label, count in sorted(labels.items())),
        f"Healthy label: {healthy or 'not recognised'}",
        *_column_guesses([file.row for file in files]),
        f"Window: {window} samples",
    ]
    described = {"window": window, "healthy": healthy, "vibration": vibration, "tacho": tacho}
    lines = [
        f"{key}: {json.dumps(value, ensure_ascii=False)}\n" if value else f"# {key}:\n"
        for key, value in described.items()
    ]
    draft.description = "".join(lines) + _MACHINE_HINTS
    columns = list(dict.fromkeys([*_USUAL_COLUMNS, *(key for row in rows for key in row if key != "skip"), "skip"]))
    if "speed_hz" in columns and not any("rpm" in row for row in rows):
        columns.remove("rpm")
    for row in rows:
        row["file"] = Path(os.path.relpath((folder.resolve() / row["file"]), out.resolve())).as_posix()
    draft.manifest = csv_text([columns, *([row.get(column, "") for column in columns] for row in rows)])
    return draft


def _open(folder: Path, row: dict[str, str], sample_rate: float | None, rpm: float | None) -> _File | None:
    if "skip" in row:
        row["skip"] += "."
        return None
    try:
        with open_signals(folder / row["file"]) as contents:
            file = _File(row, heads_of(contents), [examine(channel) for channel in contents.channels])
    except Exception as error:  # a damaged file can fail at any sample
        row["skip"] = "unreadable: " + str(error).replace(str(folder / row["file"]), "it")
        return None
    if rate := contents.sample_rate or float(row.get("sample_rate", "0").replace(",", ".")) or sample_rate:
        row["sample_rate"] = _plain(rate)
    if len(contents.channels) > 1:
        row.pop("channel", None)
    logged = [np.nanmedian(one.samples) for one in file.contents.channels if one.name.casefold() == "rpm"]
    if (speed := contents.rpm or next(iter(logged), None) or rpm) and not {"rpm", "speed_hz"} & row.keys():
        row["rpm"] = _plain(speed)
    return file


def _plain(number: float) -> str:
    """Never with three decimals, which could be read as thousands."""
    return f"{number:.4f}" if len((short := f"{round(number, 4):.10g}").partition(".")[2]) == 3 else short


def _signals_of(file: _File) -> list[tuple[str, Findings]]:
    names = [file.row["channel"]] if "channel" in file.row else [channel.name for channel in file.contents.channels]
    return list(zip(names, file.findings, strict=True))


def _channel_roles(files: list[_File], draft: Draft) -> tuple[list[str], dict[str, object] | None]:
    """From the channels that most files have. Names that differ only in a serial number become a pattern."""
    if all(len(file.findings) == 1 and "channel" not in file.row for file in files):
        draft.guesses.append("Vibration: each file's only signal")
        return [], None
    counts = Counter(name for file in files for name, _ in _signals_of(file))
    serial = max(counts.values()) <= len(files) / 2 and not any("channel" in file.row for file in files)

    def general(name: str) -> str:
        return re.sub(r"\d{2,}", "*", name) if serial else name

    named = [file for file in files if file.contents.channels[0].named] or files
    counts = Counter(general(name) for file in named for name, _ in _signals_of(file))
    common = [name for name, count in counts.items() if count > 0.5 * max(counts.values())]
    pulses = {
        name: [
            (file.row, found.pulse_rate)
            for file in named
            for own, found in _signals_of(file)
            if general(own) == name and found.pulse_rate
        ]
        for name in common
    }
    tachos = [name for name in common if len(pulses[name]) > counts[name] / 2]
    vibration = [name for name in common if name not in tachos and not _NOT_VIBRATION.fullmatch(name)]
    draft.guesses.append(f"Vibration: {', '.join(vibration)}")
    if not tachos:
        draft.guesses.append("Tacho: none")
        return vibration, None
    ratios = [
        rate * float(row["sample_rate"]) / speed
        for row, rate in pulses[tachos[0]]
        if "sample_rate" in row
        and (
            speed := float(row.get("speed_hz", "0").replace(",", "."))
            or float(row.get("rpm", "0").replace(",", ".")) / 60
        )
    ]
    per_turn = max(1, round(float(np.median(ratios)))) if ratios else 1
    draft.guesses.append(f"Tacho: {tachos[0]}, with {per_turn} pulses a turn")
    if not ratios:
        draft.problems.append(
            f"Without a rate and a speed, {tachos[0]}'s pulses a turn are unknown. Set them in dataset.yaml."
        )
    return vibration, {"channel": tachos[0], "pulses_per_rev": per_turn}


def _is_used(name: str, vibration: list[str]) -> bool:
    return not vibration or name in vibration or re.sub(r"\d{2,}", "*", name) in vibration


def _judge(file: _File, vibration: list[str], window: int) -> list[str]:
    """Marks a file that cannot be used, and returns the problems of one that can."""
    signals = _signals_of(file)
    if file.contents.channels[0].named or "channel" in file.row:
        signals = [(name, found) for name, found in signals if _is_used(name, vibration)]
        if "channel" not in file.row and len(signals) < len(vibration):
            file.row["skip"] = f"lacks some of the channels {', '.join(vibration)}."
    length = min(channel.length for channel in file.contents.channels)
    faults = [
        *(f"{name} has {found.missing} NaN or infinite samples" for name, found in signals if found.missing),
        *(f"{name} is flat" for name, found in signals if found.flat and not found.missing),
        *[f"too short: {length} samples, and a window is {window}"] * (length < window),
        *[f"{file.contents.gaps} gaps in its time column"] * bool(file.contents.gaps),
    ]
    if faults:
        file.row["skip"] = "; ".join(faults) + "."
    return [f"{file.row['file']}: {name} is clipped." for name, found in signals if found.clipped]


def _across_files(files: list[_File], vibration: list[str]) -> list[str]:
    problems = []
    signals = [
        (file, at) for file in files for at, (name, found) in enumerate(_signals_of(file)) if _is_used(name, vibration)
    ]
    first = list({id(file): (file, at) for file, at in reversed(signals)}.values())[::-1]
    for copy, original in duplicates([file.contents.channels[at] for file, at in first]).items() if first else ():
        one, other = first[copy][0].row, first[original][0].row
        fate = (
            "Runs leave it out."
            if one.get("label") == other.get("label")
            else "Their labels differ: skip the wrong one."
        )
        problems.append(f"{one['file']}: a duplicate of {other['file']}. {fate}")
    rates = sorted({float(file.row["sample_rate"]) for file in files if "sample_rate" in file.row})
    if rates and rates[-1] / rates[0] - 1 > SAME_RATE:
        problems.append(f"Mixed sample rates: {', '.join(f'{rate:g}' for rate in rates)} Hz. Runs use the lowest.")
    for column, remedy in [("sample_rate", "or scan with --sample-rate HZ"), ("label", "or scan with --pattern")]:
        if lacking := sum(not file.row.get(column) for file in files):
            problems.append(f"{lacking} files have no {column}. Fill in that column of the manifest, {remedy}.")
    return problems


def _column_guesses(rows: list[dict[str, str]]) -> list[str]:
    guesses = []
    for column in dict.fromkeys(key for row in rows for key in row if key not in ("file", "label")):
        values = sorted({row[column] for row in rows if column in row})
        guesses.append(f"{column}: {', '.join(values[:8])}{f', and {len(values) - 8} more' if len(values) > 8 else ''}")
    return guesses
