//! A population that is kept by phenotype, so that selection weighs a few classes and not every individual.

use fearless_simd::{dispatch, prelude::*};

use super::log::Log;
use super::lottery::Lottery;
use super::members::{Litter, Members};
use super::records::Shares;
use super::store::{Brood, Handle, Store};
use super::{Counted, Experiment, Population, Settings, Standing};
use crate::maps::FitnessCache;
use crate::runtime::lanes::{LANES, Lanes};
use crate::runtime::random::Stream;
use crate::runtime::streams::Words;
use crate::{Fitness, Job, Letter, Map, Result, UNDEFINED};

pub struct Class {
    pub code: u32,
    /// Zero for the undefined genotypes.
    pub fitness: f64,
    has_held_majority: bool,
    /// Whether it is listed among those that have members.
    is_alive: bool,
    pub members: Members,
    /// Empty, but while a generation is made.
    offspring: Members,
}

impl Class {
    fn ends_a_run(&self, settings: &Settings) -> bool {
        settings.stops_at(self.code, self.fitness)
    }
}

/// The place of a code in `Classes::positions`. `UNDEFINED` wraps round to the first.
#[inline(always)]
fn slot(code: u32) -> usize {
    code.wrapping_add(1) as usize
}

pub struct Classes<'a, const INLINE: bool> {
    experiment: &'a Experiment<'a>,
    map: &'a dyn Map,
    fitness: FitnessCache<'a>,
    store: Store<'a, INLINE>,
    /// All that this run has met, in the order of meeting, which is that of its sightings.
    classes: Vec<Class>,
    /// The positions of the classes that have members.
    alive: Vec<usize>,
    /// By `slot`: the position in `classes` plus one, or zero for a phenotype that this run has not met.
    positions: Vec<u32>,
    /// As in the settings, until the run meets a negative fitness: zero then is no longer the worst.
    undefined_is_zero: bool,
    words: Words,
    /// Scratch, kept for its memory.
    lottery: Lottery,
    to_mutate: Vec<Handle>,
    newborn: Vec<Handle>,
    newborn_codes: Vec<u32>,
}

impl<'a, const INLINE: bool> Classes<'a, INLINE> {
    pub fn new(job: &Job, experiment: &'a Experiment<'a>, map: &'a dyn Map, fitness: &'a Fitness<'a>) -> Self {
        Self {
            experiment,
            map,
            fitness: fitness.cache(),
            store: Store::new(experiment),
            classes: Vec::new(),
            alive: Vec::new(),
            positions: Vec::new(),
            undefined_is_zero: true,
            words: Words::new(job.level),
            lottery: Lottery::new(job.level),
            to_mutate: Vec::new(),
            newborn: Vec::new(),
            newborn_codes: Vec::new(),
        }
    }

    /// Opens a class, and returns its position.
    #[cold]
    fn meet(&mut self, code: u32) -> Result<usize> {
        let fitness = if code == UNDEFINED { 0.0 } else { self.fitness.get(code)? };
        self.undefined_is_zero &= fitness >= 0.0;
        self.classes.push(Class {
            code,
            fitness,
            has_held_majority: false,
            is_alive: false,
            members: Members::default(),
            offspring: Members::default(),
        });
        self.positions.resize(self.positions.len().max(slot(code) + 1), 0);
        self.positions[slot(code)] = self.classes.len() as u32;
        Ok(self.classes.len() - 1)
    }

    /// The position of the class with this code, which is listed as alive.
    #[inline(always)]
    fn open(&mut self, code: u32) -> Result<usize> {
        let position = match self.positions.get(slot(code)) {
            Some(&known) if known > 0 => known as usize - 1,
            _ => self.meet(code)?,
        };
        if !self.classes[position].is_alive {
            self.classes[position].is_alive = true;
            self.alive.push(position);
        }
        Ok(position)
    }

    /// Adds the first `count` of `newborn` to the offspring of their classes: in each block, a class at a time.
    #[inline(always)]
    fn sort_newborn<S: Simd>(&mut self, simd: S, count: usize) -> Result<()> {
        for first in (0..count).step_by(LANES) {
            let len = LANES.min(count - first);
            let codes = Lanes::load(&self.newborn_codes[first..]);
            let mut unsorted = u64::MAX >> (LANES - len);
            while unsorted != 0 {
                let code = self.newborn_codes[first + unsorted.trailing_zeros() as usize];
                let lanes = unsorted & codes.equal(simd, &Lanes::splat(code));
                let position = self.open(code)?;
                let handles = &self.newborn[first..][..len.next_multiple_of(LANES / 4)];
                self.classes[position].offspring.add_lanes(simd, handles, lanes);
                unsorted &= !lanes;
            }
        }
        Ok(())
    }

    /// Adds the newborn to the offspring, which then replace their parents.
    #[inline(always)]
    fn admit(&mut self, job: &Job) -> Result<()> {
        let count = self.store.newborn_count();
        if self.newborn.len() < count {
            self.newborn.resize(count.next_multiple_of(LANES), 0);
            self.newborn_codes.resize(self.newborn.len(), 0);
        }
        self.store.write_newborn(&mut self.newborn[..count]);
        self.store.evaluate(job, self.map, &mut self.newborn_codes[..count])?;
        dispatch!(job.level, simd => self.sort_newborn(simd, count))?;
        let mut survivors = 0;
        for place in 0..self.alive.len() {
            let position = self.alive[place];
            let class = &mut self.classes[position];
            std::mem::swap(&mut class.members, &mut class.offspring);
            class.offspring.clear(class.members.len());
            class.is_alive = class.members.len() > 0;
            // Without a branch, since rare classes come and go: the next overwrites one that has died.
            self.alive[survivors] = position;
            survivors += usize::from(class.is_alive);
        }
        self.alive.truncate(survivors);
        Ok(())
    }

    #[cold]
    fn compact(&mut self) {
        // The members are lent out, so that the store can go through them without a look at any dead class.
        let mut members: Vec<_> = self.alive.iter().map(|&at| std::mem::take(&mut self.classes[at].members)).collect();
        self.store.compact(members.iter_mut().flat_map(Members::handles_mut));
        self.alive.iter().zip(members).for_each(|(&at, members)| self.classes[at].members = members);
    }
}

impl<const INLINE: bool> Population for Classes<'_, INLINE> {
    fn found(&mut self, job: &Job, stream: &mut Stream) -> Result<()> {
        for class in self.classes.drain(..) {
            self.positions[slot(class.code)] = 0;
        }
        self.alive.clear();
        self.undefined_is_zero = self.experiment.settings.undefined_is_zero;
        self.words.seed(stream);
        self.store.found(job, None, stream)?;
        self.admit(job)
    }

    #[inline(never)]
    fn breed(&mut self, job: &Job, stream: &mut Stream) -> Result<()> {
        let settings = &self.experiment.settings;
        if self.store.is_crowded() {
            self.compact();
        }
        self.lottery.prepare(&self.classes, &self.alive, settings);
        let brood = Brood::draw(self.experiment, stream);
        let all = Litter { copies: settings.population - brood.size(), mutants: brood.mutants };
        self.to_mutate.clear();
        for (position, litter) in self.lottery.split(all, &mut self.words, stream) {
            let Class { members, offspring, .. } = &mut self.classes[position];
            offspring.draw(members.handles(), litter, &mut self.to_mutate, &mut self.words, stream);
        }
        let mate = |stream: &mut Stream| self.lottery.draw_parent(&self.classes, stream);
        self.store.bear(brood.crossed, mate, self.to_mutate.iter().copied(), &mut self.words, stream);
        self.admit(job)
    }

    #[inline(always)]
    fn survey(&mut self, generation: u64, log: &mut Log) -> Standing {
        let settings = &self.experiment.settings;
        let mut standing = Standing {
            mean_fitness: 0.0,
            best_fitness: f64::NEG_INFINITY,
            leader: UNDEFINED,
            is_viable: false,
            has_arrived: false,
        };
        for class in &self.classes[log.sighted().len()..] {
            log.note_sighting(generation, class.code, class.fitness);
            standing.has_arrived |= !settings.stop_at_majority && class.ends_a_run(settings);
        }
        let share_of_one = 1.0 / settings.population as f64;
        let mut left_out = 0;
        for &position in &self.alive {
            let class = &mut self.classes[position];
            if !class.has_held_majority && 2 * class.members.len() > settings.population {
                class.has_held_majority = true;
                log.note_majority(generation, position);
                standing.has_arrived |= settings.stop_at_majority && class.ends_a_run(settings);
            }
            if class.code != UNDEFINED {
                standing.is_viable = true;
            } else if !self.undefined_is_zero {
                left_out = class.members.len();
                continue;
            }
            standing.mean_fitness += class.fitness * (class.members.len() as f64 * share_of_one);
            if class.fitness > standing.best_fitness {
                standing.best_fitness = class.fitness;
                standing.leader = class.code;
            } else if class.fitness == standing.best_fitness {
                standing.leader = UNDEFINED;
            }
        }
        if left_out == settings.population {
            (standing.mean_fitness, standing.best_fitness) = (f64::NAN, f64::NAN);
        } else if left_out > 0 {
            standing.mean_fitness /= (settings.population - left_out) as f64 * share_of_one;
        }
        standing
    }

    fn spell(&self, letters: &mut Vec<Letter>) {
        let members = self.alive.iter().flat_map(|&position| self.classes[position].members.handles());
        members.for_each(|&member| self.store.spell(member, letters));
    }
}

impl<const INLINE: bool> Counted for Classes<'_, INLINE> {
    const THINNED_BY_SHARES: bool = true;

    #[inline(always)]
    fn count(&self, shares: &mut Shares) {
        for class in self.alive.iter().map(|&position| &self.classes[position]) {
            shares.code.push(class.code);
            shares.count.push(class.members.len() as u32);
        }
    }
}
