//! The transform that makes the Laplacian diagonal, along one axis after another.
//!
//! Along a locus it takes the sum of the values and their differences from the first. Along a pair it does that at
//! both loci, on the half of the values that the pair keeps.

use std::array::from_fn;
use std::ops::{Add, Mul, Sub};

use fearless_simd::dispatch;

use super::Real;
use super::folding::{Axis, state_of};
use crate::Job;

/// The columns that are worked on together.
const WIDE: usize = 32;
const NARROW: usize = 8;

#[derive(Clone, Copy)]
pub enum Way {
    Forward,
    Back,
}

/// Neighbouring values of one row, which the compiler keeps in vectors.
#[derive(Clone, Copy)]
struct Columns<R, const WIDTH: usize>([R; WIDTH]);

macro_rules! lane_by_lane {
    ($operation:ident, $method:ident) => {
        impl<R: Real, const WIDTH: usize> $operation for Columns<R, WIDTH> {
            type Output = Self;

            #[inline(always)]
            fn $method(mut self, other: Self) -> Self {
                for lane in 0..WIDTH {
                    self.0[lane] = self.0[lane].$method(other.0[lane]);
                }
                self
            }
        }
    };
}
lane_by_lane!(Add, add);
lane_by_lane!(Sub, sub);
lane_by_lane!(Mul, mul);

impl<R: Real, const WIDTH: usize> Columns<R, WIDTH> {
    #[inline(always)]
    fn splat(value: f64) -> Self {
        Self([R::of(value); WIDTH])
    }
}

/// The same few columns of each state of an axis.
struct Rows<'a, R, const WIDTH: usize> {
    /// They start at the first of those columns.
    values: &'a mut [R],
    row_len: usize,
}

impl<R: Real, const WIDTH: usize> Rows<'_, R, WIDTH> {
    #[inline(always)]
    fn get(&self, state: usize) -> Columns<R, WIDTH> {
        Columns(*self.values[state * self.row_len..].first_chunk().expect("the columns lie within their row"))
    }

    #[inline(always)]
    fn set(&mut self, state: usize, columns: Columns<R, WIDTH>) {
        *self.values[state * self.row_len..].first_chunk_mut().expect("the columns lie within their row") = columns.0;
    }

    #[inline(always)]
    fn transform(&mut self, way: Way, axis: Axis) {
        match (way, axis) {
            (Way::Forward, Axis::Locus { radix }) => self.locus_forward(radix),
            (Way::Back, Axis::Locus { radix }) => self.locus_back(radix),
            (Way::Forward, Axis::Pair { radix }) => self.pair_forward(radix),
            (Way::Back, Axis::Pair { radix }) => self.pair_back(radix),
        }
    }

    #[inline(always)]
    fn locus_forward(&mut self, radix: usize) {
        let first = self.get(0);
        let mut total = first;
        for letter in 1..radix {
            let values = self.get(letter);
            total = total + values;
            self.set(letter, values - first);
        }
        self.set(0, total);
    }

    #[inline(always)]
    fn locus_back(&mut self, radix: usize) {
        let mut total = self.get(0);
        for letter in 1..radix {
            total = total - self.get(letter);
        }
        let first = total * Columns::splat(1.0 / radix as f64);
        for letter in 1..radix {
            self.set(letter, self.get(letter) + first);
        }
        self.set(0, first);
    }

    /// The sum over the states that have this letter, and not the first one.
    #[inline(always)]
    fn sum_beside(&self, letter: usize, radix: usize) -> Columns<R, WIDTH> {
        let mut sum = self.get(state_of(1, letter));
        for other in 2..radix {
            sum = sum + self.get(state_of(other, letter));
        }
        sum
    }

    /// A value is that of the first state, plus a *step* for each of its two letters, plus a *remainder*. The
    /// remainders are the differences of differences, and the sums follow from the three kinds.
    #[inline(always)]
    fn pair_forward(&mut self, radix: usize) {
        let (first, times_radix) = (self.get(0), Columns::splat(radix as f64));
        for high in 1..radix {
            let with_first_letter = self.get(state_of(0, high));
            self.set(state_of(0, high), with_first_letter - first);
            for low in 1..=high {
                let remainder = self.get(state_of(low, high)) - with_first_letter - self.get(state_of(0, low));
                self.set(state_of(low, high), remainder);
            }
        }
        let mut total = first * times_radix * times_radix;
        for letter in 1..radix {
            let steps = self.get(state_of(0, letter)) * times_radix;
            let sum = self.sum_beside(letter, radix) + steps;
            self.set(state_of(0, letter), sum);
            total = total + sum + steps;
        }
        self.set(0, total);
    }

    #[inline(always)]
    fn pair_back(&mut self, radix: usize) {
        let over_radix = Columns::splat(1.0 / radix as f64);
        let mut total = self.get(0);
        for letter in 1..radix {
            let sum = self.get(state_of(0, letter));
            let steps = sum - self.sum_beside(letter, radix);
            self.set(state_of(0, letter), steps * over_radix);
            total = total - sum - steps;
        }
        let first = total * over_radix * over_radix;
        // Going down, the steps of the lower letters are still in their places.
        for high in (1..radix).rev() {
            let with_first_letter = self.get(state_of(0, high)) + first;
            for low in 1..=high {
                let values = self.get(state_of(low, high)) + with_first_letter + self.get(state_of(0, low));
                self.set(state_of(low, high), values);
            }
            self.set(state_of(0, high), with_first_letter);
        }
        self.set(0, first);
    }
}

#[inline(always)]
fn transform_axis<R: Real>(way: Way, values: &mut [R], axis: Axis, row_len: usize) {
    let (wide_end, narrow_end) = (row_len - row_len % WIDE, row_len - row_len % NARROW);
    for rows in values.chunks_exact_mut(axis.states() * row_len) {
        for column in (0..wide_end).step_by(WIDE) {
            Rows::<R, WIDE> { values: &mut rows[column..], row_len }.transform(way, axis);
        }
        for column in (wide_end..narrow_end).step_by(NARROW) {
            Rows::<R, NARROW> { values: &mut rows[column..], row_len }.transform(way, axis);
        }
        for column in narrow_end..row_len {
            Rows::<R, 1> { values: &mut rows[column..], row_len }.transform(way, axis);
        }
    }
}

/// Transforms the leading `axes` of `values`.
#[inline(never)]
pub fn transform<R: Real>(job: &Job, way: Way, values: &mut [R], axes: &[Axis]) {
    let mut row_len = values.len();
    for &axis in axes {
        row_len /= axis.states();
        dispatch!(job.level, _simd => transform_axis(way, values, axis, row_len));
    }
}

/// Writes the transpose of a matrix with so many `rows`, a few rows at a time so that they stay in the cache.
#[inline(always)]
pub fn transpose<R: Real>(from: &[R], to: &mut [R], rows: usize) {
    let row_len = from.len() / rows;
    let whole = rows - rows % NARROW;
    for first in (0..whole).step_by(NARROW) {
        let band: [&[R]; NARROW] = from_fn(|row| &from[(first + row) * row_len..][..row_len]);
        for (column, to) in (0..row_len).zip(to.chunks_exact_mut(rows)) {
            let values: [R; NARROW] = from_fn(|row| band[row][column]);
            to[first..first + NARROW].copy_from_slice(&values);
        }
    }
    for row in whole..rows {
        for column in 0..row_len {
            to[column * rows + row] = from[row * row_len + column];
        }
    }
}
