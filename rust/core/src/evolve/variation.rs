//! Mutation and crossover of packed genotypes.

use rand::{Rng, RngExt};

use crate::Packing;
use crate::packing::BitField;
use crate::random::{Stream, below};

/// Cuts the range of a random word in proportion to `weights`. The last part needs no cut.
#[inline(always)]
pub fn cuts(weights: &[f64]) -> impl Iterator<Item = u64> {
    let (scale, mut sum) = (u64::MAX as f64 / weights.iter().sum::<f64>(), 0.0);
    weights[..weights.len() - 1].iter().map(move |weight| {
        sum += weight;
        (sum * scale) as u64
    })
}

/// Binomial weights for the counts from `least` on, outward from the most likely so that none overflows.
fn binomial_weights(trials: usize, chance: f64, least: usize) -> Vec<f64> {
    let (mode, odds) = ((((trials + 1) as f64 * chance) as usize).clamp(least, trials), chance / (1.0 - chance));
    let growth = |count: usize| odds * (trials - count) as f64 / (count + 1) as f64;
    let mut weights = vec![1.0; trials + 1];
    (mode..trials).for_each(|count| weights[count + 1] = weights[count] * growth(count));
    (least..mode).rev().for_each(|count| weights[count] = weights[count + 1] / growth(count));
    weights
}

/// A binomial distribution that is drawn from in every generation, as a table.
pub struct Successes {
    least: usize,
    cuts: Vec<u64>,
}

impl Successes {
    pub fn new(trials: usize, chance: f64) -> Self {
        let weights = binomial_weights(trials, chance, 0);
        let matters = |&weight: &f64| weight > 1e-20;
        let (least, most) =
            (weights.iter().position(matters).unwrap_or(0), weights.iter().rposition(matters).unwrap_or(0));
        Self { least, cuts: cuts(&weights[least..=most]).collect() }
    }

    #[inline(always)]
    pub fn draw(&self, stream: &mut Stream) -> usize {
        let bits = stream.next_u64();
        self.least + self.cuts.partition_point(|&cut| cut <= bits)
    }
}

/// Each locus changes to another letter with one probability. The work follows the loci that do.
pub struct Mutation {
    /// The probability that a genotype changes at all.
    pub any: f64,
    /// Cuts for 1, 2, ... changes, given that there is one.
    counts: Vec<u64>,
    fields: Vec<BitField>,
}

impl Mutation {
    pub fn new(packing: &Packing, rate: f64) -> Self {
        let fields: Vec<_> = packing.fields.iter().copied().filter(|field| field.radix > 1).collect();
        let loci = fields.len();
        if loci == 0 || rate == 0.0 {
            return Self { any: 0.0, counts: Vec::new(), fields };
        }
        let counts = cuts(&binomial_weights(loci, rate, 1)[1..]).collect();
        Self { any: -libm::expm1(loci as f64 * libm::log1p(-rate)), counts, fields }
    }

    /// An order of the loci, for `change` to shuffle.
    pub fn loci(&self) -> Vec<u32> {
        (0..self.fields.len() as u32).collect()
    }

    /// Changes at least one locus.
    #[inline(always)]
    pub fn change(&self, genotype: &mut [u64], loci: &mut [u32], stream: &mut Stream) {
        let bits = stream.next_u64();
        if self.counts.first().is_none_or(|&single| bits < single) {
            return change_locus(self.fields[below(bits, self.fields.len())], genotype, stream);
        }
        *stream = self.change_several(genotype, loci, bits, stream.clone());
    }

    /// It takes the stream by value, so that the caller's can stay in registers.
    #[inline(never)]
    fn change_several(&self, genotype: &mut [u64], loci: &mut [u32], bits: u64, mut own: Stream) -> Stream {
        let stream = &mut own;
        for drawn in 0..1 + self.counts.iter().take_while(|&&cut| cut <= bits).count() {
            loci.swap(drawn, drawn + below(stream.next_u64(), loci.len() - drawn));
            change_locus(self.fields[loci[drawn] as usize], genotype, stream);
        }
        own
    }
}

#[inline(always)]
fn change_locus(field: BitField, genotype: &mut [u64], stream: &mut Stream) {
    if field.radix == 2 {
        genotype[field.word] ^= 1 << field.shift;
    } else {
        let other = below(stream.next_u64(), field.radix as usize - 1) as u64;
        field.set(genotype, other + u64::from(other >= field.get(genotype)));
    }
}

/// One-point crossover: the child keeps its loci before a random cut, and takes the rest from `mate`.
pub fn cross(packing: &Packing, child: &mut [u64], mate: &[u64], stream: &mut Stream) {
    if packing.fields.len() > 1 {
        let kept = packing.fields[stream.random_range(0..packing.fields.len() as u32 - 1) as usize];
        child[..kept.word].copy_from_slice(&mate[..kept.word]);
        child[kept.word] ^= (child[kept.word] ^ mate[kept.word]) & ((1 << kept.shift) - 1);
    }
}
