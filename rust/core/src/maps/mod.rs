//! What a simulation asks of a map.

pub mod bits;
mod boolean;
mod draw;
pub mod integers;
pub mod lgp;
pub mod model;
pub mod models;
mod rows;
pub(crate) mod table;

use std::borrow::Cow;
use std::sync::{Mutex, PoisonError};

use crate::runtime::error::ensure;
use crate::runtime::lanes::{LANES, Lanes, ones};
use crate::runtime::memory;
use crate::{Job, Letter, Packing, Result, Space, Table, UNDEFINED};

/// Gives genotypes the codes of their phenotypes, or `UNDEFINED`.
///
/// A `Map<f64>` is a [`Landscape`](crate::landscape::Landscape): in place of a code it gives a fitness.
pub trait Map<Value: Copy + Default + Send = u32>: Sync {
    fn space(&self) -> &Space;

    /// `letters` has one column for each locus, for each block of `codes` in turn.
    fn classify(&self, job: &Job, letters: &[Lanes<Letter>], codes: &mut [Lanes<Value>]) -> Result<()>;

    /// The same, where only the `wanted` lanes of each block matter.
    fn classify_lanes(
        &self,
        job: &Job,
        letters: &[Lanes<Letter>],
        _wanted: &[u64],
        codes: &mut [Lanes<Value>],
    ) -> Result<()> {
        self.classify(job, letters, codes)
    }

    /// The codes of genotypes that lie one after another.
    fn classify_rows(&self, job: &Job, genotypes: &[Letter]) -> Result<Vec<Value>> {
        self.space().check(genotypes)?;
        let batches = genotypes.chunks(self.space().loci() * LANES * 64);
        let parts = job.map("phenotypes", batches, |genotypes| self.classify_here(job, genotypes))?;
        memory::joined("the phenotypes of these genotypes", parts)
    }

    /// The same for a few valid genotypes, on the calling thread.
    fn classify_here(&self, job: &Job, genotypes: &[Letter]) -> Result<Vec<Value>> {
        let loci = self.space().loci();
        let mut codes = vec![Lanes::splat(Value::default()); genotypes.len().div_ceil(loci * LANES)];
        memory::check_fits("the letters of these genotypes", codes.len() * loci, size_of::<Lanes<Letter>>())?;
        let mut columns = vec![Lanes::splat(0); codes.len() * loci];
        columns
            .chunks_mut(loci)
            .zip(genotypes.chunks(loci * LANES))
            .for_each(|(columns, rows)| transpose(rows, columns));
        self.classify(job, &columns, &mut codes)?;
        Ok(codes.iter().flat_map(|block| block.0).take(genotypes.len() / loci).collect())
    }

    /// The codes of packed genotypes that lie one after another.
    fn classify_packed(&self, job: &Job, packing: &Packing, genotypes: &[u64], codes: &mut [Value]) -> Result<()> {
        classify_unpacked(self, job, packing, genotypes, codes)
    }

    /// Whether `classify_packed` spells out every genotype, and so gains from [`Packing::of_whole_letters`].
    fn reads_letters(&self) -> bool {
        false
    }

    /// The blocks to classify in one call, to spread its fixed cost.
    fn batch(&self) -> usize {
        4
    }

    /// The same map for lanes of bytes, if it has such a form.
    fn in_bytes(&self) -> Option<&dyn ByteMap> {
        None
    }

    /// The table, if the map is one.
    fn as_table(&self) -> Option<&Table> {
        None
    }
}

/// A map whose letters and codes fit in bytes, and in which every genotype is defined. So 255 is a code too.
pub trait ByteMap: Sync {
    /// As [`Map::classify`].
    fn classify(&self, job: &Job, letters: &[Lanes<u8>], codes: &mut [Lanes<u8>]);
}

/// Classifies packed genotypes by their letters, a block at a time.
fn classify_unpacked<Value: Copy + Default + Send>(
    map: &(impl Map<Value> + ?Sized),
    job: &Job,
    packing: &Packing,
    genotypes: &[u64],
    codes: &mut [Value],
) -> Result<()> {
    let mut columns = vec![Lanes::splat(0); packing.fields.len()];
    for (genotypes, codes) in genotypes.chunks(LANES * packing.words).zip(codes.chunks_mut(LANES)) {
        for (column, field) in columns.iter_mut().zip(&packing.fields) {
            let letters = genotypes.chunks_exact(packing.words).map(|genotype| field.get(genotype) as Letter);
            column.iter_mut().zip(letters).for_each(|(lane, letter)| *lane = letter);
        }
        let mut block = [Lanes::splat(Value::default())];
        map.classify(job, &columns, &mut block)?;
        codes.copy_from_slice(&block[0][..codes.len()]);
    }
    Ok(())
}

/// Puts up to 64 genotypes that lie one after another into the lanes of one column for each locus.
pub(crate) fn transpose(rows: &[Letter], columns: &mut [Lanes<Letter>]) {
    for (lane, row) in rows.chunks(columns.len()).enumerate() {
        columns.iter_mut().zip(row).for_each(|(column, &letter)| column[lane] = letter);
    }
}

/// A map that is computed elsewhere, from genotypes that lie one after another.
pub struct External<F> {
    pub space: Space,
    /// The blocks of 64 genotypes that a walk hands it in one call.
    pub blocks: usize,
    pub function: F,
}

impl<Value: Copy + Default + Send, F: Fn(&Job, Vec<Letter>) -> Result<Vec<Value>> + Sync> Map<Value> for External<F> {
    fn space(&self) -> &Space {
        &self.space
    }

    fn classify(&self, job: &Job, letters: &[Lanes<Letter>], codes: &mut [Lanes<Value>]) -> Result<()> {
        self.classify_lanes(job, letters, &vec![u64::MAX; codes.len()], codes)
    }

    fn classify_lanes(
        &self,
        job: &Job,
        letters: &[Lanes<Letter>],
        wanted: &[u64],
        codes: &mut [Lanes<Value>],
    ) -> Result<()> {
        let loci = self.space.loci();
        let count: u32 = wanted.iter().map(|lanes| lanes.count_ones()).sum();
        let mut rows = Vec::with_capacity(count as usize * loci);
        for (columns, &lanes) in letters.chunks(loci).zip(wanted) {
            ones(lanes).for_each(|lane| rows.extend(columns.iter().map(|column| column[lane])));
        }
        let mut found = (self.function)(job, rows)?.into_iter();
        for (codes, &lanes) in codes.iter_mut().zip(wanted) {
            ones(lanes).zip(&mut found).for_each(|(lane, code)| codes[lane] = code);
        }
        Ok(())
    }

    fn classify_packed(&self, job: &Job, packing: &Packing, genotypes: &[u64], codes: &mut [Value]) -> Result<()> {
        let found = (self.function)(job, packing.unpack_all(genotypes))?;
        codes.iter_mut().zip(found).for_each(|(code, found)| *code = found);
        Ok(())
    }

    fn classify_here(&self, job: &Job, genotypes: &[Letter]) -> Result<Vec<Value>> {
        (self.function)(job, genotypes.to_vec())
    }

    fn reads_letters(&self) -> bool {
        true
    }

    fn batch(&self) -> usize {
        self.blocks
    }
}

/// The fitness of each phenotype, higher being better. What is not given is asked for when a phenotype is first met,
/// since a map may have more phenotypes than could be listed.
pub struct Fitness<'a> {
    ask: &'a (dyn Fn(u32) -> Result<f64> + Sync),
    /// By code. NaN, or too short, where it is not given.
    given: &'a [f64],
    known: Mutex<Vec<f64>>,
}

impl<'a> Fitness<'a> {
    pub fn new(ask: &'a (dyn Fn(u32) -> Result<f64> + Sync), given: &'a [f64]) -> Self {
        Self { ask, given, known: Mutex::default() }
    }

    /// For a whole batch, with one look at what all threads know.
    pub fn of_codes(&self, codes: &[u32], undefined: f64) -> Result<Vec<f64>> {
        let mut known = self.known.lock().unwrap_or_else(PoisonError::into_inner);
        let value = |&code: &u32| if code == UNDEFINED { Ok(undefined) } else { self.learnt(&mut known, code) };
        codes.iter().map(value).collect()
    }

    #[inline(always)]
    fn learnt(&self, known: &mut Vec<f64>, code: u32) -> Result<f64> {
        let index = code as usize;
        if known.get(index).is_none_or(|value| value.is_nan()) {
            known.resize(known.len().max(index + 1), f64::NAN);
            known[index] = (self.ask)(code)?;
            ensure!(!known[index].is_nan(), "a fitness must be a number");
        }
        Ok(known[index])
    }

    pub(crate) fn cache(&self) -> FitnessCache<'_> {
        FitnessCache { shared: self, values: Cow::Borrowed(self.given) }
    }
}

/// One thread's copy of the values that it has needed. NaN stands for the others.
#[derive(Clone)]
pub(crate) struct FitnessCache<'a> {
    shared: &'a Fitness<'a>,
    values: Cow<'a, [f64]>,
}

impl FitnessCache<'_> {
    #[inline(always)]
    fn peek(&self, code: u32) -> f64 {
        self.values.get(code as usize).copied().unwrap_or(f64::NAN)
    }

    #[inline(always)]
    pub fn get(&mut self, code: u32) -> Result<f64> {
        let value = self.peek(code);
        if value.is_nan() { self.fetch(code) } else { Ok(value) }
    }

    #[cold]
    fn fetch(&mut self, code: u32) -> Result<f64> {
        let mut known = self.shared.known.lock().unwrap_or_else(PoisonError::into_inner);
        let (value, values) = (self.shared.learnt(&mut known, code)?, self.values.to_mut());
        values.resize(values.len().max(code as usize + 1), f64::NAN);
        values[code as usize] = value;
        Ok(value)
    }
}
