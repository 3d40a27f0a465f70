//! The one way into a long call: without the GIL, with progress, and open to Ctrl-C.

use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Duration;

use gpscape_core::Error;
use pyo3::create_exception;
use pyo3::exceptions::{PyKeyboardInterrupt, PyValueError};
use pyo3::prelude::*;

create_exception!(
    gpscape,
    InputError,
    PyValueError,
    "A value or a file breaks a rule. The message names the value, the rule and the remedy.

Examples
--------
>>> gp.Space([0])
Traceback (most recent call last):
gpscape.InputError: the size of the alphabet at locus 1 must be ..."
);
create_exception!(
    gpscape,
    TooLargeError,
    InputError,
    "The job does not fit in this machine's memory. It is a kind of `InputError`.

Examples
--------
>>> gp.census(gp.RoyalRoad(blocks=5, block_length=10))
Traceback (most recent call last):
gpscape.TooLargeError: ..."
);

const POLL: Duration = Duration::from_millis(100);
/// A pass over so few items ends before Ctrl-C would be looked for. Over very few, a thread would cost more than it.
const FEW_ITEMS: usize = 1 << 18;

pub fn raise(error: Error) -> PyErr {
    match error {
        Error::Invalid(message) => InputError::new_err(message),
        Error::Memory { .. } | Error::OutOfMemory | Error::Thread(_) => TooLargeError::new_err(error.to_string()),
        Error::Cancelled => PyKeyboardInterrupt::new_err(()),
        Error::External(error) => {
            error.downcast::<PyErr>().map_or_else(|other| InputError::new_err(other.to_string()), |error| *error)
        }
    }
}

#[pyclass(frozen, module = "gpscape._core")]
pub struct Job {
    engine: gpscape_core::Job,
    show_progress: Py<PyAny>,
}

#[pymethods]
impl Job {
    #[new]
    fn new(threads: Option<usize>, instruction_set: Option<&str>, show_progress: Py<PyAny>) -> PyResult<Self> {
        Ok(Self { engine: gpscape_core::Job::new(threads, instruction_set).map_err(raise)?, show_progress })
    }

    #[getter]
    fn threads(&self) -> usize {
        self.engine.threads()
    }
}

impl Job {
    /// As `run`, for work that takes nanoseconds for each of its `items`.
    pub fn run_over<T: Send>(
        &self,
        py: Python<'_>,
        items: usize,
        work: impl FnOnce(&gpscape_core::Job) -> gpscape_core::Result<T> + Send,
    ) -> PyResult<T> {
        if items <= FEW_ITEMS { self.run_briefly(py, work) } else { self.run(py, work) }
    }

    /// Runs work on the calling thread, where Ctrl-C must wait for it.
    pub fn run_briefly<T: Send>(
        &self,
        py: Python<'_>,
        work: impl FnOnce(&gpscape_core::Job) -> gpscape_core::Result<T> + Send,
    ) -> PyResult<T> {
        self.engine.check_memory().and_then(|()| py.detach(|| work(&self.engine))).map_err(raise)
    }

    /// Python sees signals only on the calling thread, so the work runs on another while this one polls.
    pub fn run<T: Send>(
        &self,
        py: Python<'_>,
        work: impl FnOnce(&gpscape_core::Job) -> gpscape_core::Result<T> + Send,
    ) -> PyResult<T> {
        let poll = |py: Python<'_>| {
            py.check_signals()?;
            let progress = self.engine.progress();
            self.show_progress.call1(py, (progress.stage, progress.done, progress.total)).map(drop)
        };
        self.engine.check_memory().map_err(raise)?;
        py.detach(|| {
            std::thread::scope(|scope| {
                let (running, finished) = mpsc::channel::<()>();
                let spawned = std::thread::Builder::new().spawn_scoped(scope, move || {
                    let _running = running;
                    work(&self.engine)
                });
                let worker = spawned.map_err(|error| raise(Error::Thread(error.to_string())))?;
                let mut polled = Ok(());
                while polled.is_ok() && finished.recv_timeout(POLL) == Err(RecvTimeoutError::Timeout) {
                    polled = Python::attach(poll).inspect_err(|_| self.engine.cancel());
                }
                let result = worker.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic));
                polled.and_then(|()| result.map_err(raise))
            })
        })
    }
}
