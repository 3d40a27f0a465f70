import networkx as nx
import numpy as np
import polars as pl
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st
from polars.testing import assert_frame_equal

import gpscape as gp
import twins
from strategies import labelled_spaces, listed_map

TABLES = ("phenotypes", "transitions", "components", "distributions")
CLEAN = "genotype,fitness\nAA,1.5\nAN,2.25\nNA,-0.5\nNN,1.5\n"


def assert_same(one, other, tables=TABLES):
    for name in tables:
        assert_frame_equal(getattr(one, name), getattr(other, name), check_dtypes=bool(one.phenotypes.height))


def read(tmp_path, text, **options):
    (tmp_path / "t[1].csv").write_bytes(text.encode() if isinstance(text, str) else text)
    return gp.read_table(tmp_path / "t[1].csv", **options)


@pytest.mark.slow
@given(st.lists(st.sampled_from("ACG"), min_size=1, max_size=6), st.integers(0, 999), st.sampled_from([0, 0.4]))
def test_a_map_gives_one_answer_in_every_form(tmp_path_factory, motif, seed, undefined):
    space, rng = gp.Space(["ACG"] * len(motif)), np.random.default_rng(seed)
    texts = space.format(space.letters(np.arange(space.size))).to_list()
    label = {
        text: f"p{sum(map(str.__eq__, text, motif))}" if rng.random() >= undefined or text == texts[0] else None
        for text in texts
    }
    labels = np.array(list(label.values()), object)
    rows = (
        pl.DataFrame({"Sequence": texts, "phenotype": labels.tolist()})
        .drop_nulls()
        .sample(fraction=1, shuffle=True, seed=seed)
    )
    first = gp.census(gp.FunctionMap(space, label.get, vectorised=False))
    for form in (listed_map(space.radices, labels), labels.reshape(space.radices), gp.read_table(rows, alphabet="ACG")):
        atlas, folder = gp.census(form), tmp_path_factory.mktemp("saved") / "a.atlas"
        atlas.save(folder)
        assert_same(atlas, first)
        assert_same(gp.load(folder), first)
        name = first.phenotypes["phenotype"][0]
        assert_frame_equal(gp.load(folder).genotypes(name, text=True), atlas.genotypes(name, text=True))


@given(labelled_spaces(undefined=(0, 0.5, 0.8)))
def test_a_sparse_table_equals_the_space_with_its_other_rows_undefined(case):
    """Six more loci that never vary make the table too sparse to enumerate."""
    radices, labels = case
    defined = [index for index, label in enumerate(labels) if label is not None]
    if not defined:
        return
    dense = gp.census(listed_map(*case))
    letters = np.pad(dense.map.space.letters(np.array(defined)), ((0, 0), (0, 6)))
    names = dense.phenotypes["phenotype"]
    codes = np.searchsorted(names, [labels[index] for index in defined]).astype(np.uint32)
    sparse = gp.census(gp.TableMap(gp.Space([*radices, *[2] * 6]), letters[::-1].copy(), codes[::-1].copy(), names))
    assert_same(sparse, dense, ["distributions"])
    assert_frame_equal(sparse.transitions.drop("probability"), dense.transitions.drop("probability"))
    assert_frame_equal(sparse.components.drop("mean_robustness"), dense.components.drop("mean_robustness"))
    if len(names) > 1:
        slower = sparse.map.space.mutations / dense.map.space.mutations
        times = [gp.exact_waiting_times(atlas, names[0])["exact"].to_numpy() for atlas in (sparse, dense)]
        assert times[0] == pytest.approx(times[1] * slower, rel=1e-7)


def test_simulations_run_on_a_sparse_table():
    rows = pl.DataFrame({"genotype": [text + "W" * 300 for text in ("AA", "AC", "CC")], "fitness": [1.0, 2.0, 3.0]})
    table = gp.read_table(rows, alphabet="ACW")
    times = gp.walk(table, source="1.0", target="3.0", hill_climb=True, walks=300, seed=1).waiting_times.row(
        0, named=True
    )
    assert times["markov"] == pytest.approx(2 * 604)
    assert times["mean"] == pytest.approx(2 * 604, abs=4 * times["standard_error"])
    options = {"start": "AA" + "W" * 300, "population": 2000, "mutation_rate": 0.001, "runs": 200, "seed": 1}
    to_ac = 0.001 / 2 * 0.999**301
    for map in (table, gp.census(table)):
        first = gp.evolve(map, generations=1, **options)
        assert first.shares.filter(phenotype="2.0")["share"].sum() / 200 == pytest.approx(to_ac, rel=0.3)
        runs = gp.evolve(map, **options | {"runs": 3})
        assert runs.runs["first_optimum"].min() > 1
        assert "A1C" in runs.population(2)["genotype"]


@pytest.mark.parametrize(
    "text",
    [
        "\ufeff" + CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        CLEAN.replace(",", ";").replace(".", ","),
        CLEAN.replace(",", "\t").replace("\n", "\n\n"),
        '# genotype, fitness: "plate" 3\nMy assay, 2026\n,\n' + CLEAN + ",\n",
        CLEAN.replace(",", " , ").lower().replace("genotype", " GENOTYPE"),
        "a,b,Fitness,\nN,N,1.5,\nA,A,1.5,\nA,N,2.25,\nN,A,-5e-1,\n",
        CLEAN + "AA,1.50\n",
    ],
)
def test_files_as_people_save_them(tmp_path, text):
    table = read(tmp_path, text)
    assert table.evaluate(["AA", "AN", "NA", "NN"]).to_list() == ["1.5", "2.25", "-0.5", "1.5"]


def test_labels_that_look_the_same_are_the_same(tmp_path):
    table = read(tmp_path, "genotype,phenotype\nA,\u00e9 b\nC,e\u0301\u00a0b\n")
    assert table.evaluate(["A", "C"]).to_list() == ["\u00e9 b"] * 2


def test_text_stays_text(tmp_path):
    assert read(tmp_path, "genotype,phenotype\n00101,TRUE\n00100,007\n").evaluate(["00101", "00100"]).to_list() == [
        "TRUE",
        "007",
    ]
    assert read(tmp_path, "genotype,phenotype\nNAN,NA\n").evaluate("NAN") == "NA"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("title\n" + CLEAN + "\nAAA,1\n", "line 8: the genotype 'AAA' has 3 letters and most have 2"),
        (CLEAN + "AN,3\n", "line 6: 'AN' has the value 3.0, but 2.25 on line 3; .* --duplicates mean"),
        (CLEAN + "CC,\n", "line 6: 'fitness' is empty; .* --missing drop"),
        (CLEAN + "CC,NA\n", "line 6: 'fitness' is 'NA', not a finite number"),
        (CLEAN + "CC,1,5\n", "line 6: more cells than the header"),
        (CLEAN + "aC,1\n", "line 6: 'aC' mixes upper and lower case"),
        ("genotype\tfitness\nA\t1,500\n", "decimals or thousands"),
        ("genotype,sequence,fitness\nA,C,1\n", "could each be the genotype"),
        ("clone,a,b,fitness\nx1,A,C,1\n", "--genotype or --loci"),
        ("genotype,fitness\n", "has no rows"),
        (CLEAN.encode("utf-16")[:-1], "UTF-8"),
    ],
)
def test_faults_name_the_row_and_the_remedy(tmp_path, text, message):
    with pytest.raises(ValueError, match=message):
        read(tmp_path, text)


def test_remedies_are_reported(tmp_path):
    averaged = read(tmp_path, CLEAN + "AN,3.25\nCC,\n", duplicates="mean", missing="drop")
    assert averaged.evaluate("AN") == "2.75"
    assert "1 rows with a missing value were dropped" in repr(gp.census(averaged))
    assert read(tmp_path, CLEAN + "AN,3\n", duplicates="drop").evaluate("AN") is None


def test_overlapping_sets():
    rows = {"Genotypeset": ["s", "s", "t", "t", "u"], "Genotype": ["A", "C", "C", "G", "G"]}
    atlas = gp.census(gp.read_table(pl.DataFrame(rows)))
    expected = {("s", "s"): 2, ("s", "t"): 2, ("s", "u"): 2, ("t", "s"): 2, ("t", "t"): 2, ("u", "s"): 2, ("u", "t"): 1}
    assert {(p, q): n for p, q, n, _ in atlas.transitions.rows()} == expected
    with pytest.raises(ValueError, match="sets overlap"):
        gp.walk(atlas)


def test_navigability_and_the_shuffled_null():
    """On a path a-b-c, an end reaches the other end only if it is less fit than the middle: (1 + 2 * 0.75) / 3."""
    atlas = gp.census(listed_map([2, 2], ["a", "b", None, "c"]))
    value, error, *_ = gp.navigability(atlas, trials=600, seed=1).row(0)
    assert value == pytest.approx(5 / 6, abs=4 * error)
    rng, labels = np.random.default_rng(1), np.repeat([0, 1], [9, 3])
    shuffles = [gp.census(rng.permutation(labels).reshape(3, 4)) for _ in range(200)]
    mean = np.mean([shuffled.phenotypes["mean_robustness"] for shuffled in shuffles], axis=0)
    assert gp.frequency_profile(shuffles[0])["shuffled_robustness"].to_list() == pytest.approx(mean, abs=0.025)


def test_a_protein_whose_space_outgrows_floating_point(cli, tmp_path):
    rows = [f"{start}{'K' * 400},{label}" for start, label in (("AA", "on"), ("AC", "on"), ("CC", "off"))]
    (tmp_path / "long.csv").write_text("\n".join(["sequence,phenotype", *rows]))
    done = cli("census", "table", tmp_path / "long.csv", "--alphabet", "protein", "--out", tmp_path / "out")
    assert (done.returncode, done.stderr) == (0, "")
    found = pl.read_csv(tmp_path / "out/phenotypes.csv").select("size", "frequency", "mean_robustness")
    assert found.rows() == [(1, 0, 0), (2, 0, 1 / (19 * 402))]
    atlas = gp.census(gp.read_table(tmp_path / "long.csv", alphabet="protein"))
    assert gp.plots.rank_frequency(atlas).lines[0].get_ydata().tolist() == [2, 1]


@given(labelled_spaces(largest=600, undefined=(0.1, 0.7, 0.9)), st.sampled_from(["", "A" * 40]))
def test_pieces_are_the_components_of_all_rows(case, tail):
    radices, labels = case
    twin = twins.Census(radices, [None if label is None else 0 for label in labels])
    assume(twin.label)
    graph = nx.Graph((one, other) for one in twin.label for other in [one, *twins.neighbours(one, radices)])
    # Loci that do not vary make a sparse table of the same rows, once the alphabet gives them a second letter.
    letters = [chr(0x4E00 + letter) for letter in range(max(radices))]
    rows = {"genotype": ["".join(letters[letter] for letter in one) + tail for one in twin.label]}
    frame = pl.DataFrame(rows | {"phenotype": [str(label) for label in labels if label is not None]})
    table = gp.read_table(frame, alphabet="".join(letters) + "A" if tail else None)
    assert table.pieces == nx.number_connected_components(graph.subgraph(twin.label))
