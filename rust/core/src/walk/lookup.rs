//! Walks on a table of bytes, where a step costs little beside the wait for its cell.
//!
//! Cells are fetched when a block asks and read a round later, so that the other blocks fill the wait. A random walk
//! whose path is no longer recorded needs to know only whether a cell is the target or undefined. A bit for each 64
//! cells rules that out for most, and those bits stay in the cache.

use fearless_simd::{dispatch, prelude::*};

use super::reader::Reader;
use crate::graph::View;
use crate::maps::table::{Cells, SPAN};
use crate::runtime::lanes::{Cell, LANES, Lanes, ones};
use crate::{Job, Result, Table};

/// The blocks whose cells are on their way at one time.
const BLOCKS: usize = 4;
/// A table of up to this many cells stays in the cache.
const CACHED: usize = 1 << 20;
/// More fetches in a row would stall the processor, which could work while it waits.
const FETCHES_IN_A_TICK: usize = 3;
const LINES_IN_A_WORD: usize = u32::BITS as usize;

/// A bit for each line of 64 cells: whether any of them is the target or undefined.
pub struct Marks(Vec<u32>);

impl Marks {
    /// There are none where they would spare too few reads.
    pub fn new(job: &Job, lookup: &Lookup, target: u8) -> Result<Option<Self>> {
        const CELLS_IN_A_WORD: usize = LINES_IN_A_WORD * LANES;
        if lookup.is_cached() {
            return Ok(None);
        }
        let mut words = vec![0_u32; lookup.cells.len().div_ceil(CELLS_IN_A_WORD)];
        let spans = words.chunks_mut(SPAN / CELLS_IN_A_WORD).zip(lookup.cells.chunks(SPAN));
        job.for_each("walks", spans, |(words, cells)| {
            dispatch!(job.level, simd => for (word, cells) in words.iter_mut().zip(cells.chunks(CELLS_IN_A_WORD)) {
                for (bit, line) in cells.chunks_exact(LANES).enumerate() {
                    let line = Lanes::load(line);
                    let notable = line.equal(simd, &Lanes::splat(target)) | !line.defined(simd);
                    *word |= u32::from(notable != 0) << bit;
                }
            });
            Ok(())
        })?;
        let marked: usize = words.iter().map(|word| word.count_ones() as usize).sum();
        Ok((2 * marked < words.len() * LINES_IN_A_WORD).then_some(Self(words)))
    }

    /// The lanes whose cell lies in a marked line.
    #[inline(always)]
    fn lanes<S: Simd>(&self, simd: S, indices: &Lanes<u32>) -> u64 {
        let mut words = Lanes::splat(0);
        for (word, &index) in words.iter_mut().zip(indices.iter()) {
            *word = self.0[index as usize / (LINES_IN_A_WORD * LANES)];
        }
        Lanes::<u32>::bits(
            simd,
            #[inline(always)]
            |lane| {
                let bit = (indices.part(simd, lane) >> LANES.ilog2()) & (u32::BITS - 1);
                ((words.part(simd, lane) >> bit) & 1).simd_eq(1)
            },
        )
    }
}

#[derive(Clone)]
pub struct Lookup<'a> {
    radices: &'a [usize],
    cells: &'a [u8],
    view: View<'a, u8>,
    marks: Option<&'a Marks>,
    /// For each block, the cells that it has asked about, and the lanes that are to be read.
    indices: [Lanes<u32>; BLOCKS],
    asked: [u64; BLOCKS],
    /// The block that asked last, and its lanes whose cells are yet to be fetched.
    latest: usize,
    unfetched: u64,
}

impl<'a> Lookup<'a> {
    /// There is one if the table has a byte for each genotype of its space, and 32 bits can count those.
    pub fn new(table: &'a Table) -> Option<Self> {
        let Cells::Narrow(cells) = &table.cells else { return None };
        let has_indices = !table.graph.is_listed() && u32::try_from(table.size() - 1).is_ok();
        has_indices.then(|| Self {
            radices: table.graph.space.radices(),
            cells,
            view: cells.view(&table.graph),
            marks: None,
            indices: [Lanes::splat(0); BLOCKS],
            asked: [0; BLOCKS],
            latest: 0,
            unfetched: 0,
        })
    }

    pub fn with_marks(self, marks: Option<&'a Marks>) -> Self {
        Self { marks, ..self }
    }

    fn is_cached(&self) -> bool {
        self.cells.len() <= CACHED
    }

    /// Starts to fetch up to `most` more cells.
    #[inline(always)]
    fn fetch(&mut self, most: usize) {
        let mut unfetched = self.unfetched;
        for lane in ones(unfetched).take(most) {
            self.view.prefetch_one(self.indices[self.latest][lane] as usize);
            unfetched &= unfetched - 1;
        }
        self.unfetched = unfetched;
    }
}

/// The index of each lane's genotype. Letters add up in bytes for as long as those can hold them.
#[inline(always)]
fn locate<S: Simd>(simd: S, radices: &[usize], letters: &[Lanes<u8>]) -> Lanes<u32> {
    let mut indices = Lanes::splat(0_u32);
    let mut locus = 0;
    while locus < radices.len() {
        let (mut digits, mut span) = (letters[locus], radices[locus]);
        locus += 1;
        while locus < radices.len() && span * radices[locus] <= 1 << u8::BITS {
            digits = Lanes::build(
                simd,
                #[inline(always)]
                |lane| {
                    // Vectors multiply only pairs of bytes. That will do, since no byte overflows.
                    let pairs: S::u16s = digits.part(simd, lane).bitcast();
                    (pairs * radices[locus] as u16).bitcast::<S::u8s>() + letters[locus].part(simd, lane)
                },
            );
            span *= radices[locus];
            locus += 1;
        }
        for (index, digit) in indices.iter_mut().zip(digits.0) {
            *index = *index * span as u32 + u32::from(digit);
        }
    }
    indices
}

impl Reader for Lookup<'_> {
    type Letter = u8;
    type Cell = u8;

    fn blocks(&self) -> usize {
        BLOCKS
    }

    fn skips(&self) -> bool {
        self.marks.is_some()
    }

    #[inline(always)]
    fn ask<S: Simd>(&mut self, simd: S, block: usize, letters: &[Lanes<u8>], walking: u64, watched: u64) {
        self.indices[block] = locate(simd, self.radices, letters);
        let indices = &self.indices[block];
        self.asked[block] = match self.marks {
            Some(marks) => walking & (watched | marks.lanes(simd, indices)),
            None => walking,
        };
        if !self.is_cached() {
            self.fetch(LANES);
            (self.latest, self.unfetched) = (block, self.asked[block]);
            self.fetch(4 * FETCHES_IN_A_TICK);
        }
    }

    #[inline(always)]
    fn tick(&mut self) {
        self.fetch(FETCHES_IN_A_TICK);
    }

    #[inline(always)]
    fn end_round(&mut self, _: &Job, _: usize, _: &[Lanes<u8>]) -> Result<()> {
        Ok(())
    }

    #[inline(always)]
    fn answer<S: Simd>(&self, simd: S, block: usize, codes: &mut Lanes<u8>) -> u64 {
        let (cells, indices) = (self.cells, &self.indices[block]);
        if self.asked[block] == u64::MAX {
            codes.iter_mut().zip(indices.iter()).for_each(|(code, &index)| *code = cells[index as usize]);
        } else {
            ones(self.asked[block]).for_each(|lane| codes[lane] = cells[indices[lane] as usize]);
        }
        !codes.equal(simd, &Lanes::splat(u8::NONE))
    }
}
