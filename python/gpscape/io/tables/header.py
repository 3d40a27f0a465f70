"""Finding the header of a text table, below any titles and comments, and with it the separator."""

import csv
import re
from collections.abc import Collection
from dataclasses import dataclass
from itertools import islice

_HEADER_WITHIN = 1 << 18
_SEPARATORS = ",\t;| "
_ROWS_SAMPLED = 10
_RIVALS_WITHIN = 30
"""A title may hold a column's name too, so the search goes on for this many lines after the first match."""


@dataclass(frozen=True)
class Header:
    line: int
    """Counted from 1."""
    separator: str
    names: list[str]


def plain(name: str) -> str:
    """A column's name without what people vary: case, spaces, hyphens and a comment sign."""
    return re.sub(r"[\s_-]+", "_", name.strip().lstrip("#").strip().lower())


def split(line: str, separator: str) -> list[str]:
    """The cells of one line. A run of spaces counts as one separator."""
    line = line.strip() if separator == " " else line
    cells = next(csv.reader([line], delimiter=separator, skipinitialspace=True), [])
    return [cell.strip() for cell in cells]


def _is_comment(line: str) -> bool:
    return line.lstrip().startswith("#")


def _heads_rows(header: Header, lines: list[str]) -> bool:
    """Whether most of the next lines are rows under this header."""
    below = (line for line in islice(lines, header.line, None) if line.strip() and not _is_comment(line))
    rows = list(islice(below, _ROWS_SAMPLED))
    width = len(header.names)

    def fits(row: str) -> bool:
        cells = split(row, header.separator)
        if header.separator != " ":
            return len(cells) > 1
        # Any sentence splits at spaces, so here the width must be right. R adds a cell for the row's name.
        return "\t" not in row and (len(cells) in (width, width + 1) or row.count(" ") == width - 1)

    return 2 * sum(map(fits, rows)) > len(rows)


def find_header(text: bytes, known: Collection[str]) -> Header | None:
    """The line that looks most like a header. It has several cells, and one of the `known` names."""
    # The cut may fall within a character, which takes up to four bytes.
    lines = text[: 4 * _HEADER_WITHIN].decode(errors="ignore")[:_HEADER_WITHIN].split("\n")
    wanted = set(map(plain, known))
    best, best_rank, last_line = None, (False, False, False, 0, 0), len(lines)
    for number, line in enumerate(lines, 1):
        if number > last_line:
            break
        for separator in filter(line.__contains__, _SEPARATORS):
            header = Header(number, separator, split(line, separator))
            matches = len(wanted.intersection(map(plain, header.names)))
            if not matches or len(header.names) < 2:
                continue
            heads_rows = _heads_rows(header, lines)
            if separator == " " and not heads_rows:
                continue
            filled = sum(map(bool, header.names))
            rank = (heads_rows, not _is_comment(line), separator != " ", matches, filled)
            if rank > best_rank:
                best, best_rank = header, rank
            if heads_rows and not _is_comment(line):
                last_line = min(last_line, number + _RIVALS_WITHIN)
    return best
