//! The mean number of neutral neighbours among the fittest of a population (van Nimwegen, Crutchfield and Huynen 1999).

use indexmap::IndexMap;
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::lineages::Judge;
use crate::{Job, Letter, Result, Space, UNDEFINED};

/// Neighbours are evaluated together until they have this many letters.
const LETTERS_AT_ONCE: usize = 1 << 18;
/// The gauge forgets what it has measured once those genotypes have this many letters.
const MOST_LETTERS_KEPT: usize = 1 << 24;

pub struct Gauge<'a> {
    space: &'a Space,
    judge: Judge<'a>,
    /// The neutral neighbours of genotypes that were measured. Most of a generation was in the one before.
    known: FxHashMap<Vec<Letter>, usize>,
}

impl<'a> Gauge<'a> {
    pub fn new(space: &'a Space, judge: Judge<'a>) -> Self {
        Self { space, judge, known: FxHashMap::default() }
    }

    /// What a neutral neighbour shares: the code of the phenotype, or on a landscape the fitness. NaN is undefined.
    fn traits(&self, job: &Job, genotypes: &[Letter]) -> Result<Vec<f64>> {
        match self.judge {
            _ if genotypes.is_empty() => Ok(Vec::new()),
            Judge::Landscape(landscape) => landscape.classify_here(job, genotypes),
            Judge::Phenotypes(map, _) => {
                let as_number = |code| if code == UNDEFINED { f64::NAN } else { f64::from(code) };
                Ok(map.classify_here(job, genotypes)?.into_iter().map(as_number).collect())
            }
        }
    }

    fn fitness(&self, traits: &[f64]) -> Result<Vec<f64>> {
        let Judge::Phenotypes(_, fitness) = self.judge else { return Ok(traits.to_vec()) };
        let mut fitness = fitness.cache();
        traits.iter().map(|&code| if code.is_nan() { Ok(f64::NAN) } else { fitness.get(code as u32) }).collect()
    }

    /// Counts the neutral neighbours of these genotypes, each of which comes with its trait.
    fn learn(&mut self, job: &Job, genotypes: &[(&[Letter], f64)]) -> Result<()> {
        let loci = self.space.loci();
        let at_once = LETTERS_AT_ONCE.div_ceil(loci * self.space.mutations().max(1));
        for batch in genotypes.chunks(at_once) {
            job.check()?;
            let neighbours = Vec::from_iter(batch.iter().map(|(genotype, _)| self.space.neighbours(genotype)));
            let mut traits = self.traits(job, &neighbours.concat())?.into_iter();
            for (&(genotype, own), neighbours) in batch.iter().zip(&neighbours) {
                let neutral = traits.by_ref().take(neighbours.len() / loci).filter(|&theirs| theirs == own).count();
                self.known.insert(genotype.to_vec(), neutral);
            }
        }
        Ok(())
    }

    /// The mean over the fittest of `individuals`, which lie one after another. It is NaN if none is defined.
    pub fn measure(&mut self, job: &Job, individuals: &[Letter]) -> Result<f64> {
        let loci = self.space.loci();
        let mut copies = IndexMap::<&[Letter], usize, FxBuildHasher>::default();
        individuals.chunks(loci).for_each(|genotype| *copies.entry(genotype).or_default() += 1);
        let distinct = Vec::from_iter(copies.keys().copied());
        let traits = self.traits(job, &distinct.concat())?;
        let fitness = self.fitness(&traits)?;
        let best = fitness.iter().copied().fold(f64::NAN, f64::max);
        let fittest = Vec::from_iter((0..distinct.len()).filter(|&place| fitness[place] == best));

        if self.known.len() * loci > MOST_LETTERS_KEPT {
            self.known.clear();
        }
        let unknown = fittest.iter().filter(|&&place| !self.known.contains_key(distinct[place]));
        self.learn(job, &Vec::from_iter(unknown.map(|&place| (distinct[place], traits[place]))))?;

        let neutral: usize = fittest.iter().map(|&place| copies[place] * self.known[distinct[place]]).sum();
        let counted: usize = fittest.iter().map(|&place| copies[place]).sum();
        Ok(neutral as f64 / counted as f64)
    }
}
