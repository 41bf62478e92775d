"""What a series, a group or a dataset holds, as tables for notebooks."""

from __future__ import annotations

import html
import itertools
from typing import TYPE_CHECKING, Any, Callable, Iterable, Iterator, NamedTuple, Sequence

import numpy as np

from ._errors import Error

if TYPE_CHECKING:
    from ._dataset import Attributes, Dataset
    from ._reader import Group, Series

# A page costs the same however much there is to show.
_MOST_ROWS = 100
_MOST_VALUES = 6
_MOST_CHARACTERS = 120


class Table(NamedTuple):
    title: str
    rows: list[tuple[str, ...]]


class Shown:
    """Gives a class the method that Jupyter looks for."""

    def _tables(self) -> Iterator[Table]:
        raise NotImplementedError

    def _page(self) -> list[Table]:
        tables = [Table(repr(self), [])]
        try:
            tables.extend(self._tables())
        except Error as error:
            tables.append(Table(str(error), []))
        return [Table(_visible(title), [tuple(_visible(_short(cell)) for cell in row)
                                        for row in rows]) for title, rows in tables]

    def _repr_html_(self) -> str:
        parts = []
        for title, rows in self._page():
            parts.append(f"<div><b>{_code(title)}</b></div>")
            if rows:
                lines = ("".join(f'<td style="text-align: left">{_code(cell)}</td>' for cell in row)
                         for row in rows)
                parts += ["<table>", *(f"<tr>{line}</tr>" for line in lines), "</table>"]
        return "\n".join(["<div>", *parts, "</div>"])


def _code(text: str) -> str:
    """Within `code`, a notebook does not take dollar signs for mathematics either."""
    return f"<code>{html.escape(text)}</code>"


def _visible(text: str) -> str:
    """With escapes for control characters, and for bytes that are not UTF-8."""
    return "".join(letter if letter.isprintable() else ascii(letter)[1:-1] for letter in text)


def _short(text: str) -> str:
    return text if len(text) <= _MOST_CHARACTERS else text[:_MOST_CHARACTERS - 3] + "..."


def _listed(values: Iterable[Any], count: int) -> str:
    first = map(str, itertools.islice(values, _MOST_VALUES))
    return ", ".join([*first, "..."] if count > _MOST_VALUES else first)


def _table(title: str, names: Sequence[str],
           cells_of: Callable[[str], tuple[str, ...]]) -> Iterator[Table]:
    """A row for each of the first names, if there are any. One that fails shows its error."""
    rows = []
    for name in names[:_MOST_ROWS]:
        try:
            rows.append((name, *cells_of(name)))
        except Error as error:
            rows.append((name, type(error).__name__))
    if len(names) > _MOST_ROWS:
        rows.append((f"and {len(names) - _MOST_ROWS} more",))
    if rows:
        yield Table(title, rows)


def _attributes(attrs: Attributes) -> Iterator[Table]:
    def cells_of(name: str) -> tuple[str]:
        value = attrs[name]
        return (value if isinstance(value, str) else _listed(np.ravel(value), np.size(value)),)
    return _table("Attributes", list(attrs), cells_of)


def _axes(dataset: Dataset) -> str:
    """As in `(y: 4, x: 6)`."""
    names = itertools.chain((f"{name}: " for name in dataset.dimensions), itertools.repeat(""))
    return "(" + ", ".join(f"{name}{extent}" for name, extent in zip(names, dataset.shape)) + ")"


def _first_values(dataset: Dataset) -> str:
    """The start of its first row."""
    if not dataset.size:
        return ""
    readable = dataset.astype(str) if dataset.dtype.kind == "S" else dataset
    key = (*[0] * (dataset.ndim - 1), slice(_MOST_VALUES)) if dataset.ndim else ...
    values = np.ravel(readable[key])
    return _listed(values, _MOST_VALUES + 1 if dataset.size > len(values) else len(values))


def dataset_tables(dataset: Dataset) -> Iterator[Table]:
    yield Table("Array", [row for row in [
        ("axes", _axes(dataset)),
        ("bytes", f"{dataset.nbytes:,}, stored in {dataset.stored_bytes:,}"),
        ("chunks", str(dataset.chunks or "")),
        ("filters", ", ".join(dataset.filters)),
        ("fill", "" if dataset.fill is None else str(dataset.fill))] if row[1]])
    yield from _attributes(dataset.attrs)
    yield Table("Values", [(_first_values(dataset),)])


def group_tables(group: Group) -> Iterator[Table]:
    def cells_of(name: str) -> tuple[str, ...]:
        dataset = group[name]
        units = dataset.attrs.get("units", dataset.attrs.get("unit", ""))
        return (str(dataset.dtype), _axes(dataset) if dataset.ndim else _first_values(dataset),
                str(units))

    datasets, groups = group.datasets(), group.groups()
    parents = {name.rpartition("/")[0] for name in datasets + groups}
    yield from _table("Datasets", datasets, cells_of)
    yield from _table("Groups without members", [name for name in groups if name not in parents],
                      lambda name: ())
    yield from _attributes(group.attrs)


def series_tables(series: Series) -> Iterator[Table]:
    numbers = series.iterations()
    last = f" {numbers[-1]}" if len(numbers) > _MOST_VALUES else ""
    yield Table(f"Iterations: {len(numbers)}", [(_listed(numbers, len(numbers)) + last,)])
    if numbers:
        yield Table(f"The newest, {numbers[-1]}, holds:", [])
        with series[numbers[-1]] as newest:
            yield from group_tables(newest)
