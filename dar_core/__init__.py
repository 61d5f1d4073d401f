"""Diffusion as Reasoning: imagine the rest of a partly seen home, and choose where to walk."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from dar_core.drawable import Drawable

if TYPE_CHECKING:
    from dar_core.diffusion.sampler import Transition
    from dar_core.drawing.saving import save_figure
    from dar_core.errors import InputError
    from dar_core.knowledge.lexicon import UnknownWord
    from dar_core.knowledge.words import Word
    from dar_core.maps.semantic_map import SemanticMap
    from dar_core.navigation.episode import run_episode
    from dar_core.navigation.mapper import Mapper
    from dar_core.navigation.policies import make_policy
    from dar_core.navigation.situation import Decision, GoalPolicy, Situation
    from dar_core.reasoning.conditioning import Conditioning
    from dar_core.reasoning.guidance import GuidanceTerm
    from dar_core.reasoning.predictors import DiffusionPredictor, MapPredictor, Prediction
    from dar_core.reasoning.reasoner import Reasoner
    from dar_core.reasoning.result import Result
    from dar_core.reasoning.settings import Settings
    from dar_core.worlds.camera import Camera
    from dar_core.worlds.simulator import Simulator
    from dar_core.worlds.world import Observation, Pose

__all__ = [
    "Camera",
    "Conditioning",
    "Decision",
    "DiffusionPredictor",
    "GoalPolicy",
    "GuidanceTerm",
    "InputError",
    "MapPredictor",
    "Mapper",
    "Observation",
    "Pose",
    "Prediction",
    "Reasoner",
    "Result",
    "SemanticMap",
    "Settings",
    "Simulator",
    "Situation",
    "Transition",
    "UnknownWord",
    "Word",
    "make_policy",
    "run_episode",
    "save_figure",
]

_MODULES = {
    **dict.fromkeys(("Decision", "GoalPolicy", "Situation"), "navigation.situation"),
    **dict.fromkeys(("DiffusionPredictor", "MapPredictor", "Prediction"), "reasoning.predictors"),
    **dict.fromkeys(("Observation", "Pose"), "worlds.world"),
    "Conditioning": "reasoning.conditioning",
    "GuidanceTerm": "reasoning.guidance",
    "Transition": "diffusion.sampler",
    "make_policy": "navigation.policies",
    "run_episode": "navigation.episode",
    "save_figure": "drawing.saving",
    "Simulator": "worlds.simulator",
    "Camera": "worlds.camera",
    "Mapper": "navigation.mapper",
    "InputError": "errors",
    "UnknownWord": "knowledge.lexicon",
    "Word": "knowledge.words",
    "Reasoner": "reasoning.reasoner",
    "Result": "reasoning.result",
    "SemanticMap": "maps.semantic_map",
    "Settings": "reasoning.settings",
}
Drawable.as_png = lambda thing: import_module("dar_core.drawing.saving").as_png(thing)


def __getattr__(name: str) -> Any:
    """Import on first use, so that `dar --help` does not wait for PyTorch."""
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_MODULES[name]}"), name)
