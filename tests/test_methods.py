"""Users' own policies, guidance terms and map predictors, and the benchmark's fairness to them."""

import json
from pathlib import Path

import nbformat
import numpy as np
import pytest
from nbclient import NotebookClient

from dar_core import Decision, InputError, Prediction, SemanticMap, Settings, Simulator, make_policy, run_episode
from dar_core.evaluation.benchmarks.walker import walk_episode
from dar_core.homes.generator import generate_home
from dar_core.maps.vocabulary import GIBSON
from dar_core.methods import Method
from dar_core.navigation.situation import Situation
from dar_core.worlds.goal_geometry import random_starts

EXAMPLES = Path(__file__).parents[1] / "examples"
POLICY, GUIDANCE, FILL, DENOISER = (
    f"{EXAMPLES / file}.py:{name}"
    for file, name in (
        ("policy", "Nearest"),
        ("guidance", "Avoid"),
        ("predictor", "NearestFill"),
        ("predictor", "Smoother"),
    )
)
FAULTY = """
from dar_core import Decision

class Faulty:
    def choose(self, situation):
        if situation.target == "toilet":
            open("no-such-weights")
        return Decision(None)
"""


def rows_of(out, policy):
    rows = json.loads(Path(out, "results.json").read_text())["rows"]
    return [{**row, "policy": None} for row in rows if row["policy"] == policy]


def test_a_copy_of_nearest_scores_exactly_as_ours_does_in_workers(dar, example):
    example.whole.save("home.npz")
    assert dar(f"bench navigation home.npz --episodes 3 --workers 2 --policy nearest --policy {POLICY} --out b")[0] == 0
    assert rows_of("b", POLICY) == rows_of("b", "nearest") and sum(row["decisions"] for row in rows_of("b", POLICY)) > 3


def test_a_policy_chooses_the_goal_in_imagine(dar):
    report = json.loads(dar(f"imagine room.npz --target bed --steps 2 --policy {POLICY} --json")[1])
    assert report["goal"] == report["path"][-1] and report["goal"][1] == 78 and "nearest of 2" in report["explanation"]


def test_a_guidance_term_changes_what_is_drawn(reasoner, example):
    plain, avoiding = (
        each.reason(example.seen, "bed", settings=Settings(steps=8, samples=2)).completed == GIBSON.label("bed")
        for each in (reasoner, reasoner.with_methods(Method.named(GUIDANCE)))
    )
    assert avoiding.sum() < plain.sum() / 4


def test_the_fill_scores_as_the_baseline_that_it_copies(dar):
    dar("homes --count 1 --area 50 --out h")
    code, printed = dar(f"bench maps h --views 1 --workers 1 --preset {FILL} --out b")
    (row,) = json.loads(Path("b/results.json").read_text())["rows"]
    assert code == 0 and "Log-loss" in printed
    assert row["patches"]["sample"] == pytest.approx(row["patches"]["Nearest seen cell"], abs=0.01)


def test_a_predictor_draws_and_navigates_and_refuses_a_samplers_settings(dar, example):
    code, printed = dar(f"imagine room.npz --target bed --predictor {FILL} --out a.png")
    assert code == 0 and "Goal: row" in printed and "no bias" in printed
    assert "steps=9 would do nothing" in dar(f"imagine room.npz --target bed --predictor {FILL} --steps 9")[1]
    example.whole.save("home.npz")
    assert json.loads(dar(f"navigate home.npz --target bed --policy {FILL} --json")[1])["success"]
    assert "would not act" in dar(f"navigate home.npz --target bed --policy size --predictor {FILL}")[1]


def test_a_denoiser_runs_under_our_sampler_and_biases(reasoner, room):
    own = reasoner.with_methods(Method.named(DENOISER))
    plain, biased = (
        list(own.stream(room, "bed", settings=Settings(samples=1, steps=5, global_bias=bias))) for bias in (0, 5)
    )
    assert len(plain) == 6 and biased[-1].belief.sum() > 1.3 * plain[-1].belief.sum() > 0


@pytest.mark.parametrize("workers", [1, 2])
def test_a_fault_shows_its_traceback_and_loses_no_finished_work(dar, example, workers):
    example.whole.save("home.npz")
    Path(file := f"faulty{workers}.py").write_text(FAULTY)
    line = f"bench navigation home.npz --walker --episodes 6 --policy {file}:Faulty --workers {workers} --out b"
    code, printed = dar(line)
    assert code == 2 and f'{file}", line 7, in choose' in printed
    assert len(Path("b/rows.jsonl").read_text().splitlines()) > 3
    Path(file).write_text(FAULTY + "# mended\n")
    assert f"{file}:Faulty has changed" in dar(line)[1]


@pytest.mark.parametrize(
    ("option", "cause"),
    [
        ("--policy nowhere.py:Mine", "no file called"),
        ("--policy no.such:Mine", "no module called"),
        ("--policy json:Mine", "nothing called Mine"),
        ("--policy json:dumps", "`choose` for a goal policy"),
        (f"--guidance {POLICY}", "is a goal policy, not a guidance term"),
        ("--predictor mine", "file.py:Name"),
    ],
)
def test_a_bad_name_gets_its_cause(dar, option, cause):
    code, printed = dar(f"imagine room.npz --target bed {option}")
    assert code == 2 and cause in printed


def test_a_name_that_was_not_on_the_command_line_runs_nothing(tmp_path, example):
    (tmp_path / "trap.py").write_text("open(__file__ + '.sprung', 'w')")
    with pytest.raises(InputError, match="Unknown policy"):
        make_policy(f"{tmp_path}/trap.py:Mine", Simulator(example.whole, "bed"), None)
    assert len(list(tmp_path.iterdir())) == 1


@pytest.mark.parametrize(
    "answer", [Prediction(), Prediction(np.zeros((3, 3, 18))), Prediction(samples=np.full((1, 128, 128), 99)), None]
)
def test_a_prediction_that_does_not_fit_is_refused(reasoner, room, answer):
    predictor = type("Wrong", (), {"predict": lambda *_: answer})()
    with pytest.raises(InputError, match="rediction"):
        reasoner.using(predictor).reason(room, "bed")


def test_a_goal_may_be_an_array_and_a_fallback_is_recorded(example):
    class Stays:
        name = "stays"

        def choose(self, situation):
            return Decision(np.array(situation.position))

    outcome = run_episode(Simulator(example.whole, "bed", example.seen.position, shaded=False), Stays(), 30)
    assert outcome.fallbacks > 0 and "frontier rule chose" in outcome.notes[0]


def test_size_counts_a_long_frontier_whole():
    labels = np.full((400, 400), 255, np.uint8)
    labels[98:302, 98:302], labels[100:300, 100:300] = 2, 1
    labels[100:300, 300:302] = labels[170:230, 98:100] = 255  # 10 m, offered in parts of 2.5 m; and 3 m
    situation = Situation(SemanticMap(labels), (200, 190), "bed")
    assert [make_policy(name, None, None).choose(situation).goal[1] for name in ("nearest", "size")] == [100, 299]


def test_the_default_beats_a_flat_belief_on_generated_homes(reasoner):
    spl = {"default": [], "flat-belief": []}
    for seed in range(5):
        rng = np.random.default_rng([91, seed])
        home = generate_home(rng, 110)
        for geometry, start, _ in random_starts(rng, home, 4):
            for name, scores in spl.items():
                scores.append(
                    walk_episode(geometry, start, make_policy(name, Simulator(geometry), lambda: reasoner)).spl
                )
    assert np.mean(spl["default"]) > np.mean(spl["flat-belief"]) + 0.02


def test_the_notebook_runs_and_its_maps_result_and_episodes_draw_themselves(tmp_path):
    notebook = NotebookClient(
        nbformat.read(EXAMPLES / "tour.ipynb", 4), resources={"metadata": {"path": tmp_path}}
    ).execute()
    shown = [output["data"] for cell in notebook.cells for output in cell.get("outputs", ()) if "data" in output]
    assert [each["text/plain"].partition(":")[0] for each in shown if "image/png" in each] == [
        *("<SemanticMap", "<Result", "<Outcome", "<Outcome")
    ]
    assert all(len(each["text/plain"]) < 100 for each in shown) and "| mine.py:Mine |" in shown[-1]["text/markdown"]
