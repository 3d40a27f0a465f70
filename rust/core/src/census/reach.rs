//! Which genotypes undefined ones cut off from a phenotype.

use super::Labelled;
use super::membership::connect;
use crate::graph::Field;
use crate::lanes::Cell;
use crate::table::{SPAN, with_cells};
use crate::{Job, Result, Table};

/// A test of whether no path of defined genotypes leads from a defined genotype to `target`.
pub(crate) fn stranded(job: &Job, table: &Table, target: u32) -> Result<impl Fn(usize) -> bool + Sync + use<>> {
    let found = with_cells!(&table.cells, labels => {
        let gaps = job.map("paths", labels[..table.size()].chunks(SPAN), |labels| Ok(labels.contains(&Cell::NONE)))?;
        if gaps.contains(&true) || table.graph.is_listed() { Some(regions(job, table, labels, target)?) } else { None }
    });
    Ok(move |genotype| {
        found.as_ref().is_some_and(|(sets, reaches)| !reaches[sets.component(genotype, DEFINED) as usize])
    })
}

/// The one phenotype of the merged map.
const DEFINED: usize = 0;

/// The components of the defined genotypes, and whether each holds the target.
fn regions<T: Cell>(job: &Job, table: &Table, labels: &[T], target: u32) -> Result<(super::Membership, Vec<bool>)> {
    let mut merged = Field::zeroed("the paths to the target", &table.graph)?;
    merged
        .iter_mut()
        .zip(labels)
        .for_each(|(merged, &label)| *merged = if label == T::NONE { label } else { T::of(DEFINED) });
    let sets = connect(job, Labelled { phenotypes: DEFINED + 1, ..Labelled::new(table, &merged) }, |_| 1)?;
    let mut reaches = vec![false; sets.count()];
    for (genotype, _) in labels.iter().enumerate().filter(|(_, label)| label.get() == target as usize) {
        reaches[sets.component(genotype, DEFINED) as usize] = true;
    }
    Ok((sets, reaches))
}
