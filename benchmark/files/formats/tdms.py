"""National Instruments' TDMS, through npTDMS, which applies each channel's scaling."""

from contextlib import ExitStack
from pathlib import Path

from nptdms import TdmsFile

from benchmark.files.contents import Channel, Contents


def read(path: Path, resources: ExitStack) -> Contents:
    channels = []
    for group in resources.enter_context(TdmsFile.open(path)).groups():
        for channel in group.channels():
            if len(channel) and channel.dtype.kind in "fiub":
                step = channel.properties.get("wf_increment")
                rate = 1 / step if step and step != 1 else None  # LabVIEW writes 1 where there is no timing
                unit = channel.properties.get("unit_string") or None
                channels.append(Channel(channel.name, len(channel), channel, unit, rate, group=group.name))
    return Contents(channels)
