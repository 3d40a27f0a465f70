//! Weak mutation: a population is one genotype, until a mutant fixes and takes its place. Fitness is taken as a logarithm.

use super::terrain::{NOWHERE, Terrain, Toward};
use crate::runtime::job::ranges;
use crate::runtime::memory;
use crate::{Job, Result};

const WHAT: &str = "the chain of substitutions";
/// Rounding may leave this much between two sums of the logarithms of rates that should agree.
const ROUNDING: f64 = 1e-9;

/// The logarithm of (1 − e^(−2s)) / (1 − e^(−2Ns)), the chance that a mutant fixes (Kimura 1962).
fn log_fixation(gain: f64, population: f64) -> f64 {
    if gain == 0.0 {
        return -libm::log(population);
    }
    // A loss fixes e^(2(N − 1)s) times as often as the same gain, which keeps the quotient from overflowing.
    let as_a_gain = libm::expm1(-2.0 * gain.abs()) / libm::expm1(-2.0 * population * gain.abs());
    libm::log(as_a_gain) + 2.0 * (population - 1.0) * gain.min(0.0)
}

/// By place, in compressed rows: the logarithm of the pace at which each neighbour arises and fixes.
pub struct Substitutions {
    pub row_starts: Vec<u64>,
    pub targets: Vec<u32>,
    pub log_paces: Vec<f64>,
}

/// By place, what mutation alone would settle at.
pub struct Balance {
    /// The first place of its piece.
    pub piece: Vec<u32>,
    /// The logarithm of its share, but for a constant of each piece.
    pub log_share: Vec<f64>,
    /// Without that, some cycle of mutations is likelier one way round than the other, and the shares mean nothing.
    pub is_reversible: bool,
}

impl Terrain<'_> {
    pub fn substitutions(self, job: &Job, population: f64) -> Result<Substitutions> {
        let tasks = || ranges(self.len(), self.places_in_a_task());
        let mut row_starts = memory::zeroed::<u64>(WHAT, self.len() + 1)?;
        job.for_each(
            "substitutions",
            tasks().zip(row_starts[1..].chunks_mut(self.places_in_a_task())),
            |(places, lengths)| {
                for (place, length) in places.zip(lengths) {
                    self.for_each_neighbour(place, |neighbour| *length += u64::from(neighbour != NOWHERE));
                }
                Ok(())
            },
        )?;
        (0..self.len()).for_each(|place| row_starts[place + 1] += row_starts[place]);

        let len = row_starts[self.len()] as usize;
        // The caller needs room for one more column.
        memory::check_fits(WHAT, len, 24)?;
        let (mut targets, mut log_paces) = (memory::zeroed(WHAT, len)?, memory::zeroed(WHAT, len)?);
        let (mut later_targets, mut later_paces) = (targets.as_mut_slice(), log_paces.as_mut_slice());
        let with_room = tasks().map(|places| {
            let len = (row_starts[places.end] - row_starts[places.start]) as usize;
            (places, later_targets.split_off_mut(..len).zip(later_paces.split_off_mut(..len)).unwrap_or_default())
        });
        job.for_each("substitutions", with_room, |(places, (targets, log_paces))| {
            let (lists, mut room) = (self.lists(places.clone(), Toward::All), targets.iter_mut().zip(log_paces));
            for (row, place) in places.enumerate() {
                let neighbours = lists.get(row);
                for ((index, &neighbour), (target, log_pace)) in neighbours.places.iter().enumerate().zip(&mut room) {
                    let gain = self.order.fitness[neighbour as usize] - self.order.fitness[place];
                    *target = neighbour;
                    *log_pace = libm::log(neighbours.rate(index)) + log_fixation(gain, population);
                }
            }
            Ok(())
        })?;
        Ok(Substitutions { row_starts, targets, log_paces })
    }

    /// Carries the shares along a spanning tree of each piece, and tests them on all other mutations.
    pub fn balance(self, job: &Job) -> Result<Balance> {
        let (mut piece, mut log_share) = (vec![NOWHERE; self.len()], memory::zeroed::<f64>(WHAT, self.len())?);
        let (mut rates, mut is_reversible) = (self.graph.rates(), true);
        let mut unvisited = std::collections::VecDeque::new();
        for first in 0..self.len() {
            if piece[first] == NOWHERE {
                piece[first] = first as u32;
                unvisited.push_back(first);
            }
            while let Some(place) = unvisited.pop_front() {
                job.check()?;
                self.for_each_neighbour(place, |neighbour| {
                    let Some(their_piece) = piece.get_mut(neighbour as usize) else { return };
                    let (own, other) = (self.genotype(place), neighbour as usize);
                    let bias = rates.as_mut().map_or(0.0, |rates| {
                        libm::log(rates.between(own, self.genotype(other)) / rates.between(self.genotype(other), own))
                    });
                    if *their_piece == NOWHERE {
                        *their_piece = first as u32;
                        log_share[other] = log_share[place] + bias;
                        unvisited.push_back(other);
                    } else if rates.is_some() {
                        is_reversible &= (log_share[place] + bias - log_share[other]).abs() <= ROUNDING;
                    }
                });
            }
        }
        Ok(Balance { piece, log_share, is_reversible })
    }
}
