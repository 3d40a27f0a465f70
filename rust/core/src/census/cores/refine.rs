//! Coreness by local refinement (Montresor, De Pellegrini and Miorandi 2013).
//!
//! Each genotype starts at its neutral degree and drops to the largest k for which k of its neutral
//! neighbours stand at k or more. The values only fall, and stop at the coreness in any order of visits.
//!
//! Invariants: no value is below its genotype's coreness, and a block in which some value can fall is marked *stale*.
//! So the work is done when no block is stale.

use std::collections::VecDeque;
use std::ops::Range;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use fearless_simd::{dispatch, prelude::*};

use super::levels::{Search, Support};
use crate::census::Labelled;
use crate::graph::{Cursor, Field, Writer};
use crate::runtime::job::ranges;
use crate::runtime::lanes::{Cell, Lanes, count, ones};
use crate::runtime::memory;
use crate::{Job, Result};

/// Sweeps end when they visit less than one block in this many: long thin chains are better off on a queue.
const SPARSE_SWEEP: usize = 512;
/// A queue this short is quicker than a sweep, however small the space.
const SHORT_QUEUE: usize = 64;
/// The stale ones among so many blocks are listed first, with no branch. The cursor then knows what to prefetch.
const LISTED_AT_ONCE: usize = 256;
const BLOCKS_AHEAD: usize = 2;

/// The lanes that supported their neighbour, whose value is `theirs`, at `before` and no longer do at `after`.
#[inline(always)]
fn withdrawn<T: Cell, S: Simd>(simd: S, theirs: &Lanes<T>, before: &Lanes<T>, after: &Lanes<T>) -> u64 {
    Lanes::<T>::bits(
        simd,
        #[inline(always)]
        |lane| {
            // A value above `before` wraps round, and so fails too.
            let before = before.part(simd, lane);
            (before - theirs.part(simd, lane)).simd_lt(before - after.part(simd, lane))
        },
    )
}

/// What one thread needs to lower the values of a block.
struct Refiner<'a, T, Method: Search> {
    map: Labelled<'a, T>,
    cores: Writer<'a, Method::Value>,
    stale: &'a [AtomicBool],
    cursor: Cursor<'a>,
    /// For each mutation, the neighbour's value where it is neutral and zero elsewhere.
    support: Vec<Lanes<Method::Value>>,
    /// For each near mutation, all ones where it is neutral.
    neutral: Vec<Lanes<Method::Value>>,
    /// For up to 64 mutations, the lanes whose neighbours have lost support.
    weakened: [u64; 64],
}

impl<T: Cell, Value: Cell, Method: Search<Value = Value>> Refiner<'_, T, Method> {
    /// Settles one block, and calls `wake` for the other blocks that lose support by it.
    #[inline(always)]
    fn refine<S: Simd>(&mut self, simd: S, block: usize, wake: impl FnMut(usize)) {
        self.cursor.seek(block);
        let before = self.cursor.load(self.cores.0);
        let after = self.settle(simd, before);
        if after.equal(simd, &before) != u64::MAX {
            self.wake_neighbours(simd, block, &before, &after, wake);
        }
    }

    /// Lowers the values of the cursor's block until its neighbours support them all, and returns them.
    #[inline(always)]
    fn settle<S: Simd>(&mut self, simd: S, values: Lanes<Value>) -> Lanes<Value> {
        let (cursor, labels, cores) = (&self.cursor, self.map.view, self.cores);
        let (own, far) = (cursor.load(labels), cursor.far_slots());
        let (slots, neutral) = (&mut self.support[..cursor.slots()], &mut self.neutral[..cursor.slots()]);
        cursor.for_each_far(
            #[inline(always)]
            |far| slots[far.slot] = far.load(simd, cores.0).where_equal(simd, &own, &far.load(simd, labels)),
        );
        cursor.for_each_near(
            #[inline(always)]
            |near| {
                let is_neutral = Lanes::splat(Value::NONE).where_equal(simd, &own, &near.load(simd, labels));
                neutral[near.slot] = is_neutral;
                slots[near.slot] = near.load(simd, cores.0).and(simd, &is_neutral);
            },
        );
        Method::settle(
            simd,
            Support { slots, far },
            values,
            #[inline(always)]
            |lowered, slots| {
                // SAFETY: this thread has the block's tile to itself.
                unsafe { cores.store(cursor.start(), lowered) };
                cursor.for_each_near(
                    #[inline(always)]
                    |near| slots[near.slot - far] = near.load(simd, cores.0).and(simd, &neutral[near.slot]),
                );
            },
        )
    }

    /// Calls `wake` for the other blocks that counted on values which have fallen. `settle` left theirs in `support`.
    #[inline(always)]
    fn wake_neighbours<S: Simd>(
        &mut self,
        simd: S,
        block: usize,
        before: &Lanes<Value>,
        after: &Lanes<Value>,
        mut wake: impl FnMut(usize),
    ) {
        let support = &self.support[..self.cursor.leaving_slots()];
        for (first_slot, slots) in (0..).step_by(64).zip(support.chunks(64)) {
            // Which neighbours lost support is too irregular to branch on, so their slots are gathered as bits.
            let mut weakened_slots = 0;
            for (bit, (theirs, weakened)) in slots.iter().zip(&mut self.weakened).enumerate() {
                *weakened = withdrawn(simd, theirs, before, after);
                weakened_slots |= u64::from(*weakened != 0) << bit;
            }
            for bit in ones(weakened_slots) {
                self.cursor.mutation(first_slot + bit).for_each_block(self.weakened[bit], |other| {
                    if other != block {
                        wake(other);
                    }
                });
            }
        }
    }

    /// Refines the stale blocks of a tile, and counts them.
    #[inline(always)]
    fn sweep<S: Simd>(&mut self, simd: S, job: &Job, tile: Range<usize>, backwards: bool) -> Result<usize> {
        let (stale, graph) = (self.stale, self.map.graph);
        let (mut listed, mut visits) = ([0; LISTED_AT_ONCE], 0);
        for steps in ranges(tile.len(), LISTED_AT_ONCE) {
            job.check()?;
            let mut len = 0;
            for step in steps {
                let block = if backwards { tile.end - 1 - step } else { tile.start + step };
                listed[len] = block;
                len += usize::from(stale[block].load(Relaxed));
            }
            for (place, &block) in listed[..len].iter().enumerate() {
                let soon = listed[(place + BLOCKS_AHEAD).min(len - 1)];
                self.cursor.look_ahead(graph.block_start(soon) as isize - graph.block_start(block) as isize);
                stale[block].store(false, Relaxed);
                self.refine(simd, block, |other| stale[other].store(true, Relaxed));
            }
            visits += len;
        }
        Ok(visits)
    }

    /// Refines stale blocks from a queue, on one thread, until none is left.
    #[inline(always)]
    fn finish<S: Simd>(&mut self, simd: S, job: &Job) -> Result<()> {
        let stale = self.stale;
        let waiting = stale.iter().filter(|flag| flag.load(Relaxed)).count();
        memory::check_fits("the coreness of all genotypes", waiting, 2 * size_of::<usize>())?;
        let mut queue: VecDeque<_> = (0..stale.len()).filter(|&block| stale[block].load(Relaxed)).collect();
        while let Some(block) = queue.pop_front() {
            job.check()?;
            stale[block].store(false, Relaxed);
            self.refine(simd, block, |other| {
                if !stale[other].load(Relaxed) {
                    stale[other].store(true, Relaxed);
                    queue.push_back(other);
                }
            });
        }
        Ok(())
    }

    /// Starts a tile at its neutral degrees.
    #[inline(always)]
    fn start<S: Simd>(&mut self, simd: S, job: &Job, tile: Range<usize>) -> Result<()> {
        let (labels, zero) = (self.map.view, Lanes::splat(T::of(0)));
        for block in tile {
            job.check()?;
            let own = Lanes::load(&self.map.labels[self.map.graph.block_start(block)..]);
            let defined = own.defined(simd);
            if defined == 0 {
                continue;
            }
            self.cursor.seek(block);
            let mut degree = zero;
            self.cursor.for_each(
                #[inline(always)]
                |mutation| {
                    let theirs = mutation.load(simd, labels);
                    for lane in Lanes::<T>::parts(simd) {
                        let neutral = theirs.part(simd, lane).simd_eq(own.part(simd, lane));
                        degree.set_part::<S>(lane, count::<T, S>(degree.part(simd, lane), neutral));
                    }
                },
            );
            // Undefined genotypes have counted each other.
            let degree = Lanes::select(simd, defined, &degree, &zero);
            // SAFETY: each tile has one thread, and nobody reads these values yet.
            unsafe { self.cores.store(self.cursor.start(), &degree.cast()) };
            let can_fall = degree.equal(simd, &zero) != u64::MAX;
            self.stale[block].store(can_fall, Relaxed);
        }
        Ok(())
    }
}

pub fn coreness<T: Cell, Method: Search>(job: &Job, map: Labelled<T>) -> Result<Field<Method::Value>> {
    let graph = map.graph;
    let mut values = Field::zeroed("the coreness of all genotypes", graph)?;
    let cores = values.writer(graph);
    memory::check_fits("the coreness of all genotypes", graph.blocks(), 1)?;
    let stale: Vec<_> = (0..graph.blocks()).map(|_| AtomicBool::new(false)).collect();
    let refiner = || Refiner::<T, Method> {
        map,
        cores,
        weakened: [0; 64],
        stale: &stale,
        cursor: Cursor::new(graph),
        support: vec![Lanes::splat(Cell::of(0)); graph.max_degree()],
        neutral: vec![Lanes::splat(Cell::of(0)); graph.max_degree()],
    };

    let mut groups = graph.independent_tiles(job.threads());
    let mut tiles = groups.concat();
    tiles.sort_unstable_by_key(|tile| tile.start);
    job.for_each(
        "robustness",
        tiles.into_iter(),
        |tile| dispatch!(job.level, simd => refiner().start(simd, job, tile)),
    )?;
    // Sweeps go to and fro, so that a fall travels far in either direction. The tiles of a group run side by side.
    for backwards in [false, true].into_iter().cycle() {
        let mut visits = 0;
        for tiles in &mut groups {
            let sweep = |tile| dispatch!(job.level, simd => refiner().sweep(simd, job, tile, backwards));
            visits += job.map("coreness", tiles.iter().cloned(), sweep)?.iter().sum::<usize>();
            tiles.reverse();
        }
        groups.reverse();
        if visits <= graph.blocks() / SPARSE_SWEEP + SHORT_QUEUE {
            break;
        }
    }
    dispatch!(job.level, simd => refiner().finish(simd, job))?;
    Ok(values)
}
