"""Converts between the units that vibration is recorded in."""

import re

#: By spelling: the quantity, and the size in SI units.
_UNITS = {
    "g": ("acceleration", 9.80665),
    "gn": ("acceleration", 9.80665),
    "mg": ("acceleration", 9.80665e-3),
    "m/s2": ("acceleration", 1.0),
    "mm/s2": ("acceleration", 1e-3),
    "in/s2": ("acceleration", 0.0254),
    "m/s": ("velocity", 1.0),
    "mm/s": ("velocity", 1e-3),
    "in/s": ("velocity", 0.0254),
    "ips": ("velocity", 0.0254),
    "m": ("length", 1.0),
    "mm": ("length", 1e-3),
    "um": ("length", 1e-6),
    "μm": ("length", 1e-6),
    "v": ("voltage", 1.0),
    "volt": ("voltage", 1.0),
    "volts": ("voltage", 1.0),
    "mv": ("voltage", 1e-3),
}
_SQUARES = str.maketrans("²\ufffd", "22")  # the second is what a ² that is not UTF-8 is read as


def conversion(source: str | None, target: str | None) -> float | None:
    """The factor from one unit to another, or None if there is none. A unit that is not stated is taken as the same."""
    if not source or not target:
        return 1.0
    spellings = [
        re.sub(r"[\s^*]", "", unit.casefold().translate(_SQUARES).replace("/s/s", "/s2")) for unit in (source, target)
    ]
    (quantity, size), (wanted, wanted_size) = (_UNITS.get(spelling, (spelling, 1.0)) for spelling in spellings)
    return size / wanted_size if quantity == wanted else None
