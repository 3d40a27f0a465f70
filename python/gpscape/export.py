"""Networks for other tools: scipy sparse matrices and GraphML."""

import re
from dataclasses import dataclass
from os import PathLike
from pathlib import Path

import jinja2
import numpy as np
import polars as pl
from scipy import sparse

from gpscape import checks, forks, jobs, output
from gpscape._core import InputError
from gpscape.arrays import Phenotype
from gpscape.atlas import Atlas, check_atlas

_GRAPHML = """<?xml version="1.0" encoding="UTF-8"?>
<graphml xmlns="http://graphml.graphdrawing.org/xmlns">
{% for name, kind in keys %}<key id="{{ name }}" for="node" attr.name="{{ name }}" attr.type="{{ kind }}"/>
{% endfor %}<key id="mutations" for="edge" attr.name="mutations" attr.type="long"/>
<graph edgedefault="{{ 'directed' if directed else 'undirected' }}">
{% for row in nodes %}<node id="{{ loop.index0 }}">
{%- for name, value in row.items() %}<data key="{{ name }}">{{ value }}</data>{% endfor %}</node>
{% endfor %}{% for source, target, mutations in edges -%}
<edge source="{{ source }}" target="{{ target }}"><data key="mutations">{{ mutations }}</data></edge>
{% endfor %}</graph>
</graphml>
"""
_NOT_XML = re.compile(r"[\x00-\x08\x0b-\x1f\ufffe\uffff]")


@dataclass(frozen=True, eq=False)
class Graph:
    nodes: pl.DataFrame
    adjacency: sparse.csr_array
    """The mutations from each row's node to each column's."""
    directed: bool

    def write_graphml(self, path: str | PathLike[str]) -> None:
        for label in self.nodes[:, 0]:
            if _NOT_XML.search(str(label)):
                raise InputError(f"GraphML cannot hold the control character in {label!r}; rename it")
        keys = [
            (name, "long" if kind.is_integer() else "double" if kind.is_float() else "string")
            for name, kind in self.nodes.schema.items()
        ]
        links, path = sparse.coo_array(self.adjacency if self.directed else sparse.triu(self.adjacency)), Path(path)
        edges, template = zip(links.row, links.col, links.data, strict=True), jinja2.Template(_GRAPHML, autoescape=True)
        with output.staged(path.parent) as scratch:
            text = template.stream(
                keys=keys, directed=self.directed, nodes=self.nodes.iter_rows(named=True), edges=edges
            )
            text.dump(str(scratch / path.name), encoding="utf-8")


def phenotype_graph(atlas: Atlas) -> Graph:
    """The phenotypes with their measures. The diagonal holds the neutral mutations."""
    network = check_atlas(atlas).network
    adjacency = sparse.csr_array(
        (network.mutations, (network.sources, network.targets)), shape=(len(network), len(network))
    )
    return Graph(atlas.phenotypes, adjacency, directed=True)


def neutral_graph(atlas: Atlas, phenotype: Phenotype, *, component: int | None = None) -> Graph:
    """The genotypes of a phenotype, or of one of its components, and the neutral mutations between them."""
    forks.check()
    nodes = check_atlas(atlas).genotypes(phenotype)
    if component is not None:
        if component not in (known := nodes["component"].unique().sort().to_list()):
            raise checks.unknown("component", component, known)
        nodes = nodes.filter(component=component)
    needed = 48 * int(nodes["neutral_neighbours"].cast(pl.Int64).sum()) + 32 * nodes.height * atlas.map.space.loci
    checks.fits_in_memory(f"a graph of {nodes.height:,} genotypes", needed, "choose a smaller component")
    with jobs.running(atlas._threads) as job:
        links = atlas._table.links_among(job, nodes["index"].to_numpy().astype(np.uint64))
    edges = (np.ones(len(links["sources"]), np.int64), (links["sources"], links["targets"]))
    return Graph(
        nodes.insert_column(0, atlas.text(nodes["index"])),
        sparse.csr_array(edges, shape=(nodes.height, nodes.height)),
        directed=False,
    )
