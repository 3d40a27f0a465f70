//! The genotypes of one class of a population, and the drawing of parents among them.

use fearless_simd::prelude::*;

use super::store::Handle;
use super::variation::binomial;
use crate::runtime::lanes::Mask;
use crate::runtime::random::{Stream, below};
use crate::runtime::streams::Words;

/// A large class is drawn from this many members at a time, which stay in the cache meanwhile.
const MEMBERS_AT_ONCE: usize = 1 << 12;
const MEMBERS_IN_A_CACHE_LINE: usize = 8;
/// Members are written in whole groups, since a loop of fewer rounds ends more predictably. The surplus is dropped.
const GROUP: usize = 16;

/// The offspring of a class that have one parent.
#[derive(Clone, Copy, Default)]
pub struct Litter {
    pub copies: usize,
    pub mutants: usize,
}

impl Litter {
    #[inline(always)]
    pub fn size(self) -> usize {
        self.copies + self.mutants
    }

    /// Takes out each of these offspring with the given chance.
    pub fn take(&mut self, chance: f64, stream: &mut Stream) -> Self {
        let copies = binomial(self.copies, chance, stream);
        let mutants = binomial(self.mutants, chance, stream);
        self.copies -= copies;
        self.mutants -= mutants;
        Self { copies, mutants }
    }
}

/// A list of genotypes, with spare room that is not cleared between uses.
#[derive(Default)]
pub struct Members {
    room: Vec<Handle>,
    len: usize,
}

impl Members {
    #[inline(always)]
    pub fn len(&self) -> usize {
        self.len
    }

    #[inline(always)]
    pub fn handles(&self) -> &[Handle] {
        &self.room[..self.len]
    }

    pub fn handles_mut(&mut self) -> &mut [Handle] {
        &mut self.room[..self.len]
    }

    /// Empties the list, which is next expected to get about `expected` members.
    #[inline(always)]
    pub fn clear(&mut self, expected: usize) {
        self.len = 0;
        // Otherwise each class that was ever large would keep room for a whole population.
        if self.room.len() > 4 * expected + 256 {
            self.room = Vec::new();
        }
    }

    /// The room after the last member, for `count` more and a group to spare.
    #[inline(always)]
    fn room_for(&mut self, count: usize) -> &mut [Handle] {
        if self.len + count + GROUP > self.room.len() {
            self.grow(self.len + count);
        }
        &mut self.room[self.len..]
    }

    #[cold]
    fn grow(&mut self, needed: usize) {
        self.room.resize(needed + needed / 8 + 2 * GROUP, 0);
    }

    /// Adds those of `handles` whose bit is set in `lanes`. They must fill whole vectors.
    #[inline(always)]
    pub fn add_lanes<S: Simd>(&mut self, simd: S, handles: &[Handle], lanes: u64) {
        let count = lanes.count_ones() as usize;
        let room = self.room_for(count);
        if count == 1 {
            room[0] = handles[lanes.trailing_zeros() as usize];
        } else {
            let (mut added, mut rest) = (0, lanes);
            for handles in handles.chunks_exact(S::u64s::LEN) {
                let chosen = S::u64s::from_slice(simd, handles).compress(Mask::<u64, S>::from_bitmask(simd, rest));
                chosen.store_slice(&mut room[added..][..S::u64s::LEN]);
                added += (rest & ((1 << S::u64s::LEN) - 1)).count_ones() as usize;
                rest >>= S::u64s::LEN;
            }
        }
        self.len += count;
    }

    /// Draws the parents of `litter` from `members`, uniformly and with replacement.
    ///
    /// The copies join this list, and the parents of the mutants join `to_mutate`.
    #[inline(always)]
    pub fn draw(
        &mut self,
        mut members: &[Handle],
        mut litter: Litter,
        to_mutate: &mut Vec<Handle>,
        words: &mut Words,
        stream: &mut Stream,
    ) {
        self.room_for(litter.size());
        while members.len() > MEMBERS_AT_ONCE {
            let share = litter.take(MEMBERS_AT_ONCE as f64 / members.len() as f64, stream);
            let (first, rest) = members.split_at(MEMBERS_AT_ONCE);
            // Memory is quicker to fetch in order than at random.
            std::hint::black_box(first.iter().step_by(MEMBERS_IN_A_CACHE_LINE).fold(0, |all, handle| all | handle));
            self.draw_from_few(first, share, to_mutate, words);
            members = rest;
        }
        self.draw_from_few(members, litter, to_mutate, words);
    }

    #[inline(always)]
    fn draw_from_few(&mut self, members: &[Handle], litter: Litter, to_mutate: &mut Vec<Handle>, words: &mut Words) {
        let room = &mut self.room[self.len..];
        let mut drawn = 0;
        while drawn < litter.size() {
            let count = (litter.size() - drawn).min(Words::MOST);
            pick(members, words.take(count), &mut room[drawn..][..count.next_multiple_of(GROUP)]);
            drawn += count;
        }
        to_mutate.extend_from_slice(&room[litter.copies..litter.size()]);
        self.len += litter.copies;
    }
}

/// Fills `drawn` with a member for each word.
#[inline(never)]
fn pick(members: &[Handle], words: &[u32], drawn: &mut [Handle]) {
    assert!((1..=MEMBERS_AT_ONCE).contains(&members.len()));
    for (drawn, words) in drawn.as_chunks_mut::<GROUP>().0.iter_mut().zip(words.as_chunks::<GROUP>().0) {
        for (drawn, &word) in drawn.iter_mut().zip(words) {
            // SAFETY: `below` gives less than a bound that is not zero.
            *drawn = unsafe { *members.get_unchecked(below(word.into(), members.len())) };
        }
    }
}

#[cfg(test)]
mod tests {
    use fearless_simd::Level;

    use super::super::tests::assert_binomial;
    use super::*;
    use crate::runtime::random;

    #[test]
    fn each_part_of_a_large_class_is_drawn_in_proportion() {
        let members = Vec::from_iter((0..10_000).map(|member| member / 3000));
        let (mut stream, mut words) = (random::stream(1, 0), Words::new(Level::new()));
        words.seed(&mut stream);
        let by_part =
            |drawn: &[Handle]| Vec::from_iter((0..4).map(|part| drawn.iter().filter(|&&of| of == part).count()));
        let round = |_| {
            let (mut copies, mut to_mutate) = (Members::default(), Vec::new());
            copies.draw(&members, Litter { copies: 3001, mutants: 50 }, &mut to_mutate, &mut words, &mut stream);
            (by_part(copies.handles()), by_part(&to_mutate))
        };
        let (copies, mutants): (Vec<_>, Vec<_>) = (0..2000).map(round).unzip();
        assert_binomial(&copies, 3001, &[0.3, 0.3, 0.3, 0.1]);
        assert_binomial(&mutants, 50, &[0.3, 0.3, 0.3, 0.1]);
    }
}
