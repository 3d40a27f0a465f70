//! A population on a landscape, where each individual has a fitness of its own.

use fearless_simd::{Level, dispatch};

use super::log::Log;
use super::records::Shares;
use super::selection::{self, Spread};
use super::store::{Brood, Handle, Store};
use super::{Counted, DEFINED, Experiment, Population, Standing};
use crate::landscape::Landscape;
use crate::runtime::error::ensure;
use crate::runtime::random::Stream;
use crate::runtime::streams::Words;
use crate::{Job, Letter, Result, UNDEFINED};

/// Logarithms get a new origin when the best strays this far from it. Any weight that matters then is a normal float.
const FURTHEST_FROM_ORIGIN: f64 = 200.0;

/// One entry in each column for each individual.
#[derive(Default)]
struct Generation {
    genotypes: Vec<Handle>,
    fitness: Vec<f64>,
    /// exp(fitness - origin) under proportional selection by logarithms, and otherwise empty. Copies inherit it,
    /// which spares them the exponential.
    weights: Vec<f64>,
}

pub struct Individuals<'a, const INLINE: bool> {
    experiment: &'a Experiment<'a>,
    landscape: &'a Landscape<'a>,
    level: Level,
    store: Store<'a, INLINE>,
    /// The first `undefined` individuals are undefined, and no others are.
    living: Generation,
    undefined: usize,
    /// Of the fitness of the defined individuals, if there are any.
    spread: Spread,
    /// The fitness whose weight is 1; NaN until one is chosen.
    origin: f64,
    /// The sightings that a majority has matched. They are the first ones, since each is fitter than the last.
    matched_sightings: usize,
    words: Words,
    /// Scratch, kept for its memory.
    offspring: Generation,
    parents: Vec<u32>,
}

/// Makes `column` room for the newborn, followed by the value of each of `parents`.
#[inline(always)]
fn inherit<T: Copy + Default>(column: &mut Vec<T>, newborn: usize, values: &[T], parents: &[u32]) {
    column.resize(newborn, T::default());
    column.extend(parents.iter().map(|&parent| values[parent as usize]));
}

impl<'a, const INLINE: bool> Individuals<'a, INLINE> {
    pub fn new(job: &Job, experiment: &'a Experiment<'a>, landscape: &'a Landscape<'a>) -> Self {
        Self {
            experiment,
            landscape,
            level: job.level,
            store: Store::new(experiment),
            living: Generation::default(),
            undefined: 0,
            spread: Spread::default(),
            origin: f64::NAN,
            matched_sightings: 0,
            words: Words::new(job.level),
            offspring: Generation::default(),
            parents: Vec::new(),
        }
    }

    fn size(&self) -> usize {
        self.experiment.settings.population
    }

    fn is_viable(&self) -> bool {
        self.undefined < self.size()
    }

    fn defined_fitness(&self) -> &[f64] {
        &self.living.fitness[self.undefined..]
    }

    fn has_weights(&self) -> bool {
        self.experiment.settings.log_fitness && self.experiment.settings.tournament.is_none()
    }

    /// Fills in the newborn, for whom `living` has room at its start. Copies behind them may be undefined only if
    /// `copies_are_defined` is false.
    fn admit(&mut self, job: &Job, copies_are_defined: bool) -> Result<()> {
        let settings = &self.experiment.settings;
        let newborn = self.store.newborn_count();
        let Generation { genotypes, fitness, .. } = &mut self.living;
        self.store.write_newborn(&mut genotypes[..newborn]);
        self.store.evaluate(job, self.landscape, &mut fitness[..newborn])?;

        let unchecked = if copies_are_defined { newborn } else { fitness.len() };
        let may_be_negative = settings.log_fitness || settings.tournament.is_some();
        self.undefined = 0;
        for individual in 0..unchecked {
            let value = fitness[individual];
            if value.is_nan() {
                genotypes.swap(self.undefined, individual);
                fitness.swap(self.undefined, individual);
                self.undefined += 1;
            } else {
                ensure!(
                    may_be_negative || value >= 0.0,
                    "a genotype has the fitness {value}, and under proportional selection it must not be negative; \
                     use log_fitness=True (--log-fitness) or a tournament"
                );
            }
        }
        if self.is_viable() {
            self.spread = dispatch!(self.level, _simd => Spread::of(self.defined_fitness()));
            if self.has_weights() {
                self.weigh(unchecked);
            }
        }
        Ok(())
    }

    /// Brings the weights up to date, of which only the first `stale` are not inherited.
    fn weigh(&mut self, mut stale: usize) {
        if self.origin.is_nan() || (self.spread.best - self.origin).abs() > FURTHEST_FROM_ORIGIN {
            self.origin = self.spread.best;
            stale = self.size();
        }
        let Generation { fitness, weights, .. } = &mut self.living;
        weights.resize(fitness.len(), 0.0);
        for individual in self.undefined..stale {
            weights[individual] = libm::exp(fitness[individual] - self.origin);
        }
    }

    /// Draws `count` parents. Their places count from the first individual that can breed, which is returned.
    fn select(&mut self, count: usize, stream: &mut Stream) -> usize {
        // Undefined genotypes breed only in a population that has yet to find a defined one.
        if !self.is_viable() {
            selection::uniformly(self.size(), count, stream, &mut self.parents);
            return 0;
        }
        let fitness = &self.living.fitness[self.undefined..];
        if let Some(contestants) = self.experiment.settings.tournament {
            selection::by_tournament(fitness, contestants, count, stream, &mut self.parents);
        } else if self.has_weights() {
            let weights = &self.living.weights[self.undefined..];
            let spread = dispatch!(self.level, _simd => Spread::of(weights));
            selection::in_proportion(weights, spread, count, &mut self.words, stream, &mut self.parents);
        } else {
            selection::in_proportion(fitness, self.spread, count, &mut self.words, stream, &mut self.parents);
        }
        self.undefined
    }

    /// Whether more than half of the population is at least this fit.
    fn majority_matches(&self, least: f64) -> bool {
        let count = |fitness: &[f64]| fitness.iter().map(|&fitness| usize::from(fitness >= least)).sum::<usize>();
        self.spread.best >= least && 2 * dispatch!(self.level, _simd => count(self.defined_fitness())) > self.size()
    }
}

impl<const INLINE: bool> Population for Individuals<'_, INLINE> {
    fn found(&mut self, job: &Job, stream: &mut Stream) -> Result<()> {
        self.words.seed(stream);
        self.store.found(job, Some(self.landscape), stream)?;
        self.living.genotypes.resize(self.size(), 0);
        self.living.fitness.resize(self.size(), 0.0);
        self.origin = f64::NAN;
        self.matched_sightings = 0;
        self.admit(job, false)
    }

    fn breed(&mut self, job: &Job, stream: &mut Stream) -> Result<()> {
        if self.store.is_crowded() {
            self.store.compact(self.living.genotypes.iter_mut());
        }
        let was_viable = self.is_viable();
        let brood = Brood::draw(self.experiment, stream);
        let first = self.select(self.size() + brood.crossed, stream);
        // The parents are independent, so any of them will do for the brood.
        let (of_brood, of_copies) = self.parents.split_at(brood.size() + brood.crossed);
        let genotypes = &self.living.genotypes[first..];
        let mut of_brood = of_brood.iter().map(|&parent| genotypes[parent as usize]);
        let of_mutants = of_brood.clone().skip(2 * brood.crossed);
        self.store.bear(
            brood.crossed,
            |_| of_brood.next().expect("enough parents were drawn"),
            of_mutants,
            &mut self.words,
            stream,
        );

        inherit(&mut self.offspring.genotypes, brood.size(), genotypes, of_copies);
        inherit(&mut self.offspring.fitness, brood.size(), &self.living.fitness[first..], of_copies);
        if self.has_weights() && was_viable {
            inherit(&mut self.offspring.weights, brood.size(), &self.living.weights[first..], of_copies);
        }
        std::mem::swap(&mut self.living, &mut self.offspring);
        self.admit(job, was_viable)
    }

    fn survey(&mut self, generation: u64, log: &mut Log) -> Standing {
        let settings = &self.experiment.settings;
        if !self.is_viable() {
            let nothing = if settings.undefined_is_zero { 0.0 } else { f64::NAN };
            return Standing {
                mean_fitness: nothing,
                best_fitness: nothing,
                leader: UNDEFINED,
                is_viable: false,
                has_arrived: false,
            };
        }
        let Spread { mean, best } = self.spread;
        if log.sighted().last().is_none_or(|&record| best > record) {
            log.note_sighting(generation, DEFINED, best);
        }
        while log.sighted().get(self.matched_sightings).is_some_and(|&record| self.majority_matches(record)) {
            log.note_majority(generation, self.matched_sightings);
            self.matched_sightings += 1;
        }
        let defined_share = (self.size() - self.undefined) as f64 / self.size() as f64;
        Standing {
            mean_fitness: if settings.undefined_is_zero { mean * defined_share } else { mean },
            best_fitness: best,
            leader: DEFINED,
            is_viable: true,
            has_arrived: match settings.stop_at_majority {
                true => self.majority_matches(settings.stop_fitness),
                false => best >= settings.stop_fitness,
            },
        }
    }

    fn spell(&self, letters: &mut Vec<Letter>) {
        self.living.genotypes.iter().for_each(|&genotype| self.store.spell(genotype, letters));
    }
}

impl<const INLINE: bool> Counted for Individuals<'_, INLINE> {
    const THINNED_BY_SHARES: bool = false;

    fn count(&self, shares: &mut Shares) {
        if !self.experiment.settings.count_individuals {
            return;
        }
        if self.undefined > 0 {
            shares.fitness.push(f64::NAN);
            shares.count.push(self.undefined as u32);
        }
        let mut ascending = self.defined_fitness().to_vec();
        ascending.sort_unstable_by(f64::total_cmp);
        for level in ascending.chunk_by(|one, other| one == other) {
            shares.fitness.push(level[0]);
            shares.count.push(level.len() as u32);
        }
    }
}
