//! Between genotypes as text and as letters.

use std::slice::Chunks;

use crate::runtime::error::ensure;
use crate::runtime::memory;
use crate::{Job, Letter, Result, Space};

const STAGE: &str = "letters";
const BYTES_IN_A_TASK: usize = 1 << 19;
/// Sequences are read one locus at a time, down so many rows that they stay in the cache.
const ROWS_AT_ONCE: usize = 128;

/// One entry for each byte. The padding spreads the few that occur at each locus over all sets of the cache.
type ByByte = [u8; 256 + 64];

/// The bytes that occur at each locus, in ascending order.
fn alphabets(job: &Job, tasks: Chunks<u8>, loci: usize) -> Result<Vec<Vec<u8>>> {
    let none_seen = || vec![[0; size_of::<ByByte>()]; loci];
    let of_threads = job.fold(STAGE, tasks, none_seen, |seen: &mut Vec<ByByte>, text| {
        for rows in text.chunks(loci * ROWS_AT_ONCE) {
            for (locus, seen) in seen.iter_mut().enumerate() {
                rows.chunks_exact(loci).for_each(|row| seen[usize::from(row[locus])] = 1);
            }
        }
        Ok(())
    })?;
    let occurs = |locus: usize, byte: u8| of_threads.iter().any(|seen| seen[locus][usize::from(byte)] == 1);
    Ok((0..loci).map(|locus| (0..=255).filter(|&byte| occurs(locus, byte)).collect()).collect())
}

/// The bytes that occur at each locus of sequences that lie one after another, and each byte's place among them.
pub fn spell(job: &Job, text: &[u8], loci: usize) -> Result<(Vec<Vec<u8>>, Vec<Letter>)> {
    ensure!(loci > 0 && text.len().is_multiple_of(loci), "sequences must have one length");
    let what = "the letters of these sequences";
    let task_len = loci * (BYTES_IN_A_TASK / loci).max(ROWS_AT_ONCE);
    let threads = text.len().div_ceil(task_len).min(job.threads());
    memory::check_fits(what, loci * (threads + 1), size_of::<ByByte>())?;
    let alphabets = alphabets(job, text.chunks(task_len), loci)?;

    let mut places: Vec<ByByte> = vec![[0; _]; loci];
    for (places, alphabet) in places.iter_mut().zip(&alphabets) {
        (0..=255).zip(alphabet).for_each(|(place, &byte)| places[usize::from(byte)] = place);
    }
    let mut letters = memory::zeroed(what, text.len())?;
    job.for_each(STAGE, letters.chunks_mut(task_len).zip(text.chunks(task_len)), |(letters, text)| {
        for (letters, rows) in letters.chunks_mut(loci * ROWS_AT_ONCE).zip(text.chunks(loci * ROWS_AT_ONCE)) {
            for (locus, places) in places.iter().enumerate() {
                for (letters, row) in letters.chunks_exact_mut(loci).zip(rows.chunks_exact(loci)) {
                    letters[locus] = places[usize::from(row[locus])].into();
                }
            }
        }
        Ok(())
    })?;
    Ok((alphabets, letters))
}

/// The text of genotypes that lie one after another. `spellings` has that of each letter at each locus.
pub fn join_letters(job: &Job, spellings: &[Vec<String>], genotypes: &[Letter]) -> Result<Vec<String>> {
    Space::new(spellings.iter().map(Vec::len).collect())?.check(genotypes)?;
    let longest: usize = spellings.iter().filter_map(|spellings| spellings.iter().map(String::len).max()).sum();
    // Python copies each string, and both copies have a header.
    memory::check_fits("the text of these genotypes", genotypes.len() / spellings.len(), 2 * (longest + 64))?;
    let mut text = Vec::new();
    let join = |genotype: &[Letter]| {
        job.check()?;
        text.clear();
        for (spellings, &letter) in spellings.iter().zip(genotype) {
            match spellings[usize::from(letter)].as_bytes() {
                &[byte] => text.push(byte),
                bytes => text.extend_from_slice(bytes),
            }
        }
        Ok(String::from_utf8_lossy(&text).into_owned())
    };
    genotypes.chunks(spellings.len()).map(join).collect()
}
