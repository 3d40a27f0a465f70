//! Merges the tiles that no walk can tell apart.
//!
//! Such tiles have the same labels, and as many links to each class of tiles. In linear GP, they differ in which empty
//! register the first instruction reads.

use std::collections::HashMap;
use std::hash::Hash;

use crate::runtime::lanes::Cell;
use crate::{Job, Result};

/// Gives equal keys one number, in order of first appearance.
fn numbered<Key: Hash + Eq>(job: &Job, keys: impl Iterator<Item = Key>) -> Result<Vec<usize>> {
    let mut numbers = HashMap::new();
    let number = |key| {
        job.check()?;
        let next = numbers.len();
        Ok(*numbers.entry(key).or_insert(next))
    };
    keys.map(number).collect()
}

/// The class of each tile. Classes start from the labels, and split until their members have links to the same classes.
pub fn classes<T: Cell>(job: &Job, labels: &[T], links: &[Vec<usize>]) -> Result<Vec<usize>> {
    let tiles = labels.chunks(labels.len() / links.len());
    let mut classes = numbered(job, tiles.map(bytemuck::cast_slice::<T, u8>))?;
    loop {
        let surroundings = links.iter().zip(&classes).map(|(links, &own)| {
            let mut theirs = Vec::from_iter(links.iter().map(|&tile| classes[tile]));
            theirs.sort_unstable();
            (own, theirs)
        });
        let finer = numbered(job, surroundings)?;
        if finer == classes {
            return Ok(classes);
        }
        classes = finer;
    }
}
