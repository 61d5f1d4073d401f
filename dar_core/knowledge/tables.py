"""A matrix as a spreadsheet: a header of class names, then a row for each relation and class, and for each word's."""

import csv
import io
from itertools import product
from pathlib import Path
from typing import Any

from dar_core.errors import InputError
from dar_core.maps.vocabulary import spelling

RELATIONS = ("semantic", "spatial")
VERSION = 2  # version 1 had no words
SEPARATORS = {".csv": ",", ".tsv": "\t"}
WORKBOOKS = (".xlsx", ".xls", ".xlsm", ".ods", ".numbers")
REMEDY = "Save it as 'CSV UTF-8'."
_LABELS = ("relation", "predicted")
_OF_WORDS = ("is", "near")  # the relations of a word's rows
_WORD_COLUMNS = ("within_m", "also")
_MARKS = str.maketrans(",٫٪", "..%")  # decimal commas, and Arabic's decimal and percent signs
_MAX_BYTES = 2**20


def as_text(cell: str) -> str:
    """Keep a spreadsheet from taking a name for a formula."""
    return f"'{cell}" if cell.startswith(("=", "+", "-", "@", "\t", "\r", "'")) else cell


def write_table(path: Path, fields: dict[str, Any]) -> None:
    with path.open("w", newline="", encoding="utf-8-sig") as file:
        rows = csv.writer(file, delimiter=SEPARATORS[path.suffix.lower()])
        rows.writerow([*_LABELS, *map(as_text, fields["classes"]), *(_WORD_COLUMNS if fields["words"] else ())])
        for relation in RELATIONS:
            for name, scores in fields[relation].items():
                rows.writerow([relation, as_text(name), *map(_decimal, scores.values())])
        for (name, word), relation in product(fields["words"].items(), _OF_WORDS):
            scores = (_decimal(word[relation].get(each, 0)) for each in fields["classes"])
            rows.writerow(
                [relation, as_text(name), *scores, _decimal(word["within_m"]), as_text("|".join(word["also"]))]
            )
        rows.writerows([["spatial_weight", _decimal(fields["spatial_weight"])], ["version", VERSION]])


def read_table(path: Path) -> dict[str, Any]:
    """Rows and columns may come in any order and case. A table with no relation column serves for both relations."""
    try:
        if path.stat().st_size > _MAX_BYTES:
            raise InputError("it is over the limit of 1 MB.")
        text = path.read_text(encoding="utf-8-sig")
        lines = csv.reader(io.StringIO(text), delimiter=max(";\t", key=text.count) if _is_split(text) else ",")
        return _fields([[cell.strip().removeprefix("'") for cell in line] for line in lines])
    except UnicodeDecodeError:
        raise InputError(f"Cannot load {path.name}: it is not UTF-8. {REMEDY}") from None
    except (InputError, csv.Error, OSError) as error:
        raise InputError(f"Cannot load {path.name}: {error}") from None


def _decimal(score: float) -> str:
    """Never with three decimals: where a point groups thousands, a spreadsheet reads 0.001 as 1."""
    text = str(score)
    return f"{text}0" if len(text.partition(".")[2]) == 3 else text


def _is_split(text: str) -> bool:
    """Whether semicolons or tabs part the cells, in which case commas are decimal marks."""
    return 3 * max(map(text.count, ";\t")) > text.count(",")


def _number(cell: str) -> float | None:
    cell = cell.translate(_MARKS)
    try:
        return float(cell.removesuffix("%")) / (100 if cell.endswith("%") else 1)
    except ValueError:
        return None


def _score(cell: str, number: int, where: str) -> float:
    if (score := _number(cell)) is None or not 0 <= score <= 1:
        raise InputError(f"line {number} has {cell!r} {where}, where a score from 0 to 1 should be.")
    return score


def _fields(lines: list[list[str]]) -> dict[str, Any]:
    fields: dict[str, Any] = {relation: {} for relation in RELATIONS}
    header: list[str] = []
    labels: list[int] = []  # the relation and predicted columns, if the header has them
    rows: dict[int, dict[int, str]] = {}
    of_words: dict[int, dict[int, str]] = {}
    for number, line in enumerate(lines, 1):
        words, values = [spelling(cell) for cell in line], [cell for cell in line if _number(cell) is not None]
        if set(_LABELS) <= set(words) and not rows:
            header, labels = line, [words.index(label) for label in _LABELS]
        elif labels and words[labels[0] :][:1] in ([relation] for relation in _OF_WORDS):
            of_words[number] = dict(enumerate(line))
        elif "spatialweight" in words and len(values) == 1:
            fields["spatial_weight"] = _score(values[0], number, "as spatial_weight")
        elif "version" in words and len(values) == 1:
            if (_number(values[0]) or 0) > VERSION:
                raise InputError("it has a later format version than this release reads.")
        elif values and header:
            rows[number] = dict(enumerate(line))
        elif not rows and not labels and sum(map(bool, line)) > 1:
            header = line
    if not rows:
        raise InputError(
            "no table was found. It needs a row of class names, then a row of scores for each class, "
            "with commas, semicolons or tabs between the cells."
        )
    scored = {index for row in rows.values() for index, cell in row.items() if _number(cell) is not None}
    columns = {index: name for index, name in enumerate(header) if name and index in scored - set(labels)}
    if len({spelling(name) for name in columns.values()}) < len(columns):
        raise InputError("the header names a class twice.")
    for number, row in rows.items():
        _add_row(fields, columns, labels, row, number)
    for relation, name in product(RELATIONS, columns.values()):
        if name not in fields[relation]:
            raise InputError(f"it has no row of {relation} scores for {name}.")
    return {**fields, "classes": list(columns.values()), "words": _words(of_words, header, columns, labels)}


def _words(
    rows: dict[int, dict[int, str]], header: list[str], columns: dict[int, str], labels: list[int]
) -> dict[str, Any]:
    """In a word's row, an empty cell is a score of 0."""
    words: dict[str, Any] = {}
    for number, row in rows.items():
        relation, name = (row.get(index, "") for index in labels)
        cells = {spelling(title): row.get(index, "") for index, title in enumerate(header)}
        within_m, also = (cells.get(spelling(title)) for title in _WORD_COLUMNS)
        word = words.setdefault(name, {})
        scores = {each: _score(row.get(index) or "0", number, f"under {each}") for index, each in columns.items()}
        if word.setdefault(spelling(relation), scores := {k: v for k, v in scores.items() if v}) != scores:
            raise InputError(f"line {number} gives {name} a second, different row of {spelling(relation)!r} scores.")
        if within_m and _number(within_m) is None:
            raise InputError(f"line {number} has {within_m!r} under within_m, where a number of metres should be.")
        if within_m and (spelling(relation) == "near" or "within_m" not in word):
            word["within_m"] = _number(within_m)
        if also:
            word["also"] = [each.strip() for each in also.split("|") if each.strip()]
    return words


def _add_row(
    fields: dict[str, Any], columns: dict[int, str], labels: list[int], row: dict[int, str], number: int
) -> None:
    others = [spelling(cell) for index, cell in row.items() if index not in columns]
    relations, names = ([spelling(row.get(index, ""))] for index in labels) if labels else (others, others)
    named = [name for name in columns.values() if spelling(name) in names]
    if len(named) != 1:
        raise InputError(f"line {number} must name exactly one class that has scores: {', '.join(columns.values())}.")
    if labels and relations[0] not in ("", *RELATIONS):
        raise InputError(f"line {number} has the relation {row[labels[0]]!r}, and not {' or '.join(RELATIONS)}.")
    scores = {name: _score(row.get(index, ""), number, f"under {name}") for index, name in columns.items()}
    for relation in [word for word in relations if word in RELATIONS] or RELATIONS:
        if fields[relation].setdefault(named[0], scores) != scores:
            raise InputError(f"line {number} gives {named[0]} a second, different row of {relation} scores.")
