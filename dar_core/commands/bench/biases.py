"""`dar bench biases`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from dar_core.commands import options
from dar_core.commands.bench.running import CORES, Benchmark, Out, Ray, Restart, Seed, Workers


def biases(
    maps: Annotated[list[Path], Argument(help="Maps, or folders of them. One named HOME_TARGET.npz has that target.")],
    out: Out = Path("runs/biases"),
    preset: options.PresetName = options.PresetName.default,
    draws: Annotated[int, Option(min=1, max=64, help="Independent noises for each map.")] = 32,
    views: Annotated[int, Option(min=1, help="Targets, and walks of a whole home, for each other map.")] = 6,
    strength: Annotated[float, Option(min=0, max=10)] = 1.0,
    sustain: Annotated[bool, Option(help="Without it, only the initial noise is biased.")] = True,
    stop: Annotated[bool, Option(help="Without it, a bias keeps pushing after its object has formed.")] = True,
    seed: Seed = 0,
    workers: Workers = CORES,
    ray: Ray = None,
    predictor: options.Predictor = None,
    guidance: options.Guidance = None,
    layout: options.Layout = None,
    overwrite: Restart = False,
    checkpoint: options.Checkpoint = None,
    matrix: options.Matrix = None,
    device: options.Device = None,
) -> None:
    """Measure what each bias does, against the same noise with no bias."""
    from dataclasses import asdict, replace

    from dar_core.evaluation.benchmarks.biases import BiasCase, measure, named_target, report
    from dar_core.evaluation.benchmarks.model import Model
    from dar_core.reasoning.settings import PRESETS

    model = Model.of(checkpoint, matrix, device, options.named_methods(predictor, guidance), layout)
    bench = Benchmark("biases", out, overwrite, options.model_files(checkpoint, matrix))
    settings = replace(PRESETS[preset.value], samples=draws, seed=seed, sustain_bias=sustain)
    settings = replace(settings, stop_bias=settings.stop_bias and stop)
    cases = {
        f"{name} {number}": BiasCase(name.removesuffix(path.suffix), path, number, settings, strength, model)
        for name, path in bench.maps(maps, model.file, whole=False).items()
        for number in range(1 if named_target(path, model.reasoner().vocabulary) else views)
    }
    bench.conditions = {**model.conditions(), "strength": strength, **asdict(settings)}
    bench.depends_on(model.methods)
    rows = bench.measure(cases, measure, workers, ray)
    bench.publish(report(rows), rows=rows)
