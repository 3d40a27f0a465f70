//! The strictly rising paths between two genotypes. A *direct* one comes a letter nearer to its target with each step.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use num_bigint::BigUint;

use super::climbs::{Chooser, RULES};
use super::terrain::{Direction, Terrain, Toward, WHAT};
use crate::runtime::error::ensure;
use crate::runtime::memory;
use crate::{Job, Result};

/// The cost of a path is minus the logarithm of its chance, in whole units. So ties are exact, in any order of adding.
const UNITS_OF_COST: f64 = (1_u64 << 36) as f64;

pub struct Paths {
    pub all: BigUint,
    pub direct: BigUint,
    /// The chance that a walk takes one of them.
    pub chance: f64,
    pub direct_chance: f64,
    /// The places and the chance of each of the likeliest, likeliest first.
    pub likeliest: Vec<(Vec<u32>, f64)>,
}

/// The paths from one place to the target.
#[derive(Clone, Default)]
struct Onward {
    all: BigUint,
    direct: BigUint,
    chance: f64,
    direct_chance: f64,
    /// The letters in which it differs from the target. Only the start of a direct path needs it.
    distance: usize,
    /// Of the likeliest, if a walk can take any.
    cost: Option<u64>,
}

fn cost_of(chance: f64) -> Option<u64> {
    (chance > 0.0).then(|| (-libm::log(chance) * UNITS_OF_COST) as u64)
}

/// The beginning of a path, as a step from a shorter one.
struct Prefix {
    place: u32,
    shorter: Option<usize>,
    cost: u64,
    chance: f64,
}

impl Terrain<'_> {
    /// For the places from `target` to `source`.
    fn onward(self, job: &Job, source: usize, target: usize, rule: usize) -> Result<Vec<Onward>> {
        memory::check_fits(WHAT, source + 1 - target, size_of::<Onward>() + 64)?;
        let (mut goal, mut letters) = (vec![0; self.graph.space.loci()], vec![0; self.graph.space.loci()]);
        self.graph.decode(self.genotype(target), &mut goal);
        let one = BigUint::from(1_u8);
        let mut onward =
            vec![Onward { all: one.clone(), direct: one, chance: 1.0, direct_chance: 1.0, distance: 0, cost: Some(0) }];
        let mut chooser = Chooser::new(self);
        self.sweep(job, (target + 1..source + 1, Direction::Down), Toward::Fitter, |place, fitter| {
            let (mut here, mut distance) = (Onward::default(), None);
            for (&neighbour, chances) in fitter.places.iter().zip(chooser.chances(place, fitter)) {
                let Some(next) = (neighbour as usize).checked_sub(target).map(|index| &onward[index]) else { continue };
                here.all += &next.all;
                here.chance += chances[rule] * next.chance;
                let by_this_step = next.cost.and_then(|cost| Some(cost.saturating_add(cost_of(chances[rule])?)));
                here.cost = here.cost.into_iter().chain(by_this_step).min();
                if next.direct == BigUint::ZERO {
                    continue;
                }
                here.distance = *distance.get_or_insert_with(|| {
                    self.graph.decode(self.genotype(place), &mut letters);
                    letters.iter().zip(&goal).filter(|(own, wanted)| own != wanted).count()
                });
                if here.distance == next.distance + 1 {
                    here.direct += &next.direct;
                    here.direct_chance += chances[rule] * next.direct_chance;
                }
            }
            onward.push(here);
        })?;
        Ok(onward)
    }

    /// Always extends the prefix with the least whole cost, which `onward` tells exactly. In a tie that is the newest.
    fn likeliest(
        self,
        job: &Job,
        onward: &[Onward],
        target: usize,
        rule: usize,
        most: usize,
    ) -> Result<Vec<(Vec<u32>, f64)>> {
        let source = target + onward.len() - 1;
        let mut prefixes = vec![Prefix { place: source as u32, shorter: None, cost: 0, chance: 1.0 }];
        let mut open = BinaryHeap::from_iter(onward[source - target].cost.map(|cost| (Reverse(cost), 0)));
        let (mut chooser, mut found) = (Chooser::new(self), Vec::new());
        while found.len() < most
            && let Some((_, index)) = open.pop()
        {
            job.check()?;
            let Prefix { place, cost, chance, .. } = prefixes[index];
            if place as usize == target {
                let backwards = std::iter::successors(Some(index), |&index| prefixes[index].shorter);
                let mut places = Vec::from_iter(backwards.map(|index| prefixes[index].place));
                places.reverse();
                found.push((places, chance));
                continue;
            }
            let lists = self.lists(place as usize..place as usize + 1, Toward::Fitter);
            let fitter = lists.get(0);
            memory::reserve("the likeliest paths", &mut prefixes, fitter.places.len())?;
            for (&next, chances) in fitter.places.iter().zip(chooser.chances(place as usize, fitter)) {
                let rest = (next as usize).checked_sub(target).and_then(|index| onward[index].cost);
                if let (Some(rest), Some(step)) = (rest, cost_of(chances[rule])) {
                    let cost = cost.saturating_add(step);
                    open.push((Reverse(cost.saturating_add(rest)), prefixes.len()));
                    prefixes.push(Prefix { place: next, shorter: Some(index), cost, chance: chance * chances[rule] });
                }
            }
        }
        Ok(found)
    }

    /// Chances are those of walks under one of the `RULES`. It lists at most `most` paths.
    pub fn paths(self, job: &Job, [source, target]: [u32; 2], rule: usize, most: usize) -> Result<Paths> {
        self.check(&[source, target])?;
        ensure!(rule < RULES, "there are {RULES} rules");
        let (source, target) = (source as usize, target as usize);
        let mut onward =
            if source < target { vec![Onward::default()] } else { self.onward(job, source, target, rule)? };
        let likeliest = self.likeliest(job, &onward, target, rule, most)?;
        let Onward { all, direct, chance, direct_chance, .. } = onward.pop().unwrap_or_default();
        Ok(Paths { all, direct, chance: chance.min(1.0), direct_chance: direct_chance.min(1.0), likeliest })
    }
}
