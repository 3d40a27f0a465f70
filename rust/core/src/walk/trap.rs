//! Whether a walk is shut in, so that it need not spend its steps to find out.

use rustc_hash::FxHashSet;

use crate::map::FitnessCache;
use crate::{Job, Letter, Map, Result, UNDEFINED};

const LETTERS_AT_ONCE: usize = 1 << 16;

/// Whether the moves that a walk accepts lead from `start` to at most `most` genotypes, none of them in `target`.
pub fn is_trapped(
    job: &Job,
    map: &dyn Map,
    mut fitness: Option<&mut FitnessCache>,
    start: (Vec<Letter>, u32),
    target: u32,
    most: usize,
) -> Result<bool> {
    let space = map.space();
    let mut seen = FxHashSet::from_iter([start.0.clone()]);
    let (mut pending, mut mutants) = (vec![start], Vec::new());
    while let Some((genotype, own)) = pending.pop() {
        for (locus, &radix) in space.radices().iter().enumerate() {
            for letter in (0..radix as Letter).filter(|&letter| letter != genotype[locus]) {
                mutants.extend_from_slice(&genotype);
                let changed = mutants.len() - space.loci() + locus;
                mutants[changed] = letter;
            }
            if mutants.len() < LETTERS_AT_ONCE && locus + 1 < space.loci() {
                continue;
            }
            job.check()?;
            for (mutant, code) in mutants.chunks(space.loci()).zip(map.classify_here(job, &mutants)?) {
                let accepted = match &mut fitness {
                    _ if code == UNDEFINED => false,
                    Some(fitness) => fitness.get(code)? >= fitness.get(own)?,
                    None => true,
                };
                if accepted && !seen.contains(mutant) {
                    if code == target || seen.len() >= most {
                        return Ok(false);
                    }
                    seen.insert(mutant.to_vec());
                    pending.push((mutant.to_vec(), code));
                }
            }
            mutants.clear();
        }
    }
    Ok(true)
}
