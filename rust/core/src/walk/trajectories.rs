//! Every genotype that the first few walks from each source stood at.

use crate::runtime::memory;
use crate::{Letter, Result};

/// A row for each start and each accepted mutant. Walks are interleaved, and the rows of one are in order.
pub struct Trajectories<R> {
    pub source: Vec<u32>,
    /// The walk's number among those from its source.
    pub walk: Vec<u64>,
    /// The steps that the walk had taken, rejected ones among them.
    pub step: Vec<u64>,
    pub reading: Vec<R>,
    pub letters: Vec<Letter>,
}

const WHAT: &str = "the trajectories";
/// What a row takes beside its letters, at most.
const BYTES_OF_A_ROW: usize = 28;

impl<R> Trajectories<R> {
    pub(super) fn new() -> Self {
        Self { source: Vec::new(), walk: Vec::new(), step: Vec::new(), reading: Vec::new(), letters: Vec::new() }
    }

    pub(super) fn add(&mut self, source: usize, walk: usize, step: u64, reading: R, genotype: &[Letter]) -> Result<()> {
        if self.step.len().is_power_of_two() {
            // The vectors double now, and are copied once more when the shares are joined.
            memory::check_fits(WHAT, 4 * self.step.len(), BYTES_OF_A_ROW + size_of_val(genotype))?;
        }
        self.source.push(source as u32);
        self.walk.push(walk as u64);
        self.step.push(step);
        self.reading.push(reading);
        self.letters.extend_from_slice(genotype);
        Ok(())
    }

    /// Takes over the rows of `other`.
    pub(super) fn append(&mut self, other: &mut Self) {
        self.source.append(&mut other.source);
        self.walk.append(&mut other.walk);
        self.step.append(&mut other.step);
        self.reading.append(&mut other.reading);
        self.letters.append(&mut other.letters);
    }
}
