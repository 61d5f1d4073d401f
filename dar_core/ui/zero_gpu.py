"""On a ZeroGPU Space, a GPU is lent only to a function that is marked for it, and only while that runs."""

import copy
from collections.abc import Callable

from dar_core.maps.grid import Cell
from dar_core.maps.semantic_map import SemanticMap
from dar_core.reasoning.reasoner import Reasoner
from dar_core.reasoning.result import Result
from dar_core.reasoning.settings import Settings


def on_borrowed_gpu(shared: Reasoner) -> Callable[..., Result]:
    """`reason`, on a copy of the network. It is 10 MB, so moving it costs less than keeping it there would."""
    import spaces

    @spaces.GPU
    def reason(seen: SemanticMap, target: str, position: Cell | None, settings: Settings) -> Result:
        return Reasoner(copy.deepcopy(shared.network), shared.matrix).reason(seen, target, position, settings)

    return reason
