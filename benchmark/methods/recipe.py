"""A method as data: what fills each slot, and the parameters by plugin name."""

from collections.abc import Mapping
from typing import Any, Self

from pydantic import ConfigDict, PositiveInt, field_validator

from benchmark.checking import Checked
from benchmark.methods.catalog import method_file, slot_entries
from benchmark.methods.registry import SLOTS
from benchmark.yaml_files import read_yaml


class Slots(Checked):
    preprocessing: Any = None
    features: Any = None
    scaling: Any = None
    reducer: Any = None
    classifier: Any = None
    params: dict[str, dict[str, Any]] = {}

    @field_validator("params", mode="before")
    @classmethod
    def _empty_is_allowed(cls, params: Any) -> Any:
        if isinstance(params, Mapping):
            return {alias: {} if values is None else values for alias, values in params.items()}
        return {} if params is None else params

    def entries(self, slot: str) -> list[tuple[str, Any]]:
        return list(slot_entries(getattr(self, slot)))


class Recipe(Slots):
    model_config = ConfigDict(title="key of a method:")

    name: str = "custom"
    description: str = ""
    #: BibTeX fields, such as title, author, year and doi.
    citation: dict[str, str] = {}
    #: For a control: what it means when it scores far above chance.
    control: str = ""
    #: A slow reference is left out where the windows to train on times those to test exceed this.
    max_pairs: PositiveInt | None = None

    @classmethod
    def of(cls, method: Any) -> Self:
        """From a method's name, the path of its file, a dict like such a file, or an estimator that takes Windows."""
        if isinstance(method, Mapping):
            return cls.parse(method)
        if hasattr(method, "fit"):
            return cls(name=getattr(method, "name", None) or type(method).__name__, classifier=method)
        path = method_file(str(method))
        name = path.stem if str(method).lower().endswith(path.suffix.lower()) else method
        return cls.parse({"name": name} | read_yaml(path), source=path)

    def changed(self, changes: Slots) -> Self:
        """With the slots that `changes` fills, and its parameters on top of these."""
        slots = {slot: value for slot in SLOTS if (value := getattr(changes, slot)) is not None}
        aliases = self.params | changes.params
        params = {alias: self.params.get(alias, {}) | changes.params.get(alias, {}) for alias in aliases}
        return self.model_copy(update=slots | {"params": params})
