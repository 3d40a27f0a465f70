//! The table of transitions between phenotypes.

use std::ops::Range;

use crate::runtime::memory;
use crate::runtime::tally::Entry;
use crate::{Job, Result};

/// Ordered pairs of neighbours by their phenotypes: the non-zero counts, in compressed rows.
pub struct Transitions {
    pub row_starts: Vec<u64>,
    pub targets: Vec<u32>,
    pub mutations: Vec<u64>,
}

impl Transitions {
    pub(crate) fn row(&self, source: usize) -> Range<usize> {
        self.row_starts[source] as usize..self.row_starts[source + 1] as usize
    }
}

/// The whole matrix from its diagonal and its other entries in order: if it is symmetric, those below it alone.
pub fn assemble(
    job: &Job,
    entries: &[Vec<Entry>],
    bits: u32,
    diagonal: &[u64],
    symmetric: bool,
) -> Result<Transitions> {
    let row_and_column = |entry: &Entry| ((entry.key >> bits) as usize, (entry.key & ((1 << bits) - 1)) as usize);
    // For each row, its entries to the left and to the right of the diagonal.
    let mut left = vec![0_u64; diagonal.len()];
    let mut right = left.clone();
    for run in entries {
        job.check()?;
        for (row, column) in run.iter().map(row_and_column) {
            let side = if column < row { &mut left } else { &mut right };
            side[row] += 1;
            right[column] += u64::from(symmetric);
        }
    }
    let mut row_starts = vec![0];
    for (row, &neutral) in diagonal.iter().enumerate() {
        row_starts.push(row_starts[row] + left[row] + u64::from(neutral > 0) + right[row]);
    }
    let len = row_starts[diagonal.len()] as usize;
    memory::check_fits("the table of transitions", len, 20)?;
    let (mut targets, mut mutations) = (vec![0; len], vec![0; len]);
    let mut put = |place: &mut u64, target: usize, count| {
        targets[*place as usize] = target as u32;
        mutations[*place as usize] = count;
        *place += 1;
    };

    // The counts become cursors: where each row's next entry goes on either side.
    let (mut next_left, mut next_right) = (left, right);
    for (row, &neutral) in diagonal.iter().enumerate() {
        let entries_on_the_left = next_left[row];
        next_left[row] = row_starts[row];
        next_right[row] = row_starts[row] + entries_on_the_left;
        if neutral > 0 {
            put(&mut next_right[row], row, neutral);
        }
    }
    for run in entries {
        job.check()?;
        for entry in run {
            let (row, column) = row_and_column(entry);
            let side = if column < row { &mut next_left } else { &mut next_right };
            put(&mut side[row], column, entry.count);
            if symmetric {
                put(&mut next_right[column], row, entry.count);
            }
        }
    }
    Ok(Transitions { row_starts, targets, mutations })
}
