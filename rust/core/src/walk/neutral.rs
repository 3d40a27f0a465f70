//! Walks that stay within one phenotype (Hu et al. 2012, section 3.2.1).

use rand::RngExt;
use rustc_hash::FxHashMap;

use crate::graph::Graph;
use crate::maps::table::with_cells;
use crate::runtime::error::ensure;
use crate::runtime::lanes::Cell;
use crate::runtime::{memory, random};
use crate::{Job, Letter, Map, Result, Space, Table};

/// For each number of neutral neighbours and of all neighbours that walks met: how often they came to such a
/// genotype, and the steps that they took there.
#[derive(Default)]
pub struct Visits {
    pub neutral: Vec<u32>,
    pub neighbours: Vec<u32>,
    pub visits: Vec<u64>,
    pub steps: Vec<u64>,
}

#[derive(Default)]
struct Stays {
    visits: u64,
    steps: u64,
}

type StaysByKind = FxHashMap<(u32, u32), Stays>;

trait Walker {
    /// Finds the neutral neighbours of its genotype, and counts those and all neighbours.
    fn look(&mut self, job: &Job) -> Result<(usize, usize)>;
    /// Moves to one of the neutral neighbours that it found.
    fn go(&mut self, neutral: usize);
}

struct OnTable<'a, T> {
    graph: &'a Graph,
    labels: &'a [T],
    genotype: usize,
    neutral: Vec<usize>,
}

impl<T: Cell> Walker for OnTable<'_, T> {
    fn look(&mut self, _: &Job) -> Result<(usize, usize)> {
        let (labels, neutral, mut count) = (self.labels, self.neutral.as_mut_slice(), 0);
        let own = labels[self.genotype];
        // Each neighbour is written down, and kept only if it is neutral.
        self.graph.for_each_neighbour(self.genotype, |neighbour| {
            neutral[count] = neighbour;
            count += usize::from(labels[neighbour] == own);
        });
        Ok((count, self.graph.degree(self.genotype)))
    }

    fn go(&mut self, neutral: usize) {
        self.genotype = self.neutral[neutral];
    }
}

struct OnMap<'a> {
    map: &'a dyn Map,
    space: &'a Space,
    code: u32,
    genotype: Vec<Letter>,
    neutral: Vec<Letter>,
}

impl Walker for OnMap<'_> {
    fn look(&mut self, job: &Job) -> Result<(usize, usize)> {
        let (neighbours, loci) = (self.space.neighbours(&self.genotype), self.space.loci());
        let codes = self.map.classify_here(job, &neighbours)?;
        let alike = neighbours.chunks(loci).zip(&codes).filter(|&(_, &code)| code == self.code);
        self.neutral.clear();
        alike.for_each(|(neighbour, _)| self.neutral.extend_from_slice(neighbour));
        Ok((self.neutral.len() / loci, codes.len()))
    }

    fn go(&mut self, neutral: usize) {
        let loci = self.space.loci();
        self.genotype.copy_from_slice(&self.neutral[neutral * loci..][..loci]);
    }
}

fn walk(
    job: &Job,
    mut walker: impl Walker,
    mut left: u64,
    mut stream: random::Stream,
    stays: &mut StaysByKind,
) -> Result<()> {
    while left > 0 {
        job.check()?;
        let (neutral_count, neighbours) = walker.look(job)?;
        let neighbours = neighbours as u32;
        let mut stayed = if neutral_count == 0 { left } else { 0 };
        while stayed < left {
            stayed += 1;
            let proposal = stream.random_range(0..neighbours) as usize;
            if proposal < neutral_count {
                walker.go(proposal);
                break;
            }
        }
        let kind = stays.entry((neutral_count as u32, neighbours)).or_default();
        kind.visits += 1;
        kind.steps += stayed;
        left -= stayed;
    }
    Ok(())
}

pub fn neutral_walks(job: &Job, table: &Table, phenotype: u32, walks: usize, steps: u64, seed: u64) -> Result<Visits> {
    ensure!(!table.graph.space.has_rates(), "neutral walks need all neighbours to be equally likely");
    let starts = table.sample(job, phenotype, walks, seed)?.into_iter().enumerate();
    let shares = job.fold("neutral walks", starts, StaysByKind::default, |stays, (number, start)| {
        let (graph, neutral) = (&table.graph, vec![0; table.graph.max_degree() + 1]);
        with_cells!(&table.cells, labels => {
            let walker = OnTable { graph, labels, genotype: start as usize, neutral };
            walk(job, walker, steps, random::stream(!seed, number as u64), stays)
        })
    })?;
    Ok(visits(shares))
}

/// The same on any map, with all walks from one genotype, which is defined.
pub fn neutral_walks_from(
    job: &Job,
    map: &dyn Map,
    space: &Space,
    start: &[Letter],
    (walks, steps): (usize, u64),
    seed: u64,
) -> Result<Visits> {
    ensure!(!space.has_rates(), "neutral walks need all neighbours to be equally likely");
    space.check_same_loci(map.space())?;
    ensure!(start.len() == space.loci(), "the walks need one start");
    memory::check_fits("the neighbours of a genotype", job.threads() * space.mutations(), 8 * space.loci())?;
    let code = map.classify_rows(job, start)?[0];
    let shares = job.fold("neutral walks", 0..walks, StaysByKind::default, |stays, number| {
        let walker = OnMap { map, space, code, genotype: start.to_vec(), neutral: Vec::new() };
        walk(&job.on_this_thread(), walker, steps, random::stream(!seed, number as u64), stays)
    })?;
    Ok(visits(shares))
}

fn visits(shares: Vec<StaysByKind>) -> Visits {
    // Each thread has rows of its own, which the caller adds up.
    let mut rows = Visits::default();
    for ((neutral, neighbours), Stays { visits, steps }) in shares.into_iter().flatten() {
        rows.neutral.push(neutral);
        rows.neighbours.push(neighbours);
        rows.visits.push(visits);
        rows.steps.push(steps);
    }
    rows
}
