import csv

from dar_core import Settings
from dar_core.drawing.figures import sweep_figure
from dar_core.evaluation.benchmarks.sweeps import Point, save_points, summary, sweep_rounds, sweep_settings


def test_a_sweep_measures_every_value_for_one_seed_at_a_time(reasoner, example):
    rounds = sweep_rounds(
        reasoner,
        example.seen,
        example.whole,
        "bed",
        sweep_settings(Settings(steps=8, stop_bias=False), "global_bias", 2),
    )
    first, second = ([point for point, _ in measured] for measured in rounds)
    curves = summary(first + second)
    assert [point.seed for point in first + second] == [0] * 6 + [1] * 6 and len(curves) == 4
    assert curves["Target's area, m²"][4].mean > 3 * curves["Target's area, m²"][0].mean
    assert curves["Plausibility"][4].mean < curves["Plausibility"][0].mean


def points(*plausibilities):
    others = {"appears": 1.0, "area_m2": 0.5, "error_m": None}
    return [Point(1, seed, others | {"plausibility": each}) for seed, each in enumerate(plausibilities)]


def test_an_interval_stays_within_what_its_measure_can_be():
    found = summary(points(0.2, 1.0))["Plausibility"][1]
    assert (found.low, found.mean, found.high) == (0, 0.6, 1)


def test_a_point_from_one_seed_is_hollow_and_has_no_interval():
    (trace,) = sweep_figure({"Area": {0: (2, 2, 2, 1), 1: (3, 1, 4, 5)}}, "Bias", "Flat").data
    assert trace.marker.symbol == ("circle-open", "circle") and str(trace.error_y.array) == "(nan, 1.0)"


def test_the_csv_names_the_map_and_the_target_as_text(tmp_path):
    save_points(tmp_path / "sweep.csv", "steps", points(0.5), "=1+1.npz", "bed")
    (row,) = csv.DictReader((tmp_path / "sweep.csv").read_text("utf-8-sig").splitlines())
    assert (row["steps"], row["plausibility"], row["map"], row["target"]) == ("1", "0.5", "'=1+1.npz", "bed")
