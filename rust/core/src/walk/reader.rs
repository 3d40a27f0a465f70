//! How walks learn what their proposals are. A block asks in one round, and has the answer in the next.

use fearless_simd::prelude::*;

use super::columns::LaneLetter;
use crate::runtime::lanes::{Cell, Lanes};
use crate::{Job, Result};

/// Each thread works with a clone of its own.
pub trait Reader: Clone + Sync {
    /// What lanes hold. The narrower these are, the more lanes fit in a vector.
    type Letter: LaneLetter;
    type Cell: Cell;

    /// The most blocks in a round.
    fn blocks(&self) -> usize;

    /// Whether `answer` may leave out lanes that are not `watched`, where they are defined and not at the target.
    fn skips(&self) -> bool;

    /// Notes the proposals of one block. Of the lanes that are `walking`, the `watched` ones need an exact reading.
    fn ask<S: Simd>(&mut self, simd: S, block: usize, letters: &[Lanes<Self::Letter>], walking: u64, watched: u64);

    /// Called often while the next block mutates, so that a reader can spread out its requests to memory.
    #[inline(always)]
    fn tick(&mut self) {}

    /// Ends a round, in which the first `blocks` have asked about `letters`.
    fn end_round(&mut self, job: &Job, blocks: usize, letters: &[Lanes<Self::Letter>]) -> Result<()>;

    /// Overwrites `readings` with those of a block's proposals, and returns the lanes that are defined.
    fn answer<S: Simd>(&self, simd: S, block: usize, readings: &mut Lanes<Self::Cell>) -> u64;
}

/// From the letters of some blocks, and the lanes of each that matter, to their readings.
type Classify<'a, L, C> = dyn Fn(&Job, &[Lanes<L>], &[u64], &mut [Lanes<C>]) -> Result<()> + Sync + 'a;

/// Hands a map all proposals of a round in one call.
#[derive(Clone)]
pub struct Batches<'a, L, C> {
    classify: &'a Classify<'a, L, C>,
    /// Otherwise `Cell::NONE` is a reading like any other.
    has_undefined: bool,
    walking: Vec<u64>,
    readings: Vec<Lanes<C>>,
}

impl<'a, L, C: Cell> Batches<'a, L, C> {
    pub fn new(classify: &'a Classify<'a, L, C>, blocks: usize, has_undefined: bool) -> Self {
        Self { classify, has_undefined, walking: vec![0; blocks], readings: vec![Lanes::splat(C::NONE); blocks] }
    }
}

impl<L: LaneLetter, C: Cell> Reader for Batches<'_, L, C> {
    type Letter = L;
    type Cell = C;

    fn blocks(&self) -> usize {
        self.readings.len()
    }

    fn skips(&self) -> bool {
        false
    }

    #[inline(always)]
    fn ask<S: Simd>(&mut self, _: S, block: usize, _: &[Lanes<L>], walking: u64, _: u64) {
        self.walking[block] = walking;
    }

    #[inline(always)]
    fn end_round(&mut self, job: &Job, blocks: usize, letters: &[Lanes<L>]) -> Result<()> {
        (self.classify)(job, letters, &self.walking[..blocks], &mut self.readings[..blocks])
    }

    #[inline(always)]
    fn answer<S: Simd>(&self, simd: S, block: usize, readings: &mut Lanes<C>) -> u64 {
        *readings = self.readings[block];
        if self.has_undefined { readings.defined(simd) } else { u64::MAX }
    }
}
