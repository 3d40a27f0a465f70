//! Arrays of codes and labels, which come in any width.

use gpscape_core::maps::integers::{self, Integer};
use gpscape_core::maps::model::Codes;
use numpy::{Element, PyArray1, PyReadonlyArray1};
use pyo3::prelude::*;

use crate::job::Job;

#[derive(FromPyObject)]
pub enum NarrowCodes<'py> {
    U8(PyReadonlyArray1<'py, u8>),
    U16(PyReadonlyArray1<'py, u16>),
    U32(PyReadonlyArray1<'py, u32>),
}

/// Runs `$body` with `$slice` bound to the codes, whatever their width.
macro_rules! with_narrow_codes {
    ($codes:expr, $slice:ident => $body:expr) => {
        with_narrow_codes!($codes, $slice => $body; U8, U16, U32)
    };
    ($codes:expr, $slice:ident => $body:expr; $($width:ident),+) => {
        match $codes {
            $($crate::codes::NarrowCodes::$width(codes) => {
                let $slice = codes.as_slice()?;
                $body
            })+
        }
    };
}
pub(crate) use with_narrow_codes;

pub fn code_array(py: Python<'_>, codes: Codes) -> Bound<'_, PyAny> {
    match codes {
        Codes::U8(codes) => PyArray1::from_vec(py, codes).into_any(),
        Codes::U16(codes) => PyArray1::from_vec(py, codes).into_any(),
        Codes::U32(codes) => PyArray1::from_vec(py, codes).into_any(),
    }
}

type Numbered<'py> = (Bound<'py, PyAny>, Bound<'py, PyAny>);

fn numbered<'py, T: Integer + Element>(job: &Job, labels: &PyReadonlyArray1<'py, T>) -> PyResult<Numbered<'py>> {
    let (py, labels) = (labels.py(), labels.as_slice()?);
    let found = job.run_over(py, labels.len(), |job| integers::number_integers(job, labels))?;
    Ok((code_array(py, found.codes), PyArray1::from_vec(py, found.phenotypes).into_any()))
}

/// The place of each label among the distinct ones, and those in ascending order.
#[pyfunction]
pub fn number_integers<'py>(job: &Job, labels: &Bound<'py, PyAny>) -> PyResult<Numbered<'py>> {
    macro_rules! if_of_type {
        ($($integer:ty),+) => {$(
            if let Ok(labels) = labels.extract::<PyReadonlyArray1<$integer>>() {
                return numbered(job, &labels);
            }
        )+};
    }
    if_of_type!(i64, u8, i32, i8, u16, i16, u32);
    numbered::<u64>(job, &labels.extract()?)
}
