//! Peaks of a table whose phenotypes are fitness values, and the genotypes that can climb to them.

use std::cmp::Reverse;

use crate::census::UnionFind;
use crate::error::ensure;
use crate::job::pieces;
use crate::lanes::{Cell, ones};
use crate::table::with_cells;
use crate::{Job, Result, Table};

/// Highest first. Only the first 64 have their basins measured.
#[derive(Default)]
pub struct Peaks {
    /// The first of the fittest genotypes of each plateau.
    pub genotype: Vec<u64>,
    pub size: Vec<u64>,
    /// The genotypes with a strictly rising path to it, its own among them.
    pub basin: Vec<u64>,
    /// One number: those with such a path to any peak of the greatest fitness.
    pub summit_basin: Vec<u64>,
}

fn peaks_of<T: Cell>(job: &Job, table: &Table, labels: &[T], values: &[f64], tolerance: f64) -> Result<Peaks> {
    let (graph, size) = (&table.graph, table.size());
    ensure!(size < u32::MAX as usize, "a landscape can have at most 2^32 - 2 genotypes");
    crate::memory::reserve("the landscape", size, 48)?;
    // NaN, for undefined, is neither above nor beside anything.
    let fitness: Vec<_> = labels.iter().map(|label| values.get(label.get()).copied().unwrap_or(f64::NAN)).collect();
    let plateaus = UnionFind::new(size as u32);
    let rises = job.map("peaks", pieces(size, 1 << 12), |genotypes| {
        let rises = |genotype: usize| {
            let mut rises = false;
            graph.for_each_neighbour(genotype, |neighbour| {
                let gain = fitness[neighbour] - fitness[genotype];
                rises |= gain > tolerance;
                if gain.abs() <= tolerance && neighbour < genotype {
                    plateaus.join(genotype as u32, neighbour as u32);
                }
            });
            rises
        };
        Ok(genotypes.map(|genotype| fitness[genotype].is_nan() || rises(genotype)).collect::<Vec<_>>())
    })?;
    let (plateau, count) = plateaus.into_sets();
    let mut is_peak = vec![true; count];
    plateau.iter().zip(rises.concat()).for_each(|(&plateau, rises)| is_peak[plateau as usize] &= !rises);

    let mut descending: Vec<_> = (0..size).filter(|&genotype| labels[genotype] != T::NONE).collect();
    descending.sort_by_key(|&genotype| Reverse(labels[genotype]));
    let (mut peaks, mut rank, mut reaches) =
        (Peaks::default(), vec![usize::MAX; count], vec![(0_u64, false); labels.len()]);
    let (mut basins, mut summit_basin) = ([0; 64], 0);
    for &genotype in &descending {
        job.check()?;
        let (own, (mut top, mut summit)) = (plateau[genotype] as usize, (0, false));
        if is_peak[own] {
            if rank[own] == usize::MAX {
                rank[own] = peaks.size.len();
                peaks.genotype.push(genotype as u64);
                peaks.size.push(0);
            }
            peaks.size[rank[own]] += 1;
            top = 1_u64.unbounded_shl(rank[own] as u32);
            summit = labels[peaks.genotype[rank[own]] as usize] == labels[descending[0]];
        }
        graph.for_each_neighbour(genotype, |neighbour| {
            let rises = fitness[neighbour] - fitness[genotype] > tolerance;
            top |= reaches[neighbour].0 & 0_u64.wrapping_sub(rises.into());
            summit |= reaches[neighbour].1 & rises;
        });
        reaches[genotype] = (top, summit);
        ones(top).for_each(|peak| basins[peak] += 1);
        summit_basin += u64::from(summit);
    }
    (peaks.basin, peaks.summit_basin) = (basins[..peaks.size.len().min(64)].to_vec(), vec![summit_basin]);
    Ok(peaks)
}

/// `values` ascend with the codes. Neighbours within `tolerance` of each other lie on one plateau.
pub fn peaks(job: &Job, table: &Table, values: &[f64], tolerance: f64) -> Result<Peaks> {
    ensure!(values.len() == table.phenotypes && values.is_sorted(), "each phenotype needs a value, in ascending order");
    with_cells!(&table.cells, labels => peaks_of(job, table, labels, values, tolerance))
}
