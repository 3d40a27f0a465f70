//! Spearman's correlation of fitness with distance. Both have few enough values to be ranked by counting.

use crate::runtime::memory;
use crate::{Result, UNDEFINED};

/// The genotypes that have each code.
pub(super) fn level_sizes(codes: &[u32], levels: usize) -> Result<Vec<i64>> {
    let mut sizes = memory::zeroed::<i64>("the ranks of fitness", levels)?;
    codes.iter().filter(|&&code| code != UNDEFINED).for_each(|&code| sizes[code as usize] += 1);
    Ok(sizes)
}

/// For each group of ties, twice its mean rank less that of all, which is whole. And the sum of their squares.
fn centred_ranks(sizes: &[i64]) -> (Vec<i64>, f64) {
    let (mut below, mut above) = (0, sizes.iter().sum::<i64>());
    let (mut ranks, mut norm) = (Vec::with_capacity(sizes.len()), 0);
    for &size in sizes {
        above -= size;
        ranks.push(below - above);
        norm += i128::from(size) * i128::from(below - above).pow(2);
        below += size;
    }
    (ranks, norm as f64)
}

/// None if all genotypes are summits.
pub(super) fn rank_correlation(codes: &[u32], level_sizes: &[i64], distances: &[u16]) -> Option<f64> {
    let (fitness_ranks, fitness_norm) = centred_ranks(level_sizes);
    let (mut sizes, mut sums) = (Vec::new(), Vec::new());
    for (&code, &distance) in codes.iter().zip(distances).filter(|&(&code, _)| code != UNDEFINED) {
        let distance = usize::from(distance);
        if distance >= sizes.len() {
            sizes.resize(distance + 1, 0);
            sums.resize(distance + 1, 0);
        }
        sizes[distance] += 1;
        sums[distance] += i128::from(fitness_ranks[code as usize]);
    }
    let (distance_ranks, distance_norm) = centred_ranks(&sizes);
    let product: i128 = sums.iter().zip(distance_ranks).map(|(sum, rank)| sum * i128::from(rank)).sum();
    (distance_norm > 0.0).then(|| product as f64 / (fitness_norm * distance_norm).sqrt())
}
