"""`dar bench knowledge`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from dar_core.commands.bench.running import Seed, publish


def knowledge(
    homes: Annotated[list[Path], Argument(help="Whole maps.")],
    matrix: Annotated[list[Path] | None, Option(help="Another matrix to score. Repeat for more.")] = None,
    views: Annotated[int, Option(min=1, help="Walks, and masks, for each home.")] = 20,
    seed: Seed = 0,
    out: Annotated[Path, Option(help="The folder for results.")] = Path("runs/knowledge"),
) -> None:
    """Score matrices at frontiers and under Table II's protocol, beside the shipped ones and a baseline."""
    from dar_core.evaluation.knowledge import report
    from dar_core.knowledge.matrix import KnowledgeMatrix
    from dar_core.maps.semantic_map import SemanticMap
    from dar_core.resources import shipped

    maps = [SemanticMap.load(path) for path in homes]
    files = {"Shipped": shipped("assets", "knowledge.json"), "Counted": shipped("assets", "knowledge-counted.json")}
    files |= {path.name: path for path in matrix or ()}
    matrices = {name: KnowledgeMatrix.load(path).in_terms_of(maps[0].vocabulary) for name, path in files.items()}
    publish(out, report(maps, matrices, views, seed))
