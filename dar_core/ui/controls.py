"""The target and the settings."""

import json
from collections.abc import Callable, Mapping
from dataclasses import asdict, replace
from typing import Any

import gradio as gr

from dar_core.errors import InputError
from dar_core.maps.vocabulary import Vocabulary
from dar_core.reasoning.settings import LIMITS, PRESETS, Settings
from dar_core.ui.widgets import QUIET, keep_values

_PRESET_NAMES = {"Default": "default", "Paper, short": "paper-short", "Paper, full": "paper"}
_SWITCHED = {  # label, what it does, the slider's range, and where it rests while switched off
    "global_bias": ("Global bias", "Tilts the noise toward the target, so more of it is imagined.", (0.1, 4, 0.1), 1),
    "local_bias": ("Local bias", "Tilts each frontier toward what common sense expects there.", (0.1, 4, 0.1), 1),
    "resample": ("Resampling", "Repeats stretches of steps to fit the seen part better. Slower.", (2, 10, 1), 2),
}
Values = Mapping[Any, Any]


class Controls:
    """Builds the components in place. `read` and `show` convert between their values and `Settings`."""

    def __init__(self, vocabulary: Vocabulary, target: str) -> None:
        first = Settings()
        self._rest = gr.Textbox(_as_text(first), elem_classes="dar-mailbox")  # for the fields that have no control
        with gr.Row(elem_classes="dar-fields"):
            self.target = gr.Dropdown(
                list(vocabulary.objects), value=target, label="Target", min_width=80, filterable=False
            )
            self._preset = gr.Dropdown(
                list(_PRESET_NAMES.items()), value="default", label="Recipe", min_width=80, filterable=False
            )
        with gr.Row(elem_classes="dar-buttons"):
            self.run = gr.Button("Imagine", variant="primary", scale=3, min_width=80, elem_id="dar-run")
            self.stop = gr.Button("Stop", scale=1, min_width=60, elem_id="dar-stop")
        self._switches, self._amounts = {}, {}
        for name, (label, meaning, (low, high, step), resting) in _SWITCHED.items():
            amount = getattr(first, name)
            with gr.Column(elem_classes="dar-switch", elem_id=f"dar-{name}", min_width=0):
                self._switches[name] = gr.Checkbox(bool(amount), label=label, info=meaning, container=False)
                what = "Repeats" if name == "resample" else "Strength"
                self._amounts[name] = gr.Slider(low, high, amount or resting, step=step, label=what, buttons=[])
            self._amounts[name].input(None, js="() => true", outputs=self._switches[name])
        with gr.Row(elem_classes="dar-fields"):
            self._numbers = {
                name: gr.Number(getattr(first, name), label=name.capitalize(), min_width=50, step=1)
                for name in ("seed", "samples", "steps")
            }
        fields = [self._rest, *self._switches.values(), *self._amounts.values(), *self._numbers.values()]
        self.inputs = {self.target, *fields}
        self.outputs = [self.target, self._preset, *fields]
        keep_values("settings", self.outputs)
        self._preset.input(self._choose, [self._preset, self._numbers["seed"]], self.outputs, **QUIET)

    def read(self, values: Values) -> Settings:
        amounts = {
            name: values[slider] if values[self._switches[name]] else 0 for name, slider in self._amounts.items()
        }
        numbers = {name: values[box] for name, box in self._numbers.items()}
        return Settings().changed(json.loads(values[self._rest]) | amounts | numbers)

    def show(self, settings: Settings) -> dict[Any, Any]:
        updates: dict[Any, Any] = {box: getattr(settings, name) for name, box in self._numbers.items()}
        for name, slider in self._amounts.items():
            updates[self._switches[name]] = bool(amount := getattr(settings, name))
            if amount:
                low, high, _ = _SWITCHED[name][2]
                updates[slider] = gr.update(value=amount, minimum=min(low, amount), maximum=max(high, amount))
        paper = "paper" if settings.steps > PRESETS["paper-short"].steps else "paper-short"
        return {**updates, self._rest: _as_text(settings), self._preset: "default" if settings.show_seen else paper}

    def restored(self, kept: list[Any]) -> dict[Any, Any]:
        """From the values that the page kept. A slider that is switched off goes back to where it was too."""
        values = dict(zip(self.outputs, kept))
        return values | self.show(self.read(values))

    def estimate_with(self, seconds: Callable[[Settings], float]) -> None:
        """Keep a long run's expected time on the button."""

        def label(values: Values) -> str:
            try:
                wait = seconds(self.read(values))
            except InputError:
                return "Imagine"
            if wait < 3:
                return "Imagine"
            return f"Imagine (about {wait:.0f} s)" if wait < 100 else f"Imagine (about {wait / 60:.0f} min)"

        changes: list[Any] = [self._switches["resample"], self._amounts["resample"], *self._numbers.values()]
        gr.on([each.change for each in changes], label, self.inputs, self.run, trigger_mode="always_last", **QUIET)

    def _choose(self, preset: str, seed: float | None) -> dict[Any, Any]:
        low, high = LIMITS["seed"]
        return self.show(replace(PRESETS[preset], seed=int(min(max(seed or 0, low), high))))


def _as_text(settings: Settings) -> str:
    return json.dumps(asdict(settings))
