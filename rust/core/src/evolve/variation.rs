//! Mutation and crossover of packed genotypes.

use rand::{Rng, RngExt};
use rand_distr::{Binomial, Distribution};

use crate::runtime::lanes::{LANES, ones};
use crate::runtime::random::{Stream, below};
use crate::runtime::streams::Words;
use crate::space::packing::BitField;
use crate::space::{self, Rules, proposal::unit};
use crate::{Letter, Packing, Space};

/// Cuts the range of a random word in proportion to `weights`. The last part needs no cut.
#[inline(always)]
pub fn cuts(weights: &[f64]) -> impl Iterator<Item = u64> {
    let scale = u64::MAX as f64 / weights.iter().sum::<f64>();
    let mut sum = 0.0;
    weights[..weights.len() - 1].iter().map(move |weight| {
        sum += weight;
        (sum * scale) as u64
    })
}

#[inline(always)]
pub fn binomial(trials: usize, probability: f64, stream: &mut Stream) -> usize {
    Binomial::new(trials as u64, probability.min(1.0)).expect("a probability").sample(stream) as usize
}

/// Binomial weights for the counts from `least` on, outward from the most likely so that none overflows.
fn binomial_weights(trials: usize, chance: f64, least: usize) -> Vec<f64> {
    let mode = (((trials + 1) as f64 * chance) as usize).clamp(least, trials);
    let odds = chance / (1.0 - chance);
    let growth = |count: usize| odds * (trials - count) as f64 / (count + 1) as f64;
    let mut weights = vec![1.0; trials + 1];
    (mode..trials).for_each(|count| weights[count + 1] = weights[count] * growth(count));
    (least..mode).rev().for_each(|count| weights[count] = weights[count + 1] / growth(count));
    weights
}

/// A binomial distribution that is drawn from in every generation, as a table.
pub struct Successes {
    least: usize,
    cuts: Vec<u64>,
}

impl Successes {
    pub fn new(trials: usize, chance: f64) -> Self {
        let weights = binomial_weights(trials, chance, 0);
        let matters = |&weight: &f64| weight > 1e-20;
        let least = weights.iter().position(matters).unwrap_or(0);
        let most = weights.iter().rposition(matters).unwrap_or(0);
        Self { least, cuts: cuts(&weights[least..=most]).collect() }
    }

    #[inline(always)]
    pub fn draw(&self, stream: &mut Stream) -> usize {
        let bits = stream.next_u64();
        self.least + self.cuts.partition_point(|&cut| cut <= bits)
    }
}

/// Each site of a genotype is hit with one probability. The work follows the sites that are.
///
/// A site is a locus with more than one letter or, if the space has shifts, the sequence as a whole. Under plain
/// substitution a hit gives any other letter. Under rules it gives one in proportion to its weight, and only the
/// heaviest letter of a locus changes at every hit: the others do so as much less often as they are lighter.
pub struct Mutation {
    /// The probability that any site of a genotype is hit.
    pub any: f64,
    /// Cuts for 1, 2, ... hits, given that there is one.
    counts: Vec<u64>,
    fields: Vec<BitField>,
    by_rules: Option<ByRules>,
    /// Whether a hit can only flip a bit.
    is_binary: bool,
}

struct ByRules {
    rules: Rules,
    packing: Packing,
    /// The locus of each of `fields`. The site after the last is the shift.
    loci: Vec<usize>,
}

impl Mutation {
    pub fn new(space: &Space, packing: &Packing, rate: f64) -> Self {
        let (loci, fields): (_, Vec<_>) =
            packing.fields.iter().copied().enumerate().filter(|(_, field)| field.radix > 1).unzip();
        let by_rules = space.rules().map(|rules| ByRules { rules: rules.clone(), packing: packing.clone(), loci });
        let is_binary = fields.iter().all(|field| field.radix == 2);
        let mut mutation = Self { any: 0.0, counts: Vec::new(), fields, by_rules, is_binary };
        let sites = mutation.sites();
        if sites > 0 && rate > 0.0 {
            mutation.counts = cuts(&binomial_weights(sites, rate, 1)[1..]).collect();
            mutation.any = -libm::expm1(sites as f64 * libm::log1p(-rate));
        }
        mutation
    }

    fn sites(&self) -> usize {
        self.fields.len() + usize::from(self.by_rules.as_ref().is_some_and(|by_rules| by_rules.rules.shifts))
    }

    /// An order of the sites, for `change` to shuffle.
    pub fn site_order(&self) -> Vec<u32> {
        (0..self.sites() as u32).collect()
    }

    /// Hits at least one site.
    #[inline(always)]
    pub fn change(&self, genotype: &mut [u64], sites: &mut [u32], stream: &mut Stream) {
        let bits = stream.next_u64();
        let is_single = self.counts.first().is_none_or(|&single| bits < single);
        if is_single && self.by_rules.is_none() {
            return change_locus(self.fields[below(bits, self.fields.len())], genotype, stream);
        }
        *stream = self.change_sites_apart(genotype, sites, bits, stream.clone());
    }

    /// As `change`, for genotypes of `words` words that lie one after another.
    #[inline(always)]
    pub fn change_all(
        &self,
        genotypes: &mut [u64],
        words: usize,
        sites: &mut [u32],
        supply: &mut Words,
        stream: &mut Stream,
    ) {
        if self.by_rules.is_some() {
            return genotypes.chunks_exact_mut(words).for_each(|genotype| self.change(genotype, sites, stream));
        }
        for genotypes in genotypes.chunks_mut(words * LANES) {
            let count = genotypes.len() / words;
            let draws = supply.take(count * if self.is_binary { 2 } else { 3 });
            let (for_hits, draws) = draws.split_at(count);
            let several = match self.is_binary {
                true => self.change_once::<true>(genotypes, words, for_hits, draws),
                false => self.change_once::<false>(genotypes, words, for_hits, draws),
            };
            for lane in ones(several) {
                let bits = u64::from(for_hits[lane]) << u32::BITS;
                self.change_sites(&mut genotypes[lane * words..][..words], sites, bits, stream);
            }
        }
    }

    /// Of up to 64 genotypes, changes those that are hit once, and returns the lanes of the others. It has no branch.
    ///
    /// `draws` has a word for the site of each, and then, unless `BINARY`, one for the letter of each.
    #[inline(always)]
    fn change_once<const BINARY: bool>(
        &self,
        genotypes: &mut [u64],
        words: usize,
        for_hits: &[u32],
        draws: &[u32],
    ) -> u64 {
        let single = self.counts.first().copied().unwrap_or(u64::MAX);
        let (fields, (for_sites, for_letters)) = (&self.fields[..], draws.split_at(for_hits.len()));
        let mut several = 0;
        for (lane, (&for_hits, &for_site)) in for_hits.iter().zip(for_sites).enumerate().rev() {
            let is_single = u64::from(for_hits) << u32::BITS < single;
            several = 2 * several + u64::from(!is_single);
            let field = fields[below(for_site.into(), fields.len())];
            let word = &mut genotypes[lane * words + if words == 1 { 0 } else { field.word }];
            let mut flipped = 1;
            if !BINARY {
                let own = *word >> field.shift & field.mask;
                let other = below(for_letters[lane].into(), field.radix as usize - 1) as u64;
                flipped = own ^ (other + u64::from(other >= own));
            }
            *word ^= (flipped * u64::from(is_single)) << field.shift;
        }
        several
    }

    /// It takes the stream by value, so that the caller's can stay in registers.
    #[inline(never)]
    fn change_sites_apart(&self, genotype: &mut [u64], sites: &mut [u32], bits: u64, mut stream: Stream) -> Stream {
        self.change_sites(genotype, sites, bits, &mut stream);
        stream
    }

    /// `bits` decide the number of hits.
    #[inline(always)]
    fn change_sites(&self, genotype: &mut [u64], sites: &mut [u32], bits: u64, stream: &mut Stream) {
        let hits = 1 + self.counts.iter().take_while(|&&cut| cut <= bits).count();
        let mut shifted = false;
        for drawn in 0..hits {
            // A partial shuffle, so that no site is hit twice.
            sites.swap(drawn, drawn + below(stream.next_u64(), sites.len() - drawn));
            let site = sites[drawn] as usize;
            match (self.fields.get(site), &self.by_rules) {
                (Some(&field), None) => change_locus(field, genotype, stream),
                (Some(&field), Some(by_rules)) => {
                    let table = by_rules.rules.at(by_rules.loci[site]);
                    let position = unit(stream.next_u32()) * table.heaviest;
                    if let Some(letter) = table.at(field.get(genotype) as Letter, position) {
                        field.set(genotype, letter.into());
                    }
                }
                (None, _) => shifted = true,
            }
        }
        if let Some(ByRules { rules, packing, .. }) = self.by_rules.as_ref().filter(|_| shifted) {
            let shift = space::Mutation::shift(below(stream.next_u64(), rules.shift_count()));
            packing.edit(genotype, &mut Vec::new(), |letters| shift.apply(letters));
        }
    }
}

#[inline(always)]
fn change_locus(field: BitField, genotype: &mut [u64], stream: &mut Stream) {
    if field.radix == 2 {
        genotype[field.word] ^= 1 << field.shift;
    } else {
        let other = below(stream.next_u64(), field.radix as usize - 1) as u64;
        field.set(genotype, other + u64::from(other >= field.get(genotype)));
    }
}

/// One-point crossover: the child keeps its loci before a random cut, and takes the rest from `mate`.
pub fn cross(packing: &Packing, child: &mut [u64], mate: &[u64], stream: &mut Stream) {
    if packing.fields.len() > 1 {
        let kept = packing.fields[stream.random_range(0..packing.fields.len() as u32 - 1) as usize];
        // Later loci lie in lower words and lower bits.
        child[..kept.word].copy_from_slice(&mate[..kept.word]);
        child[kept.word] ^= (child[kept.word] ^ mate[kept.word]) & ((1 << kept.shift) - 1);
    }
}
