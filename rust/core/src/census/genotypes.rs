//! Questions about single genotypes, answered on demand.

use std::ops::Range;

use fearless_simd::{Simd, dispatch};

use super::arrangement::Arrangement;
use super::neighbourhood::Neighbourhood;
use super::{Details, Labelled};
use crate::graph::Cursor;
use crate::maps::table::with_cells;
use crate::runtime::error::ensure;
use crate::runtime::lanes::{Cell, Lanes, ones};
use crate::runtime::memory;
use crate::{Job, Result, Table};

/// The genotypes of one phenotype, in ascending order.
#[derive(Default)]
pub struct Genotypes {
    pub index: Vec<u64>,
    pub neutral: Vec<u32>,
    pub adjacent: Vec<u32>,
    pub coreness: Vec<u32>,
    pub component: Vec<u32>,
    /// It is empty unless the number of neighbours varies.
    pub neighbours: Vec<u32>,
}

#[inline(always)]
fn measure_blocks<T: Cell, S: Simd>(simd: S, map: Labelled<T>, phenotype: usize, blocks: Range<usize>) -> Genotypes {
    let (mut cursor, mut neighbourhood) = (Cursor::new(map.graph), Neighbourhood::new(map));
    let mut found = Genotypes::default();
    for block in blocks {
        let wanted =
            Lanes::load(&map.labels[map.graph.block_start(block)..]).equal(simd, &Lanes::splat(T::of(phenotype)));
        if wanted == 0 {
            continue;
        }
        cursor.seek(block);
        let counts = neighbourhood.measure(simd, &cursor, wanted, &Lanes::splat(T::of(0)), |_| ());
        for lane in ones(wanted & cursor.fresh) {
            found.index.push((cursor.start() + lane) as u64);
            found.neutral.push(counts.neutral[lane].get() as u32);
            found.adjacent.push(counts.adjacent[lane].get() as u32);
        }
    }
    found
}

impl Details {
    /// `table` is the one that this census was taken of.
    pub fn genotypes(&self, job: &Job, table: &Table, phenotype: u32) -> Result<Genotypes> {
        table.check_phenotype(phenotype)?;
        let phenotype = phenotype as usize;
        let graph = self.arrangement.as_ref().map_or(&table.graph, |arrangement| &arrangement.graph);
        let arranged = self.arrangement.as_ref().map(Arrangement::arranged);
        let parts = job.map("genotypes", table.graph.batches(), |blocks| {
            let mut part = with_cells!(&table.cells, labels => {
                dispatch!(job.level, simd => measure_blocks(simd, Labelled::new(table, labels), phenotype, blocks))
            });
            let members = part.index.iter().map(|&genotype| genotype as usize);
            let places =
                Vec::from_iter(members.clone().map(|member| arranged.as_ref().map_or(member, |place| place(member))));
            part.coreness =
                with_cells!(&self.coreness, cores => places.iter().map(|&place| cores[place].get() as u32).collect());
            if table.graph.space.degree_varies() {
                part.neighbours = members.map(|member| table.graph.degree(member) as u32).collect();
            }
            part.component = places.iter().map(|&place| self.membership.component(graph, place, phenotype)).collect();
            Ok(part)
        })?;
        memory::check_fits("these genotypes", parts.iter().map(|part| part.index.len()).sum(), 48)?;
        let mut all = Genotypes::default();
        for part in parts {
            job.check()?;
            all.index.extend(part.index);
            all.neutral.extend(part.neutral);
            all.adjacent.extend(part.adjacent);
            all.coreness.extend(part.coreness);
            all.component.extend(part.component);
            all.neighbours.extend(part.neighbours);
        }
        Ok(all)
    }
}

fn unshared<T: Cell>(map: Labelled<T>, first: &[u64], second: &[u64]) -> Vec<u32> {
    let mut sets = [Vec::new(), Vec::new()];
    let difference = |(&one, &other): (&u64, &u64)| {
        for (set, genotype) in sets.iter_mut().zip([one as usize, other as usize]) {
            set.clear();
            map.graph.for_each_neighbour(genotype, |neighbour| set.push(map.labels[neighbour]));
            set.retain(|&label| label != T::NONE && label != map.labels[genotype]);
            set.sort_unstable();
            set.dedup();
        }
        let shared = sets[0].iter().filter(|label| sets[1].binary_search(label).is_ok()).count();
        (sets[0].len() + sets[1].len() - 2 * shared) as u32
    };
    first.iter().zip(second).map(difference).collect()
}

/// For each pair of genotypes, the phenotypes adjacent to one of them alone (Hu et al. 2012, Eq. 14).
pub fn unshared_phenotypes(job: &Job, table: &Table, first: &[u64], second: &[u64]) -> Result<Vec<u32>> {
    ensure!(first.len() == second.len(), "genotypes must come in pairs");
    table.check_genotypes(first)?;
    table.check_genotypes(second)?;
    let parts = job.map("pairs", first.chunks(4096).zip(second.chunks(4096)), |(first, second)| {
        Ok(with_cells!(&table.cells, labels => unshared(Labelled::new(table, labels), first, second)))
    })?;
    memory::joined("the pairs", parts)
}
