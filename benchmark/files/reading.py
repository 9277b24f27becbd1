"""Opens a signal file of any supported format."""

import shutil
import tempfile
import zipfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from importlib import import_module
from pathlib import Path

from benchmark.errors import GearbenchError, explain
from benchmark.files.clocks import without_clocks
from benchmark.files.contents import Contents, Unreadable

MANIFEST = "manifest.csv"
_READERS = {
    **dict.fromkeys([".csv", ".txt", ".tsv", ".dat", ".asc"], "text"),
    ".mat": "matlab",
    ".npy": "npy",
    ".wav": "audio",
    ".flac": "audio",
    ".tdms": "tdms",
    ".uff": "uff",
    ".unv": "uff",
    ".lvm": "lvm",
}
_MOST_CHANNELS = 256
_MOST_UNPACKED_BYTES = 20e9


@contextmanager
def open_signals(path: Path) -> Iterator[Contents]:
    """The file's signals, without its time and index columns. They can be read until the block ends."""
    with ExitStack() as resources:
        with _named(path):
            contents = _read(path, resources)
        yield contents


@contextmanager
def _named(path: Path) -> Iterator[None]:
    try:
        yield
    except Unreadable as error:
        raise GearbenchError(f"{path} cannot be used: {error}.") from None
    except Exception as error:  # each library has its own errors for a damaged file
        cause = error.strerror if isinstance(error, OSError) and error.strerror else explain(error).rstrip(".")
        raise GearbenchError(
            f"{path} cannot be read ({cause}). Check that it is there, whole, and of that format."
        ) from None


def _read(path: Path, resources: ExitStack) -> Contents:
    if path.stat().st_size == 0:
        raise Unreadable("it is empty. Record or copy it again")
    if path.suffix.lower() == ".zip":
        path = _unpacked(path, resources)
    if path.suffix.lower() not in _READERS:
        raise Unreadable(f"'{path.suffix}' is not a known format. Convert it to one of {', '.join(_READERS)}")
    contents = import_module(f"benchmark.files.formats.{_READERS[path.suffix.lower()]}").read(path, resources)
    contents.channels = [channel for channel in contents.channels if channel.length]
    if not contents.channels:
        raise Unreadable("it holds no signal. Check that it is the right file")
    if len(contents.channels) > _MOST_CHANNELS:
        raise Unreadable(f"it has {len(contents.channels)} channels, and the limit is {_MOST_CHANNELS}. Save fewer")
    return without_clocks(contents)


def _unpacked(path: Path, resources: ExitStack) -> Path:
    with zipfile.ZipFile(path) as archive:
        members = [one for one in archive.infolist() if not one.is_dir() and not _is_hidden(Path(one.filename))]
        if len(members) != 1:
            raise Unreadable(f"it holds {len(members)} files, and only a zip of one is read. Unzip it")
        if members[0].file_size > _MOST_UNPACKED_BYTES:
            raise Unreadable(f"it unpacks to over {_MOST_UNPACKED_BYTES / 1e9:g} GB. Unzip it")
        target = Path(
            resources.enter_context(tempfile.TemporaryDirectory()), "member" + Path(members[0].filename).suffix
        )
        with archive.open(members[0]) as source, target.open("wb") as stream:
            shutil.copyfileobj(source, stream)
    return target


def _is_hidden(path: Path) -> bool:
    return any(part.startswith((".", "__MACOSX", "~$")) for part in path.parts)


def signal_files(folder: Path) -> list[Path]:
    """The files below a folder that may hold signals."""
    return sorted(
        path
        for path in folder.rglob("*")
        if path.suffix.lower() in (*_READERS, ".zip")
        and path.is_file()
        and not _is_hidden(path.relative_to(folder))
        and not path.name.lower().startswith(("manifest", "readme", "license", "licence"))
    )
