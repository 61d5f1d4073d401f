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
    for number, line in enumerate(lines, 1):
        filled = [cell for cell in line if cell]
        if len(filled) == 2 and (note := _NOTES.get(spelling(filled[0]))):
            fields[note] = _number(filled[1])
        elif not any(_number(cell) is not None for cell in filled):
            header = line if len(filled) > 1 and not any(fields[name] for name in RELATIONS) else header
        elif header and len(filled) > 1:
            _add_row(fields, dict(enumerate(header)), line, number)
    if (fields.pop("version", VERSION) or VERSION) > VERSION:
        raise InputError("it has a later format version than this release reads.")
    if "classes" not in fields:
        raise InputError("no table was found. It needs a row of class names, then a row of scores for each class.")
    return fields


def _add_row(fields: dict[str, Any], header: dict[int, str], line: list[str], number: int) -> None:
    words = {index: cell for index, cell in enumerate(line) if cell and _number(cell) is None}
    columns = {spelling(name): name for name in header.values() if name}
    relations = [spelling(word) for word in words.values() if spelling(word) in RELATIONS] or RELATIONS
    named = [index for index, word in words.items() if spelling(word) in columns]
    if not named:
        raise InputError(f"line {number} names no class that is in the header ({', '.join(words.values())}).")
    row = columns[spelling(line[named[0]])]
    scores = {}
    for index, name in header.items():
        cell = line[index] if index < len(line) else ""
        if name and index != named[0] and spelling(cell) not in RELATIONS:
            if (score := _number(cell)) is None:
                raise InputError(f"line {number} has {cell!r} under {name}, where a score should be.")
            if name in scores:
                raise InputError(f"the header has {name} twice.")
            scores[name] = score
    fields.setdefault("classes", list(scores))
    for relation in relations:
        if fields[relation].setdefault(row, scores) != scores:
            raise InputError(f"line {number} gives {row} a second, different row of {relation} scores.")
