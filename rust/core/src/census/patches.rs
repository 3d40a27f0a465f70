//! A *patch* is the unflooded genotypes of one block that neutral mutations join within that block.
//!
//! It is a set of lanes, so that components are joined and measured in vectors. Patches are numbered in the order of
//! their first genotypes.

use std::ops::Range;

use fearless_simd::{Simd, dispatch};

use super::Labelled;
use crate::graph::{Cursor, Graph};
use crate::runtime::bitset::Bitset;
use crate::runtime::error::ensure;
use crate::runtime::lanes::Cell;
use crate::runtime::memory;
use crate::{Job, Result};

const WHAT: &str = "the small components";
/// Patches are searched so many at a time, with no branch between them.
const SEARCHED_AT_ONCE: usize = 8;

pub struct Patches {
    pub unflooded: Bitset,
    /// The first patch of each block that has any.
    firsts: Vec<u32>,
    /// The members of each patch, and then some zeros for the search to read.
    lanes: Vec<u64>,
    /// The block of each patch.
    blocks: Vec<u32>,
}

/// The lanes that `neutral` mutations join to `patch` within the block.
#[inline(always)]
fn grown(cursor: &Cursor, neutral: &[u64], mut patch: u64) -> u64 {
    loop {
        let before = patch;
        cursor.for_each_near(
            #[inline(always)]
            |mutation| patch |= neutral[mutation.slot] & mutation.into_lanes(patch),
        );
        if patch == before {
            return patch;
        }
    }
}

/// The block and the lanes of each patch of `blocks`.
#[inline(always)]
fn find<T: Cell, S: Simd>(simd: S, map: Labelled<T>, unflooded: &Bitset, blocks: Range<usize>) -> (Vec<u32>, Vec<u64>) {
    let mut cursor = Cursor::new(map.graph);
    let mut neutral = vec![0; map.graph.max_degree()];
    let (mut blocks_found, mut lanes_found) = (Vec::new(), Vec::new());
    for block in blocks {
        let mut left = unflooded.window(map.graph.block_start(block) as isize);
        if left == 0 {
            continue;
        }
        cursor.seek(block);
        left &= cursor.fresh;
        let own = cursor.load(map.view);
        let mut in_company = 0;
        cursor.for_each_near(
            #[inline(always)]
            |mutation| {
                let joins = left & mutation.into_lanes(left) & mutation.load(simd, map.view).equal(simd, &own);
                neutral[mutation.slot] = joins;
                in_company |= joins;
            },
        );
        while left != 0 {
            let first = 1 << left.trailing_zeros();
            let patch = if first & in_company == 0 { first } else { grown(&cursor, &neutral, first) };
            blocks_found.push(block as u32);
            lanes_found.push(patch);
            left &= !patch;
        }
    }
    blocks_found.shrink_to_fit();
    lanes_found.shrink_to_fit();
    (blocks_found, lanes_found)
}

impl Patches {
    pub fn new<T: Cell>(job: &Job, map: Labelled<T>, unflooded: Bitset) -> Result<Self> {
        let graph = map.graph;
        ensure!(graph.blocks() < u32::MAX as usize, "components can be found among at most 2^37 genotypes at once");
        let found = job.map("components", graph.batches(), |blocks| {
            job.check_memory()?;
            Ok(dispatch!(job.level, simd => find(simd, map, &unflooded, blocks)))
        })?;
        let len: usize = found.iter().map(|(blocks, _)| blocks.len()).sum();
        ensure!(map.phenotypes + len < u32::MAX as usize, "small components lie in {len} parts, and the limit is 2^32");

        let mut firsts = memory::zeroed(WHAT, graph.blocks())?;
        let mut lanes = memory::zeroed(WHAT, len + SEARCHED_AT_ONCE)?;
        let mut blocks = memory::zeroed(WHAT, len)?;
        let (mut later_firsts, mut later_lanes, mut later_blocks) = (&mut firsts[..], &mut lanes[..], &mut blocks[..]);
        let tasks = graph.batches().zip(found).map(|(batch, found)| {
            let first_patch = len - later_blocks.len();
            let firsts = later_firsts.split_off_mut(..batch.len()).unwrap_or_default();
            let lanes = later_lanes.split_off_mut(..found.0.len()).unwrap_or_default();
            let blocks = later_blocks.split_off_mut(..found.0.len()).unwrap_or_default();
            (found, batch.start, first_patch, firsts, lanes, blocks)
        });
        job.for_each("components", tasks, |(found, first_block, first_patch, firsts, lanes, blocks)| {
            blocks.copy_from_slice(&found.0);
            lanes.copy_from_slice(&found.1);
            for (place, &block) in blocks.iter().enumerate().rev() {
                firsts[block as usize - first_block] = (first_patch + place) as u32;
            }
            Ok(())
        })?;
        Ok(Self { unflooded, firsts, lanes, blocks })
    }

    pub fn len(&self) -> usize {
        self.blocks.len()
    }

    #[inline(always)]
    pub fn block(&self, patch: usize) -> usize {
        self.blocks[patch] as usize
    }

    #[inline(always)]
    pub fn lanes(&self, patch: usize) -> u64 {
        self.lanes[patch]
    }

    #[inline(always)]
    pub fn first_genotype(&self, graph: &Graph, patch: usize) -> usize {
        graph.block_start(self.block(patch)) + self.lanes(patch).trailing_zeros() as usize
    }

    /// The patch of a genotype, with the genotype's lane there.
    #[inline(always)]
    pub fn of(&self, graph: &Graph, genotype: usize) -> Option<(usize, usize)> {
        if !self.unflooded.contains(genotype) {
            return None;
        }
        let block = graph.block_of(genotype);
        let lane = genotype - graph.block_start(block);
        Some((self.in_lane(block, lane), lane))
    }

    /// The patch in a lane that is fresh and unflooded.
    #[inline(always)]
    pub fn in_lane(&self, block: usize, lane: usize) -> usize {
        let mut first = self.firsts[block] as usize;
        loop {
            let mut hits = 0_u32;
            for (place, members) in self.lanes[first..][..SEARCHED_AT_ONCE].iter().enumerate() {
                hits |= u32::from(members & (1 << lane) != 0) << place;
            }
            if hits != 0 {
                return first + hits.trailing_zeros() as usize;
            }
            first += SEARCHED_AT_ONCE;
        }
    }
}
