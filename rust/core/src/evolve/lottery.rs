//! Drawing parents from classes: first how many come from each class, and then which of its members.

use fearless_simd::{Level, dispatch, prelude::*};
use rand::Rng;

use super::Settings;
use super::classes::Class;
use super::selection::weigh_by_rank;
use super::store::Handle;
use super::variation::{binomial, cuts};
use crate::UNDEFINED;
use crate::runtime::lanes::{LANES, Lanes};
use crate::runtime::random::{Stream, below};
use crate::runtime::streams::Words;

/// A large class is drawn from this many members at a time, which stay in the cache meanwhile.
const MEMBERS_AT_ONCE: usize = 1 << 12;
/// Members are drawn in whole groups, since a loop of fewer rounds ends more predictably. The surplus is dropped.
const GROUP: usize = 16;

/// A list of genotypes, with spare room that is not cleared between uses.
#[derive(Default)]
pub struct Members {
    room: Vec<Handle>,
    len: usize,
}

impl Members {
    #[inline(always)]
    pub fn len(&self) -> usize {
        self.len
    }

    #[inline(always)]
    pub fn handles(&self) -> &[Handle] {
        &self.room[..self.len]
    }

    pub fn handles_mut(&mut self) -> &mut [Handle] {
        &mut self.room[..self.len]
    }

    /// Empties the list, which is next expected to get about `expected` members.
    #[inline(always)]
    pub fn clear(&mut self, expected: usize) {
        self.len = 0;
        // Otherwise each class that was ever large would keep room for a whole population.
        if self.room.len() > 4 * expected + 1024 {
            self.room = Vec::new();
        }
    }

    #[cold]
    fn grow(&mut self, needed: usize) {
        self.room.resize(needed + needed / 8 + GROUP, 0);
    }

    #[inline(always)]
    pub fn push(&mut self, handle: Handle) {
        let len = self.len;
        if len >= self.room.len() {
            self.grow(len + 1);
        }
        self.room[len] = handle;
        self.len = len + 1;
    }

    /// Adds `count` uniform draws from `members`, with replacement.
    #[inline(always)]
    pub fn draw(&mut self, mut members: &[Handle], mut count: usize, words: &mut Words, stream: &mut Stream) {
        if self.len + count + GROUP > self.room.len() {
            self.grow(self.len + count);
        }
        while members.len() > MEMBERS_AT_ONCE {
            let share = binomial(count, MEMBERS_AT_ONCE as f64 / members.len() as f64, stream);
            self.draw_few(&members[..MEMBERS_AT_ONCE], share, words);
            members = &members[MEMBERS_AT_ONCE..];
            count -= share;
        }
        self.draw_few(members, count, words);
    }

    #[inline(always)]
    fn draw_few(&mut self, members: &[Handle], mut count: usize, words: &mut Words) {
        while count > 0 {
            let now = count.min(Words::MOST);
            let drawn = &mut self.room[self.len..][..now.next_multiple_of(GROUP)];
            pick(members, words.take(now), drawn);
            self.len += now;
            count -= now;
        }
    }
}

#[inline(never)]
fn pick(members: &[Handle], words: &[u32], drawn: &mut [Handle]) {
    for (drawn, words) in drawn.as_chunks_mut::<GROUP>().0.iter_mut().zip(words.as_chunks::<GROUP>().0) {
        for (drawn, &word) in drawn.iter_mut().zip(words) {
            *drawn = members[below(word.into(), members.len())];
        }
    }
}

/// The classes that can supply a parent, and their odds.
pub struct Lottery {
    level: Level,
    /// Positions among the classes.
    entrants: Vec<usize>,
    weights: Vec<f64>,
    /// Where the weights cut the range of a random word.
    cuts: Vec<u64>,
    /// What `split` last gave each entrant.
    counts: Vec<usize>,
}

impl Lottery {
    pub fn new(level: Level) -> Self {
        Self { level, entrants: Vec::new(), weights: Vec::new(), cuts: Vec::new(), counts: Vec::new() }
    }

    #[inline(always)]
    pub fn prepare(&mut self, classes: &[Class], alive: &[usize], settings: &Settings) {
        self.entrants.clear();
        self.weights.clear();
        let mut best = f64::NEG_INFINITY;
        for &position in alive.iter().filter(|&&position| classes[position].code != UNDEFINED) {
            self.entrants.push(position);
            best = if classes[position].fitness > best { classes[position].fitness } else { best };
        }
        // Undefined genotypes breed only in a population that has yet to find its first phenotype.
        if self.entrants.is_empty() {
            self.entrants.extend(alive);
            best = 0.0;
        }
        if let Some(contestants) = settings.tournament {
            let describe = |position: usize| (classes[position].fitness, classes[position].members.len());
            weigh_by_rank(&mut self.entrants, describe, contestants, &mut self.weights);
        } else {
            self.weigh_by_fitness(classes, best, settings.log_fitness);
        }
        self.cuts.clear();
        for cut in cuts(&self.weights) {
            self.cuts.push(cut);
        }
        self.counts.resize(self.entrants.len(), 0);
    }

    /// In proportion to fitness, or uniformly where all of it is zero. Weights are relative to the best, so none overflows.
    #[inline(always)]
    fn weigh_by_fitness(&mut self, classes: &[Class], best: f64, log_fitness: bool) {
        for entrant in 0..self.entrants.len() {
            let position = self.entrants[entrant];
            let class = &classes[position];
            let relative_fitness = match log_fitness {
                true => libm::exp(class.fitness - best),
                false if best > 0.0 => class.fitness / best,
                false => 1.0,
            };
            if relative_fitness > 0.0 {
                self.entrants[self.weights.len()] = position;
                self.weights.push(class.members.len() as u32 as f64 * relative_fitness);
            }
        }
        self.entrants.truncate(self.weights.len());
    }

    /// One parent. The top of a random word picks the class, and its bottom the member.
    #[inline(always)]
    pub fn draw_parent(&self, classes: &[Class], stream: &mut Stream) -> Handle {
        let bits = stream.next_u64();
        let entrant = self.cuts.partition_point(|&cut| cut <= bits);
        let members = classes[self.entrants[entrant]].members.handles();
        members[below(bits, members.len())]
    }

    /// Shares `parents` out. It gives the position of each class, and how many of them it supplies.
    #[inline(always)]
    pub fn split<'a>(
        &'a mut self,
        parents: usize,
        words: &mut Words,
        stream: &mut Stream,
    ) -> impl Iterator<Item = (usize, usize)> + use<'a> {
        if self.cuts.is_empty() {
            self.counts[0] = parents;
        } else if parents <= Words::MOST {
            let words = words.take(parents);
            dispatch!(self.level, simd => self.split_by_words(simd, parents, words));
        } else {
            self.split_by_binomials(parents, stream);
        }
        self.entrants.iter().copied().zip(self.counts.iter().copied())
    }

    /// Each parent has a random word, and a class gets those that fall between its cuts.
    #[inline(always)]
    fn split_by_words<S: Simd>(&mut self, simd: S, parents: usize, words: &[u32]) {
        let mut given = 0;
        for (count, cut) in self.counts.iter_mut().zip(&self.cuts) {
            let (cut, mut under) = ((cut >> u32::BITS) as u32, 0);
            for (block, words) in words.as_chunks::<LANES>().0.iter().enumerate() {
                let lanes = Lanes::<u32>::bits(
                    simd,
                    #[inline(always)]
                    |lane| S::u32s::from_slice(simd, &words[lane..][..S::u32s::LEN]).simd_lt(cut),
                );
                // The last block has words to spare.
                let spare = ((block + 1) * LANES).saturating_sub(parents);
                under += (lanes << spare).count_ones() as usize;
            }
            *count = under - given;
            given = under;
        }
        self.counts[self.cuts.len()] = parents - given;
    }

    /// From the last class back, each takes its share of the parents that are left.
    fn split_by_binomials(&mut self, mut parents: usize, stream: &mut Stream) {
        let mut end = u64::MAX;
        for (count, &start) in self.counts[1..].iter_mut().zip(&self.cuts).rev() {
            *count = if start == end { 0 } else { binomial(parents, (end - start) as f64 / end as f64, stream) };
            parents -= *count;
            end = start;
        }
        self.counts[0] = parents;
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::instruction_sets;
    use crate::runtime::random;

    /// Checks the mean and the variance of each count in `rounds` against those of a binomial.
    fn assert_binomial(rounds: &[Vec<usize>], trials: usize, chances: &[f64]) {
        for (place, chance) in chances.iter().enumerate() {
            let (mean, variance) = (trials as f64 * chance, trials as f64 * chance * (1.0 - chance));
            let deviations = Vec::from_iter(rounds.iter().map(|counts| counts[place] as f64 - mean));
            let moment = |power| deviations.iter().map(|value| value.powi(power)).sum::<f64>() / rounds.len() as f64;
            assert!(moment(1).abs() <= 4.0 * (variance / rounds.len() as f64).sqrt(), "{trials} trials, {place}");
            assert!((moment(2) - variance).abs() <= 0.15 * variance, "{trials} trials, {place}");
        }
    }

    #[test]
    fn few_parents_and_many_are_split_as_a_multinomial() {
        let chances = [0.0, 0.2, 0.0, 0.7, 0.1];
        for parents in [0, 1, 64, 215, Words::MOST, Words::MOST + 1] {
            let rounds_on = |(_, level)| {
                let (mut stream, mut words) = (random::stream(1, 0), Words::new(level));
                words.seed(&mut stream);
                let cuts = cuts(&chances).collect();
                let mut lottery = Lottery { entrants: vec![0; 5], cuts, counts: vec![0; 5], ..Lottery::new(level) };
                let mut split =
                    || Vec::from_iter(lottery.split(parents, &mut words, &mut stream).map(|(_, count)| count));
                Vec::from_iter((0..4000).map(|_| split()))
            };
            let found = Vec::from_iter(instruction_sets().into_iter().map(rounds_on));
            assert!(found.iter().all(|rounds| *rounds == found[0]));
            assert_binomial(&found[0], parents, &chances);
        }
    }

    #[test]
    fn each_part_of_a_large_class_is_drawn_in_proportion() {
        let members = Vec::from_iter((0..10_000).map(|member| member / 3000));
        let (mut stream, mut words) = (random::stream(1, 0), Words::new(Level::new()));
        words.seed(&mut stream);
        let mut round = || {
            let (mut drawn, mut counts) = (Members::default(), vec![0; 4]);
            drawn.draw(&members, 3001, &mut words, &mut stream);
            drawn.handles().iter().for_each(|&part| counts[part as usize] += 1);
            counts
        };
        assert_binomial(&Vec::from_iter((0..2000).map(|_| round())), 3001, &[0.3, 0.3, 0.3, 0.1]);
    }
}
