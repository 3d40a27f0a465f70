//! Every map that implements `Model`. A new one needs nothing here.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::{Duration, Instant};

use gpscape_core::graph::Graph;
use gpscape_core::maps::model::{AnyModel, Labels};
use gpscape_core::maps::models;
use numpy::{PyArrayMethods, PyReadonlyArray1, PyReadonlyArray2};
use pyo3::prelude::*;

use crate::codes::{NarrowCodes, code_array, with_narrow_codes};
use crate::job::{Job, raise};
use crate::map::{Callback, call_back};
use crate::space::Space;
use crate::table::Table;

type NamedCodes<'py> = (Bound<'py, PyAny>, Vec<String>);

fn named_codes(py: Python<'_>, labels: Labels<String>) -> NamedCodes<'_> {
    (code_array(py, labels.codes), labels.phenotypes)
}

const BRIEF: Duration = Duration::from_millis(1);

#[pyclass(frozen, module = "gpscape._core")]
pub struct Model {
    pub model: Box<dyn AnyModel>,
    /// Whether the last lone genotype was labelled so quickly that the next needs no thread of its own.
    is_brief: AtomicBool,
}

#[pymethods]
impl Model {
    #[new]
    fn new(py: Python<'_>, name: &str, parameters: &str) -> PyResult<Self> {
        let model = py.detach(|| models::build(name, parameters)).map_err(raise)?;
        Ok(Self { model, is_brief: AtomicBool::new(false) })
    }

    #[getter]
    fn radices(&self) -> Vec<usize> {
        self.model.space().radices().to_vec()
    }

    fn label<'py>(&self, py: Python<'py>, job: &Job, genotypes: PyReadonlyArray2<u16>) -> PyResult<NamedCodes<'py>> {
        let genotypes = genotypes.as_slice()?;
        let is_lone = genotypes.len() == self.model.space().loci();
        let label = |job: &_| {
            let begin = Instant::now();
            let labels = self.model.label(job, genotypes)?;
            self.is_brief.store(is_lone && begin.elapsed() < BRIEF, Relaxed);
            Ok(labels)
        };
        let labels =
            if is_lone && self.is_brief.load(Relaxed) { job.run_briefly(py, label) } else { job.run(py, label) };
        Ok(named_codes(py, labels?))
    }

    fn tabulate<'py>(&self, py: Python<'py>, job: &Job, prefix: Vec<u16>) -> PyResult<NamedCodes<'py>> {
        Ok(named_codes(py, job.run(py, |job| self.model.tabulate(job, &prefix))?))
    }

    fn table(&self, py: Python<'_>, job: &Job) -> PyResult<(Table, Vec<String>)> {
        let (table, names) = job.run(py, |job| self.model.table(job))?;
        Ok((Table(table), names))
    }

    fn count(&self, py: Python<'_>, job: &Job) -> PyResult<(Vec<String>, Vec<u128>)> {
        Ok(job.run(py, |job| self.model.count(job))?.into_iter().unzip())
    }

    /// `number` takes a list of names, and returns an array of their codes.
    fn numbered(&self, number: Py<PyAny>) -> Callback {
        let number = move |names| {
            call_back(|py| Ok(number.bind(py).call1((names,))?.extract::<PyReadonlyArray1<u32>>()?.to_vec()?))
        };
        Callback(self.model.numbered(Box::new(number)))
    }
}

/// The table of a shard from its stored codes, each of which is a place in `new_codes` or else undefined.
#[pyfunction]
pub fn recode_shard(
    py: Python<'_>,
    job: &Job,
    space: &Space,
    fixed: usize,
    codes: NarrowCodes,
    new_codes: PyReadonlyArray1<u32>,
    phenotypes: usize,
) -> PyResult<Table> {
    let new_codes = new_codes.as_slice()?;
    let graph = Graph::of_shard(&space.0, fixed).map_err(raise)?;
    with_narrow_codes!(codes, codes => {
        job.run(py, |job| gpscape_core::Table::recoded(job, graph, codes, new_codes, phenotypes)).map(Table)
    })
}
