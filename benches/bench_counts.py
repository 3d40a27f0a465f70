"""Exact counts of linear GP. There is no baseline, so each stands against a limit on its time."""

from collections.abc import Iterator

import gpscape as gp
from harness import Row, timed


def rows() -> Iterator[Row]:
    for inputs, length, transitions, limit in ((3, 6, False, 1), (3, 6, True, 60), (2, 100, True, 10)):
        lgp = gp.LinearGP(inputs=inputs, length=length)
        seconds, _ = timed(lambda lgp=lgp, transitions=transitions: gp.count(lgp, transitions=transitions))
        what = "Sizes and transitions" if transitions else "Sizes"
        yield Row(f"{what}, {inputs} inputs and {length} instructions", "limit", seconds, limit, "s", 1)
