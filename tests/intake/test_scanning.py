import csv
import json
import shutil
from pathlib import Path

import numpy as np
import pytest

from benchmark.intake.names import guess_rows, rows_by_pattern
from recorded import machine, write


@pytest.mark.parametrize(
    ("names", "expected"),
    [
        (["Healthy/h30hz0.csv", "Broken/b30hz50.csv"], {"label": "Healthy", "speed_hz": "30"}),
        (
            ["inner_race_1797rpm_2hp_03.mat", "normal_1750rpm_0hp_01.mat"],
            {"label": "inner_race", "rpm": "1797", "load": "2"},
        ),
        (
            ["rig1/ok/2024-01-31_25.6kHz.wav", "rig2/worn/x.wav"],
            {"label": "ok", "unit": "rig1", "date": "2024-01-31", "sample_rate": "25600"},
        ),
        (
            ["train/a/REC7_ch2.txt", "test/b/REC8_ch3.txt"],
            {"label": "a", "channel": "ch2", "recording": "train/a/REC7"},
        ),
    ],
)
def test_guesses_from_names(names, expected):
    assert guess_rows(names)[0] == {"file": names[0]} | expected


def test_a_pattern():
    rows = rows_by_pattern(
        ["x/inner_race_1500_1.mat", "x/inner_race_1500_2.MAT", "notes.txt"], "{label}_{rpm}_{part}.mat"
    )
    assert rows[0] == {
        "file": "x/inner_race_1500_1.mat",
        "label": "inner_race",
        "rpm": "1500",
        "part": "1",
        "recording": "x/inner_race_1500",
    }
    assert rows[1]["recording"] == rows[0]["recording"]
    assert "skip" in rows[2]


def test_an_untidy_folder_gets_one_list_of_problems_and_then_runs(cli):
    def with_tacho(signals):
        return np.c_[signals, np.arange(len(signals)) % 100 < 10]

    names = "de", "fe", "key"
    for number, label in enumerate(["good", "worn"] * 3):
        write(f"data/{label}/{number}_1200rpm.csv", with_tacho(machine(label, number)), names=names)
    holed = machine("worn", 10)
    holed[50, 1] = np.nan
    odd = {
        "flat": machine("worn", 7) * [1, 0],
        "clipped": machine("worn", 8).clip(-0.1, 0.1),
        "short": machine("worn", 9)[:99],
        "nan": holed,
    }
    for name, signals in odd.items():
        write(f"data/worn/{name}_1200rpm.csv", with_tacho(signals), names=names)
    write("data/worn/fast_1200rpm.tdms", np.c_[machine("worn", 11, 16000), np.arange(16000) % 200 < 20], 16000, names)
    shutil.copy("data/worn/1_1200rpm.csv", "data/worn/again_1200rpm.csv")
    Path("data/worn/broken.mat").write_text("no")

    done = cli("scan", "data")
    for phrase in [
        *("good (3 files), worn (6 files)", "Tacho: key, with 4 pulses a turn", "Healthy label: good"),
        *("flat_1200rpm.csv: fe is flat", "clipped_1200rpm.csv: de is clipped", "short_1200rpm.csv: too short"),
        *(
            "nan_1200rpm.csv: fe has 1 NaN",
            "broken.mat: unreadable",
            "a duplicate of",
            "Mixed sample rates: 8000, 16000",
        ),
    ]:
        assert phrase in done.out
    assert cli("method=spectrum_lda", "dataset=folder", "dataset.root=data").status == 0
    [row] = json.loads(cli("leaderboard", "--format", "json").out)
    assert (row["accuracy"], row["channels"], len(row["recordings"]), row["false_alarms"]) == (1, "de+fe+key", 8, 0)

    Path("data/dataset.yaml").write_text("mine")
    before = Path("data/manifest.csv").read_bytes()
    assert cli("scan", "data", "--rpm", "9").out.count("Kept") == 2
    assert (Path("data/dataset.yaml").read_text(), Path("data/manifest.csv").read_bytes()) == ("mine", before)


def test_a_label_is_never_a_formula(cli):
    for number, label in enumerate(["=cmd", "+x"]):
        write(f"data/{label}/1.wav", machine("worn", number))
    cli("scan", "data", "--out", "drafts")
    assert [row["label"] for row in csv.DictReader(Path("drafts/manifest.csv").read_text().splitlines())] == [
        "'+x",
        "'=cmd",
    ]
    cli("method=chance", "dataset=folder", "dataset.root=drafts")
    assert json.loads(cli("leaderboard", "--format", "json").out)[0]["recall"].keys() == {"=cmd", "+x"}


def test_a_real_folder_goes_from_scan_to_predict_in_five_commands(cli, real_data):
    shutil.copytree(real_data("spectraquest"), "mine")
    assert cli("scan", "mine", "--sample-rate", "12800").status == 0
    assert cli("-m", "method=spectrum_lda,level_only", "dataset=folder", "dataset.root=mine").status == 0
    assert "Recommended: spectrum_lda" in cli("leaderboard").out
    assert cli("export", "method=spectrum_lda", "dataset=folder", "dataset.root=mine", "--out", "model").status == 0
    for row in json.loads(cli("predict", "model", "mine", "--json").out):
        assert (row["label"], row["unfamiliar"]) == (Path(row["file"]).parent.name, False)


def drafted(cli, *options):
    out = cli("scan", "data", *options).out
    return out, list(csv.DictReader(Path("data/manifest.csv").read_text().splitlines()))


def test_axes_in_files_of_their_own_are_one_recording_and_a_missing_one_is_said(cli):
    for number, label in enumerate(["ok", "worn"] * 2):
        for axis, signal in zip("xy"[: 1 + (number < 3)], machine(label, number).T, strict=False):
            write(f"data/{label}/run{number}_1,500rpm_{axis}.npy", signal[:, None], names=[axis])
    out, rows = drafted(cli, "--sample-rate", 8000)
    assert "run3_1,500rpm_x.npy: it lacks y" in out
    assert (len({row["recording"] for row in rows}), {row["rpm"] for row in rows}) == (4, {"1500"})


def test_files_whose_time_runs_on_are_parts(cli):
    Path("data/a").mkdir(parents=True)
    for name, start in [("run1_001", 0), ("run1_002", 1), ("run2_001", 0)]:
        table = np.c_[start + np.arange(8000) / 8000, machine("worn", start + len(set(name)))]
        np.savetxt(f"data/a/{name}.csv", table, "%.9g", ",", header="t,x,y", comments="")
    assert [row["recording"] for row in drafted(cli)[1]] == ["a/run1_001.csv", "a/run1_001.csv", ""]


def test_process_columns_a_sine_tacho_a_stopped_shaft_and_a_dying_sensor(cli):
    Path("data").mkdir()
    for number, name in enumerate(["ok_1", "ok_2", "worn_3", "worn_4", "worn_5"]):
        signals, slow = machine("worn", number), np.random.default_rng(number).normal(size=(8000, 3))
        signals[3000:, 1] *= number != 3
        tacho = slow[:, 2] if number == 4 else np.sin(2 * np.pi * 50 * np.arange(8000) / 8000)
        header = "Sample rate: 8000\nX,Y,Speed (rpm),Oil temp (degC),Tacho (V)"
        np.savetxt(
            f"data/{name}.csv",
            np.c_[signals, slow[:, :2] + np.array([1500, 60]), tacho],
            "%.6g",
            ",",
            header=header,
            comments="",
        )
    out, _ = drafted(cli)
    for phrase in [
        "Vibration: X, Y\n",
        "Tacho: Tacho, with 2 pulses",
        "Left out: Speed, Oil temp",
        "worn_4.csv: Y is flat for",
        "worn_5.csv: Tacho holds no pulses",
    ]:
        assert phrase in out
