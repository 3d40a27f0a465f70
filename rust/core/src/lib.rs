//! The engine of gpscape: everything that touches each genotype or each step.

pub mod census;
pub mod evolve;
pub mod graph;
pub mod landscape;
pub mod maps;
pub mod network;
pub mod ruggedness;
mod runtime;
pub mod space;
pub mod splitting;
pub mod walk;

pub use maps::table::{Table, UNDEFINED};
pub use maps::{External, Fitness, Map};
pub use runtime::error::{Error, Result};
pub use runtime::job::{Job, Progress, instruction_sets};
pub use runtime::memory::{available_memory, free_if_short};
pub use space::packing::Packing;
pub use space::{Letter, MAX_ALPHABET, Space};
