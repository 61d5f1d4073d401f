"""Versioned JSON files."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from dar_core.errors import InputError

_MAX_BYTES = 8 * 2**20


def read_document(path: str | Path, kind: str, version: int) -> dict[str, Any]:
    """The fields of a JSON object of this kind and of this version or an earlier one."""
    path = Path(path)
    if not path.is_file():
        raise InputError(f"Cannot load {path.name}: there is no such file.")
    if path.stat().st_size > _MAX_BYTES:
        raise InputError(f"Cannot load {path.name}: the limit for a {kind} file is {_MAX_BYTES >> 20} MB.")
    try:
        fields = json.loads(path.read_bytes())
    except (ValueError, RecursionError) as error:
        raise InputError(f"Cannot load {path.name}: it is not valid JSON ({error}).") from None
    if not isinstance(fields, dict) or fields.pop("format", f"dar-{kind}") != f"dar-{kind}":
        raise InputError(f"Cannot load {path.name}: it is not a {kind} file.")
    if (found := fields.pop("version", version)) not in range(1, version + 1):
        raise InputError(
            f"Cannot load {path.name}: it has format version {found!r}, and this release reads up to {version}."
        )
    return fields


def write_document(path: str | Path, kind: str, version: int, fields: Mapping[str, Any]) -> None:
    text = json.dumps({"format": f"dar-{kind}", "version": version, **fields}, indent=1, ensure_ascii=False)
    Path(path).write_text(text + "\n", encoding="utf-8")
