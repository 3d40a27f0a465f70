//! The order of fitness among codes that fit in a byte, so that a climb compares 64 steps at once.

use fearless_simd::prelude::*;

use crate::runtime::lanes::Lanes;

const CODES: usize = 1 << u8::BITS;
/// The rank of a code whose fitness is not known, unless all are.
const UNKNOWN: u8 = 0;

#[derive(Clone)]
pub struct Ranks {
    /// By code: 255 less the number of known codes that are fitter.
    ranks: [u8; CODES],
    known: Vec<(u8, f64)>,
    /// No code from this one on is known.
    end: usize,
}

impl Ranks {
    pub fn new() -> Self {
        Self { ranks: [UNKNOWN; CODES], known: Vec::new(), end: 0 }
    }

    #[inline(always)]
    pub fn get(&self, code: u8) -> u8 {
        self.ranks[usize::from(code)]
    }

    /// Learns the fitness of a code, unless it is known.
    pub fn insert(&mut self, code: u8, fitness: f64) {
        if self.get(code) != UNKNOWN || self.known.len() == CODES {
            return;
        }
        let mut rank = u8::MAX;
        for &(other, theirs) in &self.known {
            rank -= u8::from(theirs > fitness);
            self.ranks[usize::from(other)] -= u8::from(fitness > theirs);
        }
        self.ranks[usize::from(code)] = rank;
        self.known.push((code, fitness));
        self.end = self.end.max(usize::from(code) + 1);
    }

    #[inline(always)]
    pub fn of<S: Simd>(&self, simd: S, codes: &Lanes<u8>) -> Lanes<u8> {
        Lanes::build(
            simd,
            #[inline(always)]
            |lane| {
                let mut ranks = S::u8s::splat(simd, 0);
                // A shuffle looks up as many codes as a vector has bytes, and gives zero for the others.
                let mut places = codes.part(simd, lane);
                for table in self.ranks.chunks_exact(S::u8s::LEN).take(self.end.div_ceil(S::u8s::LEN)) {
                    ranks |= S::u8s::from_slice(simd, table).swizzle_dyn_precise(places);
                    places -= S::u8s::LEN as u8;
                }
                ranks
            },
        )
    }

    /// The lanes whose rank, from `of`, stands for a code that is not known.
    #[inline(always)]
    pub fn unknown<S: Simd>(&self, simd: S, ranks: &Lanes<u8>) -> u64 {
        if self.known.len() == CODES { 0 } else { ranks.equal(simd, &Lanes::splat(UNKNOWN)) }
    }
}

#[cfg(test)]
mod tests {
    use fearless_simd::dispatch;

    use super::*;
    use crate::instruction_sets;

    #[test]
    fn ranks_keep_the_order_of_fitness_up_to_the_last_code() {
        let codes = Lanes(std::array::from_fn(|lane| (4 * lane + 3) as u8));
        for (levels, (_, level)) in
            [5, 256].into_iter().flat_map(|levels| [levels; 4].into_iter().zip(instruction_sets()))
        {
            let fitness = |code: u8| f64::from(u32::from(code ^ 3) * 37 % levels);
            let mut ranks = Ranks::new();
            for last in 0..=u8::MAX {
                ranks.insert(last, fitness(last));
                let found = dispatch!(level, simd => ranks.of(simd, &codes));
                let unknown = dispatch!(level, simd => ranks.unknown(simd, &found));
                for (lane, code) in codes.0.into_iter().enumerate() {
                    assert_eq!(unknown >> lane & 1 == 1, code > last);
                    let order = fitness(code).total_cmp(&fitness(last));
                    assert!(code > last || found[lane].cmp(&ranks.get(last)) == order);
                }
            }
        }
    }
}
