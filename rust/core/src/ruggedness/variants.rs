//! Listed genotypes as their departures from the consensus, so that the cost of a row does not grow with its length.

use super::additive::{Design, term_count};
use crate::graph::Graph;
use crate::runtime::job::ranges;
use crate::runtime::memory;
use crate::{Job, Letter, Result};

pub(super) const ROWS_IN_A_TASK: usize = 1 << 12;

/// A letter at a locus.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct Allele {
    pub locus: u32,
    /// `USUAL`, or else one more than the letter. So the consensus comes before all other letters.
    pub rank: u16,
}

pub(super) const USUAL: u16 = 0;

/// A list for each row. Those of one task lie end to end.
pub(super) struct Lists<T>(Vec<(Vec<usize>, Vec<T>)>);

impl<T: Send> Lists<T> {
    /// `fill` appends the list of a row. It may keep what it likes in `Scratch`.
    pub fn build<Scratch: Default>(
        job: &Job,
        rows: usize,
        fill: impl Fn(usize, &mut Scratch, &mut Vec<T>) + Sync,
    ) -> Result<Self> {
        let parts = job.map("reading variants", ranges(rows, ROWS_IN_A_TASK), |rows| {
            let (mut starts, mut items, mut list, mut scratch) = (vec![0], Vec::new(), Vec::new(), Scratch::default());
            for row in rows {
                fill(row, &mut scratch, &mut list);
                memory::reserve("the mutations of these rows", &mut items, list.len())?;
                items.append(&mut list);
                starts.push(items.len());
            }
            Ok((starts, items))
        });
        parts.map(Self)
    }

    #[inline(always)]
    pub fn of(&self, row: usize) -> &[T] {
        let ((starts, items), place) = (&self.0[row / ROWS_IN_A_TASK], row % ROWS_IN_A_TASK);
        &items[starts[place]..starts[place + 1]]
    }
}

pub(super) struct Variants<'a> {
    pub graph: &'a Graph,
    /// NaN is undefined.
    pub fitness: &'a [f64],
    /// In the order of the loci.
    pub departures: Lists<Allele>,
}

impl<'a> Variants<'a> {
    pub fn new(job: &Job, graph: &'a Graph, consensus: &[Letter], fitness: &'a [f64]) -> Result<Self> {
        /// Most stretches of so many letters are the consensus, which one comparison of vectors shows.
        const STRETCH: usize = 16;
        let departures = Lists::build(job, fitness.len(), |row, letters: &mut Vec<Letter>, departures| {
            letters.resize(consensus.len(), 0);
            graph.decode(row, letters);
            for loci in ranges(consensus.len(), STRETCH) {
                if letters[loci.clone()] != consensus[loci.clone()] {
                    let departing = loci.filter(|&locus| letters[locus] != consensus[locus]);
                    departures.extend(departing.map(|locus| Allele { locus: locus as u32, rank: letters[locus] + 1 }));
                }
            }
        })?;
        Ok(Self { graph, fitness, departures })
    }

    pub fn defined_rows(&self) -> impl Iterator<Item = usize> {
        (0..self.fitness.len()).filter(|&row| !self.fitness[row].is_nan())
    }
}

impl Design for Variants<'_> {
    const HAS_REFERENCE: bool = true;

    fn radices(&self) -> &[usize] {
        self.graph.space.radices()
    }

    fn project(&self, job: &Job, effects: &[f64], value: impl Fn(f64, f64) -> f64) -> Result<Vec<f64>> {
        // The constant is term 0, and ranks start at 1.
        let mut terms_before = vec![0];
        self.radices().iter().for_each(|radix| terms_before.push(terms_before[terms_before.len() - 1] + radix));
        let term = |allele: &Allele| terms_before[allele.locus as usize] + usize::from(allele.rank);
        let mut sums = vec![0.0; term_count(self.radices())];
        for row in self.defined_rows() {
            job.check()?;
            let departures = self.departures.of(row);
            let predicted = departures.iter().fold(effects[0], |sum, allele| sum + effects[term(allele)]);
            let value = value(self.fitness[row], predicted);
            sums[0] += value;
            departures.iter().for_each(|allele| sums[term(allele)] += value);
        }
        Ok(sums)
    }
}
