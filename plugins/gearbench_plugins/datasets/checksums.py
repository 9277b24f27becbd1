"""The published size and SHA-256 of each file that `download` can fetch."""

from pathlib import Path
from urllib.parse import quote

from benchmark import RemoteFile


def published_files(dataset: str, address: str) -> dict[str, RemoteFile]:
    """By path below the dataset's folder. Each line of a list is `SHA-256 size path`."""
    lines = Path(__file__).with_name(f"{dataset}.sha256").read_text().splitlines()
    rows = (line.split(" ", 2) for line in lines)
    return {path: RemoteFile(path, f"{address.rstrip('/')}/{quote(path)}", sha, int(size)) for sha, size, path in rows}
