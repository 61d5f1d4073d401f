"""`dar figure`: pictures for a paper. docs/figures.md remakes the paper's own with them."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option, Typer

from dar_core.commands.figure_options import Caption, Layers, Legend, Look, LookName
from dar_core.commands.options import (
    CellSize,
    Checkpoint,
    Device,
    Floor,
    Layout,
    Matrix,
    Overwrite,
    model_files,
    parse_cell,
    vocabulary_of,
)
from dar_core.errors import InputError
from dar_core.outputs import Outputs

if TYPE_CHECKING:
    from dar_core.drawing.items import Panel
    from dar_core.maps.semantic_map import SemanticMap
    from dar_core.maps.vocabulary import Vocabulary
    from dar_core.reasoning.reasoner import Reasoner
    from dar_core.reasoning.settings import Settings

figure = Typer(help="Draw a figure, as SVG, PDF or PNG.", no_args_is_help=True)

Out = Annotated[Path, Option(help="A .svg, .pdf or .png file.")]
Seen = Annotated[Path | None, Argument(metavar="[MAP]", help="A partly seen map. Default: nothing has been seen.")]
Target = Annotated[str, Option(help="What to look for.")]
Seed = Annotated[int, Option(min=0, max=2**31)]
Columns = Annotated[int | None, Option(min=1, help="Panels in a row. Default: whatever fits.")]
_RECIPE = "A preset with any changes, such as paper-short:local_bias=0."
Run = Annotated[str, Option(help=_RECIPE)]
Runs = Annotated[list[str] | None, Option(metavar="[TITLE=]RUN", help=f"{_RECIPE} Repeat for more.")]
_BIASES = [
    "No bias=default:global_bias=0,local_bias=0",
    "Global=default:local_bias=0",
    "Local=default:global_bias=0",
    "Both=default",
]
_SHOWN_PATCHES = 0.25


@dataclass
class _Sheet:
    """A figure to be written. It reads the maps, so that it knows which files must not be overwritten."""

    out: Path
    look: LookName
    legend: bool
    caption: str | None
    overwrite: bool
    checkpoint: Path | None = None

    def __post_init__(self) -> None:
        self.vocabulary: Vocabulary = vocabulary_of(self.checkpoint)
        self.inputs: list[Path] = []

    def read(self, path: Path | None, floor: str | None, cell_m: float | None, layout: str | None) -> "SemanticMap":
        import numpy as np

        from dar_core.maps.map_file import MapFile
        from dar_core.maps.semantic_map import SemanticMap
        from dar_core.maps.vocabulary import UNKNOWN

        if path is None:
            return SemanticMap(np.full((8, 8), UNKNOWN), vocabulary=self.vocabulary)
        opened = MapFile.read(path, self.vocabulary, cell_m, layout=layout)
        self.inputs += opened.sources
        return opened.floor(floor)

    def claim(self, panels: int, matrix: Path | None = None) -> None:
        """Refuse whatever is wrong, before the work is done."""
        from dar_core.drawing.saving import FIGURES, check_figure

        check_figure(panels, self.caption or "")
        self._outputs = Outputs("figure", [*self.inputs, *model_files(self.checkpoint, matrix)], self.overwrite)
        self._outputs.claim(self.out, *FIGURES)

    def reasoner(self, panels: int, matrix: Path | None, device: str | None) -> "Reasoner":
        self.claim(panels, matrix)
        from dar_core.reasoning.reasoner import Reasoner

        return Reasoner.load(self.checkpoint, matrix, device)

    def write(self, panels: Sequence["Panel"], columns: int | None, carried: "SemanticMap | None" = None) -> None:
        from dar_core.drawing.saving import save_panels

        with self._outputs.writing(self.out) as draft:
            caption = self.caption or ""
            save_panels(panels, draft, self.vocabulary, self.look.value, self.legend, caption, columns, carried=carried)
        print(f"Wrote {self.out}.")


def _runs(named: Iterable[str], seed: int) -> list[tuple[str, "Settings"]]:
    """Each has one sample, unless it says otherwise."""
    from dar_core.reasoning.settings import Settings

    parts = (each.split("=", 1) if "=" in each.partition(":")[0] else (each, each) for each in named)
    return [(title, Settings.named(recipe, seed=seed, samples=1)) for title, recipe in parts]


@figure.command("map")
def maps(
    files: Annotated[list[Path], Argument(metavar="MAP...", help="Whole or partly seen, in any format.")],
    out: Out,
    columns: Columns = None,
    layers: Layers = None,
    look: Look = LookName.plan,
    legend: Legend = True,
    caption: Caption = None,
    floor: Floor = None,
    cell_m: CellSize = None,
    layout: Layout = None,
    checkpoint: Checkpoint = None,
    overwrite: Overwrite = False,
) -> None:
    """Maps as they are."""
    from dar_core.drawing.panels import checked_layers, map_panel

    sheet, shown = _Sheet(out, look, legend, caption, overwrite, checkpoint), checked_layers(layers)
    homes = [sheet.read(path, floor, cell_m, layout) for path in files]
    sheet.claim(len(homes))
    panels = [map_panel(home, path.stem if homes[1:] else "", shown) for path, home in zip(files, homes)]
    sheet.write([replace(panel, apart=True) for panel in panels], columns, None if homes[1:] else homes[0])


@figure.command()
def compare(
    out: Out,
    target: Target,
    map_file: Seen = None,
    run: Runs = None,
    seed: Seed = 0,
    seeds: Annotated[int, Option(min=1, max=16, help="How many seeds, a row each.")] = 1,
    noise: Annotated[
        str | None, Option(metavar="CLASS", help="Also show where this class's initial noise is biased.")
    ] = None,
    columns: Columns = None,
    layers: Layers = "target",
    look: Look = LookName.plan,
    legend: Legend = True,
    caption: Caption = None,
    floor: Floor = None,
    cell_m: CellSize = None,
    layout: Layout = None,
    checkpoint: Checkpoint = None,
    matrix: Matrix = None,
    device: Device = None,
    overwrite: Overwrite = False,
) -> None:
    """Runs side by side, from the same seeds. By default: no bias, global, local and both."""
    from dar_core.drawing.panels import bias_panel, checked_layers, result_panel

    sheet, shown = _Sheet(out, look, legend, caption, overwrite, checkpoint), checked_layers(layers)
    seen, runs = sheet.read(map_file, floor, cell_m, layout), _runs(run or _BIASES, seed)
    reasoner = sheet.reasoner(len(runs) * seeds * (1 + bool(noise)), matrix, device)
    causes, panels, label = [], [], reasoner.vocabulary.label(noise) if noise else 0
    for row in range(seeds):
        plainest = None
        for name, first in runs:
            settings = replace(first, seed=first.seed + row)
            title = f"{name}, seed {settings.seed}" if seeds > 1 else name
            result = reasoner.reason(reasoner.padded(seen, settings)[0], target, settings=settings)
            if noise:
                causes.append(bias_panel(reasoner, result, label, f"{title}: the noise of {noise}"))
            panels.append(result_panel(result, title, shown, against=(plainest := plainest or result)))
    sheet.write(causes + panels, columns or (len(runs) if len(runs) > 1 and (noise or seeds > 1) else None))


@figure.command()
def steps(
    out: Out,
    target: Target,
    map_file: Seen = None,
    run: Runs = None,
    seed: Seed = 0,
    count: Annotated[int, Option(min=2, max=12, help="How many steps to show.")] = 5,
    predicted: Annotated[bool, Option(help="Under each x_t, show the x_0 that is predicted from it.")] = True,
    layers: Layers = "target",
    look: Look = LookName.plan,
    legend: Legend = True,
    caption: Caption = None,
    floor: Floor = None,
    cell_m: CellSize = None,
    layout: Layout = None,
    checkpoint: Checkpoint = None,
    matrix: Matrix = None,
    device: Device = None,
    overwrite: Overwrite = False,
) -> None:
    """A strip of denoising steps for each run, which ends in its result."""
    from dar_core.drawing.panels import checked_layers, map_panel, result_panel, step_panels

    sheet, shown = _Sheet(out, look, legend, caption, overwrite, checkpoint), checked_layers(layers)
    seen, runs = sheet.read(map_file, floor, cell_m, layout), _runs(run or ["Result=default"], seed)
    reasoner = sheet.reasoner(len(runs) * (count + 1) * (1 + predicted), matrix, device)
    rows = []
    for title, settings in runs:
        padded, _ = reasoner.padded(seen, settings)
        noisy, guesses, result = step_panels(reasoner.stream(padded, target, settings=settings), count)
        end = result_panel(result, title, shown)
        rows += [[*noisy, map_panel(padded, "Seen", ())], [*guesses, end]] if predicted else [[*noisy, end]]
    if len({len(row) for row in rows}) > 1:
        raise InputError(f"One of the runs has fewer than {count} steps. Give --count {min(map(len, rows)) - 1}.")
    sheet.write([panel for row in rows for panel in row], len(rows[0]))


@figure.command()
def stages(
    map_file: Annotated[Path, Argument(metavar="MAP", help="A partly seen map.")],
    out: Out,
    target: Target,
    run: Run = "paper-short",
    seed: Seed = 0,
    layers: Layers = "target,path,agent,goal",
    look: Look = LookName.plan,
    legend: Legend = True,
    caption: Caption = None,
    floor: Floor = None,
    cell_m: CellSize = None,
    layout: Layout = None,
    checkpoint: Checkpoint = None,
    matrix: Matrix = None,
    device: Device = None,
    overwrite: Overwrite = False,
) -> None:
    """The method from end to end: crop, rescale, pad, predict at the frontiers, bias, denoise, and choose a goal."""
    from dar_core.drawing.panels import (
        bias_panel,
        checked_layers,
        frontier_items,
        map_panel,
        result_panel,
        stage_panels,
    )

    sheet, shown = _Sheet(out, look, legend, caption, overwrite, checkpoint), checked_layers(layers)
    seen, ((_, settings),) = sheet.read(map_file, floor, cell_m, layout), _runs([run], seed)
    reasoner = sheet.reasoner(8, matrix, device)
    padded, _ = reasoner.padded(seen, settings)
    leading = reasoner.target(target).leading
    result = reasoner.reason(padded, target, settings=settings)
    frontiers = map_panel(padded, "Predictions at the frontiers", ())
    later = [
        replace(frontiers, items=[*frontiers.items, *frontier_items(result)]),
        bias_panel(reasoner, result, leading, f"Bias in the noise of {reasoner.vocabulary.classes[leading]}"),
        result_panel(result, "Denoised", ()),
        result_panel(result, "Long-term goal", shown),
    ]
    earlier = stage_panels(padded, result.canvas)
    sheet.write(earlier + [replace(panel, bounds=earlier[0].bounds) for panel in later], 4)


@figure.command()
def masked(
    homes: Annotated[list[Path], Argument(metavar="HOME...", help="Whole maps.")],
    out: Out,
    run: Run = "default:global_bias=0,local_bias=0",
    seed: Seed = 0,
    look: Look = LookName.plan,
    legend: Legend = True,
    caption: Caption = None,
    floor: Floor = None,
    cell_m: CellSize = None,
    layout: Layout = None,
    checkpoint: Checkpoint = None,
    matrix: Matrix = None,
    device: Device = None,
    overwrite: Overwrite = False,
) -> None:
    """For each home, a quarter of its patches, what is made of them, and the truth."""
    import numpy as np

    from dar_core.drawing.items import Home, placed
    from dar_core.drawing.panels import map_panel
    from dar_core.homes.views import patch_view, squared

    sheet, ((_, settings),) = _Sheet(out, look, legend, caption, overwrite, checkpoint), _runs([run], seed)
    wholes = [sheet.read(path, floor, cell_m, layout).as_whole() for path in homes]
    reasoner, rng, panels = sheet.reasoner(3 * len(homes), matrix, device), np.random.default_rng(seed), list["Panel"]()
    for whole in wholes:
        patches = patch_view(rng, truth := squared(whole), _SHOWN_PATCHES)
        middle = truth.shape[0] // 2, truth.shape[1] // 2
        samples = reasoner.complete(patches, reasoner.vocabulary.objects[0], middle, settings)
        (top, left), (bottom, right), spare = truth.origin, truth.to_global(truth.shape), truth.shape[0] / 30
        given, bounds = map_panel(patches, "Masked input"), (top - spare, left - spare, bottom + spare, right + spare)
        made = Home(samples[0], "imagined", placed(truth.origin), patches.labels)
        row = given, replace(given, title="Result", items=[made]), map_panel(truth, "Truth")
        panels += [
            replace(panel, bounds=bounds, cut_out=True, title=panel.title * (whole is wholes[0])) for panel in row
        ]
    sheet.write(panels, 3)


@figure.command()
def episode(
    source: Annotated[Path, Argument(metavar="HOME|RECORDING", help="A whole map, or a .json.gz recording.")],
    out: Out,
    target: Annotated[str | None, Option(help="What to look for. A recording has its own.")] = None,
    policy: Annotated[list[str] | None, Option(help="As for `dar navigate`. Repeat for a row each.")] = None,
    start: Annotated[str | None, Option(metavar="ROW,COL", help="Default: the seed picks one.")] = None,
    heading: Annotated[float, Option(help="Degrees from the +row axis toward +col.")] = 0.0,
    seed: Seed = 0,
    moments: Annotated[int, Option(min=1, max=8, help="Panels for each policy. The last is the end.")] = 1,
    layers: Layers = None,
    look: Look = LookName.plan,
    legend: Legend = True,
    caption: Caption = None,
    floor: Floor = None,
    cell_m: CellSize = None,
    layout: Layout = None,
    checkpoint: Checkpoint = None,
    matrix: Matrix = None,
    device: Device = None,
    overwrite: Overwrite = False,
) -> None:
    """An episode's trail, and what was imagined on the way."""
    from dar_core.drawing.episodes import recording_panels
    from dar_core.drawing.panels import checked_layers
    from dar_core.methods import methods_in
    from dar_core.navigation.episode import stream_episode
    from dar_core.navigation.policies import POLICIES, make_policy
    from dar_core.navigation.recording import Recording
    from dar_core.worlds.episode_spec import EpisodeSpec

    sheet, shown = _Sheet(out, look, legend, caption, overwrite, checkpoint), checked_layers(layers)
    if source.suffix.lower() in (".gz", ".json"):
        if target or policy or start or heading or seed:
            raise InputError("A recording has its own target, policies, start and seed.")
        recording, sheet.inputs = Recording.load(source), [source]
        sheet.claim(len(recording.lanes) * moments)
    elif not target:
        raise InputError("Give --target, or a recording.")
    else:
        names = policy or ["default"]
        spec = EpisodeSpec(
            sheet.read(source, floor, cell_m, layout), target, parse_cell(start) if start else None, heading, seed
        )
        own, reasoner = methods_in(names, POLICIES), sheet.reasoner(len(names) * moments, matrix, device)
        worlds = [spec.open(None, shaded=True) for _ in names]
        policies = [make_policy(name, world, lambda: reasoner, seed, True, own) for name, world in zip(names, worlds)]
        recording = Recording.of(worlds[0], names)
        for lane, world, chosen in zip(recording.lanes, worlds, policies):
            for record in stream_episode(world, chosen):
                lane.add(record)
    sheet.vocabulary = recording.vocabulary
    sheet.write(recording_panels(recording, shown, moments), moments if moments > 1 else None)
