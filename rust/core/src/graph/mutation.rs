//! One point mutation of each genotype in a block.

use fearless_simd::prelude::*;

use super::{Graph, Turn, View};
use crate::runtime::bitset::Bitset;
use crate::runtime::lanes::{Cell, LANES, Lanes, Vector, ones};

/// Where a cursor stands. Each mutation has a copy, which stays in registers while a kernel stores its results.
#[derive(Clone, Copy)]
pub(super) struct Place<'a> {
    pub graph: &'a Graph,
    pub block: usize,
    /// The first genotype of the block. Loads trust it, so only `Cursor::seek` sets it.
    pub start: usize,
    pub row_start: usize,
    pub row_block: usize,
    /// How far on the block lies that the caller will want soon.
    pub lookahead: isize,
}

impl Place<'_> {
    /// `offset` is zero or comes from a jump or turn of this block.
    #[inline(always)]
    pub fn load<T: Copy>(self, field: View<T>, offset: isize) -> Lanes<T> {
        assert!(std::ptr::eq(field.graph, self.graph));
        // SAFETY: the field was made for this graph. A jump leads to one of its blocks, and a turn
        // reaches less than a row away, which the margins cover.
        unsafe { field.load(self.start as isize + offset) }
    }
}

#[derive(Clone, Copy, Default)]
pub(super) struct Jump {
    pub genotypes: isize,
    pub blocks: isize,
    pub opens_clique: bool,
}

/// The tag has a byte of its own. Hidden in a field, it would be no constant, and every load would test it.
#[derive(Clone, Copy)]
#[repr(u8)]
pub(super) enum Kind<'a> {
    Jump(Jump),
    /// Where these fields are constants, the tests for them compile away.
    Turn {
        turn: &'a Turn,
        forbidden: u64,
        stays_in_block: bool,
    },
    Column(&'a [u32; LANES]),
}

#[derive(Clone, Copy)]
pub struct Mutation<'a> {
    pub(super) place: Place<'a>,
    pub(super) kind: Kind<'a>,
    /// Numbers the mutations of a block from zero.
    pub slot: usize,
}

impl Mutation<'_> {
    /// Whether this mutation starts a run whose outcomes are all each other's neighbours.
    ///
    /// The mutations of an unrestricted locus are one such run, in cyclic order of the letters. Any other is its own.
    #[inline(always)]
    pub fn opens_clique(self) -> bool {
        match self.kind {
            Kind::Jump(jump) => jump.opens_clique,
            Kind::Turn { turn, .. } => turn.opens_clique,
            Kind::Column(_) => true,
        }
    }

    /// The lanes for which the rules forbid this mutation.
    #[inline(always)]
    pub fn forbidden(self) -> u64 {
        if let Kind::Turn { forbidden, .. } = self.kind { forbidden } else { 0 }
    }

    /// Each lane's neighbour's value, or `NONE` where the mutation is forbidden.
    #[inline(always)]
    pub fn load<T: Cell, S: Simd>(self, simd: S, field: View<T>) -> Lanes<T> {
        let values = self.load_all(simd, field);
        match self.forbidden() {
            0 => values,
            lanes => Lanes::select(simd, lanes, &Lanes::splat(T::NONE), &values),
        }
    }

    #[inline(always)]
    fn load_all<T: Cell, S: Simd>(self, simd: S, field: View<T>) -> Lanes<T> {
        let place = self.place;
        match self.kind {
            Kind::Jump(jump) => {
                field.prefetch(place.start as isize + jump.genotypes + place.lookahead);
                place.load(field, jump.genotypes)
            }
            Kind::Column(column) => {
                let mut values = Lanes::splat(T::NONE);
                for lane in 0..LANES {
                    values[lane] = field.get(column[lane] as usize);
                }
                values
            }
            Kind::Turn { turn, stays_in_block: true, .. } if Vector::<T, S>::LEN == LANES => {
                let order = <Vector<T, S> as SimdBase<S>>::ByteVector::from_slice(simd, &turn.lanes);
                Lanes::build(
                    simd,
                    #[inline(always)]
                    |lane| place.load(field, 0).part(simd, lane).swizzle_dyn(order),
                )
            }
            Kind::Turn { turn, .. } => {
                Lanes::select(simd, turn.wraps, &place.load(field, turn.behind), &place.load(field, turn.ahead))
            }
        }
    }

    /// The lanes whose neighbour is in `set`. Like `into_lanes`, it means nothing in a forbidden lane.
    #[inline(always)]
    pub fn into_set(self, set: &Bitset) -> u64 {
        let start = self.place.start as isize;
        match self.kind {
            Kind::Column(column) => (0..LANES).map(|lane| u64::from(set.contains(column[lane] as usize)) << lane).sum(),
            Kind::Jump(jump) => set.window(start + jump.genotypes),
            Kind::Turn { turn, .. } => {
                set.window(start + turn.behind) & turn.wraps | set.window(start + turn.ahead) & !turn.wraps
            }
        }
    }

    /// The lanes whose neighbour is one of `lanes` in this same block.
    #[inline(always)]
    pub fn into_lanes(self, lanes: u64) -> u64 {
        let Kind::Turn { turn, .. } = self.kind else { return 0 };
        lanes.unbounded_shl(-turn.behind as u32) & turn.wraps | lanes.unbounded_shr(turn.ahead as u32) & !turn.wraps
    }

    #[inline(always)]
    pub fn neighbour(self, lane: usize) -> usize {
        let offset = match self.kind {
            Kind::Column(column) => return column[lane] as usize,
            Kind::Jump(jump) => jump.genotypes,
            Kind::Turn { turn, .. } if turn.wraps >> lane & 1 == 1 => turn.behind,
            Kind::Turn { turn, .. } => turn.ahead,
        };
        (self.place.start + lane).wrapping_add_signed(offset)
    }

    /// The lanes whose neighbour has a lower index.
    #[inline(always)]
    pub fn descends(self) -> u64 {
        match self.kind {
            Kind::Column(_) => {
                (0..LANES).map(|lane| u64::from(self.neighbour(lane) < self.place.start + lane) << lane).sum()
            }
            Kind::Jump(jump) if jump.genotypes < 0 => u64::MAX,
            Kind::Jump(_) => 0,
            Kind::Turn { turn, .. } => turn.wraps,
        }
    }

    /// Lanes whose neighbours lie as far from them as that of `lane` does, with `lane` itself.
    #[inline(always)]
    pub fn in_step_with(self, lane: usize) -> u64 {
        match self.kind {
            Kind::Column(_) => 1 << lane,
            Kind::Jump(_) => u64::MAX,
            Kind::Turn { turn, .. } if turn.wraps >> lane & 1 == 1 => turn.wraps,
            Kind::Turn { turn, .. } => !turn.wraps,
        }
    }

    /// Visits blocks that together hold the neighbours of `lanes`, of which there is at least one.
    #[inline(always)]
    pub fn for_each_block(self, lanes: u64, mut visit: impl FnMut(usize)) {
        let place = self.place;
        match self.kind {
            Kind::Jump(jump) => visit(place.block.wrapping_add_signed(jump.blocks)),
            Kind::Column(column) => ones(lanes).for_each(|lane| visit(column[lane] as usize / LANES)),
            Kind::Turn { stays_in_block: true, .. } => visit(place.block),
            Kind::Turn { turn, .. } => {
                for side in [lanes & turn.wraps, lanes & !turn.wraps] {
                    if side != 0 {
                        for lane in [side.trailing_zeros(), side.ilog2()] {
                            visit(place.row_block + (self.neighbour(lane as usize) - place.row_start) / LANES);
                        }
                    }
                }
            }
        }
    }
}
