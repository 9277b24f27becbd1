"""Runs a job: every seed and fold, to stored records."""

import traceback
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

import numpy as np
from sklearn.base import clone

from benchmark.errors import GearbenchError, NotApplicable, NotInstalled, explain
from benchmark.evaluation import environment, timing
from benchmark.evaluation.fitting import StageCache, fit_fold
from benchmark.evaluation.folds import Task
from benchmark.evaluation.job import Job, Windowing, plan
from benchmark.methods.identity import describe
from benchmark.methods.pipeline import seeded, walk
from benchmark.progress import progress_bar
from benchmark.results.record import Hardware, Predictions, Record, Run
from benchmark.results.store import Store
from benchmark.results.tables import Row, build_tables
from benchmark.storage import write_text
from benchmark.threads import fixed_threads


@dataclass(frozen=True)
class Outcome:
    run: Run
    reused: bool = False
    error: BaseException | None = None


def evaluate(method: Any = "lda_ensemble", dataset: Any = "simulated", protocol: Any = None, **settings: Any) -> Row:
    """Runs one method and returns its row, with `accuracy`, `macro_f1`, `interval`, `predictions` and `record`.

    The settings are those of the command line, with a dict for a group: `tune={"trials": 20}`. `method` may also be
    an estimator that takes `Windows`, and `dataset` a `Dataset`. Runs are stored and reused only if `results=` names
    a folder. A run that fails or is refused raises.
    """
    given = {"method": method, "dataset": dataset, "protocol": protocol, "results": None} | settings
    [job] = plan([given])
    runs = []
    for outcome in run_job(job, Windowing(), environment.hardware(job.settings.threads, 1, parallel=False)):
        record = outcome.run.record
        if record.status != "ok":
            refusals = {"not_applicable": NotApplicable, "not_installed": NotInstalled}
            raise outcome.error or refusals.get(record.status, GearbenchError)(record.reason)
        runs.append(outcome.run)
    return build_tables(runs)[0].rows[0]


def run_job(job: Job, windowing: Windowing, hardware: Hardware) -> Iterator[Outcome]:
    """One outcome for each seed. A method's failure is recorded; only bad data or a bad results folder raises."""
    store = Store(job.settings.results) if job.settings.results else None
    with fixed_threads(hardware.threads):
        blank, task = job.prepare(windowing, hardware)
    for seed in job.seeds:
        record = blank.model_copy(update={"seed": seed}, deep=True)
        earlier = store.reuse(record) if store else None
        if earlier and not job.settings.rerun:
            yield Outcome(earlier, reused=True)
            continue
        folder = store.folder_of(record) if store else None
        outcome = Outcome(Run(record)) if task is None else _attempt(job, task, record, folder)
        record.updated = datetime.now(UTC)
        if store and not (earlier and outcome.error):  # a failed rerun costs no finished result
            store.save(outcome.run)
        yield outcome


def _attempt(job: Job, task: Task, record: Record, folder: Path | None) -> Outcome:
    if folder:
        folder.mkdir(parents=True, exist_ok=True)  # an unwritable folder shows before the work, not after it
    try:
        with fixed_threads(record.hardware.threads):
            return Outcome(_run(job, task, record, folder))
    except (Exception, SystemExit) as error:
        record.status = "not_applicable" if isinstance(error, NotApplicable) else "failed"
        record.reason = explain(error)
        if folder and not isinstance(error, GearbenchError):
            write_text(folder / "traceback.txt", traceback.format_exc())
        return Outcome(Run(record), error=error)


def _run(job: Job, task: Task, record: Record, folder: Path | None) -> Run:
    settings = job.settings
    method = seeded(clone(job.method), record.seed)
    cache = StageCache([job.core_code, record.hardware.model_dump(), record.versions], settings.cache)
    folds = task.folds()
    answers, probabilities, fits = [], [], []
    with progress_bar(f"{job.name}, seed {record.seed}", len(folds)) as advance:
        for number, fold in enumerate(folds):
            chosen = method
            if job.space:
                from benchmark.evaluation import tuning  # Optuna is slow to import

                journal = folder / f"trials-fold{number}.json" if folder else None
                if journal and settings.rerun:
                    journal.unlink(missing_ok=True)
                search = tuning.tune(method, job.space, fold, settings.tune, record.seed, cache, journal)
                chosen = tuning.with_params(method, search.params)
                record.tuning.append(search.model_copy(update={"params": describe(search.params)}))
            fitted = fit_fold(chosen, fold, cache)
            answers.append(fitted.predict(task.classes))
            probabilities.append(fitted.probabilities(task.classes))
            fits.append([stage.fit for stage in fitted.stages])
            advance()
        record.timing = timing.measure(fitted.method, folds[-1].test_windows(), fits)
    gpus = [stage.gpu_ for _, stage in walk(fitted.method) if getattr(stage, "gpu_", None)]
    record.hardware = record.hardware.model_copy(update={"gpu": gpus[0] if gpus else None})

    tested = np.concatenate([fold.test for fold in folds])
    given = min(table.shape[1] for table in probabilities)
    predictions = Predictions(
        window=tested,
        fold=np.repeat(np.arange(len(folds)), [len(fold.test) for fold in folds]),
        truth=np.searchsorted(task.classes, task.catalogue.labels[tested]),
        predicted=np.concatenate(answers),
        recording=task.catalogue.recording[tested],
        cluster=task.clusters[tested],
        recordings=np.array(task.catalogue.names),
        probabilities=np.concatenate([table[:, :given] for table in probabilities]),
    )
    return Run(record, predictions)
