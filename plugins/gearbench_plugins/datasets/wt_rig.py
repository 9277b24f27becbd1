"""The WT planetary gearbox, which the real and the simulated dataset share."""

from dataclasses import dataclass
from itertools import product
from typing import Literal

from benchmark import Dataset, Machine, OneOrMore, Tacho

SAMPLE_RATE = 48000.0
SUN_TEETH, RING_TEETH, PLANETS = 28, 100, 4
# In multiples of the sun's speed, with the ring fixed.
CARRIER_ORDER = SUN_TEETH / (SUN_TEETH + RING_TEETH)
MESH_ORDER = RING_TEETH * CARRIER_ORDER
SUN_FAULT_ORDER = PLANETS * MESH_ORDER / SUN_TEETH

STATES = ("healthy", "broken", "wear", "root_crack", "missing_tooth")


@dataclass
class WtRig(Dataset):
    speeds: OneOrMore[Literal[20, 25, 30, 35, 40, 45, 50, 55]] = (20, 25, 30, 35, 40, 45, 50, 55)
    assemblies: OneOrMore[Literal[1, 2]] = (1, 2)

    window = 8192
    healthy = "healthy"
    machine = Machine((MESH_ORDER,), {"sun": SUN_FAULT_ORDER})
    channels = ("x", "y", "tacho")
    tacho = Tacho(channel=2, pulses_per_rev=1)

    def __post_init__(self) -> None:
        if len(set(self.assemblies)) > 1:
            self.default_protocol = "unseen_unit"
        else:
            self.default_protocol = "unseen_speed" if len(set(self.speeds)) > 1 else "later_time"

    def selection(self) -> list[tuple[str, int, int]]:
        """(state, assembly, speed) of each recording."""
        return list(product(STATES, sorted(set(self.assemblies)), sorted(set(self.speeds))))
