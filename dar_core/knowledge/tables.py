"""A matrix as a spreadsheet: a header of class names, then a row for each relation and class."""

import csv
import io
from pathlib import Path
from typing import Any

from dar_core.errors import InputError
from dar_core.maps.vocabulary import spelling

RELATIONS = ("semantic", "spatial")
VERSION = 1
_NOTES = {"version": "version", "spatialweight": "spatial_weight"}
_MAX_BYTES = 2**20


def as_text(cell: str) -> str:
    """Keep a spreadsheet from taking a name for a formula."""
    return f"'{cell}" if cell.startswith(("=", "+", "-", "@", "\t", "\r", "'")) else cell


def write_csv(path: Path, fields: dict[str, Any]) -> None:
    with path.open("w", newline="", encoding="utf-8-sig") as file:
        rows = csv.writer(file)
        rows.writerow(["relation", "predicted", *map(as_text, fields["classes"])])
        for relation in RELATIONS:
            rows.writerows([relation, as_text(name), *scores.values()] for name, scores in fields[relation].items())
        rows.writerows([["spatial_weight", fields["spatial_weight"]], ["version", VERSION]])


def read_csv(path: Path) -> dict[str, Any]:
    """Rows and columns may come in any order and case. A table with no relation column serves for both relations."""
    try:
        if path.stat().st_size > _MAX_BYTES:
            raise InputError("it is over the limit of 1 MB.")
        text = path.read_text(encoding="utf-8-sig")
        lines = csv.reader(io.StringIO(text), delimiter=max(";\t", key=text.count) if _is_split(text) else ",")
        return _fields([[cell.strip().removeprefix("'") for cell in line] for line in lines])
    except UnicodeDecodeError:
        raise InputError(f"Cannot load {path.name}: it is not UTF-8. Save it as 'CSV UTF-8'.") from None
    except (InputError, csv.Error, OSError) as error:
        raise InputError(f"Cannot load {path.name}: {error}") from None


def _is_split(text: str) -> bool:
    """Whether semicolons or tabs part the cells, in which case commas are decimal marks."""
    return 3 * max(map(text.count, ";\t")) > text.count(",")


def _number(cell: str) -> float | None:
    try:
        return float(cell.removesuffix("%").replace(",", ".")) / (100 if cell.endswith("%") else 1)
    except ValueError:
        return None


def _fields(lines: list[list[str]]) -> dict[str, Any]:
    fields: dict[str, Any] = {relation: {} for relation in RELATIONS}
    header: list[str] = []
    rows: dict[int, dict[int, str]] = {}
    for number, line in enumerate(lines, 1):
        values = [value for cell in line if (value := _number(cell)) is not None]
        notes = [_NOTES[spelling(cell)] for cell in line if spelling(cell) in _NOTES]
        if notes and values:
            fields[notes[0]] = values[0]
        elif values and header:
            rows[number] = dict(enumerate(line))
        elif not rows and sum(map(bool, line)) > 1:
            header = line
    if fields.pop("version", VERSION) > VERSION:
        raise InputError("it has a later format version than this release reads.")
    if not rows:
        raise InputError("no table was found. It needs a row of class names, then a row of scores for each class.")
    scored = {index for row in rows.values() for index, cell in row.items() if _number(cell) is not None}
    columns = {index: name for index, name in enumerate(header) if name and index in scored}
    if len({spelling(name) for name in columns.values()}) < len(columns):
        raise InputError("the header names a class twice.")
    for number, row in rows.items():
        _add_row(fields, columns, row, number)
    return {**fields, "classes": list(columns.values())}


def _add_row(fields: dict[str, Any], columns: dict[int, str], row: dict[int, str], number: int) -> None:
    words = [spelling(cell) for index, cell in row.items() if index not in columns]
    named = [name for name in columns.values() if spelling(name) in words]
    if len(named) != 1:
        raise InputError(f"line {number} must name one class from the header, but it names {len(named)}.")
    scores = {name: _number(row.get(index, "")) for index, name in columns.items()}
    for index, name in columns.items():
        if scores[name] is None:
            raise InputError(f"line {number} has {row.get(index, '')!r} under {name}, where a score should be.")
    for relation in [word for word in words if word in RELATIONS] or RELATIONS:
        if fields[relation].setdefault(named[0], scores) != scores:
            raise InputError(f"line {number} gives {named[0]} a second, different row of {relation} scores.")
