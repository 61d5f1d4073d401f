"""`dar bench knowledge`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from dar_core.commands.bench.running import Benchmark, Restart, Seed, by_name
from dar_core.commands.options import Checkpoint, Device, Layout, model_files


def knowledge(
    homes: Annotated[list[Path], Argument(help="Whole maps, or folders of them.")],
    matrix: Annotated[list[Path] | None, Option(help="Another matrix to score. Repeat for more.")] = None,
    views: Annotated[int, Option(min=1, help="Walks, and masks, for each home.")] = 20,
    seed: Seed = 0,
    out: Annotated[Path, Option(help="The folder for results.")] = Path("runs/knowledge"),
    layout: Layout = None,
    overwrite: Restart = False,
    checkpoint: Checkpoint = None,
    device: Device = None,
) -> None:
    """Score matrices at frontiers and under Table II's protocol, beside the shipped ones and a baseline."""
    from dar_core.evaluation.benchmarks.knowledge import report
    from dar_core.evaluation.benchmarks.model import Model
    from dar_core.evaluation.measures.network_odds import expecting
    from dar_core.knowledge.defaults import shipped_matrices
    from dar_core.knowledge.matrix import KnowledgeMatrix
    from dar_core.reasoning.settings import Settings

    model = Model.of(checkpoint, None, device, [], layout)
    bench = Benchmark("knowledge", out, overwrite, [*(matrix or ()), *model_files(checkpoint, None)])
    maps = {name: model.home(path) for name, path in bench.maps(homes, model.file).items()}
    bench.outputs()
    reasoner, rule = model.reasoner(), Settings().rule
    vocabulary = reasoner.vocabulary
    own = {name: KnowledgeMatrix.load(path).in_terms_of(vocabulary) for name, path in by_name(matrix or ()).items()}
    matrices = (shipped_matrices(vocabulary) or {"The checkpoint's": reasoner.matrix}) | own
    markdown, rows = report(maps, matrices, rule, expecting(reasoner, rule.zone_m), views, seed)
    bench.conditions = {"seed": seed, "views": views, **model.conditions()}
    bench.publish(markdown, rows=rows)


def words(
    homes: Annotated[list[Path], Argument(help="Whole maps that list their things, or folders of them.")],
    matrix: Annotated[list[Path] | None, Option(help="A matrix with words of its own. Repeat for more.")] = None,
    out: Annotated[Path, Option(help="The folder for results.")] = Path("runs/words"),
    layout: Layout = None,
    overwrite: Restart = False,
    checkpoint: Checkpoint = None,
) -> None:
    """Rank the places to look for things with no class in fully mapped homes, beside a search blind to the word."""
    from dar_core.evaluation.benchmarks.model import Model
    from dar_core.evaluation.benchmarks.words import measure, report
    from dar_core.knowledge.matrix import KnowledgeMatrix

    model = Model.of(checkpoint, None, None, [], layout)
    bench = Benchmark("words", out, overwrite, [*(matrix or ()), *model_files(checkpoint, None)])
    maps = {name: model.home(path) for name, path in bench.maps(homes, model.file).items()}
    bench.outputs()
    own = {name: model.reasoner().knowing(KnowledgeMatrix.load(path)) for name, path in by_name(matrix or ()).items()}
    rows = measure(maps, {"Shipped table": model.reasoner(), **own})
    bench.publish(report(rows), rows=rows)
