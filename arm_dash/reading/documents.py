"""JSON, JSON Lines, Weka's ARFF and SPMF's lists to sheets."""

import csv
import json
import re
from collections import Counter
from collections.abc import Callable, Iterator
from typing import Any

from arm_dash.errors import InputError
from arm_dash.reading import limits
from arm_dash.reading.frames import lists_sheet, objects_as_text
from arm_dash.reading.headings import hint_for
from arm_dash.reading.sheets import Grid, Ragged, Sheet

# Rows such as ['a', 'b'] or [A1] Tea are not JSON, and are left to the reader of cells.
_JSON = re.compile(r'\s*((\[\s*)?\{\s*"[^"]*"\s*:|\[\s*\[\s*(["{\]]|-?\d))')
_JSON_LIST_ROWS = re.compile(r'\s*\["[^\n]*\][ \t\r]*(\n|$)')
_AROUND_JSON = re.compile(r"\A(\s*(```|//|#)[^\n]*\n)+|```\s*\Z")  # fences and comments
_ARFF = re.compile(r"(?i)(\s*%[^\r\n]*[\r\n])*\s*@relation\s")
_ATTRIBUTE = re.compile(r"""(?im)^[ \t]*@attribute\s+('(?:[^'\\]|\\.)*'|"[^"]*"|[^\s{]+)(.*)""")
_SPMF = re.compile(r"@CONVERTED_FROM|@ITEM=|(\d+:\d+:\d+\r?\n)*\d+( \d+)+:\d+:\d+( \d+)+\r?\n")
_SPACE = re.compile(r"\s*")


def document_reader(start: str) -> Callable[[str, str], Sheet] | None:
    """The function that reads text with this start, given its name and all of it."""
    if _JSON.match(bare := _AROUND_JSON.sub("", start)) or _JSON_LIST_ROWS.match(bare):
        return _json_sheet
    return _arff_sheet if _ARFF.match(start) else _spmf_sheet if _SPMF.match(start) else None


def _json_sheet(name: str, text: str) -> Sheet:
    try:
        values = list(_json_values(_AROUND_JSON.sub("", text)))
        rows = _rows_of(values[0]) if len(values) == 1 else values
        if rows and all(isinstance(row, list) for row in rows):
            if not any(isinstance(cell, dict | list) for row in rows for cell in row):
                return lists_sheet(rows, name)
            rows = [{"Items": row} for row in rows]
        if not all(isinstance(row, dict) for row in rows):
            raise InputError(f'"{name}" must hold a list of baskets, or a list of records.')
        return _records_sheet(name, [_flattened(row) for row in rows])
    except json.JSONDecodeError as error:
        cause = f"{error.msg.lower()} in line {error.lineno}"
    except RecursionError:
        cause = "it is nested too deeply"
    raise InputError(f'"{name}" is not valid JSON: {cause}. Export it again.')


def _json_values(text: str) -> Iterator[Any]:
    """The one value of a JSON file, or the many of JSON Lines. Numbers stay as they are written."""
    decoder, end = json.JSONDecoder(parse_float=str, parse_int=str), 0
    while (start := _SPACE.match(text, end).end()) < len(text):  # type: ignore[union-attr]
        value, end = decoder.raw_decode(text, start)
        yield value


def _rows_of(value: Any) -> list[Any]:
    """The baskets or records, which may be wrapped as in {"orders": […]} or keyed by their ids."""
    if isinstance(value, list):
        return value if all(isinstance(row, dict | list) for row in value) else [value]
    if value.get("format") == "arm-dash settings":  # it may stand beside the sales
        return []
    inner = list(value.values())
    tables = [v for v in inner if isinstance(v, list) and v and isinstance(v[0], dict | list)]
    if len(inner) == 1 and isinstance(inner[0], dict):
        return _rows_of(inner[0])
    names = value.get("columns")
    if len(tables) == 1 and isinstance(names, list) and all(isinstance(r, list) for r in tables[0]):
        return [dict(zip(map(str, names), row, strict=False)) for row in tables[0]]
    if len(tables) == 1:
        return tables[0]
    if all(isinstance(one, list) for one in inner):
        if any(map(hint_for, value)) and len(set(map(len, inner))) == 1:  # a list for each column
            return [dict(zip(value, row, strict=True)) for row in zip(*inner, strict=True)]
        return [{"Basket": key, "Items": items} for key, items in value.items()]
    if all(isinstance(one, dict) for one in inner):
        if len({tuple(one) for one in inner}) == 1 and all(map(str.isdecimal, inner[0])):
            return [{key: value[key][row] for key in value} for row in inner[0]]  # from pandas
        return [{"Basket": key} | record for key, record in value.items()]
    return [value]


def _flattened(record: dict[str, Any], prefix: str = "") -> dict[str, Any]:
    flat: dict[str, Any] = {}
    for key, value in record.items():
        is_nested = isinstance(value, dict)
        flat |= _flattened(value, f"{prefix}{key}.") if is_nested else {prefix + key: value}
    return flat


def _records_sheet(name: str, records: list[dict[str, Any]]) -> Sheet:
    """A record that lists its lines as records of their own gives a row for each of them."""
    nested: Counter[str] = Counter()
    for key, value in (field for record in records for field in record.items()):
        if isinstance(value, list) and value and all(isinstance(one, dict) for one in value):
            nested[key] += len(value)
    if nested:
        key = max(nested, key=lambda key: (hint_for(key).role == "item", nested[key]))
        has_id = any(hint_for(field).role == "basket" for field in records[0])
        records = [
            ({} if has_id else {"Basket": str(number)})
            | {field: value for field, value in record.items() if field not in nested}
            | _line(line)
            for number, record in enumerate(records, 1)
            for line in (record[key] if isinstance(record.get(key), list) else None) or [{}]
        ]
    names = list(dict.fromkeys(field for record in records for field in record))
    limits.COLUMNS.check(len(names))
    limits.DOCUMENT_CELLS.check(len(names) * len(records))
    columns = [objects_as_text([record.get(field) for record in records]) for field in names]
    headings = objects_as_text(names).cells()
    return Sheet(name, [Grid(len(records), columns)] if names else [], headings)


def _line(line: Any) -> dict[str, Any]:
    """A line's bare id, name or total is the product's, not the order's."""
    fields = _flattened(line) if isinstance(line, dict) else {"name": line}
    bare = ("id", "name", "title", "total", "price", "discount")
    return {f"Item {key}" if key.lower() in bare else key: value for key, value in fields.items()}


def _spmf_sheet(name: str, text: str) -> Sheet:
    """Rows of numbers, which lines such as @ITEM=1=Tea may name. Utilities follow a colon."""
    names = dict(re.findall(r"(?m)^@ITEM=(\d+)=(.*)", text))
    rows = (line.partition(":")[0].split() for line in text.splitlines() if line[:1].isdecimal())
    return lists_sheet([[names.get(code, code) for code in row] for row in rows], name)


def _arff_sheet(name: str, text: str) -> Sheet:
    head, *data = re.split(r"(?im)^[ \t]*@data\b", text.replace("\r", "\n"), maxsplit=1)
    attributes = _ATTRIBUTE.findall(head)
    limits.COLUMNS.check(len(attributes))
    lines = [line for line in map(str.strip, "".join(data).splitlines()) if line and line[0] != "%"]
    limits.DOCUMENT_CELLS.check(len(attributes) * len(lines))
    try:
        # A sparse row leaves out whatever has its attribute's first value, or 0.
        nominal = [re.match(r"\s*\{(.*,.*?)\}", kind) for _, kind in attributes]
        defaults = [_arff_cells(values[1])[0] if values else "" for values in nominal]
        rows = [
            _sparse_row(line, defaults) if line[0] == "{" else _arff_cells(line) for line in lines
        ]
    except (csv.Error, IndexError, ValueError):
        rows = [[]]
    if not attributes or any(len(row) != len(attributes) for row in rows):
        raise InputError(f'In "{name}" the rows do not match the attributes. Save it again.')
    names = [attribute.strip("'\"").replace("\\'", "'") for attribute, _ in attributes]
    return Sheet(name, [Ragged.of(rows)] if rows else [], names)


def _arff_cells(line: str) -> list[str]:
    quote = '"' if re.search(r'(^|,)\s*"', line) else "'"
    cells = next(csv.reader([line], quotechar=quote, escapechar="\\", skipinitialspace=True))
    return ["" if cell == "?" else cell for cell in map(str.strip, cells)]


def _sparse_row(line: str, defaults: list[str]) -> list[str]:
    row = defaults.copy()
    for place, value in re.findall(r"""(\d+)\s+('[^']*'|"[^"]*"|[^,}]+)""", line):
        row[int(place)] = _arff_cells(value)[0]
    return row
