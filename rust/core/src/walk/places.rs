//! The genotypes at which walks have paused or were stuck. Many climbs come to the same few peaks.

use indexmap::IndexMap;
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::Stuck;
use crate::runtime::memory;
use crate::{Letter, Result};

/// Genotypes that turn out to be no peak are remembered until the places have this many letters.
const LETTERS_REMEMBERED: usize = 1 << 18;

struct Place<R> {
    reading: R,
    /// Whether a walk accepts no mutant at all, if that is known.
    is_peak: Option<bool>,
}

pub struct Places<R> {
    places: IndexMap<Box<[Letter]>, Place<R>, FxBuildHasher>,
    /// By source and by position in `places`, the walks that were stuck.
    walks: FxHashMap<(u32, usize), u64>,
}

impl<R: Copy> Places<R> {
    pub fn new() -> Self {
        Self { places: IndexMap::default(), walks: FxHashMap::default() }
    }

    /// The position of a genotype, which is added if it is new.
    pub fn position(&mut self, genotype: &[Letter], reading: R) -> Result<usize> {
        if let Some(position) = self.places.get_index_of(genotype) {
            return Ok(position);
        }
        if self.places.len().is_power_of_two() {
            memory::check_fits("the places where walks were stuck", 4 * self.places.len(), 96 + 2 * genotype.len())?;
        }
        Ok(self.places.insert_full(genotype.into(), Place { reading, is_peak: None }).0)
    }

    /// The position of a genotype if it is a peak. `examine` says whether it is, unless that is remembered.
    #[inline(always)]
    pub fn peak(
        &mut self,
        genotype: &[Letter],
        reading: R,
        examine: impl FnOnce() -> Result<bool>,
    ) -> Result<Option<usize>> {
        if let Some((position, _, Place { is_peak: Some(is_peak), .. })) = self.places.get_full(genotype) {
            return Ok(is_peak.then_some(position));
        }
        let is_peak = examine()?;
        if !is_peak && self.places.len() * genotype.len() >= LETTERS_REMEMBERED {
            return Ok(None);
        }
        let position = self.position(genotype, reading)?;
        self.places[position].is_peak = Some(is_peak);
        Ok(is_peak.then_some(position))
    }

    #[inline(always)]
    pub fn note_stuck(&mut self, source: usize, position: usize) {
        *self.walks.entry((source as u32, position)).or_default() += 1;
    }

    /// Adds a row to `stuck` for each source and place.
    pub fn list(&self, stuck: &mut Stuck<R>) {
        for (&(source, position), &walks) in &self.walks {
            let (letters, place) = self.places.get_index(position).expect("places are never removed");
            stuck.source.push(source);
            stuck.reading.push(place.reading);
            stuck.letters.extend_from_slice(letters);
            stuck.walks.push(walks);
        }
    }
}
