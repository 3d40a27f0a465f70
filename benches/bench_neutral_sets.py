"""The size of one neutral set, against the same sampling with ViennaRNA's `RNA.fold`."""

from collections.abc import Iterator

import RNA

import gpscape as gp
from harness import Row, timed

HAIRPINS = "GGCGAAAGCCAGCUCUUCGGAGCAAACAUA"
THREE_HELICES = "GGCGCUGAUGAGUCCGUGAGGACGAAACGGUACUCGGUACCGUCGCGCCAAAUA"


def fold(sequence: str) -> str | None:
    structure = RNA.fold(sequence)[0]
    return structure if "(" in structure else None


def rows() -> Iterator[Row]:
    rna = gp.RNA(length=len(HAIRPINS))
    # With one distance and one seed, both take the very same steps.
    options = {"distance": rna.distance, "runs": 2, "seed": 1, "threads": 1, "max_seconds": 3600}
    ours, found = timed(lambda: gp.neutral_set(rna, HAIRPINS, **options))
    by_vienna = gp.FunctionMap(rna.space, fold, vectorised=False)
    theirs, expected = timed(lambda: gp.neutral_set(by_vienna, HAIRPINS, **options), repeats=1)
    assert found.estimate.equals(expected.estimate)
    yield Row("A neutral set of RNA of length 30, one core", "the same on `RNA.fold`", ours, theirs, "s", 50)
    seconds, _ = timed(lambda: gp.neutral_set(gp.RNA(length=54), THREE_HELICES, seed=1), repeats=1)
    yield Row("A neutral set of RNA of length 54", "limit", seconds, 60, "s", 1)
