import numpy as np
import pytest
from scipy import stats

from dar_core import Settings
from dar_core.evaluation.looks import looks
from dar_core.evaluation.statistics import estimate, proportion
from dar_core.evaluation.sweeps import Point, summary, sweep
from dar_core.maps.vocabulary import FLOOR, OUTSIDE, WALL


def test_intervals_agree_with_scipy():
    values = [0.2, 0.5, 0.9, 0.4]
    ours, share = estimate(values), proportion([1] * 9 + [0])
    assert (ours.low, ours.high) == pytest.approx(stats.ttest_1samp(values, 0).confidence_interval())
    assert (share.low, share.high) == pytest.approx(stats.binomtest(9, 10).proportion_ci(method="wilson"), abs=1e-3)


def test_a_real_home_is_plausible(example):
    assert looks(example.seen, example.whole.labels).plausibility > 0.95


def test_each_fault_is_counted(room):
    whole = np.where(room.known, room.labels, WALL).astype(np.uint8)
    whole[10:20, 10:20], whole[9, 10:20] = FLOOR, OUTSIDE
    whole[30:32, 30:32], whole[150:190, 10:50] = 7, 7
    found = looks(room, whole)
    assert (found.specks, found.oversized) == ((4, 1604), (1600, 1604))
    assert (found.cut_off, found.open_edge) == ((100, 100), (10, 36))


def test_a_sweep_measures_every_value_for_every_seed(reasoner, example):
    records = sweep(reasoner, example.seen, example.whole, "bed", Settings(steps=8), "global_bias", 2)
    points = [record for record in records if isinstance(record, Point)]
    curves = summary(points)
    assert [point.seed for point in points] == [0] * 6 + [1] * 6 and len(curves) == 4
    assert curves["Target's area, m²"][4].mean > 3 * curves["Target's area, m²"][0].mean
    assert curves["Plausibility"][4].mean < curves["Plausibility"][0].mean


def test_the_map_benchmark_puts_copying_near_a_quarter_and_the_model_above_it(dar, example):
    example.whole.save("home.npz")
    code, printed = dar("bench maps home.npz --views 4 --workers 1")
    rows = {cells[1].strip(): cells[2:] for line in printed.splitlines() if len(cells := line.split("|")) > 2}
    model, copied = (float(rows[name][0].split()[0]) for name in ("default", "Copy the input"))
    assert code == 0 and 15 < copied < 35 < model and rows["Copy the input"][2].strip() == "0.0 ± 0.0"
