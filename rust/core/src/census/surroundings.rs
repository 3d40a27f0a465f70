//! The phenotypes around a group of genotypes.

use fearless_simd::prelude::*;

use super::Labelled;
use crate::graph::Cursor;
use crate::runtime::lanes::{Cell, LANES, Lanes, Mask, Vector};

/// Labels are first only fetched, up to this many, so that many loads are under way at once.
const LABELS_AT_ONCE: usize = 512;
/// Looking at so many counts takes as long as sorting takes for one phenotype.
const PHENOTYPES_SEARCHED_FOR_ONE_SORTED: usize = 16;

/// Counts the neighbours of one group after another, by their phenotypes.
pub struct Surroundings<'a, T> {
    map: Labelled<'a, T>,
    labels: Vec<T>,
    fetched: usize,
    counts: Counts,
}

pub struct Counts {
    /// The mutations to each phenotype, with undefined last.
    mutations: Vec<u64>,
    /// Starts with the phenotypes that the group reaches.
    reached: Vec<u32>,
    reached_len: usize,
}

impl Counts {
    /// It overwrites `labels`.
    fn add<T: Cell>(&mut self, labels: &mut [T]) {
        let (mutations, reached) = (self.mutations.as_mut_slice(), self.reached.as_mut_slice());
        // A repeat becomes undefined. A branch here would often be mispredicted.
        let undefined = mutations.len() - 1;
        for label in labels.iter_mut() {
            let count = &mut mutations[label.get().min(undefined)];
            *label = std::hint::select_unpredictable(*count == 0, *label, T::NONE);
            *count += 1;
        }
        let mut reached_len = self.reached_len;
        for &label in labels.iter() {
            reached[reached_len] = label.get() as u32;
            reached_len += usize::from(label != T::NONE);
        }
        self.reached_len = reached_len;
    }

    #[inline(always)]
    fn add_many(&mut self, phenotype: usize, mutations: u64) {
        self.reached[self.reached_len] = phenotype as u32;
        self.reached_len += usize::from(self.mutations[phenotype] == 0);
        self.mutations[phenotype] += mutations;
    }

    pub fn reached(&self) -> &[u32] {
        &self.reached[..self.reached_len]
    }

    pub fn sort(&mut self) {
        let phenotypes = self.mutations.len() - 1;
        if self.reached_len * PHENOTYPES_SEARCHED_FOR_ONE_SORTED < phenotypes {
            return self.reached[..self.reached_len].sort_unstable();
        }
        let mut len = 0;
        for (phenotype, &mutations) in (0..).zip(&self.mutations[..phenotypes]) {
            self.reached[len] = phenotype;
            len += usize::from(mutations > 0);
        }
    }

    pub fn mutations_to(&self, phenotype: usize) -> u64 {
        self.mutations[phenotype]
    }
}

/// The neighbours of some lanes: the neutral ones counted, and the labels of the other defined ones.
struct Fetched<'a, T> {
    labels: &'a mut [T],
    len: usize,
    neutral: u64,
}

impl<T: Cell> Fetched<'_, T> {
    #[inline(always)]
    fn take<S: Simd>(&mut self, simd: S, theirs: &Lanes<T>, lanes: u64, own: T) {
        let same = lanes & theirs.equal(simd, &Lanes::splat(own));
        self.neutral += u64::from(same.count_ones());
        let others = lanes & !same & theirs.defined(simd);
        for lane in Lanes::<T>::parts(simd) {
            let kept = Mask::<T, S>::from_bitmask(simd, others >> lane);
            theirs.part(simd, lane).compress(kept).store_slice(&mut self.labels[self.len..][..Vector::<T, S>::LEN]);
            self.len += kept.to_bitmask().count_ones() as usize;
        }
    }
}

impl<'a, T: Cell> Surroundings<'a, T> {
    pub fn new(map: Labelled<'a, T>) -> Self {
        let places = map.phenotypes + 1;
        let mut counts = Counts { mutations: vec![0; places], reached: vec![0; places], reached_len: 0 };
        // So that undefined never counts as newly reached.
        counts.mutations[map.phenotypes] = 1;
        let labels = vec![T::NONE; LABELS_AT_ONCE + (map.graph.max_degree() + 1) * LANES];
        Self { map, labels, fetched: 0, counts }
    }

    /// Begins a group.
    #[inline(always)]
    pub fn clear(&mut self) {
        let counts = &mut self.counts;
        for &phenotype in &counts.reached[..counts.reached_len] {
            counts.mutations[phenotype as usize] = 0;
        }
        counts.reached_len = 0;
    }

    #[inline(always)]
    pub fn add_genotype(&mut self, genotype: usize) {
        let (labels, mut fetched) = (self.labels.as_mut_slice(), self.fetched);
        self.map.for_each_neighbour(genotype, |label| {
            labels[fetched] = label;
            fetched += 1;
        });
        self.fetched = fetched;
        if fetched >= LABELS_AT_ONCE {
            self.finish();
        }
    }

    /// Adds `lanes` of the cursor's block, which all have the phenotype `own`.
    ///
    /// Genotypes so alike have few phenotypes around them, so each is counted in many lanes at once.
    #[inline(always)]
    pub fn add_lanes<S: Simd>(&mut self, simd: S, cursor: &Cursor, lanes: u64, own: T) {
        let (map, mut fetched) = (self.map, Fetched { labels: &mut self.labels[self.fetched..], len: 0, neutral: 0 });
        cursor.for_each(
            #[inline(always)]
            |mutation| fetched.take(simd, &mutation.load(simd, map.view), lanes, own),
        );
        for layer in map.layers {
            fetched.take(simd, &Lanes::load(&layer[cursor.start()..]), lanes, own);
        }
        if fetched.neutral > 0 {
            self.counts.add_many(own.get(), fetched.neutral);
        }
        for start in (0..fetched.len).step_by(LANES) {
            let labels = Lanes::load(&fetched.labels[start..]);
            let mut left = !u64::MAX.unbounded_shl((fetched.len - start).min(LANES) as u32);
            while left != 0 {
                let first = left.trailing_zeros() as usize;
                let alike = left & labels.like(simd, first);
                self.counts.add_many(labels[first].get(), alike.count_ones().into());
                left &= !alike;
            }
        }
    }

    /// The counts of the group.
    pub fn finish(&mut self) -> &mut Counts {
        let fetched = std::mem::take(&mut self.fetched);
        self.counts.add(&mut self.labels[..fetched]);
        &mut self.counts
    }
}
