from collections import Counter

import numpy as np
import pytest
from hypothesis import given

import gpscape as gp
import twins
from strategies import linear_gps


@given(linear_gps(inputs=7))
def test_programs_compute_what_their_text_says(lgp):
    letters = np.random.default_rng(0).integers(lgp.space.radices, size=(70, lgp.space.loci))
    programs = lgp.format(letters).to_list()
    assert lgp.letters(programs).tolist() == letters.tolist()
    tables = [twins.truth_table(program, lgp.inputs, lgp.registers) for program in programs]
    assert [lgp.truth_table(name) for name in lgp.evaluate(letters)] == tables


@given(linear_gps(inputs=6, largest=20_000))
def test_census_agrees_with_running_every_program(lgp):
    phenotypes = lgp.evaluate(lgp.space.letters(np.arange(lgp.space.size)))
    atlas = gp.census(lgp)
    assert dict(atlas.phenotypes.select("phenotype", "size").rows()) == Counter(phenotypes)
    last = atlas.phenotypes["phenotype"][-1]
    assert atlas.genotypes(last)["index"].to_list() == (phenotypes == last).arg_true().to_list()


def test_the_papers_example():
    assert gp.LinearGP().evaluate("R1 = R2 OR R3\n r0=r1 and r2;R1 = R0 NAND R1; R0 = R3 NOR R1;") == "x AND !y"


def test_names_for_other_numbers_of_inputs():
    assert gp.LinearGP(length=1, inputs=3).evaluate("R0 = R2 OR R2") == "0b00001111"


def test_neighbours_differ_in_one_place():
    assert gp.LinearGP(length=1, inputs=1, registers=1, operators=["AND", "XOR"]).neighbours("R0 = R1 AND R0") == [
        "R0 = R0 AND R0",
        "R0 = R1 XOR R0",
        "R0 = R1 AND R1",
    ]


@pytest.mark.parametrize(
    ("program", "message"),
    [
        ("R2 = R0 AND R1", "unknown calculation register 'R2'; choose from 'R0', 'R1'$"),
        ("R0 = R4 AND R1", "unknown register 'R4'; choose from 'R0', 'R1', 'R2', 'R3'$"),
        ("R0 = R1 XOR R1", "unknown operator 'XOR'; choose from 'AND', 'OR', 'NAND', 'NOR'$"),
        ("R0 = R1", "write it like"),
        ("R0 = R1 OR R1; R0 = R1 OR R1", "has 2 instructions, and this map needs 1"),
        ([[0, 4, 0, 0]], "letter 4 at locus 2"),
        ([[0, 1]], r"shape \(n, 4\)"),
    ],
)
def test_bad_programs(program, message):
    with pytest.raises(ValueError, match=message):
        gp.LinearGP(length=1).evaluate(program)


@pytest.mark.parametrize(
    ("shape", "message"),
    [
        ({"operators": ["AND", "XNOR"]}, "unknown operator 'XNOR'; choose from AND, OR, NAND, NOR, XOR"),
        ({"operators": ["OR", "or"]}, "each once"),
        ({"length": 0}, "length must be at least 1"),
        ({"inputs": 2.5}, "inputs must be a whole number"),
    ],
)
def test_bad_shapes(shape, message):
    with pytest.raises(ValueError, match=message):
        gp.LinearGP(**shape)
