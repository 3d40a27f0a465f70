"""Random maps, from white noise to smooth ones with large neutral networks."""

import math

import numpy as np
from hypothesis import strategies as st

import gpscape as gp
import twins


def listed_map(radices, labels):
    labels = np.array(labels, object)
    return gp.FunctionMap(gp.Space(radices), lambda letters: labels[np.ravel_multi_index(letters.T, radices)].tolist())


def random_labels(radices, phenotypes, noise, undefined, seed):
    rng, size = np.random.default_rng(seed), math.prod(radices)
    height = sum(np.ix_(*[rng.random(radix) for radix in radices])).ravel()
    smooth = np.argsort(np.argsort(height)) * phenotypes // size
    labels = np.where(rng.random(size) < noise, rng.integers(phenotypes, size=size), smooth)
    return np.where(rng.random(size) < undefined, None, labels).tolist()


@st.composite
def labelled_spaces(draw, largest=2500, phenotypes=(1, 2, 3, 7, 16, 300), undefined=(0, 0, 0.1, 0.7)):
    rng, radices = np.random.default_rng(draw(st.integers(0, 2**32))), []
    choices = draw(st.sampled_from([[2], [2, 4], [3], [1, 2, 3, 4, 5], [2, 3, 7, 20], [2, 70]]))
    size = draw(st.sampled_from([largest, largest, largest // 8, 8]))
    while not radices or math.prod(radices) * max(choices) <= size:
        radices.append(int(rng.choice(choices)))
    noise = draw(st.sampled_from([0, 0.2, 1]))
    return radices, random_labels(
        radices, draw(st.sampled_from(phenotypes)), noise, draw(st.sampled_from(undefined)), rng
    )


@st.composite
def linear_gps(draw, inputs=3, largest=math.inf):
    shape = {
        "inputs": draw(st.integers(1, inputs)),
        "registers": draw(st.integers(1, 3)),
        "operators": draw(st.lists(st.sampled_from(list(twins.OPERATORS)), min_size=1, unique=True)),
    }
    instructions = gp.LinearGP(length=1, **shape).space.size
    longest = max(length for length in range(1, 7) if length == 1 or instructions**length <= largest)
    return gp.LinearGP(length=longest - draw(st.integers(0, longest - 1)), **shape)
