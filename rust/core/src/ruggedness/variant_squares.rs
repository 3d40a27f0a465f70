//! The squares among listed genotypes.
//!
//! A step *down* changes a letter to one of lower rank, where the consensus is lowest. Each square is found once, from
//! the corner that steps down at both loci. A row has few such steps, even if it has thousands of neighbours.

use std::collections::BTreeMap;

use fearless_simd::dispatch;

use super::squares::{Epistasis, Signs, Sums};
use super::variants::{Allele, Lists, USUAL, Variants};
use crate::runtime::memory;
use crate::{Job, Result};

#[derive(Clone, Copy)]
struct Step {
    to: Allele,
    row: u32,
}

/// The allele that a neighbour has in place of ours, if that is a step down.
#[inline(always)]
fn step_down(own: &[Allele], neighbour: &[Allele]) -> Option<Allele> {
    let place = own.iter().zip(neighbour).take_while(|(one, other)| one == other).count();
    let lost = *own.get(place)?;
    if neighbour.len() < own.len() {
        return Some(Allele { locus: lost.locus, rank: USUAL });
    }
    Some(neighbour[place]).filter(|gained| gained.locus == lost.locus && gained.rank < lost.rank)
}

/// For each row, in the order of their alleles.
fn steps_down(job: &Job, variants: &Variants) -> Result<Lists<Step>> {
    Lists::build(job, variants.fitness.len(), |row, (): &mut (), steps| {
        let own = variants.departures.of(row);
        variants.graph.for_each_neighbour(row, |neighbour| {
            let is_measured = !variants.fitness[row].is_nan() && !variants.fitness[neighbour].is_nan();
            let to = step_down(own, variants.departures.of(neighbour)).filter(|_| is_measured);
            steps.extend(to.map(|to| Step { to, row: neighbour as u32 }));
        });
        steps.sort_unstable_by_key(|step| step.to);
    })
}

/// The squares that one of `firsts` and one of `seconds` span from the row `top`.
#[inline(always)]
fn spanned(fitness: &[f64], steps: &Lists<Step>, top: usize, firsts: &[Step], seconds: &[Step]) -> Sums {
    let mut sums = Sums::default();
    for first in firsts {
        // The fourth corner is where the second step leads after the first.
        let onward = steps.of(first.row as usize);
        let mut place = onward.partition_point(|step| step.to < seconds[0].to);
        for second in seconds {
            while onward.get(place).is_some_and(|step| step.to < second.to) {
                place += 1;
            }
            let Some(both) = onward.get(place).filter(|step| step.to == second.to) else { continue };
            let (after_first, after_second) = (fitness[first.row as usize], fitness[second.row as usize]);
            let after_both = fitness[both.row as usize];
            let (x, y) = (after_first - fitness[top], after_both - after_second);
            let (u, v) = (after_second - fitness[top], after_both - after_first);
            sums.add_signs([Signs::of(x), Signs::of(y)], [Signs::of(u), Signs::of(v)]);
            sums.products += 2.0 * (x * y + u * v);
            sums.norms += (x * x + y * y) + (u * u + v * v);
            place += 1;
        }
    }
    sums
}

fn same_locus(one: &Step, other: &Step) -> bool {
    one.to.locus == other.to.locus
}

pub(super) fn epistasis(job: &Job, variants: &Variants) -> Result<Epistasis> {
    let steps = steps_down(job, variants)?;
    // For each locus, the rows that step down there and at a later one too.
    let mut tops = vec![Vec::new(); variants.graph.space.loci()];
    for row in variants.defined_rows() {
        job.check()?;
        for at_locus in steps.of(row).chunk_by(same_locus).rev().skip(1) {
            let tops = &mut tops[at_locus[0].to.locus as usize];
            memory::reserve("the squares of these rows", tops, 1)?;
            tops.push(row);
        }
    }

    let by_locus = job.map("epistasis", tops.into_iter().enumerate(), |(locus, tops)| {
        let mut by_other_locus = BTreeMap::<u32, Sums>::new();
        for top in tops {
            job.check()?;
            let mut loci = steps.of(top).chunk_by(same_locus);
            let firsts = loci.find(|steps| steps[0].to.locus as usize == locus).unwrap_or_default();
            for seconds in loci {
                let sums = dispatch!(job.level, _simd => spanned(variants.fitness, &steps, top, firsts, seconds));
                if sums.squares > 0 {
                    by_other_locus.entry(seconds[0].to.locus).or_default().add(&sums);
                }
            }
        }
        Ok(by_other_locus)
    })?;

    let mut epistasis = Epistasis::default();
    for (locus, by_other_locus) in by_locus.iter().enumerate() {
        by_other_locus.iter().for_each(|(&other_locus, sums)| epistasis.push(locus, other_locus as usize, sums));
    }
    Ok(epistasis)
}
