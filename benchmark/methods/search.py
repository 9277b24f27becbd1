"""Collects the search spaces that a method's plugins declare."""

from collections.abc import Collection
from typing import Any

from benchmark.errors import BrokenPlugin
from benchmark.methods.declarations import Range
from benchmark.methods.pipeline import Method, walk


def own_space(name: str, stage: Any) -> dict[str, Range | list[Any]]:
    space = dict(getattr(stage, "search_space", {}))
    for key, dimension in space.items():
        if key not in stage.get_params():
            raise BrokenPlugin(f"The search_space of {name} names '{key}', which is no parameter of it. Remove it.")
        if isinstance(dimension, Range):
            valid = dimension.low <= dimension.high and (dimension.low > 0 or not dimension.log)
        else:
            valid = isinstance(dimension, list) and len(dimension) > 0
        if not valid:
            raise BrokenPlugin(
                f"The search_space of {name} has {key}: {dimension!r}. Use a list of choices, or Range(low, high) "
                "with low <= high, and above 0 if log=True."
            )
    return space


def search_space(method: Method, steps: Collection[str] | None) -> dict[str, Any]:
    """By "plugin.parameter": all that the plugins in `steps` declare."""
    return {
        f"{name}.{key}": dimension
        for step, top in method.steps
        if steps is None or step in steps
        for name, stage in walk(top, step)
        for key, dimension in own_space(name, stage).items()
    }
