//! Genotypes as bit fields in words, last locus lowest. A binary genotype of one word equals its index.

use rand::Rng;

use crate::runtime::lanes::LANES;
use crate::runtime::random::{Stream, below};
use crate::{Letter, Space};

#[derive(Clone, Copy)]
pub(crate) struct BitField {
    pub word: usize,
    pub shift: u32,
    pub mask: u64,
    pub radix: u32,
}

impl BitField {
    #[inline(always)]
    pub fn get(self, genotype: &[u64]) -> u64 {
        genotype[self.word] >> self.shift & self.mask
    }

    #[inline(always)]
    pub fn set(self, genotype: &mut [u64], letter: u64) {
        genotype[self.word] ^= (self.get(genotype) ^ letter) << self.shift;
    }
}

#[derive(Clone)]
pub struct Packing {
    pub(crate) fields: Vec<BitField>,
    pub(crate) words: usize,
    complement: Option<Vec<Letter>>,
    /// Whether the words, read as letters, are the genotype.
    has_whole_letters: bool,
    /// Whether each value of each field is a letter.
    has_full_fields: bool,
}

impl Packing {
    pub fn new(space: &Space) -> Self {
        let (mut word, mut used) = (0, 0);
        let field = |&radix: &usize| {
            let bits = radix.next_power_of_two().ilog2().max(1);
            if used + bits > u64::BITS {
                (word, used) = (word + 1, 0);
            }
            used += bits;
            BitField { word, shift: used - bits, mask: (1 << bits) - 1, radix: radix as u32 }
        };
        let mut fields: Vec<_> = space.radices().iter().rev().map(field).collect();
        fields.reverse();
        let has_full_fields = fields.iter().all(|field| field.mask + 1 == u64::from(field.radix));
        Self {
            has_full_fields,
            fields,
            words: word + 1,
            complement: space.complement().map(<[_]>::to_vec),
            has_whole_letters: false,
        }
    }

    /// Gives each locus the room of a `Letter`, first locus lowest. That takes more words, but unpacking is a copy.
    ///
    /// Crossover, and maps that read the words themselves, need the usual packing.
    pub fn of_whole_letters(space: &Space) -> Self {
        const IN_A_WORD: usize = (u64::BITS / Letter::BITS) as usize;
        let mut packing = Self::new(space);
        for (locus, field) in packing.fields.iter_mut().enumerate() {
            field.word = locus / IN_A_WORD;
            field.shift = (locus % IN_A_WORD) as u32 * Letter::BITS;
        }
        packing.words = space.loci().div_ceil(IN_A_WORD);
        packing.has_whole_letters = cfg!(target_endian = "little");
        packing
    }

    pub(crate) fn pack(&self, letters: impl Iterator<Item = Letter>, genotype: &mut [u64]) {
        self.fields.iter().zip(letters).for_each(|(field, letter)| field.set(genotype, letter.into()));
    }

    /// The index in the space of each of up to 64 genotypes of one word.
    #[inline(always)]
    pub(crate) fn indices(&self, genotypes: &[u64]) -> [u64; LANES] {
        let (mut words, mut indices) = ([0; LANES], [0; LANES]);
        words[..genotypes.len()].copy_from_slice(genotypes);
        // Where each field is full, the word is the index.
        if self.has_full_fields {
            return words;
        }
        for field in &self.fields {
            for (index, word) in indices.iter_mut().zip(words) {
                *index = *index * u64::from(field.radix) + (word >> field.shift & field.mask);
            }
        }
        indices
    }

    /// Makes a genotype of zeros a uniform one.
    pub(crate) fn draw(&self, genotype: &mut [u64], stream: &mut Stream) {
        loop {
            for field in &self.fields {
                genotype[field.word] |= (below(stream.next_u64(), field.radix as usize) as u64) << field.shift;
            }
            let Some(complement) = &self.complement else { return };
            // A genotype with two different strands is drawn twice as often as a palindrome, so half are put back.
            if stream.next_u64() & 1 == 0 || Space::is_palindrome(complement, &Vec::from_iter(self.unpack(genotype))) {
                return;
            }
            genotype.fill(0);
        }
    }

    /// As `draw`, for genotypes that lie one after another. Where any bits are a genotype, it draws whole words.
    pub(crate) fn draw_all(&self, genotypes: &mut [u64], stream: &mut Stream) {
        let genotypes = genotypes.chunks_exact_mut(self.words);
        if self.complement.is_some() || !self.has_full_fields {
            return genotypes.for_each(|genotype| self.draw(genotype, stream));
        }
        let mut masks = vec![0; self.words];
        self.fields.iter().for_each(|field| masks[field.word] |= field.mask << field.shift);
        for genotype in genotypes {
            genotype.iter_mut().zip(&masks).for_each(|(word, mask)| *word = stream.next_u64() & mask);
        }
    }

    /// Lets `change` work on the letters of a packed genotype. `letters` is scratch.
    pub(crate) fn edit(&self, genotype: &mut [u64], letters: &mut Vec<Letter>, change: impl FnOnce(&mut [Letter])) {
        letters.clear();
        letters.extend(self.unpack(genotype));
        change(letters);
        self.pack(letters.iter().copied(), genotype);
    }

    /// The letters of genotypes that lie one after another.
    pub(crate) fn unpack_all(&self, genotypes: &[u64]) -> Vec<Letter> {
        let loci = self.fields.len();
        let mut letters = Vec::with_capacity(genotypes.len() / self.words * loci);
        for genotype in genotypes.chunks(self.words) {
            match self.has_whole_letters {
                true => letters.extend_from_slice(&bytemuck::cast_slice(genotype)[..loci]),
                false => letters.extend(self.unpack(genotype)),
            }
        }
        letters
    }

    pub(crate) fn unpack(&self, genotype: &[u64]) -> impl Iterator<Item = Letter> {
        self.fields.iter().map(|field| field.get(genotype) as Letter)
    }
}
