"""`dar fit-scorer`."""

from pathlib import Path
from typing import Annotated

from typer import Option

from dar_core.commands import options
from dar_core.outputs import Outputs

_HELD_OUT = 5  # one home in this many


def fit_scorer(
    out: Annotated[
        Path | None, Option(help="Default: scorer.json beside the --checkpoint, which then uses it; or else here.")
    ] = None,
    homes: Annotated[int, Option(min=_HELD_OUT, help="How many homes to search. Each takes about two seconds.")] = 100,
    home: Annotated[list[Path] | None, Option(help="A whole home to mix in. Repeat for more.")] = None,
    seed: Annotated[int, Option(min=0, max=2**20)] = 0,
    layout: options.Layout = None,
    checkpoint: options.Checkpoint = None,
    matrix: options.Matrix = None,
    device: options.Device = None,
    overwrite: options.Overwrite = False,
) -> None:
    """Fit the goal rule's scorer to what is truly behind each frontier of generated homes."""
    import numpy as np
    from rich.console import Console
    from rich.progress import track

    from dar_core.evaluation.benchmarks.model import Model
    from dar_core.reasoning.scorer import scorer_path, shipped_scorer
    from dar_core.training import scorer_fitting as fitting
    from dar_core.training.walks import draw_home

    model, out = Model.of(checkpoint, matrix, device, [], layout), out or scorer_path(checkpoint or Path())
    reasoner, given = model.reasoner(), [model.home(path) for path in home or ()]
    reads = [
        *options.model_files(checkpoint, matrix),
        *(each for path in home or () for each in model.file(path).sources),
    ]
    (outputs := Outputs("fit-scorer", reads, overwrite)).claim(out, ".json")
    fitted: list[fitting.Choice] = []
    held_out: list[fitting.Choice] = []
    for index in track(range(homes), "Searching", console=Console(stderr=True), transient=True):
        rng = np.random.default_rng([seed, index])
        drawn = draw_home(rng, reasoner.vocabulary, given)
        (fitted if index % _HELD_OUT else held_out).extend(fitting.choices_in(rng, drawn, reasoner))
    mixed = f", with {', '.join(path.stem for path in home)} mixed in" if home else ""
    scorer = fitting.fit_scorer(fitted, f"{len(fitted)} choices in generated homes{mixed}; seed {seed}.")
    with outputs.writing(out) as draft:
        scorer.save(draft)
    if held_out:
        rivals = scorer.weights, shipped_scorer().weights, [0.0] * len(scorer.weights)
        new, old, even = (fitting.log_loss(weights, held_out) for weights in rivals)
        print(f"Log-loss on {len(held_out)} held-out choices: {new:.3f}. Shipped: {old:.3f}. Even odds: {even:.3f}.")
    print(f"Wrote {out}.")
