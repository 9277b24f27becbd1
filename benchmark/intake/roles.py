"""Guesses which channels are vibration, which is the tacho, and which are neither."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field

import numpy as np

from benchmark.files.contents import Channel
from benchmark.intake.examining import Findings
from benchmark.intake.surveying import Surveyed

_PROCESS_NAME = re.compile(r"(?<![a-z])(rpm|speed|load|torque|temp|temperature|label|class|fault)(?![a-z])", re.I)
_PROCESS_UNIT = re.compile(r"rpm|hz|(deg|°|\ufffd) ?[cf]|%|bar|n[ .]?m|kw", re.I)


@dataclass
class Roles:
    #: Empty if each file has one signal.
    vibration: list[str] = field(default_factory=list)
    tacho: str | None = None
    pulses_per_rev: int | None = None
    left_out: list[str] = field(default_factory=list)
    #: Whether names hold a serial number, as in X105_DE_time, which a pattern stands for.
    serial: bool = False

    def signals(self, file: Surveyed) -> Iterator[tuple[str, Channel, Findings]]:
        for name, channel, found in file.signals():
            yield re.sub(r"\d{2,}", "*", name) if self.serial else name, channel, found

    def vibration_of(self, file: Surveyed) -> list[tuple[str, Channel, Findings]]:
        signals = list(self.signals(file))
        if self.vibration and (file.named or any(name in self.vibration for name, _, _ in signals)):
            return [one for one in signals if one[0] in self.vibration]
        return [one for one in signals if not one[2].pulse_rate] or signals


def guess_roles(files: list[Surveyed]) -> Roles:
    """From the channels that most files of every class have."""
    if all(len(file.findings) == 1 and "channel" not in file.row for file in files):
        return Roles()
    files = [file for file in files if file.named] or files
    commonest = max(Counter(name for file in files for name, _, _ in file.signals()).values())
    roles = Roles(serial=commonest <= len(files) / 2 and not any("channel" in file.row for file in files))
    seen: dict[str, list[tuple[Surveyed, Channel, Findings]]] = {}
    for file in files:
        for name, channel, found in roles.signals(file):
            seen.setdefault(name, []).append((file, channel, found))
    labels = {file.row.get("label") for file in files}
    frequent = [name for name, own in seen.items() if len(own) > 0.5 * max(map(len, seen.values()))]
    shared = [name for name in frequent if {file.row.get("label") for file, _, _ in seen[name]} == labels] or frequent

    for name in shared:
        pulsing = [(file, found.pulse_rate) for file, _, found in seen[name] if found.pulse_rate]
        if len(pulsing) <= len(seen[name]) / 2:
            if not (_PROCESS_NAME.search(name) or _PROCESS_UNIT.fullmatch(seen[name][0][1].unit or "")):
                roles.vibration.append(name)
        elif roles.tacho is None:
            speeds = [(file, rate, file.number("speed_hz") or file.number("rpm") / 60) for file, rate in pulsing]
            ratios = [
                rate * file.number("sample_rate") / hz for file, rate, hz in speeds if hz and "sample_rate" in file.row
            ]
            roles.tacho, roles.pulses_per_rev = name, max(1, round(float(np.median(ratios)))) if ratios else None
    roles.left_out = [name for name in seen if name not in (*roles.vibration, roles.tacho)]
    return roles
