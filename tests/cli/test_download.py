import hashlib
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from types import SimpleNamespace
from urllib.parse import unquote

import pytest

from gearbench_plugins.datasets import checksums
from gearbench_plugins.datasets.phm2009 import Phm2009
from gearbench_plugins.datasets.wt import Wt


@pytest.fixture
def server(tmp_path, monkeypatch):
    """Serves each WT file's path as its content, with a list of checksums to match."""
    paths = [file.path for file in Wt().remote_files()]
    lines = [f"{hashlib.sha256(path.encode()).hexdigest()} {len(path)} {path}\n" for path in paths]
    (tmp_path / "wt.sha256").write_text("".join(lines))
    monkeypatch.setattr(checksums, "__file__", str(tmp_path / "checksums.py"))
    state = SimpleNamespace(requested=[], faults={})

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            path = unquote(self.path[1:])
            state.requested.append(path)
            fault = state.faults.get(path)
            self.send_response(404 if fault == "absent" else 200)
            self.send_header("Content-Length", str(len(path)))
            self.end_headers()
            self.wfile.write({"altered": path.upper(), "cut": path[:5]}.get(fault, path).encode())

        def log_message(self, *_):
            pass

    with HTTPServer(("127.0.0.1", 0), Handler) as http:
        threading.Thread(target=http.serve_forever, args=[0.01], daemon=True).start()
        state.command = ["download", "wt", "dataset.speeds=55", "dataset.assemblies=2", "dataset.root=my data"]
        state.command.append(f"dataset.url=http://127.0.0.1:{http.server_port}")
        yield state
        http.shutdown()


def test_fetches_only_the_selection_and_only_once(cli, server, tmp_path):
    assert "5 of 5 files to fetch, 100 bytes" in cli(*server.command, "--dry-run").out
    assert server.requested == []
    assert cli(*server.command).status == 0
    assert len(server.requested) == 5
    pointer = tmp_path / "my data/wear/2/W2_55.MAT"
    pointer.write_text("version https://git-lfs.github.com/spec/v1")
    assert "1 of 5 files" in cli(*server.command).out
    assert (server.requested[5:], pointer.read_text()) == (["wear/2/W2_55.MAT"], "wear/2/W2_55.MAT")


@pytest.mark.parametrize(("fault", "cause"), [("altered", "checksum"), ("absent", "404"), ("cut", "IncompleteRead")])
def test_a_bad_download_leaves_no_file_and_resumes(cli, server, tmp_path, fault, cause):
    server.faults["wear/2/W2_55.MAT"] = fault
    done = cli(*server.command)
    assert done.status == 2
    assert "W2_55.MAT" in done.err and cause in done.err
    assert list((tmp_path / "my data/wear/2").iterdir()) == []
    server.faults.clear()
    assert "3 of 5 files" in cli(*server.command).out


def test_the_published_lists_are_whole():
    assert len(Wt().remote_files()) == 80
    assert sum(file.size for file in Wt().remote_files()) == pytest.approx(37.6e9, rel=0.005)
    assert [len(Phm2009(gears).remote_files()) for gears in ("spur", "helical")] == [160, 120]
    assert Phm2009(repeats=[2]).remote_files()[0].url.endswith("/spur%201/spur%201_30hz_High_2.zip")


@pytest.mark.parametrize("name", ["wt", "phm2009"])
def test_a_missing_dataset_says_how_to_get_it(cli, name):
    done = cli(f"dataset={name}", "dataset.root=nowhere")
    assert done.status != 0
    assert f"python -m benchmark download {name}" in done.err
