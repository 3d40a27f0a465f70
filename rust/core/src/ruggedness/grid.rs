//! A landscape that has a place for every genotype of its space.

use fearless_simd::dispatch;

use super::additive::{Design, by_locus, term_count};
use crate::runtime::memory;
use crate::{Job, Result, Space};

pub(super) struct Grid<'a> {
    pub space: &'a Space,
    /// NaN is undefined.
    pub fitness: &'a [f64],
}

impl Grid<'_> {
    /// How far apart two genotypes lie that differ by one letter's place at this locus.
    pub fn stride(&self, locus: usize) -> usize {
        self.space.radices()[locus + 1..].iter().product()
    }

    /// The Hamming distance of each genotype to the nearest with the fitness `top`.
    ///
    /// After the pass for a locus, it is right among the summits that differ only at the loci so far.
    pub fn distances(&self, job: &Job, top: f64) -> Result<Vec<u16>> {
        let mut distances = memory::zeroed("the distances to the summit", self.fitness.len())?;
        for (distance, &fitness) in distances.iter_mut().zip(self.fitness) {
            *distance = if fitness == top { 0 } else { u16::MAX };
        }
        for (locus, &radix) in self.space.radices().iter().enumerate().filter(|&(_, &radix)| radix > 1) {
            job.check()?;
            let stride = self.stride(locus);
            let mut nearest = memory::zeroed::<u16>("the distances to the summit", stride)?;
            dispatch!(job.level, _simd => for lines in distances.chunks_exact_mut(radix * stride) {
                nearest.fill(u16::MAX);
                for with_letter in lines.chunks_exact(stride) {
                    nearest.iter_mut().zip(with_letter).for_each(|(nearest, &own)| *nearest = own.min(*nearest));
                }
                for with_letter in lines.chunks_exact_mut(stride) {
                    for (own, nearest) in with_letter.iter_mut().zip(&nearest) {
                        *own = nearest.saturating_add(1).min(*own);
                    }
                }
            });
        }
        Ok(distances)
    }
}

/// For each genotype of some loci, `start` plus the effects of its letters.
fn predictions(start: f64, effects: &[&[f64]]) -> Vec<f64> {
    let extend = |sums: Vec<f64>, letters: &&[f64]| {
        sums.iter().flat_map(|sum| letters.iter().map(move |effect| sum + effect)).collect()
    };
    effects.iter().fold(vec![start], extend)
}

/// For each letter of each of some loci, the sum of the `values` of the genotypes that have it.
fn marginals(values: &[f64], radices: &[usize], sums: &mut Vec<f64>) {
    let mut stride = values.len();
    for &radix in radices {
        stride /= radix;
        let with_letter = |letter| values.chunks(stride).skip(letter).step_by(radix).flatten().sum::<f64>();
        sums.extend((0..radix).map(with_letter));
    }
}

impl Design for Grid<'_> {
    const HAS_REFERENCE: bool = false;

    fn radices(&self) -> &[usize] {
        self.space.radices()
    }

    /// The first loci pick a row and the others a column, so a genotype costs one addition whatever its length.
    fn project(&self, job: &Job, effects: &[f64], value: impl Fn(f64, f64) -> f64) -> Result<Vec<f64>> {
        let radices = self.radices();
        let is_short = |&locus: &usize| self.stride(locus) <= self.fitness.len().isqrt();
        let first_loci = 1 + (0..radices.len()).find(is_short).unwrap_or(0);
        let letters = Vec::from_iter(by_locus(radices, effects));
        let of_rows = predictions(effects[0], &letters[..first_loci]);
        let of_columns = predictions(0.0, &letters[first_loci..]);

        let (mut row_sums, mut column_sums) = (Vec::new(), vec![0.0; of_columns.len()]);
        for (row, of_row) in self.fitness.chunks(of_columns.len()).zip(of_rows) {
            job.check()?;
            let mut row_sum = 0.0;
            for ((&fitness, of_column), column_sum) in row.iter().zip(&of_columns).zip(&mut column_sums) {
                // Gaps may lie at random, so a mask takes the place of a branch.
                let if_defined = u64::from(fitness.is_nan()).wrapping_sub(1);
                let value = f64::from_bits(value(fitness, of_row + of_column).to_bits() & if_defined);
                row_sum += value;
                *column_sum += value;
            }
            row_sums.push(row_sum);
        }
        let mut sums = Vec::with_capacity(term_count(radices));
        sums.push(row_sums.iter().sum());
        marginals(&row_sums, &radices[..first_loci], &mut sums);
        marginals(&column_sums, &radices[first_loci..], &mut sums);
        Ok(sums)
    }
}
