//! Writes the records of one run. The history may be thinned; sightings and epochs are exact.

use std::sync::atomic::AtomicUsize;

use super::epochs::OpenEpoch;
use super::records::{NEVER, Records};
use super::{Counted, Settings, Standing};
use crate::{Result, UNDEFINED};

pub struct Log<'a> {
    records: &'a mut Records,
    /// This run owns the rows from these on.
    first_row: usize,
    first_share: usize,
    first_sighting: usize,
    first_epoch: usize,
    epoch: OpenEpoch,
    settle: u64,
    bytes_of_all_runs: &'a AtomicUsize,
    /// The history has the multiples of `every`, which doubles each time that it outgrows `most_records`.
    every: u64,
    next_recorded: u64,
    most_records: usize,
}

impl<'a> Log<'a> {
    pub fn new(records: &'a mut Records, settings: &Settings, bytes_of_all_runs: &'a AtomicUsize) -> Self {
        Self {
            first_row: records.history.generation.len(),
            first_share: records.shares.count.len(),
            first_sighting: records.sightings.code.len(),
            first_epoch: records.epochs.code.len(),
            records,
            epoch: OpenEpoch::new(UNDEFINED, f64::NAN, 0),
            settle: settings.settle,
            bytes_of_all_runs,
            every: settings.record_every,
            next_recorded: 0,
            most_records: settings.most_records,
        }
    }

    /// The fitness of each of this run's sightings so far.
    #[inline(always)]
    pub fn sighted(&self) -> &[f64] {
        &self.records.sightings.fitness[self.first_sighting..]
    }

    #[cold]
    pub fn note_sighting(&mut self, generation: u64, code: u32, fitness: f64) {
        let sightings = &mut self.records.sightings;
        sightings.code.push(code);
        sightings.fitness.push(fitness);
        sightings.first_seen.push(generation as i64);
        sightings.first_majority.push(NEVER);
    }

    /// `sighting` counts from this run's first.
    pub fn note_majority(&mut self, generation: u64, sighting: usize) {
        self.records.sightings.first_majority[self.first_sighting + sighting] = generation as i64;
    }

    /// Whether this generation gets a row of the history.
    #[inline(always)]
    pub fn is_due(&self, generation: u64, is_last: bool) -> bool {
        generation == self.next_recorded || is_last
    }

    /// For the row that `record` is about to add.
    pub fn note_neutrality(&mut self, neutrality: f64) {
        self.records.history.neutrality.push(neutrality);
    }

    #[inline(always)]
    pub fn record<P: Counted>(
        &mut self,
        generation: u64,
        standing: &Standing,
        population: &P,
        is_last: bool,
    ) -> Result<()> {
        if !self.epoch.is_led_by(standing.leader, standing.best_fitness) {
            self.epoch.close(&mut self.records.epochs);
            self.epoch = OpenEpoch::new(standing.leader, standing.best_fitness, generation);
        }
        self.epoch.extend(generation, standing.mean_fitness, self.settle);
        if !self.is_due(generation, is_last) {
            // Sightings come without a row of the history, too.
            return self.check_memory();
        }
        self.add_row(generation, standing, population);
        let rows = self.records.history.generation.len() - self.first_row;
        let size = if P::THINNED_BY_SHARES { self.records.shares.count.len() - self.first_share } else { rows };
        if size > self.most_records && rows > 1 && !is_last {
            self.record_half_as_often();
        }
        self.check_memory()
    }

    #[inline(always)]
    fn add_row(&mut self, generation: u64, standing: &Standing, population: &impl Counted) {
        let Records { history, shares, .. } = &mut *self.records;
        let shares_before = shares.count.len();
        population.count(shares);
        history.generation.push(generation);
        history.mean_fitness.push(standing.mean_fitness);
        history.best_fitness.push(standing.best_fitness);
        history.best.push(standing.leader);
        history.classes.push((shares.count.len() - shares_before) as u32);
        self.next_recorded += self.every;
    }

    #[cold]
    fn record_half_as_often(&mut self) {
        self.every *= 2;
        self.next_recorded = self.next_recorded.next_multiple_of(self.every);
        self.records.thin(self.first_row, self.first_share, self.every);
    }

    #[inline(always)]
    fn check_memory(&mut self) -> Result<()> {
        self.records.check_memory(self.bytes_of_all_runs)
    }

    pub fn close(mut self, generation: u64, has_arrived: bool, is_extinct: bool) -> Result<()> {
        let Records { runs, history, sightings, epochs, .. } = &mut *self.records;
        self.epoch.close(epochs);
        runs.generations.push(generation);
        runs.arrived.push(has_arrived);
        runs.extinct.push(is_extinct);
        runs.history_rows.push((history.generation.len() - self.first_row) as u64);
        runs.sighting_rows.push((sightings.code.len() - self.first_sighting) as u64);
        runs.epoch_rows.push((epochs.code.len() - self.first_epoch) as u64);
        self.check_memory()
    }
}
