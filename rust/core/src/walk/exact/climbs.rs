//! The mean steps of hill climbs, and their chance of arriving.
//!
//! A climb never falls, so plateaus are solved one after another, from the target's down. With h the accepted mutants
//! of g, the sum of t(g) - t(h) equals the number of all its mutations, and that of p(g) - p(h) is zero. The mutants
//! that leave the plateau are already solved, and what remains is symmetric.

use bytemuck::cast;

use super::neighbourhood::Neighbourhood;
use super::plateau::{Fate, Plateau};
use super::{Real, STAGE, WHAT};
use crate::maps::table::SPAN;
use crate::runtime::error::ensure;
use crate::runtime::lanes::Cell;
use crate::runtime::memory;
use crate::{Job, Result};

/// A chance of zero means that there is no path, so rounding must not lead to it.
const LEAST_CHANCE: f64 = 1e-30;

/// For each phenotype, the means over its genotypes.
pub struct Climbs {
    /// It is infinite unless every climb arrives.
    pub mean: Vec<f64>,
    /// The chance of ever arriving.
    pub arrival: Vec<f64>,
}

/// The order in which phenotypes are solved.
pub struct Levels {
    target: usize,
    /// Level 0 ends a climb: it has the target, and what is fitter. The others follow from the fittest down.
    of_phenotypes: Vec<usize>,
    pub count: usize,
}

impl Levels {
    pub fn new(fitness: &[f64], target: usize) -> Result<Self> {
        ensure!(!fitness.iter().any(|value| value.is_nan()), "a fitness cannot be NaN");
        let ends = |code: usize| code == target || fitness[code] > fitness[target];
        let mut values = Vec::from_iter((0..fitness.len()).filter(|&code| !ends(code)).map(|code| fitness[code]));
        values.sort_unstable_by(|one, other| other.total_cmp(one));
        values.dedup();
        let level = |code| if ends(code) { 0 } else { 1 + values.partition_point(|&value| value > fitness[code]) };
        Ok(Self { target, of_phenotypes: (0..fitness.len()).map(level).collect(), count: values.len() + 1 })
    }

    /// The defined entries of each level, in ascending order.
    fn entries<T: Cell>(&self, job: &Job, labels: &[T]) -> Result<Vec<Vec<u32>>> {
        ensure!(labels.len() <= 1 << u32::BITS, "exact climbs take at most 2^32 genotypes; use walks");
        let mut sizes = vec![0; self.count];
        self.for_each_entry(job, labels, |level, _| sizes[level] += 1)?;
        memory::check_fits(WHAT, sizes.iter().sum(), size_of::<u32>())?;
        let mut entries = Vec::from_iter(sizes.into_iter().map(Vec::with_capacity));
        self.for_each_entry(job, labels, |level, entry| entries[level].push(entry as u32))?;
        Ok(entries)
    }

    fn for_each_entry<T: Cell>(&self, job: &Job, labels: &[T], mut visit: impl FnMut(usize, usize)) -> Result<()> {
        for (span, labels) in labels.chunks(SPAN).enumerate() {
            job.check()?;
            for (entry, label) in (span * SPAN..).zip(labels).filter(|&(_, &label)| label != T::NONE) {
                visit(self.of_phenotypes[label.get()], entry);
            }
        }
        Ok(())
    }
}

/// Times and chances are NaN until their plateau is reached, so a sum over neighbours leaves out the rejected ones.
struct Solver<'a, R: Real, N: Neighbourhood<R>> {
    around: &'a N,
    times: N::Values,
    chances: N::Values,
    /// It is NaN off the plateau in hand.
    scratch: N::Values,
}

impl<'a, R: Real, N: Neighbourhood<R>> Solver<'a, R, N> {
    fn new(job: &Job, around: &'a N) -> Result<Self> {
        let blank = || -> Result<N::Values> {
            let mut values = around.zeroed()?;
            job.for_each(STAGE, values.chunks_mut(SPAN), |span| {
                span.fill(cast(R::of(f64::NAN)));
                Ok(())
            })?;
            Ok(values)
        };
        Ok(Self { around, times: blank()?, chances: blank()?, scratch: blank()? })
    }

    /// Sets the residuals to the sum of the chances behind the exits.
    fn gather_chances(&self, plateau: &mut Plateau<R, N>) -> Result<[f64; 0]> {
        plateau.differences(&self.chances, 0.0, |site, _| {
            site.residual = R::of(0.0) - site.difference;
            []
        })
    }

    /// Counts the exits of each site. With a shift of 1, each neighbour adds 1 to a difference.
    fn count_exits(&self, plateau: &mut Plateau<R, N>) -> Result<[f64; 0]> {
        self.gather_chances(plateau)?;
        plateau.differences(&self.chances, 1.0, |site, _| {
            let accepted = (site.difference.into() + site.residual.into()).round();
            site.scale = R::of(1.0 / accepted.max(1.0));
            site.exits = R::of(accepted);
            site.fate = if site.residual.into() > 0.0 { Fate::Always } else { Fate::Never };
            []
        })?;
        plateau.differences(&self.scratch, 1.0, |site, _| {
            site.exits = site.exits - site.difference;
            []
        })
    }

    fn solve(&mut self, plateau: &mut Plateau<R, N>) -> Result<()> {
        // With zeros on the plateau, a difference is minus the sum over the exits.
        for values in [&mut self.times, &mut self.chances, &mut self.scratch] {
            plateau.write(values, |_, _| R::of(0.0))?;
        }
        self.count_exits(plateau)?;

        // A site may arrive if it is joined to an exit that may. It is sure to, unless also joined to one that may not.
        plateau.spread(Fate::Always, Fate::Never, &mut self.scratch)?;
        plateau.differences(&self.times, 0.0, |site, _| {
            site.residual = R::of(self.around.degree(site.entry as usize) as f64) - site.difference;
            if site.fate == Fate::Always && site.residual.into() == f64::INFINITY {
                site.fate = Fate::Sometimes;
            }
            []
        })?;
        plateau.spread(Fate::Sometimes, Fate::Always, &mut self.scratch)?;

        if plateau.has(Fate::Always) {
            plateau.solve(Fate::Always, &mut self.scratch)?;
        }
        plateau.write(&mut self.times, |site, _| match site.fate {
            Fate::Always => site.solution,
            _ => R::of(f64::INFINITY),
        })?;

        if plateau.has(Fate::Sometimes) {
            self.gather_chances(plateau)?;
            plateau.solve(Fate::Sometimes, &mut self.scratch)?;
        }
        plateau.write(&mut self.chances, |site, _| match site.fate {
            Fate::Always => R::of(1.0),
            Fate::Sometimes => R::of(site.solution.into().clamp(LEAST_CHANCE, 1.0)),
            Fate::Never => R::of(0.0),
        })?;
        plateau.write(&mut self.scratch, |_, _| R::of(f64::NAN))
    }
}

pub fn solve<R: Real, N: Neighbourhood<R>, T: Cell>(
    job: &Job,
    around: &N,
    labels: &[T],
    levels: &Levels,
) -> Result<Climbs> {
    let mut entries = levels.entries(job, labels)?.into_iter();
    let mut solver = Solver::new(job, around)?;
    let phenotypes = levels.of_phenotypes.len();
    let at_the_end = |code: usize| if code == levels.target { (0.0, 1.0) } else { (f64::INFINITY, 0.0) };
    for entry in entries.next().into_iter().flatten() {
        let (time, chance) = at_the_end(labels[entry as usize].get());
        solver.times[entry as usize] = cast(R::of(time));
        solver.chances[entry as usize] = cast(R::of(chance));
    }

    let mut totals = vec![(0.0, 0.0, 0.0); phenotypes];
    for entries in entries {
        let mut plateau = Plateau::new(job, around, &entries)?;
        drop(entries);
        solver.solve(&mut plateau)?;
        for site in plateau.sites() {
            let (entry, weight) = (site.entry as usize, site.weight.into());
            let (times, chances, size) = &mut totals[labels[entry].get()];
            *times += weight * cast::<_, R>(solver.times[entry]).into();
            *chances += weight * cast::<_, R>(solver.chances[entry]).into();
            *size += weight;
        }
    }
    let means = totals.into_iter().enumerate().map(|(code, (times, chances, size))| {
        if levels.of_phenotypes[code] == 0 { at_the_end(code) } else { (times / size, chances / size) }
    });
    let (mean, arrival) = means.unzip();
    Ok(Climbs { mean, arrival })
}
