//! The highest level that a block's neighbours support: in each lane, the largest k that k of them reach.

use std::marker::PhantomData;

use fearless_simd::prelude::*;

use crate::runtime::counters::Counters;
use crate::runtime::lanes::{Bytes, Cell, LANES, Lanes, Vector, count, look_up};

/// For each mutation of a block, the neighbour's value where it is neutral and zero elsewhere.
pub struct Support<'a, T> {
    /// The far mutations come first. Their neighbours cannot change while the block settles.
    pub slots: &'a mut [Lanes<T>],
    pub far: usize,
}

pub trait Search {
    type Value: Cell;

    /// Lowers `values` until they are supported. After each fall `renew` gets them, and fills the near slots again.
    fn settle<S: Simd>(
        simd: S,
        support: Support<Self::Value>,
        values: Lanes<Self::Value>,
        renew: impl FnMut(&Lanes<Self::Value>, &mut [Lanes<Self::Value>]),
    ) -> Lanes<Self::Value>;
}

/// Tests eight levels at once, from a lane's value down. Counter `j` counts the neighbours that reach `top - j`.
pub struct EightLevels<const PLANES: usize>;

const LEVELS: u8 = 8;
/// By how far a neighbour lies below the top level, the counters that it adds to.
const REACHED_LEVELS: [u8; 16] = [0xff, 0xfe, 0xfc, 0xf8, 0xf0, 0xe0, 0xc0, 0x80, 0, 0, 0, 0, 0, 0, 0, 0];
/// Counter `j` starts at `j`, so that all eight must come to the same number, `top`.
const HEAD_START: [u8; 3] = [0b1010_1010, 0b1100_1100, 0b1111_0000];
/// Vectors in a block, at their narrowest.
const MOST_PARTS: usize = LANES / 16;

impl<const PLANES: usize> EightLevels<PLANES> {
    pub const MOST_NEIGHBOURS: usize = (1 << PLANES) - LEVELS as usize;

    #[inline(always)]
    fn add<S: Simd>(counters: &mut Counters<S, PLANES>, simd: S, slots: &[Lanes<u8>], lane: usize, top: Bytes<S>) {
        counters.add(
            slots,
            #[inline(always)]
            |theirs: &Lanes<u8>| look_up(simd, REACHED_LEVELS, top.saturating_sub(theirs.part(simd, lane)).min(LEVELS)),
        );
    }

    /// How many of the levels fail. If one holds, so do those below it.
    #[inline(always)]
    fn failures<S: Simd>(simd: S, counters: &Counters<S, PLANES>, top: Bytes<S>) -> Bytes<S> {
        let (all, none) = (Bytes::<S>::splat(simd, 0xff), Bytes::<S>::splat(simd, 0));
        // The borrow of subtracting `top` from each counter.
        let mut falls_short = none;
        for (plane, &digit) in counters.0.iter().enumerate() {
            let needed = (top & (1 << plane)).simd_eq(none).select(none, all);
            let differ = needed ^ digit;
            falls_short = (differ & needed) | (!differ & falls_short);
        }
        falls_short.count_ones()
    }
}

impl<const PLANES: usize> Search for EightLevels<PLANES> {
    type Value = u8;

    #[inline(always)]
    fn settle<S: Simd>(
        simd: S,
        support: Support<u8>,
        mut values: Lanes<u8>,
        mut renew: impl FnMut(&Lanes<u8>, &mut [Lanes<u8>]),
    ) -> Lanes<u8> {
        let (far, near) = support.slots.split_at_mut(support.far);
        loop {
            let top = values;
            let mut from_afar = [Counters::<S, PLANES>::zero(simd); MOST_PARTS];
            for (counters, lane) in from_afar.iter_mut().zip(Lanes::<u8>::parts(simd)) {
                for (plane, start) in counters.0.iter_mut().zip(HEAD_START) {
                    *plane = Bytes::<S>::splat(simd, start);
                }
                Self::add(counters, simd, far, lane, top.part(simd, lane));
            }
            let mut fall = Lanes::splat(0);
            loop {
                let mut lowered = values;
                for (counters, lane) in from_afar.iter().zip(Lanes::<u8>::parts(simd)) {
                    let (mut counters, top) = (*counters, top.part(simd, lane));
                    Self::add(&mut counters, simd, near, lane, top);
                    let failures = Self::failures(simd, &counters, top);
                    fall.set_part::<S>(lane, failures);
                    lowered.set_part::<S>(lane, top - failures);
                }
                if lowered.equal(simd, &values) == u64::MAX {
                    break;
                }
                values = lowered;
                renew(&values, near);
            }
            // A lane that failed all eight has not been tested where it stands now.
            if fall.equal(simd, &Lanes::splat(LEVELS)) == 0 {
                return values;
            }
        }
    }
}

/// For more neighbours than a byte counts. Values can then fall by hundreds.
pub struct Bisection<T>(PhantomData<T>);

impl<T: Cell> Bisection<T> {
    #[inline(always)]
    fn supported<S: Simd>(simd: S, slots: &[Lanes<T>], lane: usize, limit: Vector<T, S>) -> Vector<T, S> {
        let zero = Vector::<T, S>::splat(simd, T::of(0));
        // The answer lies from `low` to `high`. Most values stand, so the first guess is that nothing falls.
        let (mut low, mut high, mut guess) = (zero, limit, limit);
        loop {
            let mut found = zero;
            for theirs in slots {
                found = count::<T, S>(found, theirs.part(simd, lane).simd_ge(guess));
            }
            // If the guess holds, the answer lies from the guess to the count. If not, it lies from the count to just
            // below the guess.
            let holds = found.simd_ge(guess);
            low = low.max(found.min(guess));
            high = holds.select(high.min(found), guess - T::of(1)).max(low);
            if low.simd_eq(high).all_true() {
                return low;
            }
            // The middle, rounded up so that it is above `low`.
            guess = high - ((high - low) >> 1_u32);
        }
    }
}

impl<T: Cell> Search for Bisection<T> {
    type Value = T;

    #[inline(always)]
    fn settle<S: Simd>(
        simd: S,
        support: Support<T>,
        mut values: Lanes<T>,
        mut renew: impl FnMut(&Lanes<T>, &mut [Lanes<T>]),
    ) -> Lanes<T> {
        loop {
            let lowered = Lanes::build(
                simd,
                #[inline(always)]
                |lane| Self::supported(simd, support.slots, lane, values.part(simd, lane)),
            );
            if lowered.equal(simd, &values) == u64::MAX {
                return values;
            }
            values = lowered;
            renew(&values, &mut support.slots[support.far..]);
        }
    }
}
