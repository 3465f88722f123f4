"""Lists that people keep in a spreadsheet and save as CSV or tab-separated text."""

import csv
import io
import math
import re
import unicodedata
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from moreact_core.errors import MoReactError

SUFFIXES = (".csv", ".tsv", ".txt")
MAX_BYTES = 100_000_000
ENCODINGS = ("utf_8", "utf_16", "cp1252")  # what spreadsheet programs write
_TITLE_LINES = 20  # the header may lie below this many lines of titles


@dataclass(frozen=True)
class Row:
    table: Path
    line: int
    cells: Mapping[str, str]  # by column; empty where the row or the table has none

    @contextmanager
    def blamed(self) -> Iterator[None]:
        """Says which line an error came from."""
        try:
            yield
        except MoReactError as error:
            raise MoReactError(f"{self.table}, line {self.line}: {error}") from error

    def file(self, column: str) -> Path:
        """The file that a cell names, from the table's folder, in any letter case, and with or without .bvh."""
        path = self.table.parent / Path(self.cells[column].replace("\\", "/")).expanduser()
        if path.is_file() or not path.parent.is_dir():
            return path
        spellings = {_folded(path.name), _folded(f"{path.name}.bvh")}
        return next((file for file in sorted(path.parent.iterdir()) if _folded(file.name) in spellings), path)


def _folded(name: str) -> str:
    return unicodedata.normalize("NFC", name).casefold()


def _heading(cell: str) -> str:
    """ "Start (s)" is start, and "Actor file" is actor."""
    return next(iter(re.findall(r"[a-z]+", cell.lower())), "")


def _rows(text: str, delimiter: str) -> Iterator[tuple[int, list[str]]]:
    reader = csv.reader(io.StringIO(text, newline=None), delimiter=delimiter, skipinitialspace=True)
    for cells in reader:
        yield reader.line_num, [" ".join(cell.split()) for cell in cells]


def read_text(path: Path, encodings: Sequence[str] = ENCODINGS) -> str:
    """A text file as editors and spreadsheets save it."""
    import charset_normalizer

    if path.stat().st_size > MAX_BYTES:
        raise MoReactError(f"{path} is larger than {MAX_BYTES // 10**6} MB; split it.")
    readings = charset_normalizer.from_path(path, cp_isolation=list(encodings), threshold=math.inf)
    if not readings:
        raise MoReactError(f"{path} is not text; save it as plain text or CSV, in UTF-8.")
    # Bytes are hardly ever valid UTF-8 by chance, though the library may find another reading more like a language.
    return str(min(readings, key=lambda reading: "utf_8" not in reading.could_be_from_charset))


def read_rows(path: Path, columns: Mapping[str, Sequence[str]], required: Sequence[str]) -> list[Row]:
    """The filled rows below the header. `columns` gives each column's other accepted headings."""
    text = read_text(path)
    if text.count('"') % 2:
        raise MoReactError(f"{path} has a quotation mark that is never closed; close or remove it.")
    known = {heading: column for column, others in columns.items() for heading in (column, *others)}
    try:
        for delimiter in ",;\t":
            rows = _rows(text, delimiter)
            for _, (_, cells) in zip(range(_TITLE_LINES), rows, strict=False):
                header = [known.get(_heading(cell)) for cell in cells]
                if set(required) <= set(header):
                    return _body(path, rows, header, columns, required)
    except csv.Error as error:
        raise MoReactError(f'{path} is not a table ({error}); save it as "CSV UTF-8".') from error
    raise MoReactError(f"{path} has no header row with the columns {', '.join(required)}; add one.")


def _body(
    path: Path,
    lines: Iterator[tuple[int, list[str]]],
    header: list[str | None],
    columns: Mapping[str, Sequence[str]],
    required: Sequence[str],
) -> list[Row]:
    if twice := [column for column in columns if header.count(column) > 1]:
        raise MoReactError(f"{path} has two columns for {twice[0]}; rename or remove one.")
    rows = []
    for line, cells in lines:
        if any(cells[len(header) :]):
            raise MoReactError(f"{path}, line {line}: There are more cells than headings; put the text in quotes.")
        named = dict.fromkeys(columns, "") | {key: cell for key, cell in zip(header, cells, strict=False) if key}
        if not any(named.values()) or [_heading(named[column]) for column in required] == list(required):
            continue
        if empty := [column for column in required if not named[column]]:
            raise MoReactError(f"{path}, line {line}: The {empty[0]} is empty; fill it in or remove the row.")
        rows.append(Row(path, line, named))
    if not rows:
        raise MoReactError(f"{path} has no rows below its header; add some.")
    return rows
