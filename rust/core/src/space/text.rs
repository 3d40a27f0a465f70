//! Between genotypes as text and as letters.

use std::slice::Chunks;

use crate::runtime::error::ensure;
use crate::runtime::memory;
use crate::{Job, Letter, Result, Space};

const STAGE: &str = "letters";
const BYTES_IN_A_TASK: usize = 1 << 19;
/// Short sequences are read several at once, as one *stretch*, since a short loop spends its time on starting.
const LEAST_STRETCH: usize = 64;

/// One entry for each byte. The padding spreads the few that occur at each locus over all sets of the cache.
type ByByte = [u8; 256 + 64];

/// The bytes that occur at each locus, in ascending order.
fn alphabets(job: &Job, tasks: Chunks<u8>, loci: usize, stretch: usize) -> Result<Vec<Vec<u8>>> {
    let none_seen = || vec![[0; _]; stretch];
    let of_threads = job.fold(STAGE, tasks, none_seen, |seen: &mut Vec<ByByte>, text| {
        for bytes in text.chunks(stretch) {
            seen.iter_mut().zip(bytes).for_each(|(seen, &byte)| seen[usize::from(byte)] = 1);
        }
        Ok(())
    })?;
    let mut at_loci: Vec<ByByte> = vec![[0; _]; loci];
    for (position, seen) in of_threads.iter().flatten().enumerate() {
        at_loci[position % loci].iter_mut().zip(seen).for_each(|(at_locus, seen)| *at_locus |= seen);
    }
    Ok(at_loci.iter().map(|seen| (0..=255).filter(|&byte| seen[usize::from(byte)] == 1).collect()).collect())
}

/// The bytes that occur at each locus of sequences that lie one after another, and each byte's place among them.
pub fn spell(job: &Job, text: &[u8], loci: usize) -> Result<(Vec<Vec<u8>>, Vec<Letter>)> {
    ensure!(loci > 0 && text.len().is_multiple_of(loci), "sequences must have one length");
    let what = "the letters of these sequences";
    let stretch = loci * LEAST_STRETCH.div_ceil(loci);
    let task_len = stretch * BYTES_IN_A_TASK.div_ceil(stretch);
    let threads = text.len().div_ceil(task_len).min(job.threads());
    memory::check_fits(what, stretch * (threads + 1), size_of::<ByByte>())?;
    let alphabets = alphabets(job, text.chunks(task_len), loci, stretch)?;

    let mut places: Vec<ByByte> = vec![[0; _]; stretch];
    for (places, alphabet) in places.iter_mut().zip(alphabets.iter().cycle()) {
        (0..=255).zip(alphabet).for_each(|(place, &byte)| places[usize::from(byte)] = place);
    }
    let mut letters = memory::zeroed(what, text.len())?;
    job.for_each(STAGE, letters.chunks_mut(task_len).zip(text.chunks(task_len)), |(letters, text)| {
        for (letters, bytes) in letters.chunks_mut(stretch).zip(text.chunks(stretch)) {
            for ((letter, places), &byte) in letters.iter_mut().zip(&places).zip(bytes) {
                *letter = places[usize::from(byte)].into();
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_letter_that_only_the_last_sequence_has_takes_its_place() {
        let mut text = b"CAT".repeat(BYTES_IN_A_TASK + 5);
        text.extend(b"AAU");
        let (alphabets, letters) = spell(&Job::new(Some(3), None).unwrap(), &text, 3).unwrap();
        assert_eq!(alphabets, [&b"AC"[..], b"A", b"TU"]);
        assert_eq!(letters, [&[1, 0, 0].repeat(BYTES_IN_A_TASK + 5)[..], &[0, 0, 1]].concat());
    }
}
