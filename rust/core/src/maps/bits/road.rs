//! The Royal Road: the code is the number of blocks that are all ones.
//!
//! Take away the top bit of each block, and add one at its lowest bit. That carries into the top bit just when the
//! block's other bits are all set, and never into the next block. So one addition tests all blocks of a word.

use crate::runtime::error::ensure;
use crate::{Packing, Result};

pub struct RoyalRoad {
    /// For each word of a genotype, lowest first: its bits, by their place in their block.
    top: Vec<u64>,
    below_top: Vec<u64>,
    lowest: Vec<u64>,
    /// Whether a block is longer than a word, so that a carry can pass through one.
    has_long_blocks: bool,
}

impl RoyalRoad {
    pub fn new(packing: &Packing, block_length: usize) -> Result<Self> {
        let bits = packing.fields.len();
        ensure!(block_length > 0 && bits.is_multiple_of(block_length), "{bits} bits are no whole number of blocks");
        let [mut top, mut below_top, mut lowest] = std::array::from_fn(|_| vec![0; packing.words]);
        for (locus, field) in packing.fields.iter().enumerate() {
            let bit = 1 << field.shift;
            let place = locus % block_length;
            if place == 0 {
                top[field.word] |= bit;
            } else {
                below_top[field.word] |= bit;
            }
            if place == block_length - 1 {
                lowest[field.word] |= bit;
            }
        }
        Ok(Self { top, below_top, lowest, has_long_blocks: block_length > u64::BITS as usize })
    }

    #[inline(always)]
    pub fn code(&self, genotype: &[u64]) -> u32 {
        let words = genotype.len();
        let (top, below_top, lowest) = (&self.top[..words], &self.below_top[..words], &self.lowest[..words]);
        let sum = |word: usize| (genotype[word] & below_top[word]).overflowing_add(lowest[word]);
        let complete_in = |word: usize, carry: bool| {
            let tops = sum(word).0.wrapping_add(carry.into()) & genotype[word] & top[word];
            u64::from(tops.count_ones())
        };
        // A block may go on in the next word.
        let mut complete = complete_in(0, false);
        if self.has_long_blocks {
            let mut carry = false;
            for word in 1..words {
                let (before, overflowed) = sum(word - 1);
                carry = overflowed || (carry && before == u64::MAX);
                complete += complete_in(word, carry);
            }
        } else {
            // No word waits for the one before it, so these go in vectors.
            for word in 1..words {
                complete += complete_in(word, sum(word - 1).0 < lowest[word - 1]);
            }
        }
        complete as u32
    }
}
