use numpy::PyReadonlyArray2;
use pyo3::prelude::*;

use crate::job::{Job, raise};
use crate::table::{Matrix, Table, matrix};

#[pyclass(frozen, module = "gpscape._core")]
pub struct LinearGp(pub gpscape_core::lgp::LinearGp);

#[pymethods]
impl LinearGp {
    #[new]
    fn new(length: usize, inputs: usize, registers: usize, operators: Vec<String>) -> PyResult<Self> {
        gpscape_core::lgp::LinearGp::new(length, inputs, registers, &operators).map(Self).map_err(raise)
    }

    fn truth_tables<'py>(
        &self,
        py: Python<'py>,
        job: &Job,
        programs: PyReadonlyArray2<u16>,
    ) -> PyResult<Matrix<'py, u16>> {
        let programs = programs.as_slice()?;
        matrix(py, job.run(py, |job| self.0.truth_tables(job, programs))?, self.0.words())
    }

    fn tabulate<'py>(&self, py: Python<'py>, job: &Job) -> PyResult<(Table, Matrix<'py, u16>)> {
        let (table, truth_tables) = job.run(py, |job| self.0.tabulate(job))?;
        Ok((Table(table), matrix(py, truth_tables, self.0.words())?))
    }
}
