//! The robustness and evolvability of components.
//!
//! Dry genotypes are measured one by one. The flooded part of a phenotype is what they leave of its transitions.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use super::membership::Membership;
use super::{Components, Labelled, Links, Transitions};
use crate::lanes::Cell;
use crate::{Job, Result};

const GENOTYPES_IN_A_TASK: usize = 4096;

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
    /// The phenotypes adjacent to components that go on in another shard.
    crossing: Vec<(u32, u32)>,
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
        let crosses = map.layers.iter().any(|layer| members.iter().any(|&genotype| layer[genotype].get() == own));
        for &genotype in members {
            job.check()?;
            map.for_each_neighbour(genotype, |label| {
                let other = label.get().min(map.phenotypes);
                let (last, mutations) = accounts[other];
                adjacent += u32::from(last != component);
                if crosses && last != component {
                    self.crossing.push((component, other as u32));
                }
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

/// Fills in `neutral` and `adjacent`. In a shard it returns the phenotypes adjacent to components that may leave it.
pub fn measure<T: Cell>(
    job: &Job,
    map: Labelled<T>,
    nodes: &Membership,
    transitions: &Transitions,
    table: &mut Components,
) -> Result<Links> {
    let count = table.size.len();
    (table.neutral, table.adjacent) = (vec![0; count], vec![0; count]);
    let (starts, members) = group_dry(job, nodes, count)?;
    let dry = |component: usize| &members[starts[component] as usize..starts[component + 1] as usize];
    let remaining: Vec<_> = transitions.mutations.iter().copied().map(AtomicU64::new).collect();
    let is_flooded = |component: usize| table.size[component] > dry(component).len() as u64;
    let mut has_flood = vec![false; map.phenotypes];
    (0..count).for_each(|component| has_flood[table.phenotype[component] as usize] |= is_flooded(component));
    let ledger = || Ledger {
        transitions,
        remaining: &remaining,
        accounts: vec![(u32::MAX, 0); map.phenotypes + 1],
        open: Vec::new(),
        has_flood: &has_flood,
        crossing: Vec::new(),
    };
    let batch = (count * GENOTYPES_IN_A_TASK / members.len().max(1)).clamp(1, GENOTYPES_IN_A_TASK);
    let batches = table.neutral.chunks_mut(batch).zip(table.adjacent.chunks_mut(batch)).enumerate();
    let ledgers = job.fold("components", batches, ledger, |ledger, (index, (neutral, adjacent))| {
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
    let mut crossing: Vec<_> = ledgers.into_iter().flat_map(|ledger| ledger.crossing).collect();
    for component in (0..count).filter(|&component| is_flooded(component)) {
        let own = table.phenotype[component];
        for index in transitions.row(own as usize) {
            let (target, mutations) = (transitions.targets[index], remaining[index].load(Relaxed));
            if target == own {
                table.neutral[component] = mutations;
            } else if mutations > 0 {
                table.adjacent[component] += 1;
                crossing.extend((!map.layers.is_empty()).then_some((component as u32, target)));
            }
        }
    }
    Ok(crossing.into_iter().collect())
}
