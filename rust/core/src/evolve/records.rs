//! What runs leave behind. The history may be thinned; sightings are exact.

use super::population::Class;
use crate::{Letter, UNDEFINED};

/// In place of a generation that never came.
pub const NEVER: i64 = -1;

/// Columns for consecutive runs.
#[derive(Default)]
pub struct Records {
    /// For each run: its last generation, and its rows in the history and among the sightings.
    pub generations: Vec<u64>,
    pub history_rows: Vec<u64>,
    pub sighting_rows: Vec<u64>,
    /// For each row of the history. `best` is `UNDEFINED` where phenotypes tie; `classes` counts its rows of shares.
    pub generation: Vec<u64>,
    pub mean_fitness: Vec<f64>,
    pub best_fitness: Vec<f64>,
    pub best: Vec<u32>,
    pub classes: Vec<u32>,
    pub share_code: Vec<u32>,
    pub share_count: Vec<u32>,
    /// For each phenotype that a run met, in the order of meeting.
    pub sighted: Vec<u32>,
    pub fitness: Vec<f64>,
    pub first_seen: Vec<i64>,
    pub first_majority: Vec<i64>,
    /// The last generation of the runs that keep it.
    pub letters: Vec<Letter>,
}

/// The part of the records that the current run owns.
pub struct Log<'a> {
    records: &'a mut Records,
    first_row: usize,
    first_share: usize,
    first_sighting: usize,
    every: u64,
    next: u64,
    most_shares: usize,
}

impl<'a> Log<'a> {
    /// Records `every` generations, and half as often each time that the shares outgrow `most_shares`.
    pub fn new(records: &'a mut Records, every: u64, most_shares: usize) -> Self {
        let (first_row, first_share, first_sighting) =
            (records.generation.len(), records.share_code.len(), records.sighted.len());
        Self { records, first_row, first_share, first_sighting, every, next: 0, most_shares }
    }

    /// Returns the class that holds a majority for the first time, if any, and the classes that are new.
    #[inline(always)]
    pub fn watch<'c>(
        &mut self,
        generation: u64,
        classes: &'c [Class],
        alive: &[usize],
        size: usize,
    ) -> (Option<&'c Class>, &'c [Class]) {
        let records = &mut *self.records;
        let new = &classes[records.sighted.len() - self.first_sighting..];
        for class in new {
            records.sighted.push(class.code);
            records.fitness.push(class.fitness);
            records.first_seen.push(generation as i64);
            records.first_majority.push(NEVER);
        }
        let majorities = &mut records.first_majority[self.first_sighting..];
        let winner =
            alive.iter().find(|&&position| majorities[position] == NEVER && 2 * classes[position].members.len() > size);
        let winner = winner.map(|&position| {
            majorities[position] = generation as i64;
            &classes[position]
        });
        (winner, new)
    }

    #[inline(always)]
    pub fn record(&mut self, generation: u64, classes: &[Class], alive: &[usize], size: usize, is_last: bool) {
        if generation != self.next && !is_last {
            return;
        }
        let records = &mut *self.records;
        let (mut mean, mut best_fitness, mut best, each) = (0.0, -1.0, UNDEFINED, 1.0 / size as f64);
        for class in alive.iter().map(|&position| &classes[position]) {
            mean += class.fitness * (class.members.len() as f64 * each);
            if class.fitness >= best_fitness {
                best = if class.fitness > best_fitness { class.code } else { UNDEFINED };
                best_fitness = class.fitness;
            }
            records.share_code.push(class.code);
            records.share_count.push(class.members.len() as u32);
        }
        records.generation.push(generation);
        records.mean_fitness.push(mean);
        records.best_fitness.push(best_fitness);
        records.best.push(best);
        records.classes.push(alive.len() as u32);
        self.next += self.every;
        let rows = records.generation.len() - self.first_row;
        if records.share_code.len() - self.first_share > self.most_shares && rows > 1 && !is_last {
            self.every *= 2;
            self.next = self.next.next_multiple_of(self.every);
            self.thin();
        }
    }

    fn thin(&mut self) {
        let records = &mut *self.records;
        let (mut row, mut share, mut source) = (self.first_row, self.first_share, self.first_share);
        for old in self.first_row..records.generation.len() {
            let shares = source..source + records.classes[old] as usize;
            source = shares.end;
            if records.generation[old].is_multiple_of(self.every) {
                records.share_code.copy_within(shares.clone(), share);
                records.share_count.copy_within(shares.clone(), share);
                (records.generation[row], records.classes[row]) = (records.generation[old], records.classes[old]);
                (records.mean_fitness[row], records.best_fitness[row]) =
                    (records.mean_fitness[old], records.best_fitness[old]);
                records.best[row] = records.best[old];
                (row, share) = (row + 1, share + shares.len());
            }
        }
        records.generation.truncate(row);
        [&mut records.mean_fitness, &mut records.best_fitness].into_iter().for_each(|column| column.truncate(row));
        [&mut records.best, &mut records.classes].into_iter().for_each(|column| column.truncate(row));
        [&mut records.share_code, &mut records.share_count].into_iter().for_each(|column| column.truncate(share));
    }

    pub fn close(self, generation: u64) {
        self.records.generations.push(generation);
        self.records.history_rows.push((self.records.generation.len() - self.first_row) as u64);
        self.records.sighting_rows.push((self.records.sighted.len() - self.first_sighting) as u64);
    }
}
