//! Loci and their alphabets. Genotypes are numbered in mixed radix, first locus most significant.

use crate::error::ensure;
use crate::{Error, Result};

/// A position in the alphabet of a locus.
pub type Letter = u16;

pub const MAX_ALPHABET: usize = 4096;

#[derive(Clone, Debug)]
pub struct Space {
    radices: Vec<usize>,
}

impl Space {
    pub fn new(radices: Vec<usize>) -> Result<Self> {
        ensure!(!radices.is_empty(), "a space needs at least one locus");
        ensure!(
            radices.iter().all(|radix| (1..=MAX_ALPHABET).contains(radix)),
            "an alphabet needs 1 to {MAX_ALPHABET} letters"
        );
        Ok(Self { radices })
    }

    /// The size of each locus's alphabet.
    pub fn radices(&self) -> &[usize] {
        &self.radices
    }

    pub fn loci(&self) -> usize {
        self.radices.len()
    }

    /// Point mutations of one genotype.
    pub fn mutations(&self) -> usize {
        self.radices.iter().map(|radix| radix - 1).sum()
    }

    pub fn size(&self) -> Result<usize> {
        let size = self.radices.iter().try_fold(1_usize, |size, &radix| size.checked_mul(radix));
        size.filter(|&size| size < 1 << 56).ok_or_else(|| Error::Invalid("the space is too large to enumerate".into()))
    }

    /// Checks genotypes that lie one after another.
    pub fn check(&self, genotypes: &[Letter]) -> Result<()> {
        ensure!(genotypes.len().is_multiple_of(self.loci()), "a genotype needs {} letters", self.loci());
        let mut highest = vec![0; self.loci()];
        for genotype in genotypes.chunks_exact(self.loci()) {
            highest.iter_mut().zip(genotype).for_each(|(highest, &letter)| *highest = letter.max(*highest));
        }
        let fits = highest.iter().zip(&self.radices).all(|(&letter, &radix)| usize::from(letter) < radix);
        ensure!(fits, "a letter lies outside its alphabet");
        Ok(())
    }

    pub fn decode(&self, mut index: usize, letters: &mut [Letter]) {
        for (letter, radix) in letters.iter_mut().zip(&self.radices).rev() {
            *letter = (index % radix) as Letter;
            index /= radix;
        }
    }
}
