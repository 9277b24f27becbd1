"""Fetching a dataset's files, with checksums."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

from benchmark.errors import GearbenchError, explain
from benchmark.progress import progress_bar
from benchmark.signals.dataset import RemoteFile


def still_needed(files: Sequence[RemoteFile], folder: Path) -> list[RemoteFile]:
    """The files that are absent, or present with other content."""
    import pooch

    def intact(file: RemoteFile) -> bool:
        path = folder / file.path
        return path.is_file() and path.stat().st_size == file.size and pooch.file_hash(str(path)) == file.sha256

    return [file for file in files if not intact(file)]


def fetch(files: Sequence[RemoteFile], folder: Path) -> None:
    """Downloads each file. One replaces what is on disk only after its checksum has passed."""
    import pooch

    pooch.get_logger().setLevel("WARNING")
    for number, file in enumerate(files, start=1):
        target = folder / file.path
        target.parent.mkdir(parents=True, exist_ok=True)
        with progress_bar(f"{number}/{len(files)} {file.path}", file.size) as advance:
            downloader = pooch.HTTPDownloader(progressbar=_Bar(advance), chunk_size=1 << 20, timeout=60)
            try:
                pooch.retrieve(file.url, f"sha256:{file.sha256}", target.name, target.parent, downloader=downloader)
            except (OSError, ValueError) as error:
                cause = "its checksum is wrong" if isinstance(error, ValueError) else explain(error)
                raise GearbenchError(
                    f"Could not download {file.url}: {cause}. Finished files are kept: run the command again, "
                    f"or save the file as {target} yourself."
                ) from None


@dataclass
class _Bar:
    """The part of tqdm's interface that pooch calls. At the end it resets the bar and fills it again."""

    advance: Callable[..., None]
    total: int = 0

    def update(self, amount: int) -> None:
        self.advance(amount)

    def reset(self) -> None:
        self.advance = lambda amount: None

    def close(self) -> None:
        pass
