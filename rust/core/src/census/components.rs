//! The table of the connected components of every neutral network.
//!
//! Until it is sorted, the table has the rows that `membership::connect` numbered. Row `p` is the flooded component of
//! phenotype `p`, which is empty if it has none. The small components follow, in the order of their first genotypes.
//! *Singles*, the genotypes with no neutral neighbour, can be nearly all. They go straight into the sorted table.

use std::cmp::Reverse;

use fearless_simd::dispatch;

use super::membership::Membership;
use super::scan::{Scan, Singles};
use super::{Labelled, adjacency, robustness};
use crate::runtime::error::ensure;
use crate::runtime::grouping::{Grouping, Shared, starts_of};
use crate::runtime::job::ranges;
use crate::runtime::lanes::{Cell, Lanes};
use crate::runtime::memory;
use crate::{Job, Result};

const WHAT: &str = "the table of components";
const ROWS_IN_A_TASK: usize = 1 << 14;

#[derive(Default)]
pub struct Components {
    pub phenotype: Vec<u32>,
    pub size: Vec<u64>,
    /// The lowest index of a member. Only a shard keeps it.
    pub first: Vec<u64>,
    /// The sum of the members' neutral neighbours.
    pub neutral: Vec<u64>,
    /// The other phenotypes one mutation from some member.
    pub adjacent: Vec<u32>,
    /// The mean over the members. It is empty where all have as many neighbours, and `neutral` tells it.
    pub robustness: Vec<f64>,
}

/// Consecutive rows of `Components`, for one thread to fill.
pub struct Rows<'a> {
    pub phenotype: &'a mut [u32],
    pub size: &'a mut [u64],
    /// It is empty if the table's is.
    pub first: &'a mut [u64],
    pub neutral: &'a mut [u64],
    pub adjacent: &'a mut [u32],
}

impl Rows<'_> {
    /// Hands over the first rows.
    pub fn split_off(&mut self, len: usize) -> Self {
        Self {
            phenotype: self.phenotype.split_off_mut(..len).unwrap_or_default(),
            size: self.size.split_off_mut(..len).unwrap_or_default(),
            first: self.first.split_off_mut(..len).unwrap_or_default(),
            neutral: self.neutral.split_off_mut(..len).unwrap_or_default(),
            adjacent: self.adjacent.split_off_mut(..len).unwrap_or_default(),
        }
    }
}

impl Components {
    /// Without `first` and `robustness`.
    pub(super) fn zeroed(len: usize) -> Result<Self> {
        // Python's tables take as much again.
        memory::check_fits(WHAT, len, 64)?;
        Ok(Self {
            phenotype: memory::zeroed(WHAT, len)?,
            size: memory::zeroed(WHAT, len)?,
            neutral: memory::zeroed(WHAT, len)?,
            adjacent: memory::zeroed(WHAT, len)?,
            ..Default::default()
        })
    }

    pub(super) fn rows_from(&mut self, row: usize) -> Rows<'_> {
        let Self { phenotype, size, first, neutral, adjacent, .. } = self;
        let mut rows = Rows { phenotype, size, first, neutral, adjacent };
        rows.split_off(row);
        rows
    }
}

/// Takes the flooded members into `first` too, for the `wanted` phenotypes.
pub fn find_firsts<T: Cell>(
    job: &Job,
    map: Labelled<T>,
    membership: &Membership,
    table: &mut Components,
    wanted: &[bool],
) -> Result<()> {
    let mut left = wanted.iter().zip(&table.size).filter(|&(&wanted, &size)| wanted && size > 0).count();
    if left == 0 {
        return Ok(());
    }
    let mut met = vec![false; map.phenotypes];
    let singles = membership.singles.as_ref().map(|(singles, _)| &singles.members);
    dispatch!(job.level, simd => {
        for block in 0..map.graph.blocks() {
            // In the usual order, the first that is met is the lowest.
            if left == 0 && map.arrangement.is_none() {
                break;
            }
            job.check()?;
            let start = map.graph.block_start(block);
            let own = Lanes::load(&map.labels[start..]);
            let set_aside = singles.map_or(0, |set| set.window(start as isize));
            let flooded = own.defined(simd) & !membership.patches.unflooded.window(start as isize) & !set_aside;
            for lane in own.distinct(simd, flooded) {
                let phenotype = own[lane].get();
                if wanted[phenotype] {
                    left -= usize::from(!std::mem::replace(&mut met[phenotype], true));
                    let genotype = map.arrangement.map_or(start + lane, |order| order.original(start + lane));
                    table.first[phenotype] = table.first[phenotype].min(genotype as u64);
                }
            }
        }
        Ok(())
    })
}

/// The components by phenotype, then largest first, then by first genotype. It numbers `membership` likewise.
pub fn components<T: Cell>(
    job: &Job,
    map: Labelled<T>,
    membership: &mut Membership,
    scan: &mut Scan<T>,
) -> Result<Components> {
    ensure!(
        membership.count + scan.singles.phenotype.len() < u32::MAX as usize,
        "a map can have at most 2^32 components"
    );
    let (mut found, _) = adjacency::measure(job, map, membership, scan)?;
    // Only a tie in size needs the first genotype of a flooded part.
    let mut tied = vec![false; map.phenotypes];
    for (&phenotype, &size) in found.phenotype.iter().zip(&found.size).skip(map.phenotypes) {
        tied[phenotype as usize] |= size == found.size[phenotype as usize];
    }
    find_firsts(job, map, membership, &mut found, &tied)?;

    let Sorted { mut table, places, places_of_singles } = sorted(job, &found, &scan.singles, map.phenotypes)?;
    job.for_each("components", membership.components.chunks_mut(ROWS_IN_A_TASK), |components| {
        components.iter_mut().for_each(|component| *component = places[*component as usize]);
        Ok(())
    })?;
    membership.singles = membership.singles.take().map(|(singles, _)| (singles, places_of_singles));
    if map.graph.space.degree_varies() {
        table.robustness = robustness::of_components(job, map, membership, &scan.distributions, &table)?;
    }
    Ok(table)
}

struct Sorted {
    table: Components,
    /// Where each row of the unsorted table went.
    places: Vec<u32>,
    places_of_singles: Vec<u32>,
}

/// Leaves out the empty rows of `found`. Singles come last in their phenotype, and are in order already.
fn sorted<T: Cell>(job: &Job, found: &Components, singles: &Singles<T>, phenotypes: usize) -> Result<Sorted> {
    let phenotype_of = |row: usize| if found.size[row] > 0 { found.phenotype[row] as usize } else { phenotypes };
    let larger = Grouping::count(job, found.size.len(), phenotypes, phenotype_of)?.into_groups(job)?;
    let grouped_singles =
        Grouping::count(job, singles.phenotype.len(), phenotypes, |rank| singles.phenotype[rank].get())?;
    let count_larger = |phenotype| larger.of(phenotype).len() as u32;
    let starts = starts_of((0..phenotypes).map(|phenotype| count_larger(phenotype) + grouped_singles.sizes[phenotype]));
    let len = starts[phenotypes] as usize;

    let mut table = Components::zeroed(len)?;
    let places = Shared::zeroed(found.size.len())?;
    let mut later = table.rows_from(0);
    let in_a_task = (phenotypes * ROWS_IN_A_TASK / len.max(1)).max(1);
    let tasks = ranges(phenotypes, in_a_task).map(|task| {
        let rows = later.split_off((starts[task.end] - starts[task.start]) as usize);
        (task, rows)
    });
    job.for_each("components", tasks, |(task, mut later)| {
        for phenotype in task {
            let rows = later.split_off((starts[phenotype + 1] - starts[phenotype]) as usize);
            rows.phenotype.fill(phenotype as u32);
            rows.size.fill(1);
            let rank = |&row: &u32| (Reverse(found.size[row as usize]), found.first[row as usize], row as usize);
            let mut ranked = Vec::from_iter(larger.of(phenotype).iter().map(rank));
            // A stable sort, since it gains from the order that the rows have.
            ranked.sort();
            for (place, (Reverse(size), _, row)) in ranked.into_iter().enumerate() {
                (rows.size[place], rows.neutral[place], rows.adjacent[place]) =
                    (size, found.neutral[row], found.adjacent[row]);
                places.set(row, starts[phenotype] + place as u32);
            }
        }
        Ok(())
    })?;

    let (adjacent, places_of_singles) = (Shared::from_vec(table.adjacent), Shared::zeroed(singles.phenotype.len())?);
    let after_the_larger = Vec::from_iter((0..phenotypes).map(|phenotype| starts[phenotype] + count_larger(phenotype)));
    grouped_singles.deal(job, &after_the_larger, |rank, place| {
        adjacent.set(place as usize, singles.adjacent[rank].get() as u32);
        places_of_singles.set(rank, place);
    })?;
    table.adjacent = adjacent.into_vec();
    Ok(Sorted { table, places: places.into_vec(), places_of_singles: places_of_singles.into_vec() })
}
