//! Transitions row by row, for a map whose phenotypes are so many that pairs of them seldom repeat.

use std::collections::HashSet;

use super::Transitions;
use crate::census::Labelled;
use crate::census::flood::evenly_spread;
use crate::census::surroundings::{Counts, Surroundings};
use crate::runtime::job::ranges;
use crate::runtime::lanes::Cell;
use crate::runtime::memory;
use crate::{Job, Result};

const WHAT: &str = "the table of transitions";
/// With fewer phenotypes, the scan has a counter for each pair.
const FEWEST_PHENOTYPES: usize = 2048;
const LARGEST_MEAN_SIZE: usize = 256;
const ROWS_IN_A_TASK: usize = 64;
/// So few repeats among so many pairs mean that about half a million occur, more than a cache holds.
const SAMPLED_PAIRS: usize = 2048;
const MOST_REPEATS: usize = 4;

pub fn suits<T: Cell>(map: Labelled<T>) -> bool {
    let size = map.graph.size();
    let can_sort = map.phenotypes >= FEWEST_PHENOTYPES && size < u32::MAX as usize;
    can_sort && (size <= LARGEST_MEAN_SIZE * map.phenotypes || pairs_seldom_repeat(map))
}

/// Judged from one mutation each of some genotypes.
fn pairs_seldom_repeat<T: Cell>(map: Labelled<T>) -> bool {
    let mut neighbours = Vec::new();
    let pairs = (0..4 * SAMPLED_PAIRS).filter_map(|draw| {
        let genotype = evenly_spread(draw as u64, map.graph.size());
        neighbours.clear();
        map.for_each_neighbour(genotype, |label| neighbours.push(label));
        let (own, other) = (map.labels[genotype], *neighbours.get(draw % neighbours.len().max(1))?);
        (own != other && own != T::NONE && other != T::NONE).then(|| map.pair_key(own.get(), other.get()))
    });
    HashSet::<_>::from_iter(pairs.take(SAMPLED_PAIRS)).len() + MOST_REPEATS >= SAMPLED_PAIRS
}

fn count<'a, T: Cell>(job: &Job, around: &'a mut Surroundings<T>, genotypes: &[u32]) -> Result<&'a mut Counts> {
    around.clear();
    for &genotype in genotypes {
        job.check()?;
        around.add_genotype(genotype as usize);
    }
    Ok(around.finish())
}

/// A first pass finds the length of each row, so that the second can write it in its place.
pub fn transitions<T: Cell>(job: &Job, map: Labelled<T>) -> Result<Transitions> {
    let members = map.by_phenotype(job)?.into_groups(job)?;
    memory::check_fits(WHAT, job.threads() * map.phenotypes, 12)?;
    let blank = || Surroundings::new(map);
    let tasks = || ranges(map.phenotypes, ROWS_IN_A_TASK);

    let mut row_starts = vec![0; map.phenotypes + 1];
    job.fold(
        "transitions",
        tasks().zip(row_starts[1..].chunks_mut(ROWS_IN_A_TASK)),
        blank,
        |around, (rows, lengths)| {
            for (row, length) in rows.zip(lengths) {
                *length = count(job, around, members.of(row))?.reached().len() as u64;
            }
            Ok(())
        },
    )?;
    for row in 0..map.phenotypes {
        row_starts[row + 1] += row_starts[row];
    }

    let len = row_starts[map.phenotypes] as usize;
    memory::check_fits(WHAT, len, 20)?;
    let (mut targets, mut mutations) = (memory::zeroed(WHAT, len)?, memory::zeroed(WHAT, len)?);
    let (mut later_targets, mut later_mutations) = (targets.as_mut_slice(), mutations.as_mut_slice());
    let with_places = tasks().map(|rows| {
        let len = (row_starts[rows.end] - row_starts[rows.start]) as usize;
        let places = later_targets.split_off_mut(..len).zip(later_mutations.split_off_mut(..len));
        (rows, places.expect("the rows add up to the table"))
    });
    job.fold("transitions", with_places, blank, |around, (rows, (targets, mutations))| {
        let mut places = targets.iter_mut().zip(mutations);
        for row in rows {
            let around = count(job, around, members.of(row))?;
            around.sort();
            for (&reached, (target, mutations)) in around.reached().iter().zip(&mut places) {
                *target = reached;
                *mutations = around.mutations_to(reached as usize);
            }
        }
        Ok(())
    })?;
    Ok(Transitions { row_starts, targets, mutations })
}
