"""Peaks and adaptive walks of published landscapes, against values that two other programs agree on."""

import pytest

import gpscape as gp
from test_public_data import DATA, pytestmark  # noqa: F401

WALKS = ["p_summit_greedy", "p_summit_uniform", "p_summit_sswm"]


@pytest.mark.parametrize(
    ("file", "options", "expected"),
    [
        ("weinreich-2006.csv", {}, (32, 1, 1.0, 1.0, 1.0, 1.0)),
        ("bendixsen-2019-hdv.csv", {}, (16384, 982, 0.6962890625, 0.019287109375, 0.00779827785, 0.01300660724)),
        ("westmann-2024.csv", {}, (17765, 2092, 0.372079932451, 0.004503236701, 0.003005432773, 0.004229244922)),
        ("wu-2016-gb1.csv", {}, (149361, 184, 0.997750416775, 0.205434595823, 0.269436947829, 0.276246722643)),
        ("lite-2020-pard3.csv", {}, (7882, 4, 0.999619385943, 0.689418929206, 0.76233910799, 0.740326556209)),
        (
            "lite-2020-pard3.csv",
            {"genetic_code": "standard"},
            (225424, 47, 0.984402725531, 0.046709632613, 0.025717170652, 0.031857356668),
        ),
        ("six6-8mers.txt", {}, (32896, 175, 0.955465710117, 0.135335603113, 0.141495549054, 0.131845494229)),
        (
            "six6-8mers.txt",
            {"rules": gp.MutationRules(shifts=True)},
            (32896, 71, 0.997385700389, 0.529882052529, 0.465931042607, 0.546845007823),
        ),
    ],
)
def test_peaks_and_walks(file, options, expected):
    summary = gp.landscape(gp.read_table(DATA / file, numeric=True, **options)).summary
    found = summary.select("genotypes", "peaks", "summit_reachable_neutral", *WALKS).row(0)
    assert found == pytest.approx(expected, abs=1e-11)


@pytest.mark.parametrize(
    ("name", "tolerance", "expected"),
    [
        ("bendixsen-2019-hdv", 0.05, (160, 0.983154296875)),
        ("bendixsen-2019-hdv", 0.1, (44, 0.993896484375)),
        ("westmann-2024", 0.05, (1505, 0.760427807487)),
        ("westmann-2024", 0.1, (1056, 0.880720517872)),
        ("lite-2020-pard3", 0.05, (2, 0.999873128648)),
        ("lite-2020-pard3", 0.1, (1, 1.0)),
    ],
)
def test_peaks_under_noise(name, tolerance, expected):
    summary = gp.landscape(DATA / f"{name}.csv", tolerance=tolerance).summary
    assert summary.select("peaks", "summit_reachable_neutral").row(0) == pytest.approx(expected, abs=1e-11)


def test_walks_from_the_wild_type_of_gb1():
    peaks = gp.landscape(DATA / "wu-2016-gb1.csv", start="VDGV").peaks
    assert peaks.select("genotype", "p_uniform").row(0) == ("FWAA", pytest.approx(0.0844707, abs=5e-8))


def test_direct_paths_of_weinreich():
    assert gp.landscape(DATA / "weinreich-2006.csv").paths("00000", "11111").direct == 20
