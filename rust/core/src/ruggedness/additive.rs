//! The least-squares fit of fitness by a constant plus one effect for each letter at each locus.
//!
//! Conjugate gradients solve the normal equations, so no matrix over pairs of letters is made. The *terms* are the
//! constant and then the letters, locus by locus.

use rand::Rng;

use crate::runtime::random;
use crate::{Job, Result};

/// The fit ends once its terms could explain no more than this share of the sum of squares.
const SETTLED: f64 = 1e-25;
/// Made-up effects between 0 and 1 count as recovered within this.
const RECOVERED: f64 = 1e-5;

/// Genotypes as rows of a matrix with a column for each term.
pub(super) trait Design {
    /// Whether one letter of each locus is in no column, and so has the effect 0.
    const HAS_REFERENCE: bool;

    fn radices(&self) -> &[usize];

    /// For each term, the sum over its genotypes of `value` of their fitness and of what `effects` predict for them.
    fn project(&self, job: &Job, effects: &[f64], value: impl Fn(f64, f64) -> f64) -> Result<Vec<f64>>;
}

pub(super) fn term_count(radices: &[usize]) -> usize {
    1 + radices.iter().sum::<usize>()
}

/// The terms of each locus.
pub(super) fn by_locus<'a>(radices: &[usize], terms: &'a [f64]) -> impl Iterator<Item = &'a [f64]> {
    radices.iter().scan(&terms[1..], |rest, &radix| rest.split_off(..radix))
}

#[derive(Default)]
pub struct AdditiveFit {
    pub genotypes: u64,
    /// How many letters occur at each locus.
    pub letters: Vec<usize>,
    /// The mean square of fitness about its mean.
    pub variance: f64,
    /// The same about the fit. None if there are no more genotypes than free effects, or the fit did not settle.
    pub residual_variance: Option<f64>,
    /// The mean absolute difference between two letters of a locus. None if the genotypes do not determine it.
    pub slope: Option<f64>,
}

struct Solver<'a, D> {
    job: &'a Job,
    design: &'a D,
    /// The genotypes that have each term.
    counts: Vec<f64>,
}

fn dot(one: &[f64], other: &[f64]) -> f64 {
    one.iter().zip(other).map(|(one, other)| one * other).sum()
}

impl<D: Design> Solver<'_, D> {
    /// The effects that best fit `target`, which is a function of fitness and of what `given` predicts.
    fn solve(&self, given: &[f64], target: impl Fn(f64, f64) -> f64) -> Result<Option<Vec<f64>>> {
        let Self { job, design, counts } = self;
        let means = |sums: &[f64]| Vec::from_iter(sums.iter().zip(counts).map(|(sum, count)| sum / count.max(1.0)));
        let norm = design.project(job, given, |fitness, predicted| target(fitness, predicted).powi(2))?[0];
        let mut residual = design.project(job, given, target)?;
        let (mut effects, mut direction) = (vec![0.0; counts.len()], means(&residual));
        let mut unexplained = dot(&residual, &direction);
        // Without rounding, there would be at most one round for each term.
        for _ in 0..100 + 4 * counts.len() {
            if unexplained <= SETTLED * norm {
                return Ok(Some(effects));
            }
            let response = design.project(job, &direction, |_, predicted| predicted)?;
            let step = unexplained / dot(&direction, &response);
            if !step.is_finite() {
                break;
            }
            effects.iter_mut().zip(&direction).for_each(|(effect, direction)| *effect += step * direction);
            residual.iter_mut().zip(&response).for_each(|(residual, response)| *residual -= step * response);
            let steepest = means(&residual);
            let before = std::mem::replace(&mut unexplained, dot(&residual, &steepest));
            for (direction, steepest) in direction.iter_mut().zip(steepest) {
                *direction = steepest + unexplained / before * *direction;
            }
        }
        Ok(None)
    }

    /// For each locus, the effects of the letters that occur, in ascending order.
    fn occurring(&self, effects: &[f64]) -> Vec<Vec<f64>> {
        let radices = self.design.radices();
        let of_locus = |(effects, counts): (&[f64], &[f64])| {
            let occurring = effects.iter().zip(counts).filter(|&(_, &count)| count > 0.0);
            let mut effects = Vec::from_iter(occurring.map(|(&effect, _)| effect));
            let reference_occurs = D::HAS_REFERENCE && counts.iter().sum::<f64>() < self.counts[0];
            effects.extend(reference_occurs.then_some(0.0));
            effects.sort_by(f64::total_cmp);
            effects
        };
        by_locus(radices, effects).zip(by_locus(radices, &self.counts)).map(of_locus).collect()
    }

    /// Letters that only occur together cannot be told apart. Then a fit does not recover effects that were made up.
    fn determines_effects(&self) -> Result<bool> {
        let mut stream = random::stream(0, 0);
        let made_up = Vec::from_iter(self.counts.iter().map(|_| f64::from(stream.next_u32()) / f64::from(u32::MAX)));
        let Some(found) = self.solve(&made_up, |_, predicted| predicted)? else { return Ok(false) };
        let errors = Vec::from_iter(found.iter().zip(made_up).map(|(found, made_up)| found - made_up));
        // An error that all letters of a locus share changes no difference between them.
        Ok(self.occurring(&errors).iter().all(|errors| errors[errors.len() - 1] - errors[0] < RECOVERED))
    }

    fn slope(&self, effects: &[f64]) -> f64 {
        let (mut sum, mut pairs) = (0.0, 0);
        for effects in self.occurring(effects) {
            // The gap between two consecutive effects is part of each difference that spans it.
            for (below, gap) in (1..).zip(effects.windows(2)) {
                sum += (gap[1] - gap[0]) * (below * (effects.len() - below)) as f64;
                pairs += below;
            }
        }
        sum / pairs as f64
    }
}

/// At least one genotype must be defined.
pub(super) fn fit(job: &Job, design: &impl Design) -> Result<AdditiveFit> {
    let none = vec![0.0; term_count(design.radices())];
    let solver = Solver { job, design, counts: design.project(job, &none, |_, _| 1.0)? };
    let genotypes = solver.counts[0];
    let mean = design.project(job, &none, |fitness, _| fitness)?[0] / genotypes;
    let mean_square = |effects: &[f64]| -> Result<f64> {
        Ok(design.project(job, effects, |fitness, predicted| (fitness - mean - predicted).powi(2))?[0] / genotypes)
    };
    let letters = Vec::from_iter(solver.occurring(&none).iter().map(Vec::len));
    let free_effects = 1 + letters.iter().map(|letters| letters - 1).sum::<usize>();
    let mut fit =
        AdditiveFit { genotypes: genotypes as u64, letters, variance: mean_square(&none)?, ..AdditiveFit::default() };
    if genotypes > free_effects as f64
        && let Some(effects) = solver.solve(&none, |fitness, _| fitness - mean)?
    {
        fit.residual_variance = Some(mean_square(&effects)?);
        fit.slope = solver.determines_effects()?.then(|| solver.slope(&effects));
    }
    Ok(fit)
}
