//! Any model behind one type, with its phenotypes as names. The binding sees no more than this.

use std::sync::Arc;

use super::enumerate::{checked_tabulation, label};
use super::labels::{Codes, Labels, sorted_by_name, with_codes};
use super::numbered::numbered;
use super::{Model, Numberer};
use crate::graph::Graph;
use crate::{Job, Letter, Map, Result, Space, Table};

/// Names come once each and in ascending order, and only those that occur. So no result depends on the threads.
pub trait AnyModel: Send + Sync {
    fn space(&self) -> &Space;

    /// The phenotypes of genotypes that lie one after another.
    fn label(&self, job: &Job, genotypes: &[Letter]) -> Result<Labels<String>>;

    /// The phenotypes of the genotypes that start with `prefix`.
    fn tabulate(&self, job: &Job, prefix: &[Letter]) -> Result<Labels<String>>;

    /// The genotypes of each phenotype.
    fn count(&self, job: &Job) -> Result<Vec<(String, u128)>>;

    /// As [`Model::distances`] and [`Model::linked_loci`].
    fn distances(&self, job: &Job, genotypes: &[Letter], target: &str) -> Result<Vec<f64>>;
    fn linked_loci(&self, target: &str) -> Vec<[usize; 2]>;

    /// The map for one simulation, with the codes that `number` gives.
    fn numbered(&self, number: Numberer) -> Box<dyn Map + Send>;

    /// The whole map as a table, and the names of its codes.
    fn table(&self, job: &Job) -> Result<(Table, Vec<String>)>;
}

struct Named<M> {
    model: Arc<M>,
    space: Space,
}

/// Makes a model from its parameters.
pub fn from_json<M: Model>(parameters: &str) -> Result<Box<dyn AnyModel>> {
    let model = M::new(super::read_parameters(parameters)?)?;
    let space = Space::new(model.radices())?;
    Ok(Box::new(Named { model: Arc::new(model), space }))
}

impl<M: Model> AnyModel for Named<M> {
    fn space(&self) -> &Space {
        &self.space
    }

    fn label(&self, job: &Job, genotypes: &[Letter]) -> Result<Labels<String>> {
        self.model.prepare(job)?;
        label(&*self.model, job, &self.space, genotypes)?.named(job, |phenotype| self.model.name(phenotype))
    }

    fn tabulate(&self, job: &Job, prefix: &[Letter]) -> Result<Labels<String>> {
        self.model.check_enumerable()?;
        checked_tabulation(&*self.model, job, prefix)?.named(job, |phenotype| self.model.name(phenotype))
    }

    fn table(&self, job: &Job) -> Result<(Table, Vec<String>)> {
        self.model.check_enumerable()?;
        let labels = checked_tabulation(&*self.model, job, &[])?;
        let (names, new_codes) = labels.names(job, |phenotype| self.model.name(phenotype))?;
        let graph = Graph::new(self.space.clone())?;
        let table = with_codes!(&labels.codes, codes => Table::recoded(job, graph, codes, &new_codes, names.len()))?;
        Ok((table, names))
    }

    fn count(&self, job: &Job) -> Result<Vec<(String, u128)>> {
        self.model.check_enumerable()?;
        let occurring = self.model.count(job)?.into_iter().filter(|(_, size)| *size > 0);
        let mut sizes = sorted_by_name(job, occurring.map(|(phenotype, size)| (self.model.name(&phenotype), size)))?;
        sizes.dedup_by(|(name, size), (kept_name, kept_size)| {
            let is_repeat = name == kept_name;
            if is_repeat {
                *kept_size += *size;
            }
            is_repeat
        });
        Ok(sizes)
    }

    fn distances(&self, job: &Job, genotypes: &[Letter], target: &str) -> Result<Vec<f64>> {
        self.model.distances(job, genotypes, target)
    }

    fn linked_loci(&self, target: &str) -> Vec<[usize; 2]> {
        self.model.linked_loci(target)
    }

    fn numbered(&self, number: Numberer) -> Box<dyn Map + Send> {
        numbered(self.model.clone(), self.space.clone(), number)
    }
}
