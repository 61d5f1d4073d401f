"""Everything that decides a run, apart from the map, the target and the weights."""

import json
import numbers
from collections.abc import Mapping
from dataclasses import asdict, dataclass, fields, replace
from typing import Any, Literal, get_args, get_origin

from dar_core.diffusion.schedule import COOL_BELOW, Schedule, repaint_schedule
from dar_core.errors import InputError
from dar_core.knowledge.prediction import PAPER, BaseRate, Rule
from dar_core.knowledge.surroundings import Distance

# The belief is read from the steps above this share of the schedule, by `show_seen`. A network that is not shown
# the seen map learns of it only through RePaint, and so later.
_BELIEF_ABOVE = {True: 0.8, False: 0.5}
_SCHEDULE = Schedule()
_HOW_TO_IMAGINE = (
    *("samples", "steps", "global_bias", "local_bias", "stop_bias", "order", "small_boost"),
    *("show_seen", "framing", "windows", "close_home", "goal_rule", "finish"),
)
RULE = {name: value for name, value in asdict(PAPER).items() if name != "zone_m"}  # at the paper's values
PLAIN: dict[str, Any] = RULE | {"stop_bias": False, "order": 1, "small_boost": 0.0, "windows": 1, "close_home": False}
LIMITS: dict[str, tuple[float, float]] = {
    "seed": (0, 2**53),
    "samples": (1, 64),
    "steps": (1, 2000),
    "global_bias": (0, 10),
    "local_bias": (0, 10),
    "resample": (0, 50),
    "jump": (1, 100),
    "bias_spread": (0.1, 3),
    "eta": (0, 1),
    "temperature": (0, 1.5),
    "small_boost": (0, 3),
    "windows": (1, 8),
    "epsilon": (1, 4),
    "zone_m": (0.5, 16),
    "fall_off_m": (0.1, 10),
    "discount_seen": (0, 1),
    "least_confidence": (0, 1),
    "radius_m": (0, 1),
}


@dataclass(frozen=True)
class Settings:
    """`Settings()` is the default and `Settings.paper()` the paper's recipe. docs/method.md explains each field."""

    seed: int = 0
    samples: int = 4
    steps: int = 10
    global_bias: float = 1.0  # 0 is off; 1 is the calibrated amount
    local_bias: float = 1.0
    resample: int = 0  # times that each stretch of `jump` steps is denoised; 0 is off, and so in effect is 1
    jump: int = 4
    bias_spread: float = 1.0  # standard deviation of the target channel's initial noise, under global bias
    sustain_bias: bool = True  # False biases the initial noise alone, which a stochastic sampler soon forgets
    stop_bias: bool = True  # each bias draws one object of the right size; False keeps pushing, as in the paper
    eta: float = 1.0
    order: Literal[1, 2] = 2  # of the solver
    small_boost: float = 0.75  # added to small furniture's logits in the later steps
    temperature: float = 0.5  # scales the noise that the later steps inject
    spacing: Literal["even", "focused"] = "focused"
    show_seen: bool = True  # give the network the seen map as an input, besides RePaint
    framing: Literal["window", "fit"] = "window"
    windows: int = 6  # under "window", the most along each side of the canvas
    close_home: bool = True  # the canvas's rim is outside
    epsilon: float = 1.2  # under "fit", the canvas's side over the seen part's
    zone_m: float = 3.0  # under "window", the side of a frontier's zone
    base_rate: BaseRate = "network"  # weighs M·f_s; "network" takes one more call, "none" is the paper's
    distance: Distance = "sight"  # from a frontier to an object
    fall_off_m: float = 1.0  # f_s is exp(-distance / fall_off_m)
    zero_diagonal: bool = True  # so that a chair does not simply predict another chair
    discount_seen: float = 0.5  # furniture is this much less likely right beside one of its kind
    least_confidence: float = 0.08  # with less, a frontier's prediction is "nothing here"
    goal_rule: Literal["expected cost", "imagined target"] = "expected cost"
    finish: bool = True  # False stops once the belief has been read
    radius_m: float = 0.18  # of the body that the path is planned for

    def __post_init__(self) -> None:
        for field in fields(self):
            object.__setattr__(self, field.name, _checked(field.name, field.type, getattr(self, field.name)))

    @classmethod
    def paper(cls, **changes: Any) -> "Settings":
        """One sample, 500 steps, and jumps of 10 repeated 10 times: 4,910 network calls."""
        recipe = cls(
            samples=1,
            steps=500,
            global_bias=1.0,
            local_bias=1.0,
            resample=10,
            jump=10,
            eta=1.0,
            temperature=1.0,
            spacing="even",
            show_seen=False,
            framing="fit",
            goal_rule="imagined target",
            **PLAIN,
        )
        return replace(recipe, **changes)

    @classmethod
    def paper_short(cls, **changes: Any) -> "Settings":
        """The paper's recipe with 50 steps, and jumps of 5 repeated 3 times: 140 network calls."""
        return replace(cls.paper(steps=50, jump=5, resample=3), **changes)

    @classmethod
    def navigation(cls, **changes: Any) -> "Settings":
        """What an episode uses: only the early steps, from which the belief is read."""
        return replace(
            cls(samples=1, steps=8, finish=False, base_rate="counted", windows=1, close_home=False), **changes
        )

    @classmethod
    def glance(cls, **changes: Any) -> "Settings":
        """A belief and a goal from one unbiased network call."""
        return replace(cls.navigation(steps=1, global_bias=0, local_bias=0), **changes)

    def at_a_glance(self) -> "Settings":
        """`glance`, for the same seed, body and knowledge."""
        glance = Settings.glance()
        return replace(self, **{name: getattr(glance, name) for name in _HOW_TO_IMAGINE}).effective()

    @classmethod
    def named(cls, name: str, **unless_named: Any) -> "Settings":
        """A preset, with any changes after a colon, as in "paper-short:steps=20,local_bias=0"."""
        preset, changes = split_name(name)
        if preset not in PRESETS:
            raise InputError(f"Unknown preset {preset!r}. Choose one of: {', '.join(PRESETS)}.")
        return PRESETS[preset].changed(unless_named | changes)

    @property
    def rule(self) -> Rule:
        """How each frontier's class is predicted."""
        return Rule(**{field.name: getattr(self, field.name) for field in fields(Rule)})

    def belief_cut(self, length: int) -> float:
        """The lowest timestep that the belief is read from, in a schedule of this length."""
        return _BELIEF_ABOVE[self.show_seen] * length

    def timesteps(self, schedule: Schedule) -> list[int]:
        """Those that a run passes through, jumps included."""
        return repaint_schedule(self._descent(schedule), self.jump, self.resample)

    def _descent(self, schedule: Schedule) -> list[int]:
        return [
            t
            for t in schedule.timesteps(self.steps, self.spacing)
            if self.finish or t >= self.belief_cut(schedule.length)
        ]

    @property
    def inert(self) -> dict[str, str]:
        """The fields that cannot act, given the others, and what each needs."""
        descent = self._descent(_SCHEDULE)
        moves, resamples = len(descent) > 1, self.resample > 1
        late = [t for t in descent if t < self.belief_cut(_SCHEDULE.length)]
        needs = {
            "windows": (self.framing == "window", 'framing="window"'),
            "order": (len(descent) > 2, "a run of three steps or more"),
            "small_boost": (bool(late), "a run that goes on after the belief is read"),
            "stop_bias": (
                moves and self.global_bias + self.local_bias > 0 and self.sustain_bias,
                "a sustained bias, and a run of two steps or more",
            ),
            "epsilon": (self.framing == "fit", 'framing="fit"'),
            "zone_m": (self.framing == "window", 'framing="window"'),
            "least_confidence": (self.base_rate != "none", "a base rate"),
            "bias_spread": (self.global_bias > 0, "global_bias above 0"),
            "spacing": (self.steps > 1, "two steps or more"),
            "eta": (moves, "a run of two steps or more"),
            "resample": (moves, "a run of two steps or more"),
            "jump": (
                resamples and self.jump < len(descent),
                f"resample of 2 or more, and to be shorter than the run's {len(descent)} steps",
            ),
            "sustain_bias": (
                moves and self.global_bias + self.local_bias > 0 and (self.eta > 0 or resamples),
                "a bias, and a step or a jump that injects noise",
            ),
            "temperature": (
                self.eta > 0 and descent[-1] < COOL_BELOW * _SCHEDULE.length,
                f"eta above 0, and a run that goes on below {COOL_BELOW:.0%} of the schedule",
            ),
        }
        return {name: need for name, (acts, need) in needs.items() if not acts}

    def effective(self, inert: Mapping[str, str] | None = None) -> "Settings":
        """The same run, with every field that cannot act at its preset's value."""
        changes = {name: getattr(self._presets[0], name) for name in self._idle(inert)}
        if "jump" in changes and self.resample > 1:  # one that is too long is as long as it can be
            changes["jump"] = max(len(self._descent(_SCHEDULE)) - 1, 1)
        settings = replace(self, **changes)
        return settings.effective(inert) if settings != self else self

    def check(self, inert: Mapping[str, str] | None = None) -> None:
        """Refuse a field that was changed and cannot act. `inert` names more that cannot."""
        for name, need in self._idle(inert).items():
            raise InputError(f"{name}={getattr(self, name)!r} would do nothing here: it needs {need}.")

    def _idle(self, inert: Mapping[str, str] | None) -> dict[str, str]:
        return {
            name: need
            for name, need in {**self.inert, **(inert or {})}.items()
            if getattr(self, name) not in [getattr(preset, name) for preset in self._presets]
        }

    @property
    def _presets(self) -> list["Settings"]:
        """Those that these settings may have come from."""
        ours = [PRESETS["default"], _NAVIGATION]
        return (
            ours if self.show_seen and self.framing == "window" else [*ours, PRESETS["paper-short"], PRESETS["paper"]]
        )

    def changed(self, changes: dict[str, Any]) -> "Settings":
        if strangers := changes.keys() - {field.name for field in fields(self)}:
            raise InputError(f"there is no setting called {min(strangers)!r}.")
        return replace(self, **changes)


def split_name(name: str) -> tuple[str, dict[str, Any]]:
    """What comes before the colon, and the changes after it. Values are JSON."""
    kind, _, listed = name.partition(":")
    try:
        return kind, {key: json.loads(value) for key, value in (part.split("=") for part in listed.split(",") if part)}
    except ValueError:
        raise InputError(f"Cannot read {name!r}. Changes follow a colon, as in default:steps=8,local_bias=0.") from None


def _checked(name: str, kind: Any, value: Any) -> Any:
    if get_origin(kind) is Literal or kind is bool:
        choices = get_args(kind) or (False, True)
        if value not in choices:
            raise InputError(f"{name} must be {' or '.join(map(repr, choices))}, not {value!r}.")
        return choices[choices.index(value)]
    low, high = LIMITS[name]
    if not isinstance(value, numbers.Real) or not low <= value <= high or kind(value) != value:  # type: ignore[operator]
        raise InputError(f"{name} must be a {'whole ' * (kind is int)}number from {low:,} to {high:,}, not {value!r}.")
    return kind(value)


PRESETS = {"default": Settings(), "paper-short": Settings.paper_short(), "paper": Settings.paper()}
_NAVIGATION = Settings.navigation()
