"""Sets of settings to run side by side from one seed."""

from collections.abc import Callable
from dataclasses import dataclass, replace

from dar_core.reasoning.settings import Settings


def paper_short_like(base: Settings) -> Settings:
    return Settings.paper_short(
        seed=base.seed, global_bias=base.global_bias, local_bias=base.local_bias, radius_m=base.radius_m
    )


def single_run(base: Settings) -> Settings:
    """One finished sample. The paper's recipe runs in its short form."""
    return replace(base, samples=1, finish=True) if base.show_seen else paper_short_like(base)


def _biases(base: Settings) -> dict[str, Settings]:
    """A bias that is switched off is compared at strength 1."""
    everywhere, in_zones = base.global_bias or 1, base.local_bias or 1
    strengths = {"No bias": (0, 0), "Global": (everywhere, 0), "Local": (0, in_zones), "Both": (everywhere, in_zones)}
    return {title: replace(base, global_bias=a, local_bias=b) for title, (a, b) in strengths.items()}


def _resampling(base: Settings) -> dict[str, Settings]:
    return {"No resampling": replace(base, resample=0), "Resampling": replace(base, resample=max(base.resample, 3))}


def _recipes(base: Settings) -> dict[str, Settings]:
    ours = Settings(samples=1, seed=base.seed, global_bias=base.global_bias, local_bias=base.local_bias)
    return {"Our default": base if base.show_seen else ours, "The paper's recipe, short": paper_short_like(base)}


@dataclass(frozen=True)
class Contrast:
    title: str
    vary: Callable[[Settings], dict[str, Settings]]

    def runs(self, base: Settings) -> dict[str, Settings]:
        """Titles and settings, the plainest first."""
        return self.vary(single_run(base))


CONTRASTS = {
    "biases": Contrast("Biases", _biases),
    "resampling": Contrast("Resampling", _resampling),
    "recipes": Contrast("Default and paper", _recipes),
}
