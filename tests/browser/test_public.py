import os
import re
import shutil
import subprocess
import sys
import time
from contextlib import ExitStack
from dataclasses import replace

import numpy as np
import pytest
from gradio_client import Client, handle_file
from gradio_client.exceptions import AppError
from playwright.sync_api import expect

from dar_core import SemanticMap, Settings
from dar_core.evaluation.benchmarks.demonstrations import OPENING
from dar_core.evaluation.benchmarks.load_test import free_port, is_listening, serving
from dar_core.maps.packing import pack
from dar_core.navigation.recording import Lane, Recording
from dar_core.resources import shipped
from dar_core.ui.hosting import Hosting
from tests.browser.helpers import Tab, quick, visiting
from tests.llm_server import LlmServer


@pytest.fixture(scope="module")
def owners_llm():
    with LlmServer() as server:
        yield server
        server.shutdown()


@pytest.fixture(scope="module")
def server(owners_llm):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("OPENAI_BASE_URL", owners_llm.address)
        patch.setenv("OPENAI_API_KEY", "the-owners-key")
        with serving("--public") as server:
            yield server


@pytest.fixture(scope="module")
def address(server):
    return server.address


@pytest.fixture
def client(address, tmp_path):
    client = Client(address, verbose=False, download_files=tmp_path, analytics_enabled=False)
    yield client
    client.close()


@pytest.mark.parametrize(
    ("host", "environment", "expected"),
    [
        (None, {}, Hosting("127.0.0.1", False)),
        ("0.0.0.0", {}, Hosting("0.0.0.0", True)),
        (None, {"GRADIO_SERVER_NAME": "0.0.0.0"}, Hosting("0.0.0.0", True)),
        (None, {"SPACE_ID": "me/dar"}, Hosting("0.0.0.0", True)),
        (None, {"GRADIO_SHARE": "True"}, Hosting("127.0.0.1", True)),
    ],
)
def test_any_way_in_for_strangers_makes_the_app_public(monkeypatch, host, environment, expected):
    monkeypatch.setattr(os, "environ", environment)
    assert Hosting.of(host, False) == expected


def test_the_endpoints_give_what_the_package_gives(client, tmp_path, example, reasoner):
    assert set(client.view_api(return_format="dict")["named_endpoints"]) == {"/imagine", "/navigate"}
    example.seen.save(tmp_path / "seen.npz")
    example.whole.save(tmp_path / "home.npz")
    report, picture, completed = client.predict(
        [handle_file(tmp_path / "seen.npz")], "Sofa", {"seed": 3, "steps": 4}, api_name="/imagine"
    )
    settings = Settings(seed=3, steps=4)
    ours = reasoner.reason(reasoner.padded(example.seen, settings)[0], "couch", settings=settings)
    assert np.array_equal(SemanticMap.load(completed).labels, ours.completed[0])
    assert report["goal_m"] == pytest.approx(ours.goal_m) and picture.endswith(".png")
    assert client.predict([handle_file(tmp_path / "home.npz")], "bed", api_name="/navigate")["success"]


def test_cells_are_reported_on_a_huge_canvas_as_it_was_given(client, tmp_path, room):
    huge = room.reframed((slice(-900, 1100), slice(-700, 1300)))
    huge.save(tmp_path / "huge.zip")
    options = {"steps": 2, "position_m": huge.metres((999, 800))}
    report, *_ = client.predict([handle_file(tmp_path / "huge.zip")], "bed", options, api_name="/imagine")
    assert report["position"] == [999, 800] and huge.cell_at(*report["goal_m"]) == tuple(report["goal"])


def test_a_visitor_cannot_read_a_server_file_or_take_the_machine(client, tmp_path, room):
    room.save(tmp_path / "secret.yaml")
    (tmp_path / "ask.yaml").write_text(f"image: {tmp_path / 'secret.pgm'}\nresolution: 0.05\n")
    room.save(tmp_path / "room.npz")
    SemanticMap(np.ones((1500, 1500), np.uint8)).save(tmp_path / "wide.npz")
    for name, options, cause in (
        ("ask.yaml", None, "is missing"),
        ("room.npz", {"samples": 64}, "up to 16 samples"),
        ("room.npz", {"preset": "paper", "resample": 50}, "gives a visitor 10,000"),
        ("wide.npz", {"framing": "fit", "epsilon": 4, "samples": 16}, "MB of memory"),
        ("room.npz", {"checkpoint": "elsewhere"}, "no setting called"),
    ):
        with pytest.raises(AppError, match=cause):
            client.predict([handle_file(tmp_path / name)], "bed", options, api_name="/imagine")


def test_an_ambiguous_file_takes_its_layout_as_an_option(client, ambiguous):
    with pytest.raises(AppError, match="mp3d"):
        client.predict([handle_file(ambiguous)], "couch", {"policy": "nearest"}, api_name="/navigate")
    options = {"policy": "nearest", "layout": "mp3d", "position": [60, 60]}
    assert client.predict([handle_file(ambiguous)], "couch", options, api_name="/navigate")["success"]


def test_a_visitor_cannot_ask_a_language_model(page, owners_llm):
    tab = Tab(page, "knowledge")
    expect(tab("[data-page=ask]")).to_be_hidden()
    tab("form").evaluate("form => form.querySelector('[data-do=extract]').onclick()")
    expect(tab.status).to_contain_text("switched off in this public app")
    assert not owners_llm.keys


def test_one_visitors_work_does_not_reach_another(page, browser, address, tmp_path):
    tab = quick(page)
    tab.field("Seed").fill("77")
    tab.imagine()
    with visiting(browser, address) as other:
        assert [each.saved_settings(tmp_path)["seed"] for each in (tab, Tab(other, "imagine"))] == [77, OPENING.seed]


def test_a_sweep_and_a_recording_come_out_of_the_same_budget(page, tmp_path):
    tab = Tab(page, "compare")
    tab.do("stop")
    tab("[data-seeds]").fill("200")
    tab.do("sweep")
    expect(tab("[data-progress]")).to_contain_text(re.compile("That takes [\\d,]+ network calls"))
    recording = Recording.load(shipped("assets", "habitat-episode.json.gz"))
    shot = recording.lanes[0].shots[0]
    tab = Tab(page, "navigate")
    for change, cause in (
        ({"path": [[1, 2]] * 3_000_000}, "MB of memory"),
        ({"map": pack(np.zeros((2000, 2000)))}, "up to 1,500 cells"),
    ):
        replace(recording, lanes=[Lane("default", [shot | change])]).save(tmp_path / "large.json.gz")
        tab.upload(tmp_path / "large.json.gz")
        expect(tab.status).to_contain_text(cause)


@pytest.mark.parametrize(("leaver", "visitor"), [("page", "192.0.2.1"), ("client", "192.0.2.2")])
def test_work_stops_when_its_client_has_gone(browser, server, tmp_path, room, leaver, visitor):
    """The run is 9,600 network calls, which is over a minute of a processor's time."""
    room.save(tmp_path / "room.npz")
    headers = {"X-Forwarded-For": visitor}
    request = "[handle_file('room.npz')], 'bed', {'samples': 16, 'steps': 600}, api_name='/imagine'"
    call = f"from gradio_client import *; Client({server.address!r}, headers={headers}).predict({request})"

    def used_s(after_s=0):
        time.sleep(after_s)
        return sum(server.process.cpu_times()[:2])

    with ExitStack() as present:
        if leaver == "page":
            page = present.enter_context(visiting(browser, server.address, extra_http_headers=headers))
            quick(page, 16, 600).do("run")
        else:
            present.callback(present.enter_context(subprocess.Popen([sys.executable, "-c", call], cwd=tmp_path)).kill)
        before = used_s()
        assert any(used_s(0.2) > before + 3 for _ in range(600))
    left = used_s()
    while -used_s() + used_s(1) > 0.05:
        assert used_s() < left + 10


def test_it_works_behind_a_proxy_that_strips_a_prefix(browser, tmp_path, monkeypatch, request):
    if (nginx := shutil.which("nginx")) is None:
        pytest.skip("nginx is not on the PATH")
    monkeypatch.setenv("GRADIO_ROOT_PATH", "/demo")
    request.addfinalizer((running := ExitStack()).close)
    server, port = running.enter_context(serving("--public")), free_port()
    folders = "".join(f"{name}_temp_path {tmp_path};" for name in ("client_body", "proxy", "fastcgi", "uwsgi", "scgi"))
    (tmp_path / "nginx.conf").write_text(
        f"daemon off; master_process off; pid {tmp_path}/pid; events {{}} http {{ access_log off; {folders}"
        f"server {{ listen 127.0.0.1:{port}; location /demo/ {{ proxy_pass {server.address}/;"
        "proxy_set_header Host $http_host; proxy_set_header X-Forwarded-For $proxy_add_x_forwarded_for; } } }"
    )
    with subprocess.Popen([nginx, "-e", "stderr", "-c", tmp_path / "nginx.conf"]) as proxy, ExitStack() as stack:
        stack.callback(proxy.kill)
        while proxy.poll() is None and not is_listening(port):
            time.sleep(0.05)
        page = stack.enter_context(visiting(browser, f"http://127.0.0.1:{port}/demo/"))
        tab = quick(page)
        tab.imagine()
        tab.upload(tab.save("map.npz", tmp_path))
        expect(tab.chosen("Example homes")).to_have_text("dar-map.npz")
        expect(Tab(page, "knowledge")(".dar-heatmap .hm")).to_be_visible()
