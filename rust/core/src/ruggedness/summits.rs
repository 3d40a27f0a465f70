//! The Hamming distance of listed genotypes to the nearest of many summits.
//!
//! Two rows are as far apart as they have departures together, less one for each locus at which both depart, and one
//! more where they have the same letter there.

use fearless_simd::dispatch;
use rustc_hash::FxHashMap;

use super::variants::{Allele, ROWS_IN_A_TASK, USUAL, Variants};
use crate::runtime::lanes::LANES;
use crate::runtime::memory;
use crate::{Job, Result};

const WHAT: &str = "the distances to the summit";
/// A summit with k departures has 3^k patterns.
const MOST_DEPARTURES_INDEXED: usize = 4;
/// Fewer summits are compared more quickly than they are looked up.
const FEWEST_INDEXED: usize = 1024;

/// A trie of what a row can share with a summit: some of its departures, each as the letter or as the locus alone.
///
/// The cost of a search does not grow with the number of summits.
struct Patterns {
    /// The rank `USUAL` stands for any departure at the locus.
    children: FxHashMap<(u32, Allele), u32>,
    /// For each pattern, the fewest departures of a summit that has it. The empty one comes first.
    fewest: Vec<u16>,
}

impl Patterns {
    fn insert(&mut self, pattern: u32, rest: &[Allele], departures: u16) {
        self.fewest[pattern as usize] = self.fewest[pattern as usize].min(departures);
        for (place, &allele) in rest.iter().enumerate() {
            for shared in [allele, Allele { rank: USUAL, ..allele }] {
                let child = *self.children.entry((pattern, shared)).or_insert_with(|| {
                    self.fewest.push(u16::MAX);
                    self.fewest.len() as u32 - 1
                });
                self.insert(child, &rest[place + 1..], departures);
            }
        }
    }

    /// Over the summits that have `pattern`: the least of their departures, less what they share with `rest`.
    fn least(&self, pattern: u32, rest: &[Allele]) -> i32 {
        let mut least = i32::from(self.fewest[pattern as usize]);
        for (place, &allele) in rest.iter().enumerate() {
            for (shared, saved) in [(Allele { rank: USUAL, ..allele }, 1), (allele, 2)] {
                let Some(&child) = self.children.get(&(pattern, shared)) else { break };
                least = least.min(self.least(child, &rest[place + 1..]) - saved);
            }
        }
        least
    }
}

/// Summits side by side, so that a row meets a vector of them at once.
struct Columns {
    /// For each block of summits, the departures of each.
    departures: Vec<[u16; LANES]>,
    /// For each locus and block, the rank of each summit's letter.
    ranks: Vec<[u16; LANES]>,
}

impl Columns {
    fn new(summits: &[&[Allele]], loci: usize) -> Result<Self> {
        let blocks = summits.len().div_ceil(LANES);
        memory::check_fits(WHAT, blocks * loci, size_of::<[u16; LANES]>())?;
        let mut columns = Self { departures: vec![[0; LANES]; blocks], ranks: vec![[USUAL; LANES]; blocks * loci] };
        // The last block is filled up with repeats.
        for (place, summit) in summits.iter().cycle().take(blocks * LANES).enumerate() {
            let (block, lane) = (place / LANES, place % LANES);
            columns.departures[block][lane] = summit.len() as u16;
            summit.iter().for_each(|allele| columns.ranks[allele.locus as usize * blocks + block][lane] = allele.rank);
        }
        Ok(columns)
    }

    #[inline(always)]
    fn nearest(&self, row: &[Allele]) -> u16 {
        let mut nearest = [u16::MAX; LANES];
        for (block, &from_consensus) in self.departures.iter().enumerate() {
            let mut distances = from_consensus;
            for allele in row {
                let ranks = &self.ranks[allele.locus as usize * self.departures.len() + block];
                for (distance, &rank) in distances.iter_mut().zip(ranks) {
                    *distance = *distance + u16::from(rank == USUAL) - u16::from(rank == allele.rank);
                }
            }
            nearest.iter_mut().zip(distances).for_each(|(nearest, distance)| *nearest = distance.min(*nearest));
        }
        nearest.into_iter().fold(u16::MAX, u16::min)
    }
}

/// To the rows with the fitness `top`. None if a distance might not fit its type.
pub(super) fn distances(job: &Job, variants: &Variants, top: f64) -> Result<Option<Vec<u16>>> {
    let loci = variants.graph.space.loci();
    if loci > u16::MAX.into() {
        return Ok(None);
    }
    let summits = variants.defined_rows().filter(|&row| variants.fitness[row] == top);
    let (mut indexed, mut compared): (Vec<_>, Vec<_>) =
        summits.map(|row| variants.departures.of(row)).partition(|summit| summit.len() <= MOST_DEPARTURES_INDEXED);
    if indexed.len() < FEWEST_INDEXED {
        compared.append(&mut indexed);
    }
    let columns = Columns::new(&compared, loci)?;
    memory::check_fits(WHAT, indexed.iter().map(|summit| 3_usize.pow(summit.len() as u32)).sum(), 24)?;
    let mut patterns = Patterns { children: FxHashMap::default(), fewest: vec![u16::MAX] };
    for summit in indexed {
        job.check()?;
        patterns.insert(0, summit, summit.len() as u16);
    }

    let mut distances = memory::zeroed::<u16>(WHAT, variants.fitness.len())?;
    job.for_each("distances", distances.chunks_mut(ROWS_IN_A_TASK).enumerate(), |(task, distances)| {
        for (distance, row) in distances.iter_mut().zip(task * ROWS_IN_A_TASK..) {
            job.check()?;
            if variants.fitness[row] < top {
                let row = variants.departures.of(row);
                let to_compared = dispatch!(job.level, _simd => columns.nearest(row));
                let to_indexed = row.len() as i32 + patterns.least(0, row);
                *distance = to_indexed.min(to_compared.into()) as u16;
            }
        }
        Ok(())
    })?;
    Ok(Some(distances))
}
