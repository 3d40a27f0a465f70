//! What a walk is after: a phenotype, or at least some fitness.

use std::hash::Hash;

use fearless_simd::prelude::*;

use super::ranks::Ranks;
use crate::landscape::Landscape;
use crate::maps::FitnessCache;
use crate::runtime::lanes::{Cell, LANES, Lanes, ones};
use crate::{Fitness, Job, Letter, Map, Result, Space};

/// What a walk reads at a genotype. `Cell::NONE` is undefined.
pub trait Reading: Cell + Hash + Ord {
    /// Whether the order of readings means something. That of codes depends on the order of meeting.
    const IS_ORDERED: bool;
}

impl Reading for u32 {
    const IS_ORDERED: bool = false;
}

impl Reading for Height {
    const IS_ORDERED: bool = true;
}

/// Masks of the lanes whose proposal is worse than where they stand, and of those that can no longer arrive after it.
///
/// A climb that has passed the target's fitness can never come back down to it.
#[derive(Default)]
pub struct Verdict {
    pub worse: u64,
    pub overshot: u64,
}

/// Each thread works with a clone of its own.
pub trait Goal: Clone + Sync {
    type Reading: Reading;

    /// Whether walks reject mutants that are worse.
    fn climbs(&self) -> bool;

    fn is_met(&self, reading: Self::Reading) -> bool;

    /// Whether it is known that no path leads from here to the goal.
    fn is_dead_end(&self, reading: Self::Reading) -> bool;

    /// Whether a walk takes the step between two defined readings.
    fn accepts(&mut self, new: Self::Reading, old: Self::Reading) -> Result<bool>;
}

/// A goal for 64 walks at once, whose lanes hold readings as `C`.
pub trait Judge<C>: Goal {
    /// The lanes for which `is_met` holds. Undefined ones may be among them.
    fn lanes_met<S: Simd>(&self, simd: S, readings: &Lanes<C>) -> u64;

    /// Judges the steps of `lanes`, whose readings are all defined.
    fn judge<S: Simd>(&mut self, simd: S, lanes: u64, new: &Lanes<C>, old: &Lanes<C>) -> Result<Verdict>;
}

#[derive(Clone)]
pub struct PhenotypeGoal<'a> {
    pub(super) code: u32,
    dead_ends: &'a [bool],
    fitness: Option<FitnessCache<'a>>,
    ranks: Ranks,
}

impl<'a> PhenotypeGoal<'a> {
    /// `dead_ends` marks codes with no path to `code`, and may be too short. With a fitness, walks are climbs.
    pub fn new(code: u32, dead_ends: &'a [bool], fitness: Option<&'a Fitness<'a>>) -> Self {
        Self { code, dead_ends, fitness: fitness.map(Fitness::cache), ranks: Ranks::new() }
    }

    /// Ranks the target, and the codes in `lanes` of each block.
    #[cold]
    fn rank(&mut self, lanes: u64, blocks: [&Lanes<u8>; 2]) -> Result<()> {
        let Some(fitness) = &mut self.fitness else { return Ok(()) };
        let met = ones(lanes).flat_map(|lane| blocks.map(|codes| codes[lane]));
        for code in met.chain([self.code as u8]) {
            self.ranks.insert(code, fitness.get(code.into())?);
        }
        Ok(())
    }
}

impl Goal for PhenotypeGoal<'_> {
    type Reading = u32;

    fn climbs(&self) -> bool {
        self.fitness.is_some()
    }

    #[inline(always)]
    fn is_met(&self, code: u32) -> bool {
        code == self.code
    }

    #[inline(always)]
    fn is_dead_end(&self, code: u32) -> bool {
        self.dead_ends.get(code as usize) == Some(&true)
    }

    fn accepts(&mut self, new: u32, old: u32) -> Result<bool> {
        let Some(fitness) = &mut self.fitness else { return Ok(true) };
        Ok(fitness.get(new)? >= fitness.get(old)?)
    }
}

/// Only for a target whose code fits in a byte.
impl Judge<u8> for PhenotypeGoal<'_> {
    #[inline(always)]
    fn lanes_met<S: Simd>(&self, simd: S, codes: &Lanes<u8>) -> u64 {
        codes.equal(simd, &Lanes::splat(self.code as u8))
    }

    #[inline(always)]
    fn judge<S: Simd>(&mut self, simd: S, lanes: u64, new: &Lanes<u8>, old: &Lanes<u8>) -> Result<Verdict> {
        if self.fitness.is_none() {
            return Ok(Verdict::default());
        }
        // If a rank is not known, it is fetched, and the pass repeated.
        loop {
            let (new_ranks, old_ranks) = (self.ranks.of(simd, new), self.ranks.of(simd, old));
            let unknown = lanes & (self.ranks.unknown(simd, &new_ranks) | self.ranks.unknown(simd, &old_ranks));
            if unknown == 0 {
                let of_target = Lanes::splat(self.ranks.get(self.code as u8));
                let worse = lanes & lanes_below(simd, &new_ranks, &old_ranks);
                return Ok(Verdict { worse, overshot: lanes & lanes_below(simd, &of_target, &new_ranks) });
            }
            self.rank(unknown, [new, old])?;
        }
    }
}

impl Judge<u32> for PhenotypeGoal<'_> {
    #[inline(always)]
    fn lanes_met<S: Simd>(&self, simd: S, codes: &Lanes<u32>) -> u64 {
        codes.equal(simd, &Lanes::splat(self.code))
    }

    #[inline(always)]
    fn judge<S: Simd>(&mut self, simd: S, lanes: u64, new: &Lanes<u32>, old: &Lanes<u32>) -> Result<Verdict> {
        let Some(fitness) = &mut self.fitness else { return Ok(Verdict::default()) };
        let of_target = fitness.get(self.code)?;
        let (mut new_fitness, mut old_fitness) = (Lanes::splat(0.0), Lanes::splat(0.0));
        for lane in ones(lanes) {
            new_fitness[lane] = fitness.get(new[lane])?;
            old_fitness[lane] = fitness.get(old[lane])?;
        }
        let mut verdict = Verdict::default();
        for lane in (0..LANES).step_by(S::f64s::LEN) {
            let new = S::f64s::from_slice(simd, &new_fitness[lane..][..S::f64s::LEN]);
            let old = S::f64s::from_slice(simd, &old_fitness[lane..][..S::f64s::LEN]);
            verdict.worse |= new.simd_lt(old).to_bitmask() << lane;
            verdict.overshot |= new.simd_gt(of_target).to_bitmask() << lane;
        }
        verdict.overshot &= lanes;
        Ok(verdict)
    }
}

/// A fitness as an integer with the same order, so that walks can compare, hash and store it as they do a code.
pub type Height = u64;

const SIGN: u64 = 1 << 63;

/// The bits of positive floats ascend with them, and those of negative ones descend.
#[inline(always)]
pub fn height_of(fitness: f64) -> Height {
    match fitness.to_bits() {
        _ if fitness.is_nan() => Height::NONE,
        bits if bits & SIGN == 0 => bits | SIGN,
        bits => !bits,
    }
}

pub fn fitness_at(height: Height) -> f64 {
    f64::from_bits(if height & SIGN == 0 { !height } else { height & !SIGN })
}

/// A landscape as walks read it.
pub struct Heights<'a>(pub &'a Landscape<'a>);

impl Map<Height> for Heights<'_> {
    fn space(&self) -> &Space {
        self.0.space()
    }

    fn classify(&self, job: &Job, letters: &[Lanes<Letter>], heights: &mut [Lanes<Height>]) -> Result<()> {
        self.classify_lanes(job, letters, &vec![u64::MAX; heights.len()], heights)
    }

    fn classify_lanes(
        &self,
        job: &Job,
        letters: &[Lanes<Letter>],
        wanted: &[u64],
        heights: &mut [Lanes<Height>],
    ) -> Result<()> {
        let mut fitness = vec![Lanes([0.0; LANES]); heights.len()];
        self.0.classify_lanes(job, letters, wanted, &mut fitness)?;
        fearless_simd::dispatch!(job.level, _simd => for (heights, fitness) in heights.iter_mut().zip(&fitness) {
            heights.iter_mut().zip(fitness.iter()).for_each(|(height, &fitness)| *height = height_of(fitness));
        });
        Ok(())
    }

    fn classify_here(&self, job: &Job, genotypes: &[Letter]) -> Result<Vec<Height>> {
        Ok(self.0.classify_here(job, genotypes)?.into_iter().map(height_of).collect())
    }

    fn batch(&self) -> usize {
        self.0.batch()
    }
}

/// To be at least as high as `least`.
#[derive(Clone)]
pub struct FitnessGoal {
    pub least: Height,
    pub climbs: bool,
}

#[inline(always)]
fn lanes_below<T: Cell, S: Simd>(simd: S, values: &Lanes<T>, bounds: &Lanes<T>) -> u64 {
    Lanes::<T>::bits(
        simd,
        #[inline(always)]
        |lane| values.part(simd, lane).simd_lt(bounds.part(simd, lane)),
    )
}

impl Goal for FitnessGoal {
    type Reading = Height;

    fn climbs(&self) -> bool {
        self.climbs
    }

    fn is_met(&self, height: Height) -> bool {
        height >= self.least
    }

    fn is_dead_end(&self, _: Height) -> bool {
        false
    }

    fn accepts(&mut self, new: Height, old: Height) -> Result<bool> {
        Ok(!self.climbs || new >= old)
    }
}

impl Judge<Height> for FitnessGoal {
    #[inline(always)]
    fn lanes_met<S: Simd>(&self, simd: S, heights: &Lanes<Height>) -> u64 {
        !lanes_below(simd, heights, &Lanes::splat(self.least))
    }

    #[inline(always)]
    fn judge<S: Simd>(&mut self, simd: S, lanes: u64, new: &Lanes<Height>, old: &Lanes<Height>) -> Result<Verdict> {
        let worse = if self.climbs { lanes & lanes_below(simd, new, old) } else { 0 };
        Ok(Verdict { worse, overshot: 0 })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn heights_keep_the_order_and_the_value_of_fitness() {
        let ascending = [f64::MIN, -2.5, -5e-324, 0.0, 5e-324, 1.0, f64::MAX];
        let heights = ascending.map(height_of);
        assert!(heights.is_sorted_by(|lower, higher| lower < higher) && !heights.contains(&Height::NONE));
        assert_eq!(heights.map(fitness_at), ascending);
        assert_eq!(height_of(-f64::NAN), Height::NONE);
    }
}
