"""What makes two stages the same: their parameters and the source of their code."""

import ast
import inspect
import sys
import types
from functools import cache
from importlib.util import resolve_name
from pathlib import Path
from typing import Any

import joblib
import numpy as np

from benchmark.methods.registry import module_file
from benchmark.storage import digest

#: These are known by their version, since reading their source would take seconds.
_LIBRARIES = {"sklearn", "numpy", "scipy", "torch", "tslearn", "aeon", "sktime", "pandas"}


def describe(value: Any, with_code: bool = False) -> Any:
    """An estimator and all that it holds, as JSON."""
    if isinstance(value, np.generic):
        return value.item()
    if value is None or isinstance(value, str | int | float):
        return value
    if isinstance(value, list | tuple):
        return [describe(item, with_code) for item in value]
    if isinstance(value, dict):
        return {str(key): describe(item, with_code) for key, item in value.items()}
    if isinstance(value, type | types.FunctionType):
        return {"name": value.__qualname__} | ({"code": code_digest(value)} if with_code else {})
    if hasattr(value, "get_params"):
        return describe(type(value), with_code) | {"params": describe(value.get_params(deep=False), with_code)}
    return {"name": type(value).__name__, "value": joblib.hash(value)}


def code_digest(code: type | types.FunctionType) -> str:
    """Covers the modules of a class and its bases, with the modules that they import from their own package."""
    parts = []
    for definition in code.__mro__[:-1] if isinstance(code, type) else [code]:
        module = definition.__module__
        package = module.partition(".")[0]
        if package in _LIBRARIES:
            parts.append(f"{package} {sys.modules[package].__version__}")
        elif package not in sys.stdlib_module_names or package == "__main__":
            # Code typed in a notebook has no module file, and two lambdas in one file have the same name.
            loose = module == "__main__" or "<" in definition.__qualname__ or module_file(module) is None
            parts += [module_digest(module), _live_digest(definition) if loose else ""]
    return digest(parts)


@cache
def module_digest(module: str) -> str:
    """Read once a process, like the module itself: a later edit does not change the code that runs."""
    sources: dict[str, str] = {}
    waiting = [module]
    while waiting:
        name = waiting.pop()
        path = module_file(name)
        if name not in sources and path and path.suffix == ".py":
            sources[name], imported = _read(name, path)
            waiting += [other for other in imported if _is_own(other, name, path)]
    return digest(sources)


def _is_own(imported: str, importer: str, path: Path) -> bool:
    package = imported.partition(".")[0]
    if package == importer.partition(".")[0]:
        return True
    # A lone file's own package is its folder.
    found = module_file(package) if "." not in importer and path.name != "__init__.py" else None
    beside = found is not None and path.parent == (found.parent.parent if found.stem == "__init__" else found.parent)
    return beside and package not in {*_LIBRARIES, "benchmark"}


@cache
def _read(module: str, path: Path) -> tuple[str, list[str]]:
    source = path.read_bytes().replace(b"\r\n", b"\n")
    package = module if path.name == "__init__.py" else module.rpartition(".")[0]
    imported = []
    for node in ast.walk(ast.parse(source)):
        if isinstance(node, ast.Import):
            imported += [alias.name for alias in node.names]
        elif isinstance(node, ast.ImportFrom) and (package or not node.level):
            base = resolve_name("." * node.level + (node.module or ""), package)
            imported += [base, *(f"{base}.{alias.name}" for alias in node.names)]
    return digest(source), imported


def _live_digest(definition: Any) -> str:
    """From the bytecode of a class or function, and of the functions and constants beside it that it names."""
    seen: list[Any] = []

    def summary(value: Any, scope: dict[str, Any]) -> Any:
        if isinstance(value, types.CodeType):
            named = [summary(scope[name], scope) for name in value.co_names if name in scope]
            return [value.co_code.hex(), value.co_names, [summary(item, scope) for item in value.co_consts], named]
        if isinstance(value, dict | list | tuple | set | frozenset):
            items = sorted(value, key=repr) if isinstance(value, set | frozenset) else value
            return [summary(item, scope) for item in (items.items() if isinstance(items, dict) else items)]
        if isinstance(value, np.ndarray | np.generic):
            return joblib.hash(value)
        if any(value is item for item in seen):
            return None
        if getattr(value, "__module__", None) != definition.__module__:
            # A helper from a module beside the notebook counts by that module's source.
            module = value.__name__ if inspect.ismodule(value) else getattr(value, "__module__", None)
            path = module_file(module) if isinstance(module, str) else None
            local = path is not None and Path.cwd() in path.parents and "site-packages" not in path.parts
            return module_digest(module) if local else value if isinstance(value, str | int | float) else None
        seen.append(value)
        if inspect.isfunction(value):
            enclosed = [summary(cell.cell_contents, scope) for cell in value.__closure__ or ()]
            return [summary([value.__code__, value.__defaults__, value.__kwdefaults__], value.__globals__), enclosed]
        members = getattr(value, "__dict__", {})
        return {name: summary(item, scope) for name, item in members.items() if name[0] != "_" or callable(item)}

    return digest(summary(definition, {}))
