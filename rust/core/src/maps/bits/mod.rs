//! The maps of Crutchfield and van Nimwegen (1999), which read bit strings a word at a time.

mod labyrinth;
mod road;

pub use labyrinth::{Labyrinth, Subbasin};
pub use road::RoyalRoad;

use crate::maps::table::{SPAN, with_cells};
use crate::runtime::lanes::{Cell, LANES, Lanes};
use crate::{Job, Letter, Map, Packing, Result, Space, Table};

pub enum Rule {
    Road(RoyalRoad),
    Labyrinth(Labyrinth),
}

pub struct BitMap {
    space: Space,
    packing: Packing,
    rule: Rule,
}

impl BitMap {
    pub fn new(bits: usize, rule: impl FnOnce(&Packing) -> Result<Rule>) -> Result<Self> {
        let space = Space::new(vec![2; bits])?;
        let packing = Packing::new(&space);
        Ok(Self { rule: rule(&packing)?, space, packing })
    }

    /// Every code that the rule gives is below `phenotypes`, and each occurs.
    pub fn tabulate(&self, job: &Job, phenotypes: usize, shards: (usize, &[usize])) -> Result<Vec<Table>> {
        Table::of_shards(&self.space, phenotypes, shards, |start, table| {
            let size = table.size();
            with_cells!(&mut table.cells, cells => self.fill(job, start, &mut cells[..size]))
        })
    }

    /// Writes the codes of the genotypes from `start` on.
    fn fill<T: Cell>(&self, job: &Job, start: usize, cells: &mut [T]) -> Result<()> {
        const AT_ONCE: usize = 256;
        job.for_each("phenotypes", cells.chunks_mut(SPAN).enumerate(), |(span, cells)| {
            let mut codes = [0; AT_ONCE];
            let firsts = (start + span * SPAN..).step_by(AT_ONCE);
            for (first, cells) in firsts.zip(cells.chunks_mut(AT_ONCE)) {
                // A space that can be enumerated fits in one word, where a packed genotype equals its index.
                let genotypes: [u64; AT_ONCE] = std::array::from_fn(|offset| (first + offset) as u64);
                self.classify_packed(job, &self.packing, &genotypes, &mut codes)?;
                cells.iter_mut().zip(codes).for_each(|(cell, code)| *cell = Cell::of(code as usize));
            }
            Ok(())
        })
    }
}

/// Packs the 64 genotypes of a block as `Packing` does: the last locus is the lowest bit of the first word.
#[inline(always)]
fn pack_bits(loci: &[Lanes<Letter>], genotypes: &mut [u64]) {
    let words = genotypes.len() / LANES;
    for (word, loci) in loci.rchunks(u64::BITS as usize).enumerate() {
        let mut whole = [0_u64; LANES];
        // Bits gather in narrow lanes first, of which a vector holds more.
        for loci in loci.chunks(Letter::BITS as usize) {
            let mut part: [Letter; LANES] = [0; LANES];
            for letters in loci {
                part.iter_mut().zip(letters.0).for_each(|(bits, letter)| *bits = *bits << 1 | letter);
            }
            whole.iter_mut().zip(part).for_each(|(bits, part)| *bits = *bits << loci.len() | u64::from(part));
        }
        genotypes.chunks_exact_mut(words).zip(whole).for_each(|(genotype, bits)| genotype[word] = bits);
    }
}

impl Map for BitMap {
    fn space(&self) -> &Space {
        &self.space
    }

    fn classify(&self, job: &Job, letters: &[Lanes<Letter>], codes: &mut [Lanes<u32>]) -> Result<()> {
        let mut genotypes = vec![0; LANES * self.packing.words];
        for (loci, codes) in letters.chunks(self.space.loci()).zip(codes) {
            fearless_simd::dispatch!(job.level, _simd => pack_bits(loci, &mut genotypes));
            self.classify_packed(job, &self.packing, &genotypes, &mut codes.0)?;
        }
        Ok(())
    }

    fn classify_packed(&self, job: &Job, packing: &Packing, genotypes: &[u64], codes: &mut [u32]) -> Result<()> {
        macro_rules! each {
            ($rule:expr, $words:expr) => {
                for (genotype, code) in genotypes.chunks_exact($words).zip(codes) {
                    *code = $rule.code(genotype);
                }
            };
        }
        // A constant length lets the compiler drop the loops over words.
        fearless_simd::dispatch!(job.level, _simd => match (&self.rule, packing.words) {
            (Rule::Road(road), 1) => each!(road, 1),
            (Rule::Road(road), words) => each!(road, words),
            (Rule::Labyrinth(labyrinth), words) => each!(labyrinth, words),
        });
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The code of the genotype that is all ones, but for `zeros`.
    fn code(map: &BitMap, zeros: &[usize]) -> u32 {
        let letters: Vec<_> = (0..map.space.loci()).map(|locus| Letter::from(!zeros.contains(&locus))).collect();
        map.classify_rows(&Job::new(None, None).unwrap(), &letters).unwrap()[0]
    }

    fn road(blocks: usize, length: usize) -> BitMap {
        BitMap::new(blocks * length, |packing| RoyalRoad::new(packing, length).map(Rule::Road)).unwrap()
    }

    #[test]
    fn any_zero_breaks_just_its_own_block_even_across_words() {
        for length in [1, 7, 63, 64, 65, 150] {
            let road = road(11, length);
            assert_eq!(code(&road, &[]), 11);
            assert!((0..11 * length).all(|locus| code(&road, &[locus]) == 10));
        }
    }

    #[test]
    fn a_shard_of_a_road_starts_at_its_prefix() {
        let tables = road(2, 2).tabulate(&Job::new(None, None).unwrap(), 3, (2, &[1, 3])).unwrap();
        let codes: Vec<_> = tables.iter().map(|table| table.codes_between(0..4).unwrap()).collect();
        assert_eq!(codes, [[0, 0, 0, 1], [1, 1, 1, 2]]);
    }

    #[test]
    fn a_descent_needs_every_word_of_a_portal_and_tries_its_siblings() {
        let subbasins = [
            Subbasin { parent: 0, portal: vec![], code: 0 },
            Subbasin { parent: 0, portal: vec![(0, true), (99, true)], code: 1 },
            Subbasin { parent: 1, portal: vec![(50, false)], code: 2 },
            Subbasin { parent: 0, portal: vec![(0, false), (99, true)], code: 3 },
        ];
        let map = BitMap::new(100, |packing| Labyrinth::new(packing, &subbasins).map(Rule::Labyrinth)).unwrap();
        let zeros: [&[usize]; 5] = [&[99], &[], &[50], &[0], &[50, 99]];
        assert_eq!(zeros.map(|zeros| code(&map, zeros)), [0, 1, 2, 3, 0]);
    }
}
