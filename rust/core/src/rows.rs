//! Tables from measured rows, which may cover any part of their space.

use crate::error::ensure;
use crate::graph::Graph;
use crate::{Job, Letter, Result, Space, Table, UNDEFINED};

/// A space with up to this many genotypes for each row is faster to enumerate than to search.
const DENSE_WITHIN: usize = 32;

/// The bytes that occur at each locus of sequences that lie one after another, and each byte's place among them.
pub fn spell(text: &[u8], loci: usize) -> Result<(Vec<Vec<u8>>, Vec<Letter>)> {
    ensure!(loci > 0 && text.len().is_multiple_of(loci), "sequences must have one length");
    let mut places = vec![[0; 256]; loci];
    for sequence in text.chunks(loci) {
        places.iter_mut().zip(sequence).for_each(|(places, &byte)| places[usize::from(byte)] = 1);
    }
    let alphabets: Vec<Vec<u8>> =
        places.iter().map(|seen| (0..=255).filter(|&byte| seen[usize::from(byte)] == 1).collect()).collect();
    for (places, alphabet) in places.iter_mut().zip(&alphabets) {
        (0..).zip(alphabet).for_each(|(place, &byte)| places[usize::from(byte)] = place);
    }
    let mut letters = vec![0; text.len()];
    for (letters, sequence) in letters.chunks_mut(loci).zip(text.chunks(loci)) {
        for ((letter, places), &byte) in letters.iter_mut().zip(&places).zip(sequence) {
            *letter = places[usize::from(byte)];
        }
    }
    Ok((alphabets, letters))
}

impl Table {
    /// Rows come in any order, and a genotype may come with several phenotypes. Returns whether any is repeated.
    pub fn from_rows(
        job: &Job,
        space: Space,
        letters: &[Letter],
        codes: &[u32],
        phenotypes: usize,
    ) -> Result<(Self, bool)> {
        let loci = space.loci();
        space.check(letters)?;
        ensure!(letters.len() == codes.len() * loci && !codes.contains(&UNDEFINED), "each row needs a phenotype");
        if let Some(size) = space.size().ok().filter(|&size| size <= DENSE_WITHIN * codes.len()) {
            crate::memory::reserve("the phenotypes of all genotypes", size, 8)?;
            let (mut all, mut repeated) = (vec![UNDEFINED; size], false);
            for (row, &code) in letters.chunks(loci).zip(codes) {
                let index = row
                    .iter()
                    .zip(space.radices())
                    .fold(0, |index, (&letter, radix)| index * radix + usize::from(letter));
                repeated |= std::mem::replace(&mut all[index], code) != UNDEFINED;
            }
            if !repeated {
                return Ok((Self::from_codes(job, Graph::new(space)?, &all, phenotypes)?, false));
            }
        }
        let mut rows: Vec<_> = letters.chunks(loci).zip(codes.iter().copied()).collect();
        rows.sort_unstable();
        let repeated = rows.windows(2).any(|pair| pair[0].0 == pair[1].0);
        rows.dedup();
        let (letters, codes): (Vec<_>, Vec<_>) = rows.into_iter().unzip();
        Ok((
            Self::from_codes(job, Graph::of_rows(job, space, letters.concat(), &codes)?, &codes, phenotypes)?,
            repeated,
        ))
    }
}
