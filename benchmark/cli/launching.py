"""Runs planned jobs: in this process, or through one of Hydra's parallel launchers."""

import json
import shutil
import sys
import tempfile
import threading
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import asdict, dataclass, field
from functools import partial
from pathlib import Path
from typing import Any

import hydra
from joblib import effective_n_jobs
from omegaconf import DictConfig

from benchmark.cli.overrides import launcher_config, to_overrides
from benchmark.errors import GearbenchError, explain
from benchmark.evaluation import environment
from benchmark.evaluation.job import Job, Windowing
from benchmark.evaluation.runner import run_job
from benchmark.evaluation.settings import Settings
from benchmark.methods.catalog import CONF
from benchmark.progress import console, progress_bar, show_progress
from benchmark.reports.document import percent
from benchmark.results.store import Store
from benchmark.results.tables import Row
from benchmark.storage import write_text
from benchmark.threads import available_cores

_WINDOWING = Windowing()  # one for each worker process


@dataclass
class JobResult:
    """What the parent needs to hear from a job. The runs themselves are in the store."""

    status: str
    summary: str
    folders: list[str] = field(default_factory=list)


def launch(jobs: Sequence[Job], overrides: Sequence[str]) -> list[JobResult]:
    """One result for each job, whatever happens to the others."""
    launcher = launcher_config(overrides)
    results: dict[int, JobResult] = {}
    with show_progress(), progress_bar("Jobs", len(jobs)) as advance:

        def finished(number: int, result: JobResult) -> None:
            results[number] = result
            console.print(f"[{len(results)}/{len(jobs)}] {jobs[number].label}: {result.summary}")
            advance()

        # Jobs on the same windows run one after another, so that the data is read once.
        data = [(str(job.settings.dataset), job.window, job.settings.max_windows) for job in jobs]
        order = sorted(range(len(jobs)), key=lambda number: data.index(data[number]))
        if launcher["_target_"].endswith("BasicLauncher"):
            for number in order:
                finished(number, _execute(jobs[number], jobs_at_once=1, parallel=False))
        else:
            _launch_elsewhere(jobs, order, overrides, _jobs_at_once(launcher, len(jobs)), finished)
    return [results[number] for number in range(len(jobs))]


def _jobs_at_once(launcher: DictConfig, jobs: int) -> int:
    """How many jobs share the cores that one job sees."""
    if "n_jobs" in launcher:
        return min(effective_n_jobs(launcher.n_jobs), jobs)
    return jobs if launcher["_target_"].endswith("LocalLauncher") else 1


def _execute(job: Job, jobs_at_once: int, parallel: bool) -> JobResult:
    hardware = environment.hardware(job.settings.threads, jobs_at_once, parallel)
    try:
        outcomes = list(run_job(job, _WINDOWING, hardware))
    except Exception as error:  # the data could not be read, or the results not written
        return JobResult("error", explain(error))
    row = Row([outcome.run for outcome in outcomes])
    folders = [str(Store(job.settings.results).folder_of(run.record)) for run in row.runs]
    if row.ok:
        summary = f"{percent(row.accuracy)}%" + (" (reused)" if all(one.reused for one in outcomes) else "")
    else:
        summary = f"{row.record.status.replace('_', ' ')}: {row.record.reason}"
        traces = [path for folder in folders if (path := Path(folder, "traceback.txt")).exists()]
        summary += f" (traceback in {traces[0]})" if traces else ""
    return JobResult(row.record.status, summary, folders)


def _launch_elsewhere(
    jobs: Sequence[Job],
    order: list[int],
    overrides: Sequence[str],
    jobs_at_once: int,
    finished: Callable[[int, JobResult], None],
) -> None:
    """Each job leaves its result in a file, because after one failure Hydra reports nothing of the others."""
    sweeps = Store(jobs[0].settings.results).folder / "sweeps"
    sweeps.mkdir(parents=True, exist_ok=True)
    folder = Path(tempfile.mkdtemp(dir=sweeps)).resolve()
    waiting = set(order)
    over = threading.Event()

    def collect() -> None:
        for path in folder.glob("*.json"):
            if int(path.stem) in waiting:
                waiting.remove(int(path.stem))
                finished(int(path.stem), JobResult(**json.loads(path.read_bytes())))

    def watch() -> None:
        while not over.wait(0.5):
            collect()

    # submitit's local mode starts all that it is given at once, so it is given one job for each core.
    step = available_cores() if jobs_at_once == len(jobs) and "local" in " ".join(overrides) else len(jobs)
    worker = partial(_work, [dict(job.settings) for job in jobs], min(jobs_at_once, step), folder)
    own = [line for line in overrides if line.lstrip("+").startswith("hydra")]
    directory = to_overrides([f"results={folder}"])[0].replace("++results", "hydra.sweep.dir", 1)
    watcher = threading.Thread(target=watch, daemon=True)
    watcher.start()
    arguments = sys.argv
    try:
        for first in range(0, len(order), step):
            numbers = ",".join(map(str, order[first : first + step]))
            sys.argv = [arguments[0], "--multirun", directory, *own, f"+job={numbers}"]
            with suppress(SystemExit):  # Hydra has printed why
                hydra.main(str(CONF), "config", version_base="1.3")(lambda config: worker(config.job))()
    finally:
        sys.argv = arguments
        over.set()
        watcher.join()
    collect()
    for number in sorted(waiting):
        finished(number, JobResult("error", f"Its worker died or never started. See {folder}, then run it again."))
    if not waiting:
        shutil.rmtree(folder, ignore_errors=True)


def _work(settings: list[dict[str, Any]], jobs_at_once: int, folder: Path, number: int) -> None:
    try:
        result = _execute(Job(Settings.parse(settings[number])), jobs_at_once, parallel=True)
    except GearbenchError as error:  # this machine lacks something that the planning one had
        result = JobResult("error", str(error))
    write_text(folder / f"{number}.json", json.dumps(asdict(result)))
