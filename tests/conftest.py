from pathlib import Path

import numpy as np
import pytest
from hypothesis import settings

from dar_core import Reasoner, SemanticMap
from dar_core.cli import main
from dar_core.homes.examples import example_names, load_example
from dar_core.maps.vocabulary import FLOOR, UNKNOWN, WALL
from tests.llm_server import LlmServer

settings.register_profile("quick", derandomize=True, max_examples=40, deadline=None, database=None)
settings.load_profile("quick")

ROOT = Path(__file__).parents[1]


@pytest.fixture(scope="session")
def reasoner():
    return Reasoner.load()


@pytest.fixture(scope="session")
def example():
    return load_example(example_names()[0])


@pytest.fixture(scope="session")
def shared_data():
    folder = ROOT.parent / "shared" / "data"
    if not folder.is_dir():
        pytest.skip("the public homes are not beside this checkout")
    return folder


@pytest.fixture
def room():
    """A seen 4 × 5 m room with a door in its left wall and another in its right."""
    labels = np.full((200, 260), UNKNOWN, np.uint8)
    labels[58:142, 78:182] = WALL
    labels[60:140, 80:180] = FLOOR
    labels[90:108, 78:80] = labels[90:108, 180:182] = FLOOR
    return SemanticMap(labels, position=(99, 100))


@pytest.fixture
def dar(capsys, tmp_path, monkeypatch, room):
    monkeypatch.chdir(tmp_path)
    room.save("room.npz")

    def run(line):
        with pytest.raises(SystemExit) as ended:
            main(line.split())
        printed = capsys.readouterr()
        return ended.value.code, printed.out + printed.err

    return run


@pytest.fixture
def llm():
    with LlmServer() as server:
        yield server
        server.shutdown()
