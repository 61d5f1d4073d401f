"""The named endpoints for `gradio_client`. docs/hosting.md describes them."""

import copy
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

import gradio as gr

from dar_core.drawing.saving import save_figure
from dar_core.errors import InputError
from dar_core.maps.packing import Json
from dar_core.maps.semantic_map import SemanticMap
from dar_core.navigation.episode import Outcome, stream_episode
from dar_core.reasoning.packing import summary
from dar_core.reasoning.reasoner import Reasoner
from dar_core.reasoning.result import Result
from dar_core.reasoning.settings import Settings
from dar_core.ui.budget import Budgets
from dar_core.ui.gradio_adapter import current_client, offer_file
from dar_core.ui.jobs import Job, Stopped, release_memory
from dar_core.ui.navigate.live import episode_mb, episode_seed
from dar_core.ui.routes import budget_of
from dar_core.ui.tabs import Services
from dar_core.ui.uploads import compact, open_map
from dar_core.worlds.findable import findable
from dar_core.worlds.simulator import Simulator

Reason = Callable[[SemanticMap, str, Settings], Result]

_AT_ONCE = 8
_MAP_OPTIONS = ("position", "position_m", "floor", "cell_m", "layout")


@contextmanager
def _report_errors() -> Iterator[None]:
    try:
        yield
    except (InputError, Stopped) as error:
        raise gr.Error(str(error), print_exception=False) from None


def on_borrowed_gpu(shared: Reasoner) -> Reason:
    """ZeroGPU lends a GPU to a marked function while it runs. The network is 10 MB, so a copy goes there each time."""
    import spaces

    @spaces.GPU
    def reason(seen: SemanticMap, target: str, settings: Settings) -> Result:
        with _report_errors():  # only a gr.Error comes back from the GPU's process with its message
            borrowed = Reasoner(copy.deepcopy(shared.network), shared.matrix)
            borrowed.scorer = shared.scorer
            return borrowed.reason(seen, target, None, settings)

    return reason


class Endpoints:
    def __init__(self, services: Services, budgets: Budgets, on_gpu: Reason | None) -> None:
        self._services, self._budgets, self._on_gpu = services, budgets, on_gpu
        with gr.Group(visible=False):
            inputs: list[Any] = [
                gr.File(label="files", file_count="multiple"),
                gr.Textbox(label="target"),
                gr.JSON(label="options"),
            ]
            report = gr.JSON(label="report")
            self._picture, self._completed = gr.File(label="picture"), gr.File(label="completed")
            never = gr.Button()
        never.click(self.imagine, inputs, [report, self._picture, self._completed], concurrency_limit=_AT_ONCE)
        never.click(self.navigate, inputs, report, concurrency_limit=_AT_ONCE)

    def imagine(self, files: list[str], target: str, options: Json | None = None) -> tuple[Json, str, str]:
        """Complete a partly seen map, and choose where to look for the target."""
        with self._job(files) as job:
            given, rest = self._map(job, options)
            settings = Settings.named(str(rest.pop("preset", "default"))).changed(rest)
            reasoner, target = self._services.reasoner_for(job), target or ""
            padded, _ = reasoner.padded(self._services.hosting.check_map(compact(given)), settings)
            if on_gpu := self._on_gpu:
                result = reasoner.elsewhere(
                    lambda: on_gpu(padded, target, reasoner.allowed(settings).effective()), padded, settings
                )
            else:
                result = reasoner.reason(padded, target, None, settings)
            (folder := job.folder / "made").mkdir()
            save_figure(result, picture := folder / "picture.png", caption=result.explanation)
            result.sample().save(completed := folder / "completed.npz")
            return summary(result), offer_file(self._picture, picture), offer_file(self._completed, completed)

    def navigate(self, files: list[str], target: str, options: Json | None = None) -> Json:
        """Run one episode in a whole home, in the built-in simulator."""
        with self._job(files) as job:
            home, rest = self._map(job, options)
            policy, seed = rest.pop("policy", "default"), episode_seed(rest.pop("seed", 0))
            policies = list(self._services.policies)
            if rest or policy not in policies:
                raise InputError(f"The options are {', '.join(_MAP_OPTIONS)}, seed, and policy: {', '.join(policies)}.")
            job.hold(episode_mb(self._services.hosting.check_map(home)))
            job.build(home)
            reasoner = self._services.reasoner_for(job)
            home, target = findable(home, target or "", reasoner.lexicon)
            world = Simulator(home, target, home.position, seed=seed, shaded=False)
            steps = stream_episode(world, self._services.policy(policy, world, reasoner, seed))
            while not isinstance(outcome := next(steps), Outcome):
                job.check()
            return {"target": world.target, "policy": policy, **asdict(outcome)}

    @contextmanager
    def _job(self, files: list[str] | None) -> Iterator[Job]:
        request, is_there = current_client()
        with _report_errors(), Job(budget_of(request, self._budgets), is_there) as job:
            job.callback(release_memory)
            for path in map(Path, files or ()):
                with path.open("rb") as file:
                    job.receive(path.name, file)
            yield job

    def _map(self, job: Job, options: Json | None) -> tuple[SemanticMap, Json]:
        """The map, and the options that are not about it."""
        if not isinstance(options, dict | None):
            raise InputError("options must be a JSON object.")
        rest = dict(options or {})
        position, position_m, floor, cell_m, layout = (rest.pop(name, None) for name in _MAP_OPTIONS)
        if not isinstance(cell_m, int | float | None) or not isinstance(layout, str | None):
            raise InputError("cell_m must be a number, and layout a word.")
        seen = open_map(job, self._services.vocabulary, cell_m, layout).floor(floor)
        try:
            position = seen.cell_at(*position_m) if position_m else position
        except TypeError:
            raise InputError("position_m must be [x, y].") from None
        return replace(seen, position=position or seen.position), rest
