"""Goal policies by name: interchangeable answers to "where next?", under one mapper and one local planner."""

import numbers
from collections.abc import Callable, Iterable
from dataclasses import dataclass, fields, replace
from typing import TYPE_CHECKING

import numpy as np

from dar_core.errors import InputError
from dar_core.knowledge.words import Word
from dar_core.maps.grid import cells_of, nearest
from dar_core.maps.vocabulary import FLOOR
from dar_core.methods import Methods, find_method
from dar_core.navigation.frontier_rules import InformationGain, Nearest, Oracle, Size
from dar_core.navigation.situation import Decision, GoalPolicy, Situation, ask
from dar_core.planning.distance_field import DistanceField
from dar_core.planning.free_space import FreeSpace
from dar_core.reasoning.settings import Settings, split_name
from dar_core.worlds.world import World

if TYPE_CHECKING:
    from dar_core.reasoning.reasoner import Reasoner
    from dar_core.reasoning.result import Result

POLICIES = {
    "default": "DAR, our default",
    "paper": "DAR, the paper's rule (short)",
    "paper-timing": "DAR, the paper's rule and timing",
    "nearest": "Nearest frontier",
    "size": "Frontier size ÷ distance",
    "gain": "Information gain",
    "flat-belief": "Control: a flat belief",
    "floor-only": "Control: imagined floor alone",
    "true-layout": "Control: the true layout",
    "oracle": "Oracle (knows the way)",
}
RIVALS: dict[str, type[Nearest | Size | InformationGain]] = {"nearest": Nearest, "size": Size, "gain": InformationGain}
CONTROLS = "flat-belief", "floor-only", "true-layout"
_EXPLORER = Size(power=1, offset_m=1)  # chooses while there is too little, or nothing, to reason about
_EXPLORE_FIRST_M2 = {"default": 3.0, "paper": 10.0, "paper-timing": 10.0}


@dataclass
class ReasoningPolicy:
    """Diffusion as Reasoning. Until `explore_first_m2` of floor has been seen, it explores instead."""

    name: str
    reasoner: "Reasoner"
    settings: Settings
    explore_first_m2: float
    watchful: bool = True

    def choose(self, situation: Situation) -> Decision:
        seen = situation.seen
        if seen.area_m2(np.count_nonzero(seen.labels == FLOOR)) < self.explore_first_m2:
            return replace(_EXPLORER.choose(situation), why="Too little is known yet, so it explores.")
        settings = replace(self.settings, seed=self.settings.seed * 1000 + situation.step, radius_m=situation.radius_m)
        padded, _ = self.reasoner.padded(replace(seen, position=situation.position), settings)
        result = self.reasoner.reason(padded, situation.target, settings=settings)
        if result.goal is None and situation.options:
            why = "No frontier leads anywhere, so it looks into the gaps."
            return replace(_EXPLORER.choose(situation), why=why, result=result, fallback=True)
        return Decision(result.goal and seen.to_local(padded.to_global(result.goal)), result.explanation, result)


def policy_settings(name: str, seed: int = 0, watched: bool = False) -> tuple[Settings, float]:
    """A diffusion policy's settings, and the floor that it explores first."""
    kind, changes = split_name(name)
    if kind not in _EXPLORE_FIRST_M2:
        raise InputError(f"The policy {name!r} has no settings: only {', '.join(_EXPLORE_FIRST_M2)} do.")
    try:
        if "radius_m" in changes:
            raise InputError("radius_m is the simulated body's.")
        early_m2 = float(changes.pop("explore_first_m2", _EXPLORE_FIRST_M2[kind]))
        recipe = Settings.navigation(finish=watched) if kind == "default" else Settings.paper_short()
        return recipe.changed({"seed": seed, **changes}), early_m2
    except (TypeError, ValueError) as error:
        raise InputError(f"Cannot read the policy {name!r}: {error}") from None


def make_policy(
    name: str,
    world: World,
    reasoner: Callable[[], "Reasoner"],
    seed: int = 0,
    watched: bool = False,
    methods: Methods | None = None,
) -> GoalPolicy:
    """One of POLICIES or of `methods`. When `watched`, the default finishes each sample, which changes no goal.

    Changes follow a colon, as in "default:local_bias=0,explore_first_m2=0" or "size:power=0.5".
    A guidance term or a map predictor stands for the default policy with it.
    """
    method, rest = find_method(name, methods or {})
    if method and method.kind != "goal policy":
        return ReasoningPolicy(name, reasoner().with_methods(method), *policy_settings(f"default{rest}", seed, watched))
    if (kind := name.partition(":")[0]) in _EXPLORE_FIRST_M2:
        return ReasoningPolicy(name, reasoner(), *policy_settings(name, seed, watched), watchful=kind != "paper-timing")
    if name in CONTROLS:
        settings, early_m2 = policy_settings("default:global_bias=0,local_bias=0", seed)
        return ReasoningPolicy(name, _control(name, reasoner(), world), settings, early_m2)
    return Oracle(world) if name == "oracle" else map_policy(name, methods or {}, POLICIES)


def map_policy(name: str, methods: Methods, offered: Iterable[str] = RIVALS) -> GoalPolicy:
    """A policy that needs only the situation: a frontier rule, or a user's own."""
    method, rest = find_method(name, methods)
    if method and method.kind == "goal policy":
        policy: GoalPolicy = method.make(**split_name(rest)[1])
        if not hasattr(policy, "name"):
            policy.name = method.title
        return policy
    if (kind := name.partition(":")[0]) not in RIVALS:
        own = [key for key, each in methods.items() if each.kind == "goal policy"] or ["your own, as file.py:Name"]
        raise InputError(f"Unknown policy {name!r}. Choose one of: {', '.join([*offered, *own])}.")
    changes, known = split_name(name)[1], [field.name for field in fields(RIVALS[kind])]
    if not all(
        name in known and isinstance(to, numbers.Real) and 0.01 <= float(to) <= 20 for name, to in changes.items()
    ):
        raise InputError(
            f"The policy {kind} takes {' and '.join(known) + ', from 0.01 to 20' if known else 'no changes'}."
        )
    return RIVALS[kind](**changes)


def decided_by(policy: GoalPolicy, result: "Result") -> "Result":
    """The result with a policy's goal in place of its own. The path ends as near to it as the body can get."""
    seen, radius_m = result.seen, result.settings.radius_m
    if (seen.labels == seen.vocabulary.find(result.target)).any() and result.goal:
        return result  # as in an episode, no policy is asked once the target has been seen
    decision = ask(policy, Situation(seen, result.position, result.target, radius_m=radius_m))
    field = DistanceField(FreeSpace(seen, radius_m), result.position)
    path = field.path_to(nearest(cells_of(np.isfinite(field.times)), decision.goal)) if decision.goal else []
    why = decision.why or f"{policy.name} {'chose this goal' if decision.goal else 'has no goal'}."
    return replace(result, goal=decision.goal, path=path, explanation=" ".join([why, *result.notes]))


def _control(name: str, reasoner: "Reasoner", world: World) -> "Reasoner":
    from dar_core.navigation import controls  # it waits for PyTorch, which the frontier rules do not
    from dar_core.reasoning.predictors import DiffusionPredictor

    if not reasoner.vocabulary.find(world.target):
        reasoner = reasoner.knowing(reasoner.matrix.with_words(Word(world.target)))
    if name == "flat-belief":
        return reasoner.using(controls.FlatBelief())
    if name == "floor-only" and isinstance(reasoner.predictor, DiffusionPredictor):
        return reasoner.using(controls.FloorOnly(reasoner.predictor))
    if name == "true-layout" and world.truth:
        return reasoner.using(controls.TrueLayout(world.truth))
    raise InputError(f"{name} needs {'a diffusion model' if name == 'floor-only' else 'a map of the whole home'}.")
