"""What a benchmark or a training run depends on, so that it resumes only when all of that is the same."""

import hashlib
import json
from collections.abc import Iterable, Mapping
from functools import cache
from pathlib import Path
from typing import Any

CODE = "the package's code"
Fingerprint = dict[str, Any]  # each thing's name in plain words, and its value or its digest
_DIGEST = "sha256:"


def digest(*parts: bytes) -> str:
    summed = hashlib.sha256()
    for part in parts:
        summed.update(hashlib.sha256(part).digest())
    return _DIGEST + summed.hexdigest()[:24]


def file_digest(*paths: Path) -> str:
    """Of the contents alone. A missing file is skipped."""
    summed = hashlib.sha256()
    for path in filter(Path.is_file, paths):
        with path.open("rb") as file:
            while block := file.read(1 << 20):
                summed.update(block)
        summed.update(b"\0")
    return _DIGEST + summed.hexdigest()[:24]


def fingerprint(options: Mapping[str, Any], files: Mapping[str, Iterable[Path]] | None = None) -> Fingerprint:
    """The options as JSON holds them, each named group of files by its contents, and the code."""
    contents = {name: file_digest(*paths) for name, paths in (files or {}).items()}
    return {**json.loads(json.dumps(options)), **contents, CODE: _code()}


def changes(was: Fingerprint, now: Fingerprint) -> list[str]:
    """What differs, among the things that both name."""
    was = {CODE: None, **was}  # an earlier release kept no digest of its code
    return [
        f"{name} has changed" if str(now[name]).startswith(_DIGEST) else f"{name} was {was[name]}, and is {now[name]}"
        for name in now
        if name in was and was[name] != now[name]
    ]


@cache
def _code() -> str:
    return file_digest(*sorted(Path(__file__).parent.rglob("*.py")))
