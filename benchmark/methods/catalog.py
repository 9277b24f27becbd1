"""Finds and reads method files: the built-in ones, those of installed packages, and a user's own."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from benchmark.errors import BrokenPlugin, GearbenchError, unknown
from benchmark.methods import registry

_PACKAGE = Path(__file__).parent.parent
#: A wheel holds conf/ inside the package, and a checkout beside it.
CONF = _PACKAGE / "conf" if (_PACKAGE / "conf").is_dir() else _PACKAGE.parent / "conf"
YAML_SUFFIXES = (".yaml", ".yml")


def built_in(group: str) -> dict[str, Path]:
    return {path.stem: path for path in sorted((CONF / group).glob("*.yaml"))}


def method_names() -> list[str]:
    return sorted({*built_in("method"), *registry.installed("methods")})


def method_file(name: str) -> Path:
    """The file of a method. An entry point in `benchmark.methods` names one as `package:file.yaml`."""
    if name.lower().endswith(YAML_SUFFIXES):
        return Path(name).expanduser()
    own = built_in("method").get(name)
    if name not in registry.installed("methods"):
        if own is None:
            raise unknown("method", name, method_names())
        return own
    entry = registry.find("methods", name)
    if own:
        raise BrokenPlugin(f"The method '{name}' is built in, and {entry.module} registers it too. Rename that one.")
    package = registry.module_file(entry.module)
    if package is None or not (package.parent / (entry.attr or "")).is_file():
        raise BrokenPlugin(f"The method '{name}' points at '{entry.value}', which is no file. Use package:file.yaml.")
    return package.parent / entry.attr


def slot_entries(value: Any) -> Iterator[tuple[str, Any]]:
    """(alias, plugin) for each entry of a slot: a name, `{use: name, as: alias}`, an estimator, or a list of them."""
    for entry in value if isinstance(value, list | tuple) else [value]:
        if entry is None or (isinstance(entry, str) and entry.lower() == "none"):
            continue
        aliased = isinstance(entry, dict)
        if aliased and not ("use" in entry and set(entry) <= {"use", "as"}):
            raise GearbenchError(f"The entry {entry} is not allowed. Write a name, or {{use: NAME, as: ALIAS}}.")
        plugin = entry["use"] if aliased else entry
        if isinstance(plugin, str):
            is_method_file = plugin.lower().endswith(YAML_SUFFIXES)
            name = Path(plugin).stem if is_method_file else plugin.replace(":", ".").rpartition(".")[2]
        elif hasattr(plugin, "fit"):
            name = (plugin if isinstance(plugin, type) else type(plugin)).__name__
        else:
            raise GearbenchError(f"The entry {plugin!r} is no plugin. Write a name; the `list` command shows them.")
        yield (str(entry.get("as", name)) if aliased else name), plugin
