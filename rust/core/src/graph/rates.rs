//! The rate of the mutation between two neighbours that are known by their indices.

use super::Graph;
use crate::Letter;
use crate::space::Rules;

pub(crate) struct Rates<'a> {
    graph: &'a Graph,
    rules: &'a Rules,
    /// The places in the space of the graph's loci.
    mutable_loci: Vec<usize>,
    own: Vec<Letter>,
    theirs: Vec<Letter>,
}

impl Graph {
    /// There are none where all mutations are equally likely.
    pub(crate) fn rates(&self) -> Option<Rates<'_>> {
        let (rules, radices) = (self.space.rules().filter(|_| self.space.has_rates())?, self.space.radices());
        let mutable_loci = (0..radices.len()).rev().filter(|&locus| radices[locus] > 1).collect();
        Some(Rates { graph: self, rules, mutable_loci, own: vec![0; radices.len()], theirs: vec![0; radices.len()] })
    }
}

impl Rates<'_> {
    pub fn between(&mut self, genotype: usize, neighbour: usize) -> f64 {
        let (mut own, mut theirs) = (genotype, neighbour);
        // A listed graph has no loci.
        for (locus, &place) in self.graph.loci.iter().zip(&self.mutable_loci) {
            let ((own_before, old), (theirs_before, new)) = (locus.split(own), locus.split(theirs));
            if old != new {
                return self.rules.at(place).weight(old as Letter, new as Letter);
            }
            (own, theirs) = (own_before, theirs_before);
        }
        self.graph.decode(genotype, &mut self.own);
        self.graph.decode(neighbour, &mut self.theirs);
        self.rules.weight(&self.own, &self.theirs)
    }
}
