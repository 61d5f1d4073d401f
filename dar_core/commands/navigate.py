"""`dar navigate`."""

import json
import sys
from dataclasses import asdict
from functools import cache
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from dar_core.commands import options
from dar_core.commands.options import parse_cell
from dar_core.errors import InputError
from dar_core.methods import methods_in
from dar_core.outputs import Outputs


def navigate(
    home: Annotated[Path, Argument(help="A whole map, or a Habitat episode file (.json.gz).")],
    target: Annotated[
        str | None, Option(help="What to find: a class or any word. A Habitat episode has its own.")
    ] = None,
    start: Annotated[str | None, Option(metavar="ROW,COL", help="Default: the seed picks one.")] = None,
    heading: Annotated[float, Option(help="Degrees from the +row axis toward +col.")] = 0.0,
    policy: Annotated[
        str, Option(help="default, paper, nearest, size, gain, oracle, or your own file.py:Name.")
    ] = "default",
    predictor: options.Predictor = None,
    guidance: options.Guidance = None,
    seed: Annotated[int, Option(min=0, max=2**31)] = 0,
    floor: options.Floor = None,
    cell_m: options.CellSize = None,
    layout: options.Layout = None,
    faults: options.SensorFaults = None,
    record: Annotated[Path | None, Option(help="A .json.gz recording that the Navigate tab replays.")] = None,
    video: Annotated[Path | None, Option(help="An .mp4 of the episode.")] = None,
    habitat: options.InHabitat = False,
    episode: Annotated[int, Option(min=0, help="Which episode of a Habitat file.")] = 0,
    scenes: options.Scenes = None,
    habitat_python: options.HabitatPython = None,
    habitat_gpu: options.HabitatGpu = None,
    detector: options.Detector = None,
    checkpoint: options.Checkpoint = None,
    matrix: options.Matrix = None,
    device: options.Device = None,
    as_json: options.AsJson = False,
    overwrite: options.Overwrite = False,
) -> None:
    """Run one episode. A failed episode is a result, and still exits 0."""
    from dar_core.drawing.video import save_video
    from dar_core.homes.things import thing_names
    from dar_core.maps.map_file import MapFile
    from dar_core.navigation import waste
    from dar_core.navigation.episode import Outcome, stream_episode
    from dar_core.navigation.policies import POLICIES, ReasoningPolicy, make_policy
    from dar_core.navigation.recording import Recording
    from dar_core.reasoning.reasoner import Reasoner
    from dar_core.worlds.episode_spec import EpisodeSpec
    from dar_core.worlds.faults import Faults
    from dar_core.worlds.findable import findable
    from dar_core.worlds.habitat.episodes import read_episodes
    from dar_core.worlds.habitat.world import HabitatWorld
    from dar_core.worlds.world import World

    own, added = methods_in([policy], POLICIES), options.named_methods(predictor, guidance)
    setup, watched = options.habitat_setup(habitat_python, habitat_gpu, detector), bool(record or video)
    vocabulary = options.vocabulary_of(checkpoint)

    @cache
    def reasoner() -> Reasoner:
        return Reasoner.load(checkpoint, matrix, device).with_methods(*added)

    world: World
    if home.suffix.lower() in (".gz", ".json"):
        if start or heading or faults or floor or cell_m or layout:
            raise InputError("A Habitat episode has its own scene, start and sensors. Pick one with --episode.")
        episodes = read_episodes(home, scenes)
        if episode >= len(episodes):
            raise InputError(f"{home.name} has episodes 0 to {len(episodes) - 1}.")
        listed = episodes[episode].searching_for(target) if target else episodes[episode]
        world, notes = HabitatWorld(listed, setup, vocabulary), []
        inputs = [home, *episodes[episode].files]
    else:
        if episode or scenes or (detector and not habitat):
            raise InputError("--episode and --scenes are for a Habitat episode file, and --detector is for Habitat.")
        opened = MapFile.read(home, vocabulary, cell_m, layout=layout)
        whole, notes, inputs = opened.floor(floor), opened.notes, opened.sources
        if not target:
            raise InputError(f"Give --target. This home has: {', '.join([*whole.objects, *thing_names(whole)])}.")
        if target not in whole.objects:
            whole, target = findable(whole, target, reasoner().lexicon)
        spec = EpisodeSpec(whole, target, parse_cell(start) if start else None, heading, seed, Faults.parse(faults))
        world = spec.open(setup if habitat else None, shaded=watched)
    outputs = Outputs("navigate", [*inputs, *options.model_files(checkpoint, matrix)], overwrite)
    outputs.claim(record, ".gz")
    outputs.claim(video, ".mp4")
    if isinstance(world, HabitatWorld):
        print(f"Found {setup.describe()}.", file=sys.stderr)

    chosen = make_policy(policy, world, reasoner, seed, watched, own)
    if added and not isinstance(chosen, ReasoningPolicy):
        raise InputError(f"The policy {policy} imagines nothing, so --predictor and --guidance would not act.")
    recording = Recording.of(world, [policy])
    for outcome in stream_episode(world, chosen):
        if watched:
            recording.lanes[0].add(outcome)
    assert isinstance(outcome, Outcome)
    if record:
        with outputs.writing(record) as draft:
            recording.save(draft)
    if video:
        with outputs.writing(video) as draft:
            save_video(recording, draft)
    notes = [*notes, *outcome.notes]
    if as_json:
        print(json.dumps({"target": world.target, "policy": policy, **asdict(outcome), "notes": notes}))
    else:
        print(f"Found the {world.target}." if outcome.success else f"Failed: {outcome.cause}.")
        print(f"SPL {outcome.spl:.2f}: {outcome.walked_m:.1f} m for {outcome.shortest_m:.1f} m, {outcome.steps} steps.")
        print(waste.describe(outcome.waste_m))
        print(f"Distance to success {outcome.dts:.2f} m. Success is stopping {outcome.rule}.", *notes, sep="\n")
