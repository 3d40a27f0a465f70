//! Gaps between the genotypes, which keep the neighbours of a block out of each other's way in the cache.
//!
//! Blocks that lie a multiple of a page apart share a set of the cache, so one that is prefetched evicts another. A gap
//! is a few rows that no genotype has. Labels mark them as undefined, and a cursor never stands in one.

use std::ops::Range;

use super::Graph;

const PAGE: usize = 4096;
const SHORTEST_STRIDE: usize = 4 * PAGE;

/// The stride of a locus that has a gap after each letter.
pub(super) struct Gap {
    stride: usize,
    without_gaps: usize,
}

impl Graph {
    /// For a graph that has `plain_loci`.
    pub(crate) fn with_gaps(mut self) -> Self {
        self.size = self.row_len;
        for locus in &mut self.loci[self.row_loci..] {
            if self.size >= SHORTEST_STRIDE && self.size.is_multiple_of(PAGE) {
                // Odd numbers of rows, another for each locus, spread the neighbours over the sets.
                self.size += (2 * self.gaps.len() + 1) * self.row_len;
                self.gaps.insert(0, Gap { stride: self.size, without_gaps: locus.stride });
            }
            locus.stride = self.size;
            self.size *= locus.radix;
        }
        self
    }

    #[inline(always)]
    pub(crate) fn has_gaps(&self) -> bool {
        !self.gaps.is_empty()
    }

    pub(crate) fn gaps(&self) -> Vec<Range<usize>> {
        // The gaps among the genotypes that differ at the loci so far, and where those end.
        let (mut gaps, mut end) = (Vec::<Range<usize>>::new(), self.row_len);
        for locus in &self.loci[self.row_loci..] {
            gaps.extend(Some(end..locus.stride).filter(|gap| !gap.is_empty()));
            let starts = (0..locus.radix).map(|letter| letter * locus.stride);
            gaps = starts.flat_map(|start| gaps.iter().map(move |gap| start + gap.start..start + gap.end)).collect();
            end = locus.stride * locus.radix;
        }
        gaps
    }

    /// The letters of a genotype as one number, which would be its index without gaps. A place in a gap has none.
    #[inline(always)]
    pub(crate) fn letters_of(&self, mut genotype: usize) -> Option<usize> {
        let (mut letters, mut room) = (0, usize::MAX);
        for &Gap { stride, without_gaps } in &self.gaps {
            let here = genotype / stride * without_gaps;
            if here >= room {
                return None;
            }
            (letters, genotype, room) = (letters + here, genotype % stride, without_gaps);
        }
        (genotype < room).then_some(letters + genotype)
    }
}
