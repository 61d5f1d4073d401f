"""The page's scripts, against Python's side of them. `npm run check` formats, lints and types them."""

import inspect
import json
import re
import shutil
import subprocess
from pathlib import Path

import pytest
from pydantic.alias_generators import to_camel

from dar_core.ui.drawing.calls import DrawingCalls
from dar_core.ui.page import TABS, constants
from dar_core.ui.routes import FOLDER
from dar_core.ui.tabs import Services


@pytest.fixture(scope="module")
def tabs(reasoner):
    return [each(Services(reasoner)) for each in TABS]


def test_the_pure_parts_pass_their_unit_tests(tabs, tmp_path):
    if (node := shutil.which("node")) is None:
        pytest.skip("Node is not on the PATH")
    (head := tmp_path / "head.mjs").write_text(f"globalThis.DAR = {json.dumps(constants(tabs[0].services, tabs))};")
    tests = sorted(Path(__file__).with_name("scripts").glob("*.test.js"))
    ran = subprocess.run([node, "--import", head.as_uri(), "--test", *tests], capture_output=True, text=True)
    assert tests and ran.returncode == 0, ran.stdout + ran.stderr


def test_every_call_and_its_fields_are_declared_to_the_scripts(tabs):
    tabs = [*tabs, DrawingCalls(tabs[0].services)]
    types = "".join((FOLDER / tab.name / "types.d.ts").read_text(encoding="utf-8") for tab in tabs)
    declared = dict(re.findall(r'"(\w+/\w+)": \[(.*?)\];$', types, re.DOTALL | re.MULTILINE))
    calls = {name: call for tab in tabs for name, call in tab.calls().items()}
    assert declared.keys() == calls.keys()
    for name, call in calls.items():
        fields = set(re.findall(r"(\w+):", declared[name].replace("RunRequest", "sheet: target: settings: matrix:")))
        assert {to_camel(each) for each in inspect.signature(call).parameters} - {"job"} <= fields, name


def test_no_tab_reaches_into_another(tabs):
    for tab in tabs:
        text = "".join(path.read_text(encoding="utf-8") for path in (FOLDER / tab.name).glob("*.js"))
        assert set(re.findall(r'"\.\./(\w+)/', text)) - {"drawing"} == {"shared"} and "document." not in text
