"""Tables of proteins, read as the nucleotide sequences that encode them."""

import json
import os
from itertools import product
from pathlib import Path

import numpy as np
import polars as pl
import pytest

import gpscape as gp

DATA = Path(os.environ.get("GPSCAPE_PUBLIC_DATA", "public-data"))
# NCBI's translation table 1, in NCBI's own order of the bases.
NCBI = "FFLLSSSSYY**CC*WLLLLPPPPHHQQRRRRIIIMTTTTNNKKSSRRVVVVAAAADDEEGGGG"
STANDARD = dict(zip(map("".join, product("TCAG", repeat=3)), NCBI, strict=True))
PAIRS = pl.DataFrame({"genotype": ["MK", "MW", "LK", "L*", "SW"], "fitness": [0.1, 0.5, 0.3, 0.0, 0.9]})


def protein(sequence, code=STANDARD):
    return "".join(code[sequence[start : start + 3]] for start in range(0, len(sequence), 3))


def spelled_out(rows, code=STANDARD):
    """The twin: a row for each nucleotide sequence."""
    sequences = list(map("".join, product("ACGT", repeat=3 * len(rows["genotype"][0]))))
    coded = pl.DataFrame({"dna": sequences, "genotype": [protein(sequence, code) for sequence in sequences]})
    return coded.join(rows, on="genotype").drop("genotype").rename({"dna": "genotype"})


def listed(table):
    letters, codes = table.listed()
    return dict(zip(table.format(letters), table.tabulation.phenotypes.gather(codes), strict=True))


def test_the_standard_code_is_ncbis():
    names = sorted(set(NCBI))
    table = gp.read_table(pl.DataFrame({"genotype": names, "phenotype": names}), genetic_code="standard")
    assert listed(table) == STANDARD


@pytest.mark.parametrize(("sites", "alphabet"), [(1, None), (2, None), (2, "protein"), (3, None)])
def test_each_sequence_has_the_value_of_its_protein(sites, alphabet):
    rng = np.random.default_rng(sites)
    proteins = sorted({"".join(letters) for letters in rng.choice(list("ACDEFGHIKLMNPQRSTVWY"), (12, sites))})
    rows = pl.DataFrame({"genotype": proteins, "fitness": rng.integers(5, size=len(proteins)) / 4})
    coded, twin = gp.read_table(rows, alphabet=alphabet, genetic_code="standard"), gp.read_table(spelled_out(rows))
    assert listed(coded) == listed(twin)
    assert coded.rows == twin.rows


def test_a_stop_is_undefined_unless_it_was_measured():
    coded = gp.read_table(PAIRS).with_genetic_code()
    assert coded.evaluate(["CTGTAA", "ATGTAA", "TAAAAA"]).to_list() == ["0.0", None, None]


def test_analyses_match_those_of_the_rows_spelled_out(tmp_path):
    rules = gp.MutationRules(rates={"AG": 4, "CT": 4})
    coded = gp.read_table(PAIRS, genetic_code="standard", rules=rules)
    twin = gp.read_table(spelled_out(PAIRS), alphabet="dna", rules=rules)
    assert coded.space == twin.space
    assert gp.landscape(coded).peaks.equals(gp.landscape(twin).peaks)
    assert coded.pieces == twin.pieces
    atlas = gp.census(coded)
    assert atlas.phenotypes.equals(gp.census(twin).phenotypes)
    atlas.save(tmp_path / "coded.atlas")
    assert listed(gp.load(tmp_path / "coded.atlas").map) == listed(twin)


@pytest.mark.parametrize("alphabet", [None, "protein"])
def test_errors_follow_their_proteins(alphabet):
    proteins = gp.read_table(PAIRS.filter(pl.col("genotype") != "L*"), alphabet=alphabet)
    assert proteins.tabulation.table.is_listed == (alphabet is not None)
    assert proteins.errors_of(proteins.letters(["MK"])) is None
    errors = {"LK": 1.0, "MK": 2.0, "MW": 3.0, "SW": 4.0}
    proteins.errors = np.array([errors[name] for name in listed(proteins)])
    assert proteins.errors_of(proteins.letters(["SW", "LK", "MW"])).tolist() == [4, 1, 3]
    coded = proteins.with_genetic_code()
    assert coded.errors.tolist() == [errors[protein(sequence)] for sequence in listed(coded)]
    assert coded.errors_of(coded.letters(["AGCTGG", "TTAAAG", "ATGAAA"])).tolist() == [4, 1, 2]


def test_mutation_lists_that_are_minimised_for_each_set():
    rows = {"condition": ["hot"] * 3, "mutant": ["WT", "M1W", "K2W"], "score": [2.0, 1.0, 3.0], "se": [0.2, 0.1, 0.3]}
    coded = gp.read_tables(rows, minimise=True, genetic_code="standard")["hot"]
    assert listed(coded) == {"ATGAAA": "2.0", "ATGAAG": "2.0", "ATGTGG": "3.0", "TGGAAA": "1.0", "TGGAAG": "1.0"}
    assert (coded.minimised, coded.levels.tolist()) == (True, [-3, -2, -1])
    assert coded.errors.tolist() == [0.2, 0.2, 0.3, 0.1, 0.1]


def test_the_proteins_stay_as_they_were_and_provenance_has_the_code():
    proteins = gp.read_table(PAIRS)
    coded = proteins.with_genetic_code()
    assert (proteins.rows, proteins.evaluate("MW"), "genetic_code" in proteins.provenance) == (5, "0.5", False)
    assert coded.provenance["genetic_code"] == "standard"


@pytest.mark.parametrize("layout", ["{codon},{name}", "{name}\t{rna}"])
def test_a_code_from_a_file(tmp_path, layout):
    code = STANDARD | {"TGA": "W", "ATA": "M", "AGA": "*", "AGG": "*"}
    lines = [layout.format(codon=codon, rna=codon.replace("T", "u"), name=name) for codon, name in code.items()]
    (file := tmp_path / "code.txt").write_text("\n".join(["# Mitochondria", "codon,letter", *lines]))
    coded = gp.read_table(PAIRS, genetic_code=file)
    assert listed(coded) == listed(gp.read_table(spelled_out(PAIRS, code)))
    assert coded.provenance["genetic_code"] == code


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("ATG,M\n", "lacks 63 of the 64 codons"),
        ("ATG,M\nAUG,L\n", "line 2: ATG already means 'M'"),
        ("ATG,M\nAT,L\n", "line 2: expected a codon"),
    ],
)
def test_a_bad_code_is_refused(tmp_path, text, message):
    (file := tmp_path / "code.txt").write_text(text)
    with pytest.raises(gp.InputError, match=message):
        gp.read_table(PAIRS, genetic_code=file)


@pytest.mark.parametrize(
    ("genotypes", "options", "message"),
    [
        (["MK", "MW"], {"genetic_code": "standart"}, "'standard' or a file"),
        (["M1", "MW"], {}, "no codon means '1', a letter of site 2"),
        (["MK" * 50, "MW" * 50], {}, "nucleotide sequences of 100 amino acids .* keep up to 4 sites"),
        (["MK", "MW"], {"rules": gp.MutationRules(shifts=True)}, "cannot honour shifts"),
    ],
)
def test_refusals(genotypes, options, message):
    rows = pl.DataFrame({"genotype": genotypes, "fitness": [0.1, 0.2]})
    with pytest.raises(gp.InputError, match=message):
        gp.read_table(rows, **{"genetic_code": "standard"} | options)


def test_rules_for_amino_acids_are_not_dropped():
    with pytest.raises(gp.InputError, match="cannot honour rates"):
        gp.read_table(PAIRS, rules=gp.MutationRules(rates={"ML": 2})).with_genetic_code()


@pytest.mark.parametrize(
    "command",
    [
        ["landscape"],
        ["census", "table"],
        ["walk", "table", "--target", "0.9", "--walks", "5"],
        ["evolve", "table", "--generations", "3", "--mutation-rate", "0.1", "--population", "9"],
    ],
)
def test_commands(cli, tmp_path, command):
    codons = pl.DataFrame({"genotype": list("ACDEFGHIKLMNPQRSTVWY"), "fitness": [0.1, 0.5, 0.3, 0.9] * 5})
    codons.write_csv(tmp_path / "rows.csv")
    done = cli(*command, "rows.csv", "--genetic-code", "standard", "--rates", "AG=4,GA=2.5", "--out", "out")
    assert done.returncode == 0, done.stderr
    map = json.loads((tmp_path / "out" / "provenance.json").read_text())["map"]
    assert (map["genetic_code"], map["mutation_rules"]["rates"]) == ("standard", [["A", "G", 4], ["G", "A", 2.5]])


def test_bad_rates_on_the_command_line(cli, tmp_path):
    PAIRS.write_csv(tmp_path / "rows.csv")
    assert "as in AG=4" in cli("landscape", "rows.csv", "--rates", "AG:4").stderr


@pytest.mark.skipif(not DATA.is_dir(), reason="GPSCAPE_PUBLIC_DATA does not name a folder")
def test_pard3():
    coded = gp.read_table(DATA / "lite-2020-pard3.csv", numeric=True, genetic_code="standard")
    assert (coded.rows, gp.landscape(coded).peaks.height) == (225_424, 47)
