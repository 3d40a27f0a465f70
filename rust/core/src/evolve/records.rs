//! What runs leave behind: tables whose rows follow one run after another.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use super::epochs::Epochs;
use crate::runtime::memory;
use crate::{Letter, Result};

/// Memory is checked each time that the records of all runs have grown by this many bytes.
const BYTES_BETWEEN_CHECKS: usize = 1 << 23;
/// A thread adds its growth to that total in steps of this many bytes.
const BYTES_BETWEEN_REPORTS: usize = BYTES_BETWEEN_CHECKS / 64;
/// Room for this many more copies of the records: a vector doubles as it grows, and tables are made of them.
const COPIES_OF_THE_RECORDS: usize = 3;

/// In place of a generation that never came.
pub const NEVER: i64 = -1;

#[derive(Default)]
pub struct Records {
    pub runs: Runs,
    pub history: History,
    pub shares: Shares,
    pub sightings: Sightings,
    pub epochs: Epochs,
    /// The last generation of the runs that keep it.
    pub letters: Vec<Letter>,
    /// The size of these records when memory was last checked.
    checked_bytes: usize,
}

/// One row for each run: its last generation, why it ended, and its rows in the other tables.
#[derive(Default)]
pub struct Runs {
    pub generations: Vec<u64>,
    pub arrived: Vec<bool>,
    pub extinct: Vec<bool>,
    pub history_rows: Vec<u64>,
    pub sighting_rows: Vec<u64>,
    pub epoch_rows: Vec<u64>,
}

/// One row for each recorded generation.
#[derive(Default)]
pub struct History {
    pub generation: Vec<u64>,
    pub mean_fitness: Vec<f64>,
    pub best_fitness: Vec<f64>,
    /// The fittest phenotype, or `UNDEFINED` where phenotypes tie.
    pub best: Vec<u32>,
    /// This generation's rows of shares.
    pub classes: Vec<u32>,
    /// The mean neutral neighbours of the fittest individuals. It is empty unless it is measured.
    pub neutrality: Vec<f64>,
}

/// One row for each class in each recorded generation. A class has a `code`, or on a landscape a `fitness`.
#[derive(Default)]
pub struct Shares {
    pub code: Vec<u32>,
    pub fitness: Vec<f64>,
    pub count: Vec<u32>,
}

/// One row for each phenotype that a run met, or on a landscape for each new best fitness, in the order of meeting.
#[derive(Default)]
pub struct Sightings {
    pub code: Vec<u32>,
    pub fitness: Vec<f64>,
    pub first_seen: Vec<i64>,
    pub first_majority: Vec<i64>,
}

impl Records {
    #[inline(always)]
    fn bytes(&self) -> usize {
        let thinned = 32 * self.history.generation.len() + 12 * self.shares.count.len();
        thinned + 28 * self.sightings.code.len() + 44 * self.epochs.code.len()
    }

    #[inline(always)]
    pub(super) fn check_memory(&mut self, bytes_of_all_runs: &AtomicUsize) -> Result<()> {
        let grown = self.bytes().saturating_sub(self.checked_bytes);
        if grown < BYTES_BETWEEN_REPORTS { Ok(()) } else { self.report_growth(grown, bytes_of_all_runs) }
    }

    #[cold]
    fn report_growth(&mut self, grown: usize, bytes_of_all_runs: &AtomicUsize) -> Result<()> {
        self.checked_bytes += grown;
        let before = bytes_of_all_runs.fetch_add(grown, Relaxed);
        if (before + grown) / BYTES_BETWEEN_CHECKS > before / BYTES_BETWEEN_CHECKS {
            memory::check_fits("the records of these runs", before + grown, COPIES_OF_THE_RECORDS)?;
        }
        Ok(())
    }

    /// Adds the records of later runs.
    pub(super) fn append(&mut self, later: Self) {
        // Each table is taken apart, so that a column that is left out here does not compile.
        macro_rules! append {
            ($table:ident: $kind:ident { $($column:ident),+ }) => {
                let $kind { $($column),+ } = later.$table;
                $(self.$table.$column.extend($column);)+
            };
        }
        append!(runs: Runs { generations, arrived, extinct, history_rows, sighting_rows, epoch_rows });
        append!(history: History { generation, mean_fitness, best_fitness, best, classes, neutrality });
        append!(shares: Shares { code, fitness, count });
        append!(sightings: Sightings { code, fitness, first_seen, first_majority });
        append!(epochs: Epochs { code, best_fitness, start, end, mean_fitness, variance });
        self.letters.extend(later.letters);
        self.checked_bytes += later.checked_bytes;
    }

    /// From these rows of the history and the shares on, keeps the generations that are multiples of `every`.
    pub(super) fn thin(&mut self, first_row: usize, first_share: usize, every: u64) {
        let History { generation, mean_fitness, best_fitness, best, classes, neutrality } = &mut self.history;
        let kept_rows: Vec<_> = generation[first_row..].iter().map(|time| time.is_multiple_of(every)).collect();
        let mut kept_shares = Vec::with_capacity(self.shares.count.len() - first_share);
        for (&is_kept, &classes) in kept_rows.iter().zip(&classes[first_row..]) {
            kept_shares.extend(std::iter::repeat_n(is_kept, classes as usize));
        }
        thin_end(generation, &kept_rows);
        thin_end(mean_fitness, &kept_rows);
        thin_end(best_fitness, &kept_rows);
        thin_end(best, &kept_rows);
        thin_end(classes, &kept_rows);
        thin_end(neutrality, &kept_rows);
        thin_end(&mut self.shares.code, &kept_shares);
        thin_end(&mut self.shares.fitness, &kept_shares);
        thin_end(&mut self.shares.count, &kept_shares);
    }
}

/// `kept` has a flag for each of the last rows of `column`. A column that is not in use stays empty.
fn thin_end<T: Copy>(column: &mut Vec<T>, kept: &[bool]) {
    let Some(first) = column.len().checked_sub(kept.len()) else { return };
    let mut end = first;
    for (row, &is_kept) in (first..).zip(kept) {
        column[end] = column[row];
        end += usize::from(is_kept);
    }
    column.truncate(end);
}
