//! One block of genotypes and the blocks of their neighbours.

use fearless_simd::prelude::*;

use super::{Graph, Turn, View, block_offset};
use crate::bitset::Bitset;
use crate::lanes::{Cell, LANES, Lanes, Vector, ones};

/// Neighbours lie in more streams than the hardware follows, so they are fetched this many genotypes early.
pub const LOOKAHEAD: isize = 2 * LANES as isize;

#[derive(Clone, Copy, Default)]
struct Jump {
    genotypes: isize,
    blocks: isize,
    opens_locus: bool,
}

pub struct Cursor<'a> {
    graph: &'a Graph,
    block: usize,
    /// The first genotype of the block.
    pub start: usize,
    /// The lanes that no earlier block has covered.
    pub fresh: u64,
    row_start: usize,
    row_block: usize,
    /// How far on the block lies that the caller will want soon.
    pub lookahead: isize,
    turns: &'a [Turn],
    columns: &'a [[u32; LANES]],
    jumps: Vec<Jump>,
    /// For each locus before the row, the letters up to it as one number: its jumps hold while that does.
    prefixes: Vec<usize>,
}

#[derive(Clone, Copy)]
enum Kind<'a> {
    Jump(Jump),
    Turn(&'a Turn),
    Column(&'a [u32; LANES]),
}

/// One point mutation of each genotype in a block.
#[derive(Clone, Copy)]
pub struct Mutation<'a> {
    cursor: &'a Cursor<'a>,
    kind: Kind<'a>,
    /// Numbers the mutations of a block from zero.
    pub slot: usize,
}

impl<'a> Cursor<'a> {
    pub fn new(graph: &'a Graph) -> Self {
        let outer = &graph.loci[graph.row_loci..];
        Self {
            graph,
            block: 0,
            start: 0,
            fresh: 0,
            row_start: 0,
            row_block: 0,
            lookahead: LOOKAHEAD,
            turns: &[],
            columns: &[],
            jumps: vec![Jump::default(); outer.iter().map(|locus| locus.radix - 1).sum()],
            prefixes: vec![usize::MAX; outer.len()],
        }
    }

    #[inline(always)]
    pub fn seek(&mut self, block: usize) {
        let graph = self.graph;
        let (row, in_row) = (block / graph.row_blocks, block % graph.row_blocks);
        assert!(row * graph.row_len < graph.size);
        let offset = block_offset(graph.row_len, in_row);
        self.block = block;
        self.row_start = row * graph.row_len;
        self.row_block = block - in_row;
        self.start = self.row_start + offset;
        self.fresh = u64::MAX << (in_row * LANES - offset);
        self.turns = &graph.turns[in_row];
        self.columns = graph.listed.as_ref().map_or(&[], |listed| &listed.columns[block]);
        let (mut prefix, mut rows_apart, mut jumps) = (row, 1, self.jumps.as_mut_slice());
        for (locus, known) in graph.loci[graph.row_loci..].iter().zip(&mut self.prefixes) {
            if *known == prefix {
                break;
            }
            *known = prefix;
            let own = prefix % locus.radix;
            let (of_locus, later) = jumps.split_at_mut(locus.radix - 1);
            for (places, jump) in (1..).zip(of_locus) {
                let wrap = if own + places >= locus.radix { locus.radix } else { 0 };
                let rows = (places as isize - wrap as isize) * rows_apart;
                *jump = Jump {
                    genotypes: rows * graph.row_len as isize,
                    blocks: rows * graph.row_blocks as isize,
                    opens_locus: places == 1,
                };
            }
            (prefix, rows_apart, jumps) = (prefix / locus.radix, rows_apart * locus.radix as isize, later);
        }
    }

    /// The number of mutations of this block.
    #[inline(always)]
    pub fn slots(&self) -> usize {
        self.jumps.len() + self.turns.len() + self.columns.len()
    }

    /// The slots below this one always leave the block.
    #[inline(always)]
    pub fn far_slots(&self) -> usize {
        self.jumps.len()
    }

    #[inline(always)]
    pub fn load<T: Copy>(&self, field: View<T>) -> Lanes<T> {
        self.load_at(field, 0)
    }

    /// This block of another shard.
    #[inline(always)]
    pub fn load_layer<T: Copy>(&self, layer: View<T>) -> Lanes<T> {
        layer.prefetch(self.start as isize + self.lookahead);
        self.load(layer)
    }

    /// `offset` is zero or comes from a jump or turn of this block.
    #[inline(always)]
    fn load_at<T: Copy>(&self, field: View<T>, offset: isize) -> Lanes<T> {
        assert!(std::ptr::eq(field.graph, self.graph));
        // SAFETY: the field was made for this graph. A jump leads to one of its blocks, and a turn
        // reaches less than a row away, which the margins cover.
        unsafe { field.load(self.start as isize + offset) }
    }

    #[inline(always)]
    pub fn mutation(&self, slot: usize) -> Mutation<'_> {
        let kind = match self.jumps.get(slot) {
            Some(&jump) => Kind::Jump(jump),
            None if !self.columns.is_empty() => Kind::Column(&self.columns[slot]),
            None => Kind::Turn(&self.turns[slot - self.jumps.len()]),
        };
        Mutation { cursor: self, kind, slot }
    }

    /// The mutations that always leave the block.
    #[inline(always)]
    pub fn for_each_far(&self, mut visit: impl FnMut(Mutation)) {
        for (slot, &jump) in self.jumps.iter().enumerate() {
            visit(Mutation { cursor: self, kind: Kind::Jump(jump), slot });
        }
    }

    /// The mutations that may stay in the block.
    #[inline(always)]
    pub fn for_each_near(&self, mut visit: impl FnMut(Mutation)) {
        for (slot, turn) in (self.jumps.len()..).zip(self.turns) {
            visit(Mutation { cursor: self, kind: Kind::Turn(turn), slot });
        }
        for (slot, column) in self.columns.iter().enumerate() {
            visit(Mutation { cursor: self, kind: Kind::Column(column), slot });
        }
    }

    #[inline(always)]
    #[expect(clippy::redundant_closure, reason = "a call through a reference is not inlined, and loses its SIMD")]
    pub fn for_each(&self, mut visit: impl FnMut(Mutation)) {
        self.for_each_far(
            #[inline(always)]
            |mutation| visit(mutation),
        );
        self.for_each_near(
            #[inline(always)]
            |mutation| visit(mutation),
        );
    }
}

impl Mutation<'_> {
    /// Whether this is the first mutation of its locus. The others follow it, in cyclic order of the letters.
    #[inline(always)]
    pub fn opens_locus(self) -> bool {
        match self.kind {
            Kind::Jump(jump) => jump.opens_locus,
            Kind::Turn(turn) => turn.opens_locus,
            Kind::Column(_) => true,
        }
    }

    /// Each lane's neighbour's value.
    #[inline(always)]
    pub fn load<T: Cell, S: Simd>(self, simd: S, field: View<T>) -> Lanes<T> {
        let cursor = self.cursor;
        match self.kind {
            Kind::Jump(jump) => {
                field.prefetch(cursor.start as isize + jump.genotypes + cursor.lookahead);
                cursor.load_at(field, jump.genotypes)
            }
            Kind::Column(column) => Lanes(column.map(|neighbour| field.get(neighbour as usize))),
            Kind::Turn(turn) if Vector::<T, S>::LEN == LANES && cursor.graph.row_blocks == 1 => {
                let order = <Vector<T, S> as SimdBase<S>>::ByteVector::from_slice(simd, &turn.lanes);
                Lanes::build(
                    simd,
                    #[inline(always)]
                    |lane| cursor.load(field).part(simd, lane).swizzle_dyn(order),
                )
            }
            Kind::Turn(turn) => {
                Lanes::select(simd, turn.wraps, &cursor.load_at(field, turn.behind), &cursor.load_at(field, turn.ahead))
            }
        }
    }

    /// The lanes whose neighbour is in `set`.
    #[inline(always)]
    pub fn into_set(self, set: &Bitset) -> u64 {
        let start = self.cursor.start as isize;
        match self.kind {
            Kind::Column(column) => (0..LANES).map(|lane| u64::from(set.contains(column[lane] as usize)) << lane).sum(),
            Kind::Jump(jump) => set.window(start + jump.genotypes),
            Kind::Turn(turn) => {
                set.window(start + turn.behind) & turn.wraps | set.window(start + turn.ahead) & !turn.wraps
            }
        }
    }

    /// The lanes whose neighbour is one of `lanes` in this same block.
    #[inline(always)]
    pub fn into_lanes(self, lanes: u64) -> u64 {
        let Kind::Turn(turn) = self.kind else { return 0 };
        lanes.unbounded_shl(-turn.behind as u32) & turn.wraps | lanes.unbounded_shr(turn.ahead as u32) & !turn.wraps
    }

    #[inline(always)]
    pub fn neighbour(self, lane: usize) -> usize {
        let offset = match self.kind {
            Kind::Column(column) => return column[lane] as usize,
            Kind::Jump(jump) => jump.genotypes,
            Kind::Turn(turn) if turn.wraps >> lane & 1 == 1 => turn.behind,
            Kind::Turn(turn) => turn.ahead,
        };
        (self.cursor.start + lane).wrapping_add_signed(offset)
    }

    /// Visits blocks that together hold the neighbours of `lanes`, of which there is at least one.
    #[inline(always)]
    pub fn for_each_block(self, lanes: u64, mut visit: impl FnMut(usize)) {
        let cursor = self.cursor;
        match self.kind {
            Kind::Jump(jump) => visit(cursor.block.wrapping_add_signed(jump.blocks)),
            Kind::Column(column) => ones(lanes).for_each(|lane| visit(column[lane] as usize / LANES)),
            Kind::Turn(_) if cursor.graph.row_blocks == 1 => visit(cursor.block),
            Kind::Turn(turn) => {
                for side in [lanes & turn.wraps, lanes & !turn.wraps] {
                    if side != 0 {
                        for lane in [side.trailing_zeros(), side.ilog2()] {
                            visit(cursor.row_block + (self.neighbour(lane as usize) - cursor.row_start) / LANES);
                        }
                    }
                }
            }
        }
    }
}
