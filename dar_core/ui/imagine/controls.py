"""The controls that the page makes, one for every field of `Settings`."""

from dataclasses import asdict, fields
from typing import get_args

from dar_core.maps.packing import Json
from dar_core.reasoning.settings import LIMITS, PRESETS, Settings
from dar_core.ui.hosting import Limits

_PRESET_TITLES = {"default": "Default", "paper-short": "Paper, short", "paper": "Paper, full"}
_SWITCHES = {  # what it does, the amount's name, its slider's range, and where it rests while switched off
    "global_bias": ("Tilts the noise toward the target, until one has formed.", "Strength", (0.1, 4, 0.1), 1),
    "local_bias": ("Tilts each frontier toward what common sense expects.", "Strength", (0.1, 4, 0.1), 1),
    "resample": ("Repeats steps to fit the seen part better. Slower.", "Repeats", (2, 10, 1), 2),
}
_NUMBERS = "seed", "samples", "steps", "radius_m"
_TITLES = {  # where a field's own name would not do
    "resample": "Resampling",
    "radius_m": "Body radius, m",
    "jump": "Resampling's jump",
    "sustain_bias": "Bias every step's noise",
    "stop_bias": "Stop each bias at one object",
    "order": "Solver's order",
    "small_boost": "Boost for small furniture",
    "windows": "Most windows a side",
    "close_home": "Keep the home on the canvas",
    "eta": "η (0 is DDIM)",
    "spacing": "Spacing of steps",
    "show_seen": "Show the network the seen map",
    "epsilon": "ε, the framing's margin",
    "zone_m": "Frontier zone, m",
    "base_rate": "Frontier base rate",
    "distance": "Distance to an object",
    "fall_off_m": "Fall-off, m",
    "zero_diagonal": "Zero the matrix's diagonal",
    "discount_seen": "Discount seen furniture",
    "least_confidence": "Least chance to predict",
    "finish": "Finish the samples",
}


def controls(limits: Limits) -> Json:
    """The recipes; the settings that are always on show; and the rest, which are folded away."""
    described = {field.name: _described(field.name, field.type, limits) for field in fields(Settings)}
    return {
        "presets": [{"title": _PRESET_TITLES.get(name, name), "settings": asdict(s)} for name, s in PRESETS.items()],
        "switches": [
            described.pop(name) | dict(zip(("meaning", "amount", "slider", "resting"), rest))
            for name, rest in _SWITCHES.items()
        ],
        "numbers": [described.pop(name) for name in _NUMBERS],
        "more": list(described.values()),
    }


def _described(name: str, kind: object, limits: Limits) -> Json:
    named = {"name": name, "title": _TITLES.get(name, name.replace("_", " ").capitalize())}
    if name not in LIMITS:
        return named | {"options": get_args(kind) or (False, True)}
    low, high = LIMITS[name]
    return named | {"min": low, "max": min(high, limits.samples) if name == "samples" else high, "whole": kind is int}
