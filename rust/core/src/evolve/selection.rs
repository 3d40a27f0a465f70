//! Drawing parents, independently and with replacement.
//!
//! All of it is scalar, or sums in a fixed order, so that no instruction set changes a result.

use rand::Rng;
use rand_distr::Distribution;
use rand_distr::weighted::WeightedAliasIndex;

use crate::runtime::random::{Stream, below};
use crate::runtime::streams::Words;

/// Rejection costs best / mean draws for each parent. Beyond this many, building an alias table is cheaper.
const MOST_DRAWS_FOR_A_PARENT: f64 = 8.0;
/// Larger tournaments are not held. Their odds follow from the ranks.
const LARGEST_TOURNAMENT_HELD: u32 = 24;
/// Rejection looks whether it has enough parents after this many draws.
const DRAWS_IN_A_ROUND: usize = 16;
/// Running totals that are kept side by side, so that the compiler can use vectors.
const TOTALS: usize = 8;

/// The mean and the greatest of some numbers, of which there is at least one.
#[derive(Clone, Copy, Default)]
pub struct Spread {
    pub mean: f64,
    pub best: f64,
}

impl Spread {
    #[inline(always)]
    pub fn of(values: &[f64]) -> Self {
        // Each term is scaled first, since a sum of finite numbers may overflow.
        let share_of_one = 1.0 / values.len() as f64;
        let (mut sums, mut bests) = ([0.0; TOTALS], [f64::NEG_INFINITY; TOTALS]);
        let mut add = |group: &[f64]| {
            for ((sum, best), &value) in sums.iter_mut().zip(&mut bests).zip(group) {
                *sum += value * share_of_one;
                *best = if value > *best { value } else { *best };
            }
        };
        let (groups, rest) = values.as_chunks::<TOTALS>();
        groups.iter().for_each(|group| add(group));
        add(rest);
        let best = bests.into_iter().fold(f64::NEG_INFINITY, f64::max);
        // Rounding must not lift the mean of equal values above them.
        Self { mean: sums.iter().sum::<f64>().min(best), best }
    }
}

/// Draws `count` of `candidates`, all equally likely.
pub fn uniformly(candidates: usize, count: usize, stream: &mut Stream, parents: &mut Vec<u32>) {
    parents.clear();
    parents.extend((0..count).map(|_| below(stream.next_u64(), candidates) as u32));
}

/// Draws `count` places in proportion to `weights`, which are not negative; uniformly if all are zero.
pub fn in_proportion(
    weights: &[f64],
    spread: Spread,
    count: usize,
    words: &mut Words,
    stream: &mut Stream,
    parents: &mut Vec<u32>,
) {
    // One 2^32nd of the best weight. It loses its digits if that is next to zero.
    let bar_step = spread.best / (1_u64 << 32) as f64;
    if spread.best == 0.0 {
        uniformly(weights.len(), count, stream, parents);
    } else if spread.best / spread.mean <= MOST_DRAWS_FOR_A_PARENT && bar_step.is_normal() {
        by_rejection(weights, bar_step, count, words, parents);
    } else {
        by_alias(weights.iter().map(|weight| weight / spread.best).collect(), count, stream, parents);
    }
}

/// A uniform candidate becomes a parent if its weight clears a bar that is uniform below the best weight.
fn by_rejection(weights: &[f64], bar_step: f64, count: usize, words: &mut Words, parents: &mut Vec<u32>) {
    parents.resize(count + DRAWS_IN_A_ROUND, 0);
    let slots = &mut parents[..];
    let mut accepted = 0;
    while accepted < count {
        for &[for_candidate, for_bar] in &words.take(2 * DRAWS_IN_A_ROUND).as_chunks().0[..DRAWS_IN_A_ROUND] {
            let candidate = below(for_candidate.into(), weights.len());
            let bar = f64::from(for_bar) * bar_step;
            // Without a branch: the next candidate overwrites one that is rejected.
            slots[accepted] = candidate as u32;
            accepted += usize::from(bar < weights[candidate]);
        }
    }
    parents.truncate(count);
}

/// Walker's method. No weight is above 1, and some is above 0.
fn by_alias(weights: Vec<f64>, count: usize, stream: &mut Stream, parents: &mut Vec<u32>) {
    let table = WeightedAliasIndex::new(weights).expect("weights from 0 to 1 that are not all zero");
    parents.clear();
    parents.extend((0..count).map(|_| table.sample(stream) as u32));
}

/// Draws the winners of `count` tournaments. In a tie, each of the best contestants is as likely to win.
pub fn by_tournament(fitness: &[f64], contestants: u32, count: usize, shared: &mut Stream, parents: &mut Vec<u32>) {
    if contestants > LARGEST_TOURNAMENT_HELD {
        let (mut ranked, mut chances) = (Vec::from_iter(0..fitness.len()), Vec::new());
        weigh_by_rank(&mut ranked, |individual| (fitness[individual], 1), contestants, &mut chances);
        by_alias(chances, count, shared, parents);
        parents.iter_mut().for_each(|parent| *parent = ranked[*parent as usize] as u32);
        return;
    }
    // Two tournaments are held side by side, each with half of every random word.
    parents.resize(count.next_multiple_of(2), 0);
    let mut stream = shared.clone();
    for pair in parents.as_chunks_mut::<2>().0 {
        let (mut winners, mut bests) = ([0; 2], [f64::NEG_INFINITY; 2]);
        for _ in 0..contestants {
            let bits = stream.next_u64();
            for ((winner, best), bits) in winners.iter_mut().zip(&mut bests).zip([bits, bits >> 32]) {
                let contestant = below(bits, fitness.len());
                let leads = fitness[contestant] > *best;
                *winner = std::hint::select_unpredictable(leads, contestant as u32, *winner);
                *best = if leads { fitness[contestant] } else { *best };
            }
        }
        *pair = winners;
    }
    *shared = stream;
    parents.truncate(count);
}

/// Sorts `groups` by fitness, and adds the chance of each to supply the winner of a tournament to `chances`.
///
/// `describe` gives the fitness and the size of a group. A level of fitness wins if all contestants are at most that
/// fit, and not all are less so.
pub fn weigh_by_rank(
    groups: &mut [usize],
    describe: impl Fn(usize) -> (f64, usize),
    contestants: u32,
    chances: &mut Vec<f64>,
) {
    let fitness = |group: &usize| describe(*group).0;
    let size = |group: &usize| describe(*group).1 as f64;
    let entrants: f64 = groups.iter().map(size).sum();
    let all_among = |individuals: f64| libm::pow(individuals / entrants, contestants.into());
    groups.sort_by(|one, other| fitness(one).total_cmp(&fitness(other)));
    let mut worse = 0.0;
    for level in groups.chunk_by(|one, other| fitness(one) == fitness(other)) {
        let tied: f64 = level.iter().map(size).sum();
        let wins = all_among(worse + tied) - all_among(worse);
        chances.extend(level.iter().map(|group| wins * size(group) / tied));
        worse += tied;
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::runtime::random;

    const DRAWS: usize = 200_001;

    fn assert_odds(parents: &[u32], odds: &[f64]) {
        assert_eq!(parents.len(), DRAWS);
        let total: f64 = odds.iter().sum();
        for (place, odds) in odds.iter().enumerate() {
            let expected = DRAWS as f64 * (odds / total);
            let found = parents.iter().filter(|&&parent| parent as usize == place).count() as f64;
            assert!((found - expected).abs() <= 4.0 * expected.sqrt(), "{place}: {found} for {expected}");
        }
    }

    #[test]
    fn rejection_and_the_alias_table_follow_the_weights_at_any_scale() {
        let even = vec![1.0, 0.0, 2.0, 4.0];
        let lopsided = [vec![100.0, 0.0], vec![1.0; 30]].concat();
        for odds in [even, lopsided] {
            for scale in [1.0, 1e306, 1e-318] {
                let (weights, mut parents) = (Vec::from_iter(odds.iter().map(|odds| odds * scale)), Vec::new());
                let (mut stream, mut words) = (random::stream(1, 0), Words::new(fearless_simd::Level::new()));
                words.seed(&mut stream);
                in_proportion(&weights, Spread::of(&weights), DRAWS, &mut words, &mut stream, &mut parents);
                assert_odds(&parents, &odds);
            }
        }
    }

    #[test]
    fn tournaments_share_a_tie_whether_they_are_held_or_not() {
        let fitness = [vec![-1.0, -1.0], vec![-5.0; 38]].concat();
        for contestants in [1, 2, 3, LARGEST_TOURNAMENT_HELD + 1] {
            let mut parents = Vec::new();
            by_tournament(&fitness, contestants, DRAWS, &mut random::stream(1, 0), &mut parents);
            let only_worse = 0.95_f64.powi(contestants as i32);
            assert_odds(&parents, &[vec![(1.0 - only_worse) / 2.0; 2], vec![only_worse / 38.0; 38]].concat());
        }
    }
}
