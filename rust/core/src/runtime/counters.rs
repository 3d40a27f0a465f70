//! Eight counters in each byte lane, added to with carry-save adders.
//!
//! The counters are bit-sliced: bit `j` of plane `k` is binary digit `k` of counter `j`. Adding a byte adds each of its
//! bits to one counter, and takes about two instructions for all eight.

use fearless_simd::prelude::*;

use crate::runtime::lanes::Bytes;

/// The sum of three bits: its low digit and its carry.
#[inline(always)]
fn full_adder<S: Simd>(first: Bytes<S>, second: Bytes<S>, third: Bytes<S>) -> (Bytes<S>, Bytes<S>) {
    let differ = first ^ second;
    (differ ^ third, (differ & third) | (!differ & first))
}

/// Each counter holds up to `2^PLANES - 1`.
#[derive(Clone, Copy)]
pub struct Counters<S: Simd, const PLANES: usize>(pub [Bytes<S>; PLANES]);

impl<S: Simd, const PLANES: usize> Counters<S, PLANES> {
    #[inline(always)]
    pub fn zero(simd: S) -> Self {
        Self([Bytes::<S>::splat(simd, 0); PLANES])
    }

    /// Adds two terms of the weight of `plane`, and returns the carry.
    #[inline(always)]
    fn add_pair(&mut self, plane: usize, one: Bytes<S>, other: Bytes<S>) -> Bytes<S> {
        let (digit, carry) = full_adder::<S>(one, other, self.0[plane]);
        self.0[plane] = digit;
        carry
    }

    #[inline(always)]
    fn carry_into(&mut self, plane: usize, mut carry: Bytes<S>) {
        for digit in &mut self.0[plane..] {
            (*digit, carry) = (*digit ^ carry, *digit & carry);
        }
    }

    /// Returns the carry, which weighs four.
    #[inline(always)]
    fn add_four<Item>(&mut self, items: &[Item], term: impl Fn(&Item) -> Bytes<S> + Copy) -> Bytes<S> {
        let first = self.add_pair(0, term(&items[0]), term(&items[1]));
        let second = self.add_pair(0, term(&items[2]), term(&items[3]));
        self.add_pair(1, first, second)
    }

    /// Adds the `term` of each item.
    #[inline(always)]
    pub fn add<Item>(&mut self, items: &[Item], term: impl Fn(&Item) -> Bytes<S> + Copy) {
        let (eights, mut rest) = items.as_chunks::<8>();
        for eight in eights {
            let first = self.add_four(&eight[..4], term);
            let second = self.add_four(&eight[4..], term);
            let carry = self.add_pair(2, first, second);
            self.carry_into(3, carry);
        }
        if let Some(four) = rest.split_off(..4) {
            let carry = self.add_four(four, term);
            self.carry_into(2, carry);
        }
        if let Some(two) = rest.split_off(..2) {
            let carry = self.add_pair(0, term(&two[0]), term(&two[1]));
            self.carry_into(1, carry);
        }
        if let Some(one) = rest.first() {
            self.carry_into(0, term(one));
        }
    }
}

impl<S: Simd> Counters<S, 8> {
    /// Each counter as a vector of bytes. That is the transpose of the 8 by 8 bits in each lane.
    #[inline(always)]
    pub fn values(self) -> [Bytes<S>; 8] {
        let mut rows = self.0;
        for (distance, low_bits) in [(4, 0b0000_1111_u8), (2, 0b0011_0011), (1, 0b0101_0101)] {
            for low in 0..8 {
                if low & distance == 0 {
                    let differ = ((rows[low] >> distance as u32) ^ rows[low + distance]) & low_bits;
                    rows[low] ^= differ << distance as u32;
                    rows[low + distance] ^= differ;
                }
            }
        }
        rows
    }
}
