import json
import os
import re
import shutil
import subprocess
from dataclasses import replace
from pathlib import Path

import pytest

from benchmark import evaluate
from benchmark.reports.charts import pareto_front
from toys import QUICK, Toy

NAMES = ["<script>alert(1)</script>", "[a]_b & 5% #1 {x} ~^ \\ $y$ | and a long tail", "=plain"]
PROBE = """<script>
const table = document.querySelector("table"), found = {};
const column = at => [...table.tBodies[0].rows].map(row => row.cells[at].textContent);
for (const direction of ["up", "down"]) {
  table.querySelectorAll("th button")[2].click();
  found[direction] = column(2);
}
found.names = column(1);
document.querySelectorAll("details").forEach(details => details.open = true);
addEventListener("load", () => {
  found.images = [...document.images].map(image => [image.alt, image.naturalWidth > 0]);
  found.overflow = document.documentElement.scrollWidth > innerWidth;
  document.body.textContent = "FOUND" + encodeURIComponent(JSON.stringify(found)) + "END";
});
</script>"""


class Odd(Toy):
    citation = {"title": "R&D on 5% of GEARS", "author": "{Some Society}", "doi": "10.1/a_b"}

    def recordings(self):
        return [replace(one, label=NAMES["abc".index(one.label)]) for one in super().recordings()]


@pytest.fixture
def results(cli):
    for name, classifier in zip(NAMES, ["knn", "chance", "naive_bayes"], strict=True):
        evaluate(QUICK, Odd(), name=name, classifier=classifier, results="results")
    evaluate("spectrum_lda", Odd(), "unseen_load", results="results")
    with pytest.raises(ValueError, match="exactly one"):
        evaluate(QUICK, Odd(), "unseen_load", classifier="none", results="results")


def program(*names):
    return next(filter(None, map(shutil.which, names)), None) or pytest.skip(f"{names[0]} is not installed")


def test_the_page_sorts_shows_its_figures_and_fits_a_narrow_screen(cli, results, tmp_path):
    from urllib.parse import unquote

    browser = program("chromium", "chromium-browser", "google-chrome")
    page = cli("leaderboard", "--format", "html", "--only", "unseen_speed").out
    assert not re.search(r'(src|href)="(?!data:|#)', page)
    Path("page.html").write_text(page + PROBE)
    flags = "--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking --disable-sync"
    flags += " --disable-component-update --window-size=500,900 --dump-dom"
    flags += " --no-sandbox" if hasattr(os, "geteuid") and os.geteuid() == 0 else ""
    command = [browser, *flags.split(), f"--user-data-dir={tmp_path}/profile", (tmp_path / "page.html").as_uri()]
    dumped = subprocess.run(command, capture_output=True, text=True, timeout=120).stdout
    found = json.loads(unquote(re.search("FOUND(%.*)END", dumped)[1]))
    accuracies = [float(cell) for cell in found["up"]]
    assert accuracies == sorted(accuracies) == [float(cell) for cell in found["down"]][::-1]
    assert accuracies[0] < 50 and sorted(found["names"]) == sorted(NAMES)
    assert [drawn for _, drawn in found["images"]] == [True] * 4
    assert not found["overflow"]


def test_latex_escapes_text_and_compiles_with_booktabs_alone(cli, results):
    tables = cli("leaderboard", "--format", "latex").out
    assert tables.count(r"\toprule") == 3 and r"\& 5\% \#1 \{x\}" in tables
    Path("paper.tex").write_text(
        rf"\documentclass{{article}}\usepackage{{booktabs}}\begin{{document}}{chr(10)}{tables}\end{{document}}"
    )
    done = subprocess.run(
        [program("pdflatex"), "-halt-on-error", "paper.tex"], capture_output=True, text=True, input=""
    )
    assert done.returncode == 0, done.stdout


def test_citations_and_figure_files(cli, results):
    assert cli("leaderboard", "--format", "bibtex").out == (
        "@misc{Odd,\n  title = {{R\\&D on 5\\% of GEARS}},\n  author = {{Some Society}},\n  doi = {10.1/a_b},\n}\n"
    )
    for suffix, start in [("pdf", b"%PDF"), ("svg", b"<?xml")]:
        cli("leaderboard", "--only", "spectrum_lda", "--figures", suffix, "--figure-format", suffix)
        assert [path.read_bytes().startswith(start) for path in Path(suffix).glob(f"*.{suffix}")] == [True, True]


def test_the_pareto_front_holds_what_nothing_beats_on_both():
    assert pareto_front([(5, 0.9), (1, 0.5), (1, 0.6), (3, 0.6), (9, 0.8), (2, 0.7)]) == [(1, 0.6), (2, 0.7), (5, 0.9)]
