//! The connected components of every neutral network, with their measures.
//!
//! The flooded part of a phenotype is one node of the union-find, and each dry genotype is another.
//! Dry genotypes are measured one by one. The flooded part is what they leave of the phenotype's totals.

use std::cmp::Reverse;
use std::ops::Range;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use fearless_simd::{Simd, dispatch};

use super::union_find::UnionFind;
use super::{Distributions, Labelled, Transitions, flood};
use crate::bitset::RankedSet;
use crate::error::ensure;
use crate::graph::Cursor;
use crate::lanes::{Cell, ones};
use crate::{Job, Result, memory};

/// By phenotype, then largest first, then by first genotype.
#[derive(Default)]
pub struct Components {
    pub phenotype: Vec<u32>,
    pub size: Vec<u64>,
    /// The sum of the members' neutral neighbours.
    pub neutral: Vec<u64>,
    /// The other phenotypes one mutation from some member.
    pub adjacent: Vec<u32>,
}

pub struct Membership {
    dry: RankedSet,
    phenotypes: usize,
    /// The component of each node.
    components: Vec<u32>,
}

impl Membership {
    #[inline(always)]
    fn node(&self, genotype: usize, phenotype: usize) -> usize {
        self.dry.rank(genotype).map_or(phenotype, |rank| self.phenotypes + rank)
    }

    pub fn component(&self, genotype: usize, phenotype: usize) -> u32 {
        self.components[self.node(genotype, phenotype)]
    }
}

#[inline(always)]
fn link<T: Cell, S: Simd>(simd: S, map: Labelled<T>, nodes: &Membership, forest: &UnionFind, blocks: Range<usize>) {
    let mut cursor = Cursor::new(map.graph);
    for block in blocks {
        let dry = nodes.dry.members.window(map.graph.block_start(block) as isize);
        if dry == 0 {
            continue;
        }
        cursor.seek(block);
        let (own, mut unlinked) = (cursor.load(map.view), 0);
        cursor.for_each(
            #[inline(always)]
            |mutation| {
                // The neutral letters of a locus form a clique, so a link to the next of them is enough.
                if mutation.opens_locus() {
                    unlinked = dry & cursor.fresh;
                }
                let neutral = unlinked & mutation.load(simd, map.view).equal(simd, &own);
                unlinked &= !neutral;
                for lane in ones(neutral) {
                    let node = |genotype| nodes.node(genotype, own[lane].get()) as u32;
                    forest.join(node(cursor.start + lane), node(mutation.neighbour(lane)));
                }
            },
        );
    }
}

struct Record {
    phenotype: u32,
    set: u32,
    size: u64,
    first: u64,
}

/// One record for each set that has genotypes, in the order of `Components`.
fn order<T: Cell>(
    job: &Job,
    map: Labelled<T>,
    nodes: &Membership,
    sets: usize,
    totals: &[(u64, u64)],
) -> Result<Vec<Record>> {
    let blank = |set| Record { phenotype: set, set, size: 0, first: u64::MAX };
    let mut records: Vec<_> = (0..sets as u32).map(blank).collect();
    let mut flooded: Vec<_> = totals.iter().map(|&(size, _)| size).collect();
    for (genotype, &set) in nodes.dry.members.iter().zip(&nodes.components[map.phenotypes..]) {
        job.check()?;
        let (record, phenotype) = (&mut records[set as usize], map.labels[genotype].get());
        record.phenotype = phenotype as u32;
        record.size += 1;
        record.first = record.first.min(genotype as u64);
        flooded[phenotype] -= 1;
    }
    records.iter_mut().zip(&flooded).for_each(|(record, flooded)| record.size += flooded);

    // Only a tie in size needs the first genotype of a flooded part.
    let mut tied = vec![false; map.phenotypes];
    for record in &records[map.phenotypes..] {
        tied[record.phenotype as usize] |= record.size == records[record.phenotype as usize].size;
    }
    let mut wanted = tied.iter().filter(|&&tied| tied).count();
    for (genotype, label) in map.labels.iter().enumerate() {
        if wanted == 0 {
            break;
        }
        if tied.get(label.get()) == Some(&true) && !nodes.dry.members.contains(genotype) {
            let record = &mut records[label.get()];
            record.first = record.first.min(genotype as u64);
            (tied[label.get()], wanted) = (false, wanted - 1);
        }
    }
    records.retain(|record| record.size > 0);
    job.sort(records, map.phenotypes, |record| record.phenotype as usize, |record| (Reverse(record.size), record.first))
}

/// The dry genotypes of each component, and where each component starts among them.
fn group_dry(job: &Job, nodes: &Membership, components: usize) -> Result<(Vec<u32>, Vec<usize>)> {
    let of_dry = &nodes.components[nodes.phenotypes..];
    let mut starts = vec![0_u32; components + 2];
    of_dry.iter().for_each(|&component| starts[component as usize + 2] += 1);
    (1..starts.len()).for_each(|index| starts[index] += starts[index - 1]);
    let mut members = vec![0; of_dry.len()];
    for (genotype, &component) in nodes.dry.members.iter().zip(of_dry) {
        job.check()?;
        let next = &mut starts[component as usize + 1];
        members[*next as usize] = genotype;
        *next += 1;
    }
    starts.pop();
    Ok((starts, members))
}

/// Counts the neighbours of dry genotypes by phenotype, and takes them off the transitions.
struct Ledger<'a> {
    transitions: &'a Transitions,
    /// The transitions that start in flooded genotypes, once all ledgers have settled.
    remaining: &'a [AtomicU64],
    /// By phenotype, with undefined last: the last component that reached it, and unsettled mutations.
    accounts: Vec<(u32, u64)>,
    open: Vec<u32>,
    /// By phenotype. Without a flooded component, nobody needs what remains.
    has_flood: &'a [bool],
}

impl Ledger<'_> {
    /// The neutral mutations and the adjacent phenotypes of `members`.
    fn measure<T: Cell>(
        &mut self,
        job: &Job,
        map: Labelled<T>,
        component: u32,
        own: usize,
        members: &[usize],
    ) -> Result<(u64, u32)> {
        let accounts = self.accounts.as_mut_slice();
        (accounts[own].0, accounts[map.phenotypes].0) = (component, component);
        let (neutral_before, mut adjacent, has_flood) = (accounts[own].1, 0, self.has_flood[own]);
        for &genotype in members {
            job.check()?;
            map.graph.for_each_neighbour(genotype, |neighbour| {
                let other = map.labels[neighbour].get().min(map.phenotypes);
                let (last, mutations) = accounts[other];
                adjacent += u32::from(last != component);
                if has_flood && mutations == 0 {
                    self.open.push(other as u32);
                }
                accounts[other] = (component, mutations + u64::from(has_flood | (other == own)));
            });
        }
        let neutral = accounts[own].1 - neutral_before;
        accounts[own].1 *= u64::from(has_flood);
        Ok((neutral, adjacent))
    }

    fn settle(&mut self, source: usize) {
        let row = self.transitions.row(source);
        let targets = &self.transitions.targets[row.clone()];
        for target in self.open.drain(..) {
            let mutations = std::mem::take(&mut self.accounts[target as usize].1);
            if let Ok(index) = targets.binary_search(&target) {
                self.remaining[row.start + index].fetch_sub(mutations, Relaxed);
            }
        }
    }
}

fn measure<T: Cell>(
    job: &Job,
    map: Labelled<T>,
    nodes: &Membership,
    transitions: &Transitions,
    table: &mut Components,
) -> Result<()> {
    const BATCH: usize = 4096;
    let (starts, members) = group_dry(job, nodes, table.size.len())?;
    let dry = |component: usize| &members[starts[component] as usize..starts[component + 1] as usize];
    let remaining: Vec<_> = transitions.mutations.iter().copied().map(AtomicU64::new).collect();
    let is_flooded = |component: usize| table.size[component] > dry(component).len() as u64;
    let mut has_flood = vec![false; map.phenotypes];
    (0..table.size.len()).for_each(|component| has_flood[table.phenotype[component] as usize] |= is_flooded(component));
    let ledger = || Ledger {
        transitions,
        remaining: &remaining,
        accounts: vec![(u32::MAX, 0); map.phenotypes + 1],
        open: Vec::new(),
        has_flood: &has_flood,
    };
    let batch = BATCH.min(table.size.len() * BATCH / members.len().max(1)).max(1);
    let batches = table.neutral.chunks_mut(batch).zip(table.adjacent.chunks_mut(batch)).enumerate();
    job.fold("components", batches, ledger, |ledger, (index, (neutral, adjacent))| {
        for (offset, component) in (index * batch..).take(neutral.len()).enumerate() {
            let own = table.phenotype[component];
            // A flooded component's dry members stay in `remaining`, with the rest of it.
            if !is_flooded(component) {
                (neutral[offset], adjacent[offset]) =
                    ledger.measure(job, map, component as u32, own as usize, dry(component))?;
            }
            if offset + 1 == neutral.len() || table.phenotype[component + 1] != own {
                ledger.settle(own as usize);
            }
        }
        Ok(())
    })?;
    for component in (0..table.size.len()).filter(|&component| is_flooded(component)) {
        let own = table.phenotype[component];
        for index in transitions.row(own as usize) {
            let mutations = remaining[index].load(Relaxed);
            if transitions.targets[index] == own {
                table.neutral[component] = mutations;
            } else {
                table.adjacent[component] += u32::from(mutations > 0);
            }
        }
    }
    Ok(())
}

/// Numbers the components in no particular order, and counts the numbers, some of which stay unused.
pub fn connect<T: Cell>(job: &Job, map: Labelled<T>, depth: &[T]) -> Result<(Membership, usize)> {
    let dry = RankedSet::new(flood::dry_genotypes(job, map, depth)?);
    let node_count = map.phenotypes + dry.len;
    ensure!(node_count < u32::MAX as usize, "{} genotypes lie in small components, and the limit is 2^32", dry.len);
    memory::reserve("the small components", node_count, 12)?;
    let mut nodes = Membership { dry, phenotypes: map.phenotypes, components: Vec::new() };
    let forest = UnionFind::new(node_count as u32);
    job.for_each("components", map.graph.batches(), |blocks| {
        dispatch!(job.level, simd => link(simd, map, &nodes, &forest, blocks));
        Ok(())
    })?;
    let sets;
    (nodes.components, sets) = forest.into_sets();
    Ok((nodes, sets))
}

pub fn components<T: Cell>(
    job: &Job,
    map: Labelled<T>,
    depth: &[T],
    transitions: &Transitions,
    distributions: &Distributions,
) -> Result<(Components, Membership)> {
    let (mut nodes, sets) = connect(job, map, depth)?;
    memory::reserve("the table of components", sets, 64)?;
    let records = order(job, map, &nodes, sets, &distributions.totals(map.phenotypes))?;
    let mut table =
        Components { neutral: vec![0; records.len()], adjacent: vec![0; records.len()], ..Default::default() };
    let mut component_of_set = vec![0; sets];
    for (component, record) in (0..).zip(records) {
        component_of_set[record.set as usize] = component;
        table.phenotype.push(record.phenotype);
        table.size.push(record.size);
    }
    nodes.components.iter_mut().for_each(|set| *set = component_of_set[*set as usize]);
    measure(job, map, &nodes, transitions, &mut table)?;
    Ok((table, nodes))
}
