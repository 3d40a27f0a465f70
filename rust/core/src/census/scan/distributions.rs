//! The joint distribution of the measures of genotypes.

use fearless_simd::prelude::*;

use super::backlog::Backlog;
use crate::census::{Labelled, bits_for};
use crate::graph::Cursor;
use crate::runtime::error::ensure;
use crate::runtime::lanes::{Cell, LANES, Lanes, Mask, ones};
use crate::runtime::tally::{Entry, Tally};
use crate::{Job, Result};

/// How many genotypes have each combination of values that occurs, in ascending order.
#[derive(Default)]
pub struct Distributions {
    pub phenotype: Vec<u32>,
    pub neutral: Vec<u32>,
    pub adjacent: Vec<u32>,
    pub coreness: Vec<u32>,
    /// All of a genotype's neighbours. It is empty unless their number varies.
    pub neighbours: Vec<u32>,
    pub genotypes: Vec<u64>,
}

impl Distributions {
    /// For each phenotype, the sum over its genotypes of a `weight`, which follows from their neutral neighbours.
    pub(crate) fn totals(&self, phenotypes: usize, weight: impl Fn(u32) -> u64) -> Vec<u64> {
        let mut totals = vec![0; phenotypes];
        for ((&phenotype, &neutral), genotypes) in self.phenotype.iter().zip(&self.neutral).zip(&self.genotypes) {
            totals[phenotype as usize] += genotypes * weight(neutral);
        }
        totals
    }
}

/// A combination of values is one key. These are the bits of its fields after the phenotype.
#[derive(Clone, Copy)]
pub struct Fields {
    degree: u32,
    adjacent: u32,
    /// There is none unless the number of neighbours varies.
    neighbours: Option<u32>,
}

impl Fields {
    pub fn new<T: Cell>(map: Labelled<T>) -> Result<Self> {
        let (space, degree) = (&map.graph.space, map.graph.max_degree());
        let neighbours = space.degree_varies().then(|| bits_for(space.mutations()));
        let fields = Self { degree: bits_for(degree), adjacent: bits_for(map.most_adjacent()), neighbours };
        ensure!(
            bits_for(map.phenotypes) + fields.bits() < u64::BITS,
            "{} phenotypes are too many for genotypes with {degree} neighbours",
            map.phenotypes
        );
        Ok(fields)
    }

    fn bits(self) -> u32 {
        2 * self.degree + self.adjacent + self.neighbours.unwrap_or(0)
    }

    pub fn unpack(self, job: &Job, tallies: Vec<Tally>) -> Result<Distributions> {
        let mut distributions = Distributions::default();
        for Entry { mut key, count } in Tally::merge_to_copy(job, tallies, 24)? {
            let mut field = |bits: u32| {
                let value = key & ((1 << bits) - 1);
                key >>= bits;
                value as u32
            };
            distributions.neighbours.extend(self.neighbours.map(&mut field));
            distributions.coreness.push(field(self.degree));
            distributions.adjacent.push(field(self.adjacent));
            distributions.neutral.push(field(self.degree));
            distributions.phenotype.push(key as u32);
            distributions.genotypes.push(count);
        }
        Ok(distributions)
    }
}

pub struct GenotypeCounter<T> {
    fields: Fields,
    backlog: Backlog<T, 4>,
    /// Beside the backlog, each genotype's neighbours if they vary. They may be too many for a cell.
    neighbours: Vec<u32>,
    keys: Vec<u64>,
    pub tally: Tally,
}

impl<T: Cell> GenotypeCounter<T> {
    pub fn new(job: &Job, map: Labelled<T>, fields: Fields) -> Self {
        let tally = Tally::new((map.phenotypes as u64) << fields.bits(), map.graph.size().div_ceil(job.threads()));
        Self { fields, backlog: Backlog::new(LANES), neighbours: Vec::new(), keys: Vec::new(), tally }
    }

    /// The `measures` are the phenotype, the neutral neighbours, the adjacent phenotypes and the coreness.
    #[inline(always)]
    pub fn add<S: Simd>(&mut self, simd: S, cursor: &Cursor, lanes: u64, measures: [Lanes<T>; 4]) -> Result<()> {
        for lane in Lanes::<T>::parts(simd) {
            let [a, b, c, d] = &measures;
            let row = [a.part(simd, lane), b.part(simd, lane), c.part(simd, lane), d.part(simd, lane)];
            self.backlog.push::<S>(Mask::<T, S>::from_bitmask(simd, lanes >> lane), row);
        }
        if self.fields.neighbours.is_some() {
            let degrees = cursor.degrees();
            self.neighbours.extend(ones(lanes).map(|lane| degrees[lane]));
        }
        if self.backlog.is_full() { self.flush() } else { Ok(()) }
    }

    /// Keys are packed in a loop of their own, which the compiler turns into vector code.
    #[inline(always)]
    pub fn flush(&mut self) -> Result<()> {
        let (fields, wide) = (self.fields, |cell: T| cell.get() as u64);
        let [own, neutral, adjacent, cores] = self.backlog.take();
        self.keys.resize(own.len(), 0);
        let keys = self.keys.as_mut_slice();
        for row in 0..keys.len() {
            let key = wide(own[row]) << fields.degree | wide(neutral[row]);
            let key = key << fields.adjacent | wide(adjacent[row]);
            keys[row] = key << fields.degree | wide(cores[row]);
        }
        for (key, neighbours) in keys.iter_mut().zip(self.neighbours.drain(..)) {
            *key = *key << fields.neighbours.unwrap_or(0) | u64::from(neighbours);
        }
        // Genotypes side by side often have one key. In turns from four stretches, no addition waits for the last.
        let (quarter, entry) = (keys.len() / 4, |key| Entry { key, count: 1 });
        let (front, back) = keys[..4 * quarter].split_at(2 * quarter);
        let ((first, second), (third, fourth)) = (front.split_at(quarter), back.split_at(quarter));
        let turns = (0..quarter).flat_map(|row| [first[row], second[row], third[row], fourth[row]]);
        self.tally.add(turns.map(entry))?;
        self.tally.add(keys[4 * quarter..].iter().copied().map(entry))
    }
}
