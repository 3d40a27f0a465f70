//! The size, the neutral mutations and the adjacent phenotypes of each component.
//!
//! Components that the flood missed are *small*, and are counted patch by patch. A flooded component is never visited:
//! its genotypes and mutations are those of its whole phenotype, which the scan has counted, less those of the others.

use fearless_simd::{Simd, dispatch};

use super::membership::Membership;
use super::scan::Scan;
use super::surroundings::Surroundings;
use super::{Components, Labelled, Links};
use crate::graph::Cursor;
use crate::runtime::grouping::{Grouping, Groups};
use crate::runtime::lanes::{Cell, Lanes, ones};
use crate::runtime::memory;
use crate::runtime::tally::{Entry, Tally};
use crate::{Job, Result};

const WHAT: &str = "the small components";
const PATCHES_IN_A_TASK: usize = 1024;
/// A smaller patch is counted genotype by genotype.
const FEWEST_FOR_VECTORS: u32 = 3;

/// The patches of each component.
struct Members<'a> {
    membership: &'a Membership,
    patches: Groups,
}

impl Members<'_> {
    /// The lowest original index in a component's patches.
    fn first<T: Cell>(&self, map: Labelled<T>, component: usize) -> u64 {
        let patches = self.patches.of(component).iter();
        let mut firsts = patches.map(|&patch| self.membership.patches.first_genotype(map.graph, patch as usize));
        let lowest = match map.arrangement {
            Some(arrangement) => firsts.map(|genotype| arrangement.original(genotype)).min(),
            None => firsts.next(),
        };
        lowest.map_or(u64::MAX, |genotype| genotype as u64)
    }
}

/// One row of `Components`.
#[derive(Clone, Copy, Default)]
struct Measured {
    phenotype: u32,
    size: u64,
    neutral: u64,
    adjacent: u32,
}

/// Counts the neighbours of one small component after another, by their phenotypes.
struct NeighbourCounter<'a, T> {
    cursor: Cursor<'a>,
    /// It runs a patch ahead, to prefetch.
    scout: Cursor<'a>,
    around: Surroundings<'a, T>,
    /// By pair of phenotypes, the mutations from small components, if there is a flood.
    mutations: Tally,
    /// The genotypes of each phenotype that lie in small components.
    genotypes: Vec<u64>,
    /// Each component that goes on in another shard, with each phenotype adjacent to it.
    crossing: Vec<(u32, u32)>,
}

impl<T: Cell> NeighbourCounter<'_, T> {
    #[inline(always)]
    fn measure<S: Simd>(
        &mut self,
        simd: S,
        job: &Job,
        map: Labelled<T>,
        members: &Members,
        component: usize,
    ) -> Result<Measured> {
        let (all, patches) = (&members.membership.patches, members.patches.of(component));
        let own = map.labels[all.first_genotype(map.graph, patches[0] as usize)];
        let (mut size, mut leaves_the_shard) = (0, false);
        self.around.clear();
        for (place, &patch) in patches.iter().enumerate() {
            job.check()?;
            let (block, lanes) = (all.block(patch as usize), all.lanes(patch as usize));
            let start = map.graph.block_start(block);
            size += u64::from(lanes.count_ones());
            for layer in map.layers {
                leaves_the_shard |= lanes & Lanes::load(&layer[start..]).equal(simd, &Lanes::splat(own)) != 0;
            }
            if lanes.count_ones() < FEWEST_FOR_VECTORS {
                ones(lanes).for_each(|lane| self.around.add_genotype(start + lane));
                continue;
            }
            self.cursor.seek(block);
            self.cursor.look_ahead(0);
            if let Some(&next) = patches.get(place + 1) {
                self.scout.seek(all.block(next as usize));
                self.scout.prefetch(map.view);
            }
            self.around.add_lanes(simd, &self.cursor, lanes, own);
        }

        let (around, own) = (self.around.finish(), own.get());
        let neutral = around.mutations_to(own);
        let others = around.reached().iter().filter(|&&other| other as usize != own);
        if leaves_the_shard {
            self.crossing.extend(others.clone().map(|&other| (component as u32, other)));
        }
        if members.membership.has_flood {
            self.genotypes[own] += size;
            let entry = |&other: &u32| Entry {
                key: map.pair_key(own, other as usize),
                count: around.mutations_to(other as usize),
            };
            self.mutations.add(around.reached().iter().map(entry))?;
        }
        Ok(Measured { phenotype: own as u32, size, neutral, adjacent: others.count() as u32 })
    }
}

/// Fills in the rows of the small components, which follow the one row of each phenotype.
fn measure_small<'a, T: Cell>(
    job: &Job,
    map: Labelled<'a, T>,
    members: &Members,
    table: &mut Components,
) -> Result<Vec<NeighbourCounter<'a, T>>> {
    memory::check_fits("the neighbours of components", job.threads() * map.phenotypes, 20)?;
    let counter = || NeighbourCounter {
        cursor: Cursor::new(map.graph),
        scout: Cursor::new(map.graph),
        around: Surroundings::new(map),
        mutations: map.tally_of_pairs(job),
        genotypes: vec![0; map.phenotypes],
        crossing: Vec::new(),
    };
    let (first_small, count) = (map.phenotypes, table.size.len());
    let mut later = table.rows_from(first_small);
    let mut tasks = Vec::new();
    let mut first = first_small;
    while first < count {
        let end = members.patches.end_of_run(first, PATCHES_IN_A_TASK);
        tasks.push((first, later.split_off(end - first)));
        first = end;
    }
    job.fold("components", tasks.into_iter(), counter, |counter, (first, rows)| {
        dispatch!(job.level, simd => {
            for row in 0..rows.size.len() {
                let found = counter.measure(simd, job, map, members, first + row)?;
                (rows.size[row], rows.neutral[row], rows.adjacent[row]) = (found.size, found.neutral, found.adjacent);
                (rows.phenotype[row], rows.first[row]) = (found.phenotype, members.first(map, first + row));
            }
            Ok(())
        })
    })
}

/// The components as `connect` numbered them, which is in the order of their genotypes, and suits the cache.
///
/// Of a flooded one, `first` knows only the unflooded members. In a shard, the links are the phenotypes adjacent to
/// components that may leave it.
pub fn measure<T: Cell>(
    job: &Job,
    map: Labelled<T>,
    membership: &Membership,
    scan: &mut Scan<T>,
) -> Result<(Components, Links)> {
    let of_patches = membership.of_patches();
    let grouping = Grouping::count(job, of_patches.len(), membership.count, |patch| of_patches[patch] as usize)?;
    let members = Members { membership, patches: grouping.into_groups(job)? };
    let mut table = Components::zeroed(membership.count)?;
    table.first = memory::zeroed(WHAT, membership.count)?;
    let counters = measure_small(job, map, &members, &mut table)?;

    // A flooded component has the number of its phenotype.
    for own in 0..map.phenotypes {
        table.phenotype[own] = own as u32;
        table.first[own] = members.first(map, own);
    }
    let mut crossing = Vec::new();
    let mut tallies = std::mem::take(&mut scan.from_singles);
    let mut flooded =
        scan.distributions.totals(map.phenotypes, |neutral| u64::from(neutral > 0 || membership.singles.is_none()));
    for counter in counters {
        flooded.iter_mut().zip(counter.genotypes).for_each(|(flooded, small)| *flooded -= small);
        tallies.push(counter.mutations);
        crossing.extend(counter.crossing);
    }
    if membership.has_flood {
        table.size[..map.phenotypes].copy_from_slice(&flooded);
        measure_flooded(job, map, scan, tallies, &mut table, &mut crossing)?;
    }
    Ok((table, crossing.into_iter().collect()))
}

/// `unflooded` has the mutations from all other components.
fn measure_flooded<T: Cell>(
    job: &Job,
    map: Labelled<T>,
    scan: &Scan<T>,
    unflooded: Vec<Tally>,
    table: &mut Components,
    crossing: &mut Vec<(u32, u32)>,
) -> Result<()> {
    // Both lists ascend by `pair_key`, and each pair of the other components is among the transitions.
    let mut unflooded = Tally::merge(job, unflooded)?.into_iter().flatten().peekable();
    let (transitions, is_shard) = (&scan.transitions, !map.layers.is_empty());
    for own in 0..map.phenotypes {
        job.check()?;
        for index in transitions.row(own) {
            let target = transitions.targets[index];
            let key = map.pair_key(own, target as usize);
            let from_others = unflooded.next_if(|entry| entry.key == key).map_or(0, |entry| entry.count);
            let from_flooded = transitions.mutations[index] - from_others;
            if target as usize == own {
                table.neutral[own] = from_flooded;
            } else if from_flooded > 0 {
                table.adjacent[own] += 1;
                if is_shard {
                    crossing.push((own as u32, target));
                }
            }
        }
    }
    Ok(())
}
