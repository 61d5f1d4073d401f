"""Whether strangers can reach the app, and what they may ask of it."""

import ipaddress
import os
from dataclasses import dataclass

from dar_core.errors import InputError
from dar_core.maps.formats.common import MAX_FILE_MB
from dar_core.maps.semantic_map import SemanticMap
from dar_core.reasoning.reasoner import Reasoner
from dar_core.reasoning.settings import Settings

_SIDE, _FINEST_M, _SAMPLES, _CALLS, _UPLOAD_MB = 1500, 0.02, 16, 10_000, 32
_AT_HOME = "Run DAR Explorer on your own machine for more."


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
    def upload_mb(self) -> int:
        return _UPLOAD_MB if self.public else MAX_FILE_MB

    @property
    def memory_s(self) -> int:
        """How long uploads, and a closed page's results, are kept."""
        return 60 if self.public else 3600

    def check_map(self, seen: SemanticMap) -> SemanticMap:
        if self.public and (max(seen.shape) > _SIDE or seen.cell_m < _FINEST_M):
            raise InputError(
                f"This public app takes maps of up to {_SIDE} cells a side, {_FINEST_M} m or wider. {_AT_HOME}"
            )
        return seen

    def check_settings(self, reasoner: Reasoner, settings: Settings) -> Settings:
        if self.public and (settings.samples > _SAMPLES or reasoner.calls(settings) * settings.samples > _CALLS):
            raise InputError(
                f"This public app runs up to {_SAMPLES} samples, and {_CALLS:,} steps over all of them. {_AT_HOME}"
            )
        return settings

    def refuse(self, what: str) -> None:
        if self.public:
            raise InputError(f"{what} is switched off in this public app. {_AT_HOME}")


def _is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host.strip("[]")).is_loopback
    except ValueError:
        return host == "localhost"
