//! Random walks and hill climbs. A step is one proposed neighbour; undefined mutants are rejected.

mod columns;
mod exact;
mod goal;
mod lockstep;
mod lookup;
mod neutral;
mod paths;
mod places;
mod ranks;
mod reader;
mod trajectories;
mod trap;

pub use exact::{Climbs, exact_climbs, exact_waiting_times};
use fearless_simd::dispatch;
use goal::Judge;
pub use goal::{FitnessGoal, Goal, Height, Heights, PhenotypeGoal, Reading, fitness_at, height_of};
use lockstep::Lockstep;
use lookup::{Lookup, Marks};
pub use neutral::{Visits, neutral_walks, neutral_walks_from};
pub use paths::{Path, most_common};
use reader::{Batches, Reader};
pub use trajectories::Trajectories;

use crate::runtime::error::ensure;
use crate::runtime::memory;
use crate::{Job, Letter, Map, Result, Space};

/// In place of the steps of a walk that ran out of them.
pub const UNFINISHED: i64 = -1;
/// In place of the steps of a walk that can never arrive.
pub const STUCK: i64 = -2;

/// Where walks start: walk n at genotype n, going round if there are fewer genotypes than walks.
pub struct Source<'a, R> {
    pub letters: &'a [Letter],
    pub readings: &'a [R],
    pub seed: u64,
}

pub struct Target<'a, G> {
    pub goal: G,
    pub seed: u64,
    /// For each source, whether to walk from it.
    pub sources: &'a [bool],
}

pub struct Plan<'a, R> {
    map: &'a dyn Map<R>,
    space: &'a Space,
    sources: Vec<Source<'a, R>>,
    first_walk: usize,
    walks: usize,
    max_steps: u64,
    /// Paths through more phenotypes than this are not kept.
    longest_path: usize,
    /// The walks with a number below this keep their trajectories.
    traced: usize,
    mutations: u16,
}

/// The genotypes at which walks were stuck. A genotype may have several rows.
#[derive(Default)]
pub struct Stuck<R> {
    pub source: Vec<u32>,
    pub reading: Vec<R>,
    pub letters: Vec<Letter>,
    pub walks: Vec<u64>,
}

/// What the walks to one target came to.
pub struct Outcome<R> {
    /// The steps of every walk, source by source.
    pub steps: Vec<i64>,
    pub paths: Vec<Path<R>>,
    pub stuck: Stuck<R>,
    pub trajectories: Trajectories<R>,
}

impl<'a, R: Reading> Plan<'a, R> {
    /// Plans the walks with the numbers `walks` from each source. A walk's course depends on its number alone.
    pub fn new(
        map: &'a dyn Map<R>,
        space: &'a Space,
        sources: Vec<Source<'a, R>>,
        walks: std::ops::Range<usize>,
        max_steps: u64,
        longest_path: usize,
    ) -> Result<Self> {
        space.check_same_loci(map.space())?;
        let mutations = space.mutations();
        ensure!(mutations <= u16::MAX.into(), "walks allow 65,535 point mutations of a genotype, not {mutations}");
        ensure!(!walks.is_empty() && max_steps > 0 && longest_path > 0, "walks, steps and paths cannot be empty");
        for Source { letters, readings, .. } in &sources {
            space.check(letters)?;
            ensure!(!letters.is_empty() && letters.len() == readings.len() * space.loci(), "a source needs genotypes");
            ensure!(!readings.contains(&R::NONE), "a walk cannot start at an undefined genotype");
        }
        // Where nothing can mutate, the one choice falls on no locus.
        let mutations = mutations.max(1) as u16;
        Ok(Self {
            map,
            space,
            sources,
            first_walk: walks.start,
            walks: walks.len(),
            max_steps,
            longest_path,
            traced: 0,
            mutations,
        })
    }

    /// Keeps the trajectories of the walks with a number below `walks`. That changes no walk's course.
    pub fn tracing(self, walks: usize) -> Self {
        Self { traced: walks, ..self }
    }

    /// The source of a walk that is numbered through all sources, and its number among those from that source.
    #[inline(always)]
    fn source_and_number(&self, walk: usize) -> (usize, usize) {
        (walk / self.walks, self.first_walk + walk % self.walks)
    }

    /// Walks with lanes that are wide enough for any map.
    fn walk_in_batches<G: Judge<R, Reading = R>>(
        &self,
        job: &Job,
        target: &Target<G>,
        kept: usize,
    ) -> Result<Outcome<R>> {
        let classify = |job: &Job, letters: &[_], wanted: &[_], readings: &mut [_]| {
            self.map.classify_lanes(job, letters, wanted, readings)
        };
        self.walk_with(job, target, Batches::new(&classify, self.map.batch(), true), kept)
    }

    fn walk_with<Read: Reader, G: Judge<Read::Cell, Reading = R>>(
        &self,
        job: &Job,
        target: &Target<G>,
        reader: Read,
        kept: usize,
    ) -> Result<Outcome<R>> {
        ensure!(target.sources.len() == self.sources.len(), "a target needs a flag for each source");
        let total = self.sources.len().saturating_mul(self.walks);
        memory::check_fits("the waiting times", total, size_of::<i64>())?;
        let mut steps = vec![0; total];
        // Lanes idle while the last walks of a share end, so shares are as large as keeps all threads busy.
        let share = total.div_ceil(job.threads() * total.div_ceil(job.threads() << 15).max(1)).max(64);
        let mut shares = job.map("walks", steps.chunks_mut(share).enumerate(), |(index, steps)| {
            let lockstep = Lockstep::new(self, target, reader.clone(), index * share, steps);
            let mut records = dispatch!(job.level, simd => lockstep.run(simd, job))?;
            records.paths.close();
            Ok(records)
        })?;
        let (mut stuck, mut trajectories) = (Stuck::default(), Trajectories::new());
        for share in &mut shares {
            share.places.list(&mut stuck);
            trajectories.append(&mut share.trajectories);
        }
        let paths = job.map("paths", 0..self.sources.len(), |source| {
            let shares = &shares[source * self.walks / share..((source + 1) * self.walks).div_ceil(share)];
            Ok(most_common(source, shares.iter().flat_map(|share| share.paths.of_source(source)), kept))
        })?;
        Ok(Outcome { steps, paths: paths.into_iter().flatten().collect(), stuck, trajectories })
    }
}

impl Plan<'_, u32> {
    /// Of the paths from each source, the `kept` most common come back.
    ///
    /// Lanes are bytes where the mutations, the letters and the codes all fit in one. No result depends on that.
    pub fn walk_to(&self, job: &Job, target: &Target<PhenotypeGoal>, kept: usize) -> Result<Outcome<u32>> {
        let (Ok(_), Ok(code)) = (u8::try_from(self.mutations), u8::try_from(target.goal.code)) else {
            return self.walk_in_batches(job, target, kept);
        };
        if self.space.radices().iter().any(|&radix| radix > 1 << u8::BITS) {
            return self.walk_in_batches(job, target, kept);
        }
        if let Some(lookup) = self.map.as_table().and_then(Lookup::new) {
            // A climb needs the phenotype of every proposal.
            let marks = if target.goal.climbs() { None } else { Marks::new(job, &lookup, code)? };
            return self.walk_with(job, target, lookup.with_marks(marks.as_ref()), kept);
        }
        let Some(map) = self.map.in_bytes() else { return self.walk_in_batches(job, target, kept) };
        let classify = |job: &Job, letters: &[_], _: &[_], codes: &mut [_]| {
            map.classify(job, letters, codes);
            Ok(())
        };
        self.walk_with(job, target, Batches::new(&classify, self.map.batch(), false), kept)
    }
}

impl Plan<'_, Height> {
    /// As for phenotypes.
    pub fn walk_to(&self, job: &Job, target: &Target<FitnessGoal>, kept: usize) -> Result<Outcome<Height>> {
        self.walk_in_batches(job, target, kept)
    }
}
