//! The census of a table: transitions, distributions, components and cores.
//!
//! The steps, in order: `arrangement` orders the loci; `cores` finds the coreness; `flood`, `patches` and `membership` find the components; `scan` counts
//! the neighbours of each genotype; and `adjacency` and `components` measure and sort the components.

mod adjacency;
mod arrangement;
mod bias;
mod components;
mod cores;
mod flood;
mod genotypes;
mod links;
mod membership;
mod navigability;
mod neighbourhood;
mod patches;
mod reach;
mod robustness;
mod sample;
mod scan;
pub mod shard;
mod spectrum;
mod surroundings;
mod union_find;

pub use bias::{Bias, bias};
pub use components::Components;
pub use genotypes::{Genotypes, unshared_phenotypes};
pub use links::{CountedLinks, Links, links_among};
pub use navigability::navigability;
pub use reach::count_pieces;
pub(crate) use reach::stranded;
pub use sample::{Sampled, sample};
pub use scan::{Distributions, Transitions};
pub use spectrum::Spectrum;

use fearless_simd::dispatch;

use crate::graph::{Field, Graph, View};
use crate::maps::table::{Cells, with_cells};
use crate::runtime::bitset::{Bitset, RankedSet};
use crate::runtime::grouping::Grouping;
use crate::runtime::lanes::{Cell, LANES, Lanes};
use crate::runtime::tally::Tally;
use crate::{Job, Result, Table};
use arrangement::Arrangement;
use membership::Membership;
use scan::{Known, Scan};

/// A table's cells at their true width.
#[derive(Clone, Copy)]
struct Labelled<'a, T> {
    graph: &'a Graph,
    labels: &'a [T],
    view: View<'a, T>,
    phenotypes: usize,
    /// In a shard, the labels of the shards one mutation away.
    layers: &'a [&'a Field<T>],
    /// The order of the loci, if it is not the table's.
    arrangement: Option<&'a Arrangement>,
}

fn bits_for(largest: usize) -> u32 {
    usize::BITS - largest.leading_zeros()
}

impl<'a, T: Cell> Labelled<'a, T> {
    fn new(table: &'a Table, labels: &'a Field<T>) -> Self {
        Self {
            graph: &table.graph,
            labels,
            view: labels.view(&table.graph),
            phenotypes: table.phenotypes,
            layers: &[],
            arrangement: None,
        }
    }

    /// Gives `work` this map with its loci in an order, if there is one.
    fn in_order<Output>(
        self,
        job: &Job,
        arrangement: Option<&Arrangement>,
        work: impl FnOnce(Labelled<T>) -> Result<Output>,
    ) -> Result<Output> {
        let Some(order) = arrangement else { return work(self) };
        let labels = order.labels(job, self)?;
        work(Labelled { graph: &order.graph, labels: &labels, view: labels.view(&order.graph), arrangement, ..self })
    }

    /// A bound on the other phenotypes beside one genotype.
    fn most_adjacent(self) -> usize {
        self.graph.max_degree().min(self.phenotypes.saturating_sub(1))
    }

    fn defined(self, job: &Job) -> Result<Bitset> {
        other_than(job, self.labels, T::NONE)
    }

    /// The defined genotypes whose coreness is zero.
    fn singles<Value: Cell>(self, job: &Job, coreness: &[Value]) -> Result<RankedSet> {
        let singles = Bitset::build(job, self.labels.len() / LANES, |first, words| {
            dispatch!(job.level, simd => for (word, start) in words.iter_mut().zip((first * LANES..).step_by(LANES)) {
                let at_zero = Lanes::load(&coreness[start..]).equal(simd, &Lanes::splat(Value::of(0)));
                // Where there are none, the labels are not read and the pages stay untouched.
                if at_zero != 0 {
                    *word = at_zero & Lanes::load(&self.labels[start..]).defined(simd);
                }
            })
        })?;
        RankedSet::new(job, singles)
    }

    /// The genotypes of a space of under 2^32, counted by phenotype.
    fn by_phenotype(self, job: &Job) -> Result<Grouping<impl Fn(usize) -> usize + Sync>> {
        Grouping::count(job, self.graph.size(), self.phenotypes, move |genotype| self.labels[genotype].get())
    }

    /// Keys ascend in the order in which `Transitions` lists the pairs.
    #[inline(always)]
    fn pair_key(self, source: usize, target: usize) -> u64 {
        (source as u64) << bits_for(self.phenotypes) | target as u64
    }

    fn tally_of_pairs(self, job: &Job) -> Tally {
        Tally::new(
            self.pair_key(self.phenotypes, 0),
            (self.graph.size() * self.most_adjacent()).div_ceil(job.threads()),
        )
    }

    /// Shows `visit` the label of each neighbour.
    #[inline(always)]
    fn for_each_neighbour(self, genotype: usize, mut visit: impl FnMut(T)) {
        self.graph.for_each_neighbour(genotype, |neighbour| visit(self.labels[neighbour]));
        self.layers.iter().for_each(|layer| visit(layer[genotype]));
    }
}

/// What the census keeps for each genotype. Neighbour counts are cheaper to redo than to store.
pub struct Details {
    /// If there is one, the other fields count genotypes in its order.
    arrangement: Option<Arrangement>,
    coreness: Cells,
    membership: Membership,
}

pub struct Summary {
    pub transitions: Transitions,
    pub distributions: Distributions,
    pub components: Components,
}

pub fn census(job: &Job, table: &Table) -> Result<(Summary, Details)> {
    match &table.cells {
        Cells::Narrow(labels) => census_of(job, Labelled::new(table, labels), Cells::Narrow),
        Cells::Medium(labels) => census_of(job, Labelled::new(table, labels), Cells::Medium),
        Cells::Wide(labels) => census_of(job, Labelled::new(table, labels), Cells::Wide),
    }
}

fn census_of<T: Cell>(job: &Job, map: Labelled<T>, wrap: fn(Field<T>) -> Cells) -> Result<(Summary, Details)> {
    census_in_order(job, map, Arrangement::choose(map)?, wrap)
}

fn census_in_order<T: Cell>(
    job: &Job,
    map: Labelled<T>,
    arrangement: Option<Arrangement>,
    wrap: fn(Field<T>) -> Cells,
) -> Result<(Summary, Details)> {
    let (summary, coreness, membership) = map.in_order(job, arrangement.as_ref(), |map| {
        let coreness = cores::coreness(job, map, wrap)?;
        let mut membership = with_cells!(&coreness, cores => connect(job, map, cores))?;
        let singles = membership.singles.as_ref().map(|(singles, _)| singles);
        let mut scan =
            scan::scan(job, map, Known { coreness: Some(&coreness), singles, has_flood: membership.has_flood })?;
        let components = components::components(job, map, &mut membership, &mut scan)?;
        let Scan { transitions, distributions, .. } = scan;
        Ok((Summary { transitions, distributions, components }, coreness, membership))
    })?;
    Ok((summary, Details { arrangement, coreness, membership }))
}

/// Sets aside the genotypes that have no neutral neighbour, if they are in the order that the table of components needs.
fn connect<T: Cell, Value: Cell>(job: &Job, map: Labelled<T>, coreness: &[Value]) -> Result<Membership> {
    let sets_aside = map.arrangement.is_none();
    let genotypes = || if sets_aside { other_than(job, coreness, Value::of(0)) } else { map.defined(job) };
    let mut membership = membership::connect(job, map, &genotypes, &|genotype| coreness[genotype].get())?;
    if sets_aside {
        membership.singles = Some((map.singles(job, coreness)?, Vec::new()));
    }
    Ok(membership)
}

/// The genotypes whose value is not `excluded`.
fn other_than<T: Cell>(job: &Job, values: &[T], excluded: T) -> Result<Bitset> {
    Bitset::build(job, values.len() / LANES, |first, words| {
        dispatch!(job.level, simd => for (word, block) in words.iter_mut().zip(values[first * LANES..].chunks(LANES)) {
            *word = !Lanes::load(block).equal(simd, &Lanes::splat(excluded));
        })
    })
}

#[cfg(test)]
mod tests;
