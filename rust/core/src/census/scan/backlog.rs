//! Packed rows of N values, held back so that one tight loop can tally many.

use fearless_simd::prelude::*;

use crate::runtime::lanes::{Cell, LANES, Mask, Vector};

const ROWS: usize = 1024;

pub struct Backlog<T, const N: usize> {
    columns: [Vec<T>; N],
    len: usize,
}

impl<T: Cell, const N: usize> Backlog<T, N> {
    pub fn new(rows_per_block: usize) -> Self {
        Self { columns: [(); N].map(|()| vec![T::default(); ROWS + rows_per_block + LANES]), len: 0 }
    }

    #[inline(always)]
    pub fn push<S: Simd>(&mut self, kept: Mask<T, S>, values: [Vector<T, S>; N]) {
        for (column, vector) in self.columns.iter_mut().zip(values) {
            vector.compress(kept).store_slice(&mut column[self.len..][..Vector::<T, S>::LEN]);
        }
        self.len += kept.to_bitmask().count_ones() as usize;
    }

    /// A backlog that is not full has room for one block more.
    #[inline(always)]
    pub fn is_full(&self) -> bool {
        self.len >= ROWS
    }

    #[inline(always)]
    pub fn take(&mut self) -> [&[T]; N] {
        let len = std::mem::take(&mut self.len);
        self.columns.each_ref().map(|column| &column[..len])
    }
}
