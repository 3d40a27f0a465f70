//! Sums over the neighbours of some entries: of any graph by its cursor, or of a folded space along its axes.

use std::ops::DerefMut;

use bytemuck::cast;
use fearless_simd::{Simd, dispatch};

use super::folding::{Axis, Folded, Weights, entries, split};
use super::plateau::Site;
use super::transform::transpose;
use super::{Real, WHAT, lumping};
use crate::graph::{Cursor, Field, Graph, View};
use crate::runtime::lanes::{Cell, LANES};
use crate::runtime::memory;
use crate::{Job, Result};

/// A tile stays in the cache, with its transpose and their sums.
const MOST_IN_A_TILE: usize = 1 << 14;
/// The columns that are summed together.
const WIDE: usize = 64;
const NARROW: usize = 16;

pub trait Neighbourhood<R: Real>: Sync {
    /// A value for each entry.
    type Values: DerefMut<Target = [R::Bits]> + Sync;

    fn zeroed(&self) -> Result<Self::Values>;

    /// The entries of a *tile*, which is the unit of parallel work.
    fn tile_len(&self) -> usize;

    /// The genotypes that an entry stands for.
    fn weight(&self, tile: usize, offset: usize) -> f64;

    /// The mutations of an entry, accepted or not.
    fn degree(&self, entry: usize) -> usize;

    /// For sites of one tile, in order: the sum of their value plus `shift`, less that of each neighbour that has one.
    fn differences(&self, job: &Job, values: &Self::Values, shift: R, tile: usize, sites: &mut [Site<R>]);
}

/// Neighbours have nearly equal times, so differences keep digits that a plain sum would lose.
#[inline(always)]
fn difference<R: Real>(own: R, theirs: R) -> R {
    let difference = own - theirs;
    if difference.is_nan() { R::of(0.0) } else { difference }
}

/// For each lane, the sum of `own` less the value of each neighbour. A forbidden mutation loads NaN, which is left out.
#[inline(always)]
pub fn block_differences<R: Real, S: Simd>(
    simd: S,
    cursor: &Cursor,
    values: View<R::Bits>,
    own: &[R; LANES],
) -> [R; LANES] {
    let mut sums = [R::of(0.0); LANES];
    cursor.for_each(
        #[inline(always)]
        |mutation| {
            let theirs = mutation.load(simd, values);
            for lane in 0..LANES {
                sums[lane] = sums[lane] + difference(own[lane], cast(theirs[lane]));
            }
        },
    );
    sums
}

/// It reads only the blocks that hold a site, so a small plateau costs little.
impl<R: Real> Neighbourhood<R> for Graph {
    type Values = Field<R::Bits>;

    fn zeroed(&self) -> Result<Self::Values> {
        Field::zeroed(WHAT, self)
    }

    fn tile_len(&self) -> usize {
        MOST_IN_A_TILE
    }

    fn weight(&self, _: usize, _: usize) -> f64 {
        1.0
    }

    fn degree(&self, entry: usize) -> usize {
        Graph::degree(self, entry)
    }

    #[inline(never)]
    fn differences(&self, job: &Job, values: &Self::Values, shift: R, _: usize, sites: &mut [Site<R>]) {
        let (mut cursor, values) = (Cursor::new(self), values.view(self));
        dispatch!(job.level, simd => {
            let mut rest = sites;
            while let Some(first) = rest.first() {
                let block = self.block_of(first.entry as usize);
                cursor.seek(block);
                let own = cursor.load(values).map(|bits| cast::<_, R>(bits) + shift);
                let sums = block_differences(simd, &cursor, values, &own);
                let count = rest.iter().take_while(|site| self.block_of(site.entry as usize) == block).count();
                let in_block;
                (in_block, rest) = rest.split_at_mut(count);
                in_block.iter_mut().for_each(|site| site.difference = sums[site.entry as usize - cursor.start()]);
            }
        });
    }
}

/// For each choice of states on some axes, where each of its mutations leads.
fn links(axes: &[Axis]) -> Result<Vec<Vec<usize>>> {
    let mutations: usize = axes.iter().map(|axis| axis.mutants(0).len()).sum();
    memory::check_fits(WHAT, entries(axes), mutations * size_of::<usize>())?;
    let mut links = vec![Vec::with_capacity(mutations); entries(axes)];
    for (place, axis) in axes.iter().enumerate() {
        let stride = entries(&axes[place + 1..]);
        let mutants = Vec::from_iter((0..axis.states()).map(|state| axis.mutants(state)));
        for (entry, links) in links.iter_mut().enumerate() {
            let state = entry / stride % axis.states();
            links.extend(mutants[state].iter().map(|mutant| entry - state * stride + mutant * stride));
        }
    }
    Ok(links)
}

/// Adds to `sums` the differences between one row of `values`, plus `shift`, and each of the rows `others`.
#[inline(always)]
fn add_differences<R: Real>(values: &[R], shift: R, row: usize, others: &[usize], sums: &mut [R]) {
    let wide_end = add_columns::<R, WIDE>(values, shift, row, others, sums, 0);
    let narrow_end = add_columns::<R, NARROW>(values, shift, row, others, sums, wide_end);
    add_columns::<R, 1>(values, shift, row, others, sums, narrow_end);
}

/// Does that for `WIDTH` columns at a time, from `column` on, and gives the first column that is left.
#[inline(always)]
fn add_columns<R: Real, const WIDTH: usize>(
    values: &[R],
    shift: R,
    row: usize,
    others: &[usize],
    sums: &mut [R],
    mut column: usize,
) -> usize {
    let (row_len, within) = (sums.len(), "the columns lie within their row");
    while let Some(stored) = sums[column..].first_chunk_mut::<WIDTH>() {
        let mut own: [R; WIDTH] = *values[row * row_len + column..].first_chunk().expect(within);
        for value in &mut own {
            *value = *value + shift;
        }
        // The sums stay in registers while the other rows pass.
        let mut added = *stored;
        for &other in others {
            let theirs: &[R; WIDTH] = values[other * row_len + column..].first_chunk().expect(within);
            for lane in 0..WIDTH {
                added[lane] = added[lane] + difference(own[lane], theirs[lane]);
            }
        }
        *stored = added;
        column += WIDTH;
    }
    column
}

/// The links of a folded space, in three parts that each join whole rows of values.
pub struct Grid {
    between_tiles: Vec<Vec<usize>>,
    /// A tile is a matrix. Its columns are joined as the rows of its transpose.
    between_rows: Vec<Vec<usize>>,
    between_columns: Vec<Vec<usize>>,
    weights: Weights,
}

impl Grid {
    /// One tile stands for each class of `lumping`. The labels of those tiles come back too.
    pub fn new<T: Cell>(job: &Job, Folded { axes, labels }: &Folded<T>) -> Result<(Self, Vec<T>)> {
        let (first_axes, tile_axes) = split(axes, MOST_IN_A_TILE);
        let (middle_axes, last_axes) = split(tile_axes, 2 * entries(tile_axes).isqrt());
        let Weights { of_tiles, of_offsets } = Weights::new((first_axes, tile_axes));
        let all_links = links(first_axes)?;
        let classes = lumping::classes(job, labels, &all_links)?;

        let (mut between_tiles, mut of_classes, mut kept_labels) = (Vec::new(), Vec::new(), Vec::new());
        memory::reserve(WHAT, &mut kept_labels, labels.len())?;
        for (tile, labels) in labels.chunks(of_offsets.len()).enumerate() {
            let is_first_of_its_class = classes[tile] == of_classes.len();
            if is_first_of_its_class {
                between_tiles.push(all_links[tile].iter().map(|&other| classes[other]).collect());
                kept_labels.extend_from_slice(labels);
                of_classes.push(0.0);
            }
            of_classes[classes[tile]] += of_tiles[tile];
        }
        let (between_rows, between_columns) = (links(middle_axes)?, links(last_axes)?);
        let weights = Weights { of_tiles: of_classes, of_offsets };
        Ok((Self { between_tiles, between_rows, between_columns, weights }, kept_labels))
    }
}

impl<R: Real> Neighbourhood<R> for Grid {
    type Values = Vec<R::Bits>;

    fn zeroed(&self) -> Result<Self::Values> {
        memory::zeroed(WHAT, self.weights.of_tiles.len() * self.weights.of_offsets.len())
    }

    fn tile_len(&self) -> usize {
        self.weights.of_offsets.len()
    }

    fn weight(&self, tile: usize, offset: usize) -> f64 {
        self.weights.of_tiles[tile] * self.weights.of_offsets[offset]
    }

    fn degree(&self, _: usize) -> usize {
        self.between_tiles[0].len() + self.between_rows[0].len() + self.between_columns[0].len()
    }

    #[inline(never)]
    fn differences(&self, job: &Job, values: &Self::Values, shift: R, tile: usize, sites: &mut [Site<R>]) {
        let (rows, columns) = (self.between_rows.len(), self.between_columns.len());
        let (values, tile_len): (&[R], _) = (bytemuck::cast_slice(values), rows * columns);
        let own = &values[tile * tile_len..][..tile_len];
        let mut room = vec![R::of(0.0); 2 * tile_len];
        let (transposed, transposed_sums) = room.split_at_mut(tile_len);
        dispatch!(job.level, _simd => {
            transpose(own, transposed, rows);
            for (column, sums) in transposed_sums.chunks_exact_mut(rows).enumerate() {
                add_differences(transposed, shift, column, &self.between_columns[column], sums);
            }
            let sums = transposed;
            transpose(transposed_sums, sums, columns);
            for (row, sums) in sums.chunks_exact_mut(columns).enumerate() {
                add_differences(own, shift, row, &self.between_rows[row], sums);
            }
            add_differences(values, shift, tile, &self.between_tiles[tile], sums);
            sites.iter_mut().for_each(|site| site.difference = sums[site.entry as usize - tile * tile_len]);
        });
    }
}
