//! 64 xoshiro128++ generators side by side: one for the walk in each lane, or all for one supply of words.

use crate::runtime::lanes::{LANES, Lanes};
use crate::runtime::random::{self, Stream};
use fearless_simd::{Level, dispatch};
use rand::Rng;

#[derive(Clone)]
pub struct Streams([Lanes<u32>; 4]);

impl Streams {
    pub fn new() -> Self {
        Self([Lanes::splat(1); 4])
    }

    #[inline(always)]
    pub fn seed(&mut self, lane: usize, seed: u64) {
        for (word, value) in self.0.iter_mut().zip(random::words(seed)) {
            word[lane] = value;
        }
    }

    /// The next 32 bits of one lane.
    #[inline(always)]
    pub fn next(&mut self, lane: usize) -> u32 {
        let [a, b, c, d] = &mut self.0;
        let bits = a[lane].wrapping_add(d[lane]).rotate_left(7).wrapping_add(a[lane]);
        let shifted = b[lane] << 9;
        c[lane] ^= a[lane];
        d[lane] ^= b[lane];
        b[lane] ^= c[lane];
        a[lane] ^= d[lane];
        c[lane] ^= shifted;
        d[lane] = d[lane].rotate_left(11);
        bits
    }

    /// A number below `bound` for each lane, uniform to within `bound` parts in 2^32.
    #[inline(always)]
    pub fn below(&mut self, bound: u16) -> Lanes<u32> {
        let (mut draws, bound) = (Lanes::splat(0), u32::from(bound));
        for lane in 0..LANES {
            let bits = self.next(lane);
            // The high word of `bits * bound`, in halves, since vectors have no instruction for it.
            let (high, low) = (bits >> 16, bits & 0xffff);
            draws[lane] = (high * bound + ((low * bound) >> 16)) >> 16;
        }
        draws
    }
}

/// Random words that are made in bulk, which is several times cheaper. They are the same on every instruction set.
pub struct Words {
    level: Level,
    streams: Streams,
    supply: Vec<u32>,
    used: usize,
}

impl Words {
    /// The most that can be taken at once.
    pub const MOST: usize = 1024;
    const SUPPLY: usize = 3 * Self::MOST;

    pub fn new(level: Level) -> Self {
        Self { level, streams: Streams::new(), supply: vec![0; Self::SUPPLY], used: Self::SUPPLY }
    }

    pub fn seed(&mut self, stream: &mut Stream) {
        (0..LANES).for_each(|lane| self.streams.seed(lane, stream.next_u64()));
        self.used = Self::SUPPLY;
    }

    /// `count` fresh words, followed by enough others to make whole blocks. No result may depend on those.
    #[inline(always)]
    pub fn take(&mut self, count: usize) -> &[u32] {
        let padded = count.next_multiple_of(LANES);
        if self.used + padded > Self::SUPPLY {
            self.refill();
        }
        let first = self.used;
        self.used += count;
        &self.supply[first..][..padded]
    }

    #[inline(never)]
    fn refill(&mut self) {
        dispatch!(self.level, _simd => {
            // A local copy can stay in registers.
            let mut streams = self.streams.clone();
            for block in self.supply.as_chunks_mut::<LANES>().0 {
                for (lane, word) in block.iter_mut().enumerate() {
                    *word = streams.next(lane);
                }
            }
            self.streams = streams;
        });
        self.used = 0;
    }
}

#[cfg(test)]
mod tests {
    use rand::SeedableRng;
    use rand_xoshiro::Xoshiro128PlusPlus;

    use super::*;

    #[test]
    fn a_lane_follows_the_published_generator() {
        let mut streams = Streams::new();
        streams.seed(37, 99);
        let mut plain = Xoshiro128PlusPlus::seed_from_u64(99);
        for bound in [1, 40, 3059, u16::MAX].repeat(500) {
            let expected = (u64::from(plain.next_u32()) * u64::from(bound)) >> 32;
            assert_eq!(u64::from(streams.below(bound)[37]), expected);
        }
    }
}
