//! Counts pairs of phenotypes where those are few: each lane has a counter for every phenotype.

use fearless_simd::prelude::*;

use super::{PairCounter, Pairs, Wanted};
use crate::Result;
use crate::census::Labelled;
use crate::census::neighbourhood::Counts;
use crate::graph::{Cursor, View};
use crate::runtime::counters::Counters;
use crate::runtime::lanes::{Bytes, Cell, LANES, Lanes, look_up, ones};
use crate::runtime::tally::{Entry, Tally};

/// With fewer phenotypes there are few rounds. With more, a lane meets too few of them.
const PHENOTYPES: std::ops::RangeInclusive<usize> = 4..=32;
/// Phenotypes are counted in *sheets* of this many, which are two sets of `Counters`.
const SHEET: usize = 16;
/// Lanes take turns among copies of the sums, so that one addition need not wait for the last.
const COPIES: usize = 8;
const ONE_HOT: [u8; 16] = [1, 2, 4, 8, 16, 32, 64, 128, 0, 0, 0, 0, 0, 0, 0, 0];

/// For each source, with one more for lanes that are not wanted, the mutations to one sheet of phenotypes.
/// Any byte is a place in it, so that no bound is checked.
type Sums = [[[u16; SHEET]; COPIES]; 256];

/// For cells of one byte, which also holds every count.
pub fn suit<T: Cell>(map: Labelled<T>) -> bool {
    PHENOTYPES.contains(&map.phenotypes)
}

pub struct Histograms<'a, T> {
    map: Labelled<'a, T>,
    layers: Vec<View<'a, T>>,
    wanted: Wanted,
    neighbours: Vec<Lanes<u8>>,
    /// One for each sheet.
    from_all: Vec<Sums>,
    from_singles: Vec<Sums>,
    /// The blocks that the sums hold, and that they have room for.
    blocks: usize,
    most_blocks: usize,
}

impl<'a, T: Cell> Histograms<'a, T> {
    pub fn new(map: Labelled<'a, T>, wanted: Wanted) -> Self {
        let sums = vec![[[[0; SHEET]; COPIES]; 256]; map.phenotypes.div_ceil(SHEET)];
        Self {
            map,
            layers: map.layers.iter().map(|layer| layer.view(map.graph)).collect(),
            wanted,
            neighbours: vec![Lanes::splat(u8::NONE); map.graph.max_degree()],
            from_all: sums.clone(),
            from_singles: sums,
            blocks: 0,
            most_blocks: usize::from(u16::MAX) / (LANES / COPIES * map.graph.max_degree().max(1)),
        }
    }

    /// Fills `neighbours` for the cursor's block, and counts them.
    #[inline(always)]
    fn gather<S: Simd>(&mut self, simd: S, cursor: &Cursor) -> usize {
        let (view, neighbours) = (self.map.view, self.neighbours.as_mut_slice());
        cursor.for_each(
            #[inline(always)]
            |mutation| neighbours[mutation.slot] = mutation.load(simd, view).cast(),
        );
        for (theirs, &layer) in neighbours[cursor.slots()..].iter_mut().zip(&self.layers) {
            *theirs = cursor.load_layer(layer).cast();
        }
        cursor.slots() + self.layers.len()
    }
}

/// In each lane, the neighbours of each of the eight phenotypes from `first` on.
#[inline(always)]
fn count_eight<S: Simd>(simd: S, neighbours: &[Lanes<u8>], lane: usize, first: usize) -> [Bytes<S>; 8] {
    let mut counters = Counters::<S, 8>::zero(simd);
    counters.add(
        neighbours,
        #[inline(always)]
        |theirs| look_up(simd, ONE_HOT, (theirs.part(simd, lane) - first as u8).min(8)),
    );
    counters.values()
}

/// From a vector for each phenotype to a row for each lane. Four perfect shuffles transpose 16 vectors.
#[inline(always)]
fn store_rows<S: Simd>(mut vectors: [Bytes<S>; SHEET], rows: &mut [[u8; SHEET]]) {
    for _ in 0..SHEET.ilog2() {
        let unshuffled = vectors;
        for low in 0..SHEET / 2 {
            (vectors[2 * low], vectors[2 * low + 1]) = unshuffled[low].interleave(unshuffled[low + SHEET / 2]);
        }
    }
    for (vector, bytes) in vectors.iter().zip(rows.as_flattened_mut().chunks_exact_mut(Bytes::<S>::LEN)) {
        vector.store_slice(bytes);
    }
}

#[inline(always)]
fn add_row(sums: &mut Sums, source: u8, lane: usize, row: &[u8; SHEET]) {
    let sums = &mut sums[usize::from(source)][lane % COPIES];
    *sums = std::array::from_fn(|target| sums[target] + u16::from(row[target]));
}

/// Moves the sums that are `wanted` to `tally`, and clears all.
fn empty_into<T: Cell>(map: Labelled<T>, sheets: &mut [Sums], wanted: Wanted, tally: &mut Tally) -> Result<()> {
    for (first, sums) in (0..).step_by(SHEET).zip(sheets) {
        for (source, copies) in sums[..map.phenotypes].iter().enumerate() {
            let mut totals = [0_u32; SHEET];
            for copy in copies {
                totals.iter_mut().zip(copy).for_each(|(total, &sum)| *total += u32::from(sum));
            }
            let pairs = (first..).zip(totals).filter(|&(target, total)| total > 0 && wanted.includes(source, target));
            tally.add(pairs.map(|(target, total)| Entry { key: map.pair_key(source, target), count: total.into() }))?;
        }
        sums[..=map.phenotypes].fill([[0; SHEET]; COPIES]);
    }
    Ok(())
}

impl<T: Cell> PairCounter<T> for Histograms<'_, T> {
    #[inline(always)]
    fn count<S: Simd>(&mut self, simd: S, cursor: &Cursor, lanes: u64, singles: u64) -> Counts<T> {
        let len = self.gather(simd, cursor);
        let (neighbours, phenotypes) = (&self.neighbours[..len], self.map.phenotypes);
        let own = Lanes::select(simd, lanes, &cursor.load(self.map.view).cast(), &Lanes::splat(phenotypes as u8));
        let zero = Bytes::<S>::splat(simd, 0);
        let (mut neutral, mut reached) = (Lanes::splat(0_u8), Lanes::splat(0_u8));
        for (sheet, (from_all, from_singles)) in self.from_all.iter_mut().zip(&mut self.from_singles).enumerate() {
            let (first, mut rows) = (sheet * SHEET, [[0; SHEET]; LANES]);
            for lane in Lanes::<u8>::parts(simd) {
                let mut counts = [zero; SHEET];
                counts[..8].copy_from_slice(&count_eight(simd, neighbours, lane, first));
                if first + 8 < phenotypes {
                    counts[8..].copy_from_slice(&count_eight(simd, neighbours, lane, first + 8));
                }
                let own = own.part(simd, lane) - first as u8;
                let (mut alike, mut phenotypes) = (neutral.part(simd, lane), reached.part(simd, lane));
                for (target, &count) in counts.iter().enumerate() {
                    alike = own.simd_eq(target as u8).select(count, alike);
                    phenotypes += count.min(1);
                }
                neutral.set_part::<S>(lane, alike);
                reached.set_part::<S>(lane, phenotypes);
                store_rows::<S>(counts, &mut rows[lane..]);
            }
            for lane in 0..LANES {
                add_row(from_all, own[lane], lane, &rows[lane]);
            }
            for lane in ones(singles) {
                add_row(from_singles, own[lane], lane, &rows[lane]);
            }
        }
        self.blocks += 1;
        let adjacent = Lanes::<u8>::build(
            simd,
            #[inline(always)]
            |lane| reached.part(simd, lane) - neutral.part(simd, lane).min(1),
        );
        Counts { neutral: neutral.cast(), adjacent: adjacent.cast() }
    }

    #[inline(always)]
    fn is_full(&self) -> bool {
        self.blocks == self.most_blocks
    }

    fn flush(&mut self, pairs: &mut Pairs) -> Result<()> {
        self.blocks = 0;
        empty_into(self.map, &mut self.from_all, self.wanted, &mut pairs.from_all)?;
        empty_into(self.map, &mut self.from_singles, Wanted::All, &mut pairs.from_singles)
    }
}
