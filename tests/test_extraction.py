import json
from pathlib import Path

import numpy as np
import pytest

from dar_core.knowledge.llm import Llm
from dar_core.knowledge.matrix import KnowledgeMatrix
from dar_core.knowledge.questions import Answer, Questionnaire
from tests.llm_server import completion, sensible

KEY = "sk-not-a-real-key"


@pytest.fixture
def ask(dar, llm):
    common = f"knowledge --out m.json --cache kept --model tiny --classes sofa,lamp,rug --address {llm.address}"
    return lambda more="--repeats 1": dar(f"{common} {more}")


def test_the_matrix_records_its_scores_model_prompts_and_reasons(ask):
    code, printed = ask()
    matrix = KnowledgeMatrix.load("m.json")
    assert code == 0 and "12 requests" in printed
    assert np.allclose(matrix.fused(), 0.7 * (1 - np.eye(3))) and "tiny" in matrix.source
    assert len(matrix.prompts) == 4 and matrix.reasons["spatial"]["rug"] == "<b>Because.</b>"


def test_each_switch_changes_what_is_asked(ask, llm):
    ask("--repeats 2 --no-chain-of-thought --no-positive --no-semantic")
    matrix = KnowledgeMatrix.load("m.json")
    assert len(llm.keys) == 6 and list(matrix.prompts) == ["spatial negative"] and not matrix.reasons
    assert matrix.fused()[0, 1] == pytest.approx(0.6)


def test_repeats_are_fused_by_their_median():
    form = Questionnaire(("a", "b"), polarities=("positive",), relations=("spatial",), repeats=3)
    answers = {each: Answer(dict.fromkeys(each.others, (2, 10, 3)[each.repeat]), "") for each in form.questions}
    assert form.matrix(answers, "m").spatial[0, 1] == 0.3


def test_an_interrupted_run_pays_for_nothing_twice(ask, llm):
    llm.script = lambda request: (400, {}) if len(llm.keys) == 6 else sensible(request)
    assert ask()[0] == 2 and not Path("m.json").exists()
    assert "7 requests" in ask("--repeats 1 --dry-run")[1] and len(llm.keys) == 6
    assert ask()[0] == 0 and len(llm.keys) == 13


@pytest.mark.parametrize(
    ("reply", "cause"),
    [
        (completion(None, refusal="No."), "refusal: No."),
        (completion('{"scores": {"la', "length"), "cut off"),
        (completion("Sure! Here you go"), "not the JSON"),
        (completion(json.dumps({"scores": {"lamp": 3}})), "no score for rug"),
        (completion(json.dumps({"scores": {"lamp": 3, "rug": 11}})), "less than or equal to 10"),
        ((429, {}), "rate limit"),
        ((401, {"error": {"message": f"Bad key {KEY}"}}), "did not accept the key"),
        ((500, {"error": {"message": f"Oops {KEY}"}}), "Oops [key]"),
        ((200, {"hello": 1}), "OpenAI-compatible"),
    ],
)
def test_a_bad_reply_is_a_message_and_never_a_zero(ask, llm, monkeypatch, reply, cause):
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    monkeypatch.setenv("OPENAI_BASE_URL", llm.address)
    llm.script = lambda _: reply
    code, printed = ask()
    assert code == 2 and cause in printed and KEY not in printed and not Path("m.json").exists()


def test_the_environments_key_goes_only_to_the_environments_address_and_is_never_saved(ask, llm, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    monkeypatch.setenv("OPENAI_BASE_URL", llm.address + "/elsewhere")
    ask()
    assert set(llm.keys) == {"Bearer none"}
    monkeypatch.setenv("OPENAI_BASE_URL", llm.address + "/")
    ask("--repeats 2")
    assert llm.keys[-1] == f"Bearer {KEY}" and KEY not in repr(Llm.at("tiny"))
    assert not any(KEY in path.read_text() for path in Path().rglob("*.json"))
