//! Counts pairs of phenotypes from the rounds of a `Neighbourhood`, at a cost that does not follow their number.

use fearless_simd::prelude::*;

use super::backlog::Backlog;
use super::{PairCounter, Pairs, Wanted};
use crate::Result;
use crate::census::Labelled;
use crate::census::neighbourhood::{Counts, Neighbourhood};
use crate::graph::Cursor;
use crate::runtime::lanes::{Cell, LANES, Lanes};
use crate::runtime::tally::{Entry, Tally};

pub struct Rounds<'a, T> {
    map: Labelled<'a, T>,
    neighbourhood: Neighbourhood<'a, T>,
    wanted: Wanted,
    /// Source, target and mutations.
    from_all: Backlog<T, 3>,
    from_singles: Backlog<T, 3>,
    keys: Vec<u64>,
}

impl<'a, T: Cell> Rounds<'a, T> {
    pub fn new(map: Labelled<'a, T>, wanted: Wanted) -> Self {
        let backlog = || Backlog::new(LANES * map.most_adjacent());
        let neighbourhood = Neighbourhood::new(map);
        Self { map, neighbourhood, wanted, from_all: backlog(), from_singles: backlog(), keys: Vec::new() }
    }
}

/// Keys are packed in a loop of their own, which the compiler turns into vector code.
#[inline(always)]
fn tally<T: Cell>(map: Labelled<T>, backlog: &mut Backlog<T, 3>, keys: &mut Vec<u64>, tally: &mut Tally) -> Result<()> {
    let [own, other, mutations] = backlog.take();
    keys.resize(keys.len().max(own.len()), 0);
    for ((key, own), other) in keys.iter_mut().zip(own).zip(other) {
        *key = map.pair_key(own.get(), other.get());
    }
    tally.add(keys.iter().zip(mutations).map(|(&key, count)| Entry { key, count: count.get() as u64 }))
}

impl<T: Cell> PairCounter<T> for Rounds<'_, T> {
    #[inline(always)]
    fn count<S: Simd>(&mut self, simd: S, cursor: &Cursor, lanes: u64, singles: u64) -> Counts<T> {
        let below = match self.wanted {
            Wanted::None => Lanes::splat(T::of(0)),
            Wanted::TowardLower => cursor.load(self.map.view),
            Wanted::All => Lanes::splat(T::NONE),
        };
        let (from_all, from_singles) = (&mut self.from_all, &mut self.from_singles);
        self.neighbourhood.measure(
            simd,
            cursor,
            lanes,
            &Lanes::select(simd, singles, &Lanes::splat(T::NONE), &below),
            #[inline(always)]
            |found| {
                let row = [found.own, found.other, found.mutations];
                from_all.push::<S>(found.other.simd_lt(below.part(simd, found.lane)), row);
                if singles != 0 {
                    from_singles.push::<S>(found.lanes & found.neutral.simd_eq(T::of(0)), row);
                }
            },
        )
    }

    #[inline(always)]
    fn is_full(&self) -> bool {
        self.from_all.is_full() || self.from_singles.is_full()
    }

    #[inline(always)]
    fn flush(&mut self, pairs: &mut Pairs) -> Result<()> {
        tally(self.map, &mut self.from_all, &mut self.keys, &mut pairs.from_all)?;
        tally(self.map, &mut self.from_singles, &mut self.keys, &mut pairs.from_singles)
    }
}
