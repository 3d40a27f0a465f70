//! Blocks of 64 values, worked on in vectors as wide as the machine has.

use std::ops::{Deref, DerefMut};

use bytemuck::Pod;
use fearless_simd::{SimdIntElement, prelude::*, u8x16};

pub const LANES: usize = 64;

/// What a table stores for each genotype: the narrowest integer that holds its phenotypes and counts.
pub trait Cell: SimdIntElement + Pod + Send + Sync {
    /// The largest value, which marks an undefined genotype.
    const NONE: Self;
    fn of(value: usize) -> Self;
    fn get(self) -> usize;
}

macro_rules! cell {
    ($($integer:ty),*) => {$(
        impl Cell for $integer {
            const NONE: Self = Self::MAX;
            #[inline(always)]
            fn of(value: usize) -> Self {
                value as Self
            }
            #[inline(always)]
            fn get(self) -> usize {
                self as usize
            }
        }
    )*};
}
cell!(u8, u16, u32, u64);

pub type Vector<T, S> = <T as SimdIntElement>::Native<S>;
pub type Bytes<S> = Vector<u8, S>;
pub type Mask<T, S> = <Vector<T, S> as SimdBase<S>>::Mask;

#[derive(Clone, Copy)]
#[repr(align(64))]
pub struct Lanes<T>(pub [T; LANES]);

impl<T> Deref for Lanes<T> {
    type Target = [T; LANES];

    #[inline(always)]
    fn deref(&self) -> &Self::Target {
        &self.0
    }
}

impl<T> DerefMut for Lanes<T> {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut Self::Target {
        &mut self.0
    }
}

impl<T: Copy> Lanes<T> {
    #[inline(always)]
    pub fn splat(value: T) -> Self {
        Self([value; LANES])
    }

    #[inline(always)]
    pub fn load(values: &[T]) -> Self {
        Self(*values.first_chunk().expect("a whole block"))
    }
}

impl<T: Cell> Lanes<T> {
    /// The first lane of each machine vector.
    #[inline(always)]
    pub fn parts<S: Simd>(_: S) -> impl Iterator<Item = usize> {
        (0..LANES / Vector::<T, S>::LEN).map(|part| part * Vector::<T, S>::LEN)
    }

    /// The machine vector that starts at `lane`.
    #[inline(always)]
    pub fn part<S: Simd>(&self, simd: S, lane: usize) -> Vector<T, S> {
        Vector::<T, S>::from_slice(simd, &self.0[lane..lane + Vector::<T, S>::LEN])
    }

    #[inline(always)]
    pub fn set_part<S: Simd>(&mut self, lane: usize, vector: Vector<T, S>) {
        vector.store_slice(&mut self.0[lane..lane + Vector::<T, S>::LEN]);
    }

    /// A block from the vector that `part` gives for each of `parts`.
    #[inline(always)]
    pub fn build<S: Simd>(simd: S, mut part: impl FnMut(usize) -> Vector<T, S>) -> Self {
        let mut lanes = Self::splat(T::default());
        for lane in Self::parts(simd) {
            lanes.set_part::<S>(lane, part(lane));
        }
        lanes
    }

    /// One bit for each lane that passes `test`.
    #[inline(always)]
    pub fn bits<S: Simd>(simd: S, mut test: impl FnMut(usize) -> Mask<T, S>) -> u64 {
        let mut bits = 0;
        for lane in Self::parts(simd) {
            bits |= test(lane).to_bitmask() << lane;
        }
        if Vector::<T, S>::LEN < LANES { opaque(bits) } else { bits }
    }

    #[inline(always)]
    pub fn equal<S: Simd>(&self, simd: S, other: &Self) -> u64 {
        Self::bits(
            simd,
            #[inline(always)]
            |lane| self.part(simd, lane).simd_eq(other.part(simd, lane)),
        )
    }

    #[inline(always)]
    pub fn defined<S: Simd>(&self, simd: S) -> u64 {
        !self.equal(simd, &Self::splat(T::NONE))
    }

    /// The lanes that have the value of this one.
    #[inline(always)]
    pub fn like<S: Simd>(&self, simd: S, lane: usize) -> u64 {
        self.equal(simd, &Self::splat(self[lane]))
    }

    /// The first of `lanes` with each value.
    #[inline(always)]
    pub fn distinct<S: Simd>(&self, simd: S, mut lanes: u64) -> impl Iterator<Item = usize> {
        let mut firsts = 0;
        while lanes != 0 {
            let first = lanes.trailing_zeros() as usize;
            firsts |= 1 << first;
            lanes &= !self.like(simd, first);
        }
        ones(firsts)
    }

    /// Takes `new` in the lanes where `keys` has `key`.
    #[inline(always)]
    pub fn replace_where<S: Simd>(&self, simd: S, keys: &Self, key: T, new: &Self) -> Self {
        Self::build(
            simd,
            #[inline(always)]
            |lane| keys.part(simd, lane).simd_eq(key).select(new.part(simd, lane), self.part(simd, lane)),
        )
    }

    #[inline(always)]
    pub fn and<S: Simd>(&self, simd: S, other: &Self) -> Self {
        Self::build(
            simd,
            #[inline(always)]
            |lane| self.part(simd, lane) & other.part(simd, lane),
        )
    }

    /// Keeps the lanes in which `one` equals `other`, and has zero in the rest.
    #[inline(always)]
    pub fn where_equal<Key: Cell, S: Simd>(&self, simd: S, one: &Lanes<Key>, other: &Lanes<Key>) -> Self {
        if size_of::<Key>() != size_of::<T>() {
            return Self::select(simd, one.equal(simd, other), self, &Self::splat(T::of(0)));
        }
        // Among lanes of one width, a comparison need not pass through bits.
        let (one, other) = (one.cast::<T>(), other.cast::<T>());
        let zero = Vector::<T, S>::splat(simd, T::of(0));
        Self::build(
            simd,
            #[inline(always)]
            |lane| one.part(simd, lane).simd_eq(other.part(simd, lane)).select(self.part(simd, lane), zero),
        )
    }

    /// The same values at another width, which holds them.
    #[inline(always)]
    pub fn cast<New: Cell>(&self) -> Lanes<New> {
        let mut lanes = Lanes::splat(New::of(0));
        for lane in 0..LANES {
            lanes[lane] = New::of(self[lane].get());
        }
        lanes
    }

    /// Takes `set` in the lanes of `bits`, and `clear` in the others.
    #[inline(always)]
    pub fn select<S: Simd>(simd: S, bits: u64, set: &Self, clear: &Self) -> Self {
        Self::build(
            simd,
            #[inline(always)]
            |lane| Mask::<T, S>::from_bitmask(simd, bits >> lane).select(set.part(simd, lane), clear.part(simd, lane)),
        )
    }
}

/// Hides where `bits` came from. LLVM would take joined masks for one vector, and move it about bit by bit.
#[inline(always)]
fn opaque(mut bits: u64) -> u64 {
    // SAFETY: there is no instruction.
    #[cfg(any(target_arch = "x86_64", target_arch = "aarch64"))]
    unsafe {
        std::arch::asm!("/* {0} */", inout(reg) bits, options(pure, nomem, nostack, preserves_flags));
    }
    bits
}

/// Adds one in the lanes of `mask`.
#[inline(always)]
pub fn count<T: Cell, S: Simd>(counts: Vector<T, S>, mask: Mask<T, S>) -> Vector<T, S> {
    mask.select(counts + T::of(1), counts)
}

/// The entry of `table` at each index, which is below 16.
#[inline(always)]
pub fn look_up<S: Simd>(simd: S, table: [u8; 16], indices: Bytes<S>) -> Bytes<S> {
    Bytes::<S>::block_splat(u8x16::load_array(simd, table)).swizzle_dyn_within_blocks(indices)
}

/// The positions of the set bits, ascending.
#[inline(always)]
pub fn ones(mut bits: u64) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let lane = (bits != 0).then(|| bits.trailing_zeros() as usize)?;
        // Clears the lowest bit.
        bits &= bits - 1;
        Some(lane)
    })
}

#[cfg(test)]
mod tests {
    use fearless_simd::dispatch;

    use super::*;
    use crate::instruction_sets;

    fn check_against_plain_loops<T: Cell, S: Simd>(simd: S) {
        let value = |lane: usize| if lane % 7 == 6 { T::NONE } else { T::of(lane % 7) };
        let block = Lanes::<T>(std::array::from_fn(value));
        let lanes_where = |test: fn(usize) -> bool| Vec::from_iter((0..LANES).filter(|&lane| test(lane)));

        let threes = block.equal(simd, &Lanes::splat(T::of(3)));
        assert_eq!(Vec::from_iter(ones(threes)), lanes_where(|lane| lane % 7 == 3));
        assert_eq!(Vec::from_iter(ones(block.defined(simd))), lanes_where(|lane| lane % 7 != 6));
        assert_eq!(Vec::from_iter(block.distinct(simd, u64::MAX << 30)), Vec::from_iter(30..37));
        let selected = Lanes::select(simd, 1 << 2 | 1 << 61, &block, &Lanes::splat(T::of(0)));
        let kept = (0..LANES).map(|lane| (lane, selected[lane].get())).filter(|&(_, value)| value != 0);
        assert_eq!(Vec::from_iter(kept), [(2, 2), (61, 5)]);
    }

    #[test]
    fn every_instruction_set_and_width_agrees_with_plain_loops() {
        for (_, level) in instruction_sets() {
            dispatch!(level, simd => {
                check_against_plain_loops::<u8, _>(simd);
                check_against_plain_loops::<u16, _>(simd);
                check_against_plain_loops::<u32, _>(simd);
            });
        }
    }
}
