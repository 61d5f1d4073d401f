"""Whether strangers can reach the app, and what they may ask of it."""

import ipaddress
import math
import os
from dataclasses import dataclass

from dar_core.errors import InputError
from dar_core.maps.formats.common import MAX_FILE_MB, MAX_SIDE
from dar_core.maps.semantic_map import SemanticMap

AT_HOME = "Run DAR Explorer on your own machine for more."


@dataclass(frozen=True)
class Limits:
    upload_mb: int = MAX_FILE_MB
    side: int = MAX_SIDE  # of a map, in cells
    finest_m: float = 0.0
    samples: float = math.inf
    windows: float = math.inf  # along each side of a canvas
    calls: float = math.inf  # of the network, for one visitor; a step of four samples is four
    memory_mb: float = math.inf  # for all of one visitor's work at once
    keep_s: float = 600  # an idle episode, and the endpoints' files


PUBLIC_LIMITS = Limits(
    upload_mb=32, side=1500, finest_m=0.02, samples=16, windows=2, calls=10_000, memory_mb=400, keep_s=60
)


@dataclass(frozen=True)
class Hosting:
    host: str = "127.0.0.1"
    public: bool = False

    @classmethod
    def of(cls, host: str | None, public: bool) -> "Hosting":
        """A Space is public, and so is any address but loopback."""
        in_space = "SPACE_ID" in os.environ
        host = host or os.environ.get("GRADIO_SERVER_NAME") or ("0.0.0.0" if in_space else cls.host)
        shared = os.environ.get("GRADIO_SHARE", "").lower() == "true"
        return cls(host, public or in_space or shared or not _is_loopback(host))

    @property
    def limits(self) -> Limits:
        return PUBLIC_LIMITS if self.public else Limits()

    def check_map(self, seen: SemanticMap) -> SemanticMap:
        self.check_size(max(seen.shape), seen.cell_m)
        return seen

    def check_size(self, side: int, cell_m: float) -> None:
        limits = self.limits
        if self.public and (side > limits.side or cell_m < limits.finest_m):
            raise InputError(
                f"This public app takes maps of up to {limits.side:,} cells a side, "
                f"{100 * limits.finest_m:g} cm or wider. {AT_HOME}"
            )

    def refuse(self, what: str) -> None:
        if self.public:
            raise InputError(f"{what} is switched off in this public app. {AT_HOME}")


def _is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host.strip("[]")).is_loopback
    except ValueError:
        return host == "localhost"
