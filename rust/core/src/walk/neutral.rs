//! Walks that stay within one phenotype (Hu et al. 2012, section 3.2.1).

use rand::RngExt;

use crate::graph::Graph;
use crate::lanes::Cell;
use crate::table::with_cells;
use crate::{Job, Result, Table, random};

/// By the number of neutral neighbours: how often walks came to such a genotype, and the steps they took there.
pub struct Visits {
    pub visits: Vec<u64>,
    pub steps: Vec<u64>,
}

fn walk<T: Cell>(
    job: &Job,
    graph: &Graph,
    labels: &[T],
    mut genotype: usize,
    mut left: u64,
    stream: &mut random::Stream,
    counts: &mut Visits,
) -> Result<()> {
    let (own, mutations) = (labels[genotype], graph.space.mutations().max(1));
    let mut neutral = vec![0; graph.max_degree() + 1];
    while left > 0 {
        job.check()?;
        let mut degree = 0;
        graph.for_each_neighbour(genotype, |neighbour| {
            neutral[degree] = neighbour;
            degree += usize::from(labels[neighbour] == own);
        });
        let mut stayed = if degree == 0 { left } else { 0 };
        while stayed < left {
            stayed += 1;
            if let Some(&next) = neutral[..degree].get(stream.random_range(0..mutations as u32) as usize) {
                genotype = next;
                break;
            }
        }
        counts.visits[degree] += 1;
        counts.steps[degree] += stayed;
        left -= stayed;
    }
    Ok(())
}

pub fn neutral_walks(job: &Job, table: &Table, phenotype: u32, walks: usize, steps: u64, seed: u64) -> Result<Visits> {
    let starts = table.sample(job, phenotype, walks, seed)?;
    let blank =
        || Visits { visits: vec![0; table.graph.max_degree() + 1], steps: vec![0; table.graph.max_degree() + 1] };
    let shares = job.fold("neutral walks", starts.into_iter().enumerate(), blank, |counts, (number, start)| {
        let mut stream = random::stream(!seed, number as u64);
        with_cells!(&table.cells, labels => walk(job, &table.graph, labels, start as usize, steps, &mut stream, counts))
    })?;
    let mut total = blank();
    for share in shares {
        total.visits.iter_mut().zip(share.visits).for_each(|(total, visits)| *total += visits);
        total.steps.iter_mut().zip(share.steps).for_each(|(total, steps)| *total += steps);
    }
    Ok(total)
}
