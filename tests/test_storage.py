"""A loaded atlas holds all that the saved one did, whichever version saved it."""

import json
import os
import shutil
import sys
from pathlib import Path

import numpy as np
import pytest
from polars.testing import assert_frame_equal

import gpscape as gp
from gpscape import _core
from gpscape.io import storage
from kills import each_kill

RELEASED = Path(__file__).parent / "data" / "0.1.0"
EXPECTED = json.loads((RELEASED / "expected.json").read_text())


@pytest.fixture
def reloaded(tmp_path):
    def save_and_load(map):
        """Twice, since a loaded atlas must save whole too."""
        gp.census(map).save(tmp_path / "a")
        gp.load(tmp_path / "a").save(tmp_path / "a")
        return gp.load(tmp_path / "a")

    return save_and_load


def version(folder):
    return json.loads((folder / "manifest.json").read_text())["version"]


@pytest.mark.parametrize("name", EXPECTED["atlases"])
def test_atlases_of_the_first_release_open_whole(name):
    atlas, expected = gp.load(RELEASED / f"{name}.atlas"), EXPECTED["atlases"][name]
    assert atlas.phenotypes.select("phenotype", "size", "components").rows() == list(map(tuple, expected["sizes"]))
    assert atlas.map.fitness == (expected["fitness"] and dict(expected["fitness"]))
    last = atlas.phenotypes["phenotype"][-1]
    assert atlas.genotypes(last, text=True)["genotype"].to_list()[:4] == expected["last"]


@pytest.mark.parametrize("name", EXPECTED["predictions"])
def test_models_of_the_first_release_predict_the_same(name):
    graphs = gp.topology.generate(12, nodes=4, features=4, seed=1).graphs
    predicted = gp.topology.load(RELEASED / f"{name}.npz").predict(graphs)
    assert predicted == pytest.approx(EXPECTED["predictions"][name], rel=1e-4)


@pytest.mark.parametrize(
    "make",
    [
        lambda: gp.FunctionMap(gp.Space([2, 2]), lambda letters: letters.sum(1)),
        lambda: gp.LinearGP(length=1),
        lambda: gp.RoyalRoad(blocks=2, block_length=2),
        lambda: gp.Labyrinth.example(),
        lambda: gp.read_table({"genotype": ["AC", "AA"], "fitness": [0.1, 2]}),
        lambda: gp.read_table({"genotype": ["AC", "AA"], "phenotype": ["a", "b"]}),
    ],
)
def test_a_fitness_that_was_set_comes_back(reloaded, tmp_path, make):
    map = make()
    assert reloaded(map).map.fitness == map.fitness
    assert version(tmp_path / "a") == 1
    names = map.fitness or gp.census(map).phenotypes["phenotype"]
    map.fitness = {name: np.float32(-rank) for rank, name in enumerate(names)}
    assert reloaded(map).map.fitness == map.fitness
    assert version(tmp_path / "a") == 2


def test_a_random_labyrinth_keeps_its_seed(reloaded):
    assert reloaded(gp.Labyrinth.random(bits=6, depth=2, constellation_bits=2, seed=7)).map.seed == 7


def test_rna_keeps_its_rule_for_targets(reloaded):
    for atlas in (reloaded(gp.load(RELEASED / "rna.atlas").map), gp.load(RELEASED / "rna.atlas")):
        assert "(.....)." not in atlas.phenotypes["phenotype"]
        assert atlas.fitness(target="(.....).").phenotypes["fitness"].min() > 0
        with pytest.raises(gp.InputError, match="brackets"):
            atlas.fitness(target="xxxxxxxx")


def test_a_subclass_keeps_its_fitness_and_its_closed_forms(reloaded):
    class Steep(gp.RoyalRoad):
        def __init__(self):
            super().__init__(blocks=2, block_length=2)
            self.fitness = {0: 1.0, 1: 10.0, 2: 100.0}

    map = reloaded(Steep()).map
    assert map.fitness == {0: 1.0, 1: 10.0, 2: 100.0}
    assert gp.count(map).phenotypes["size"].to_list() == [9, 6, 1]


def test_a_subclass_keeps_its_distances(reloaded):
    class Sums(gp.FunctionMap):
        def distance(self, phenotype, target):
            return (phenotype - target) ** 2

        def greatest_distance(self, target):
            return 9

    atlas = reloaded(Sums(gp.Space([2, 2, 2]), lambda letters: letters.sum(1)))
    assert atlas.fitness(target=3).phenotypes["fitness"].to_list() == [9, 4, 1, 0]
    assert atlas.map.greatest_distance(3) == 9


def test_a_large_atlas_is_saved_and_read_in_parts(tmp_path, monkeypatch):
    monkeypatch.setattr(storage, "_GENOTYPES_IN_A_FILE", 100)
    monkeypatch.setattr(storage, "_GENOTYPES_READ_AT_ONCE", 33)
    atlas = gp.census(gp.FunctionMap(gp.Space(["ACG"] * 7), lambda text: text.count("AC") or None, vectorised=False))
    atlas.save(tmp_path / "a")
    assert (len(list(tmp_path.glob("a/genotypes*"))), version(tmp_path / "a")) == (22, 2)
    for name in atlas.phenotypes["phenotype"]:
        assert_frame_equal(gp.load(tmp_path / "a").genotypes(name), atlas.genotypes(name))
    gp.census(gp.RoyalRoad(blocks=1, block_length=2)).save(tmp_path / "a")
    assert [file.name for file in tmp_path.glob("a/genotypes*")] == ["genotypes.parquet"]


@pytest.mark.slow
@pytest.mark.skipif(sys.platform == "win32", reason="needs SIGKILL")
def test_a_kill_leaves_the_old_or_the_new_atlas_and_no_litter_for_good(tmp_path):
    old, path = gp.census(gp.RoyalRoad(blocks=1, block_length=2)), tmp_path / "a"
    old.save(path)
    files, seen = sorted(os.listdir(path)), []
    prepare = "import gpscape.io.storage; new = gp.census(gp.RoyalRoad(blocks=2, block_length=2))"
    for _ in each_kill(tmp_path, prepare, "new.save('a')"):
        seen.append(gp.load(path).map.blocks)
        old.save(path)
        assert (os.listdir(tmp_path), sorted(os.listdir(path))) == (["a"], files)
    assert seen == sorted(seen)
    assert set(seen) == {1, 2}


@pytest.mark.parametrize(
    "make",
    [
        lambda: gp.LinearGP(length=2),
        lambda: gp.RoyalRoad(blocks=2, block_length=3).with_rules(gp.MutationRules(shifts=True)),
        lambda: np.ma.masked_less(np.random.default_rng(1).integers(-300, 300, size=[4] * 5), -280),
        lambda: gp.read_table({"genotype": ["AC", "AA", "CC"], "fitness": [10, 2, 2]}),
    ],
)
def test_a_loaded_atlas_takes_no_census_for_what_was_saved(tmp_path, monkeypatch, make):
    saved = gp.census(make())
    saved.save(tmp_path / "a")
    name = saved.phenotypes["phenotype"][-1]
    with monkeypatch.context() as patch:
        patch.delattr(_core, "Census")
        atlas = gp.load(tmp_path / "a")
        shutil.rmtree(tmp_path / "a")
        assert repr(atlas).splitlines()[1:] == repr(saved).splitlines()[1:]
        for table in ("phenotypes", "transitions", "components", "distributions"):
            assert_frame_equal(getattr(atlas, table), getattr(saved, table))
        assert_frame_equal(atlas.distribution(name), saved.distribution(name))
        assert_frame_equal(gp.frequency_profile(atlas), gp.frequency_profile(saved))
        assert_frame_equal(gp.MarkovChain(atlas, name).first_passage, gp.MarkovChain(saved, name).first_passage)
        assert atlas.phenotype_of_components.tolist() == saved.phenotype_of_components.tolist()
    assert_frame_equal(atlas.genotypes(name), saved.genotypes(name))


@pytest.mark.parametrize("name", EXPECTED["atlases"])
def test_tables_of_the_first_release_agree_with_a_census_of_today(name):
    atlas = gp.load(RELEASED / f"{name}.atlas")
    fresh = gp.census(atlas.map)
    for table in ("phenotypes", "transitions", "components", "distributions"):
        assert_frame_equal(getattr(atlas, table), getattr(fresh, table))
