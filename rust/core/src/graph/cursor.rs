//! One block of genotypes and the blocks of their neighbours.

use super::mutation::{Jump, Kind, Mutation, Place};
use super::{Graph, Locus, Turn, View, block_offset};
use crate::Letter;
use crate::runtime::lanes::{LANES, Lanes};

/// Neighbours lie in more streams than the hardware follows, so they are fetched this many genotypes early.
pub const LOOKAHEAD: isize = 2 * LANES as isize;

/// What a cursor remembers of a locus before the row.
#[derive(Clone, Copy)]
struct Aim {
    /// The letters up to this locus, as one number. Its jumps hold while that does.
    prefix: usize,
    /// Where its jumps start in the cursor's list.
    first_jump: usize,
    /// The rows from one of its letters to the next.
    rows_apart: isize,
}

pub struct Cursor<'a> {
    place: Place<'a>,
    /// The lanes that no earlier block has covered.
    pub fresh: u64,
    turns: &'a [Turn],
    columns: &'a [[u32; LANES]],
    /// Filled from the end, first locus first, so that the jumps of the loci that change most can vary in number.
    jump_room: Vec<Jump>,
    first_jump: usize,
    /// Last locus first.
    aims: Vec<Aim>,
}

impl<'a> Cursor<'a> {
    pub fn new(graph: &'a Graph) -> Self {
        let aim = |locus: &Locus| Aim {
            prefix: usize::MAX,
            first_jump: 0,
            rows_apart: (locus.stride / graph.row_len) as isize,
        };
        Self {
            place: Place { graph, block: 0, start: 0, row_start: 0, row_block: 0, lookahead: LOOKAHEAD },
            fresh: 0,
            turns: &[],
            columns: &[],
            jump_room: vec![Jump::default(); graph.most_jumps],
            first_jump: 0,
            aims: graph.loci[graph.row_loci..].iter().map(aim).collect(),
        }
    }

    #[inline(always)]
    pub fn seek(&mut self, block: usize) {
        let graph = self.place.graph;
        let (row, in_row) = graph.row_of(block);
        assert!(row * graph.row_len < graph.size);
        let (row_start, offset) = (row * graph.row_len, block_offset(graph.row_len, in_row));
        self.place = Place { block, start: row_start + offset, row_start, row_block: block - in_row, ..self.place };
        self.fresh = u64::MAX << (in_row * LANES - offset);
        self.turns = &graph.turns[in_row];
        self.columns = graph.listed.as_ref().map_or(&[], |listed| &listed.columns[block]);
        let row_without_gaps = || graph.letters_of(row_start).expect("a cursor never stands in a gap") / graph.row_len;
        self.aim_from(if graph.has_gaps() { row_without_gaps() } else { row });
    }

    /// Renews the jumps of the loci whose letters, or those of an earlier locus, differ from the last row's.
    #[inline(always)]
    fn aim_from(&mut self, row: usize) {
        let (graph, mut prefix, mut changed) = (self.place.graph, row, 0);
        let loci = &graph.loci[graph.row_loci..];
        for (locus, aim) in loci.iter().zip(&mut self.aims) {
            if aim.prefix == prefix {
                break;
            }
            aim.prefix = prefix;
            (prefix, _) = locus.split(prefix);
            changed += 1;
        }
        let mut end = self.aims.get(changed).map_or(self.jump_room.len(), |unchanged| unchanged.first_jump);
        for (locus, aim) in loci[..changed].iter().zip(&mut self.aims[..changed]).rev() {
            // Here `prefix` is the letters before this locus.
            let own = aim.prefix - prefix * locus.radix;
            prefix = aim.prefix;
            let jump_to = |letter: usize, opens_clique| {
                let rows = (letter as isize - own as isize) * aim.rows_apart;
                Jump {
                    genotypes: rows * graph.row_len as isize,
                    blocks: rows * graph.row_blocks as isize,
                    opens_clique,
                }
            };
            let start;
            if let Some(allowed) = &locus.restriction {
                let targets = allowed.targets(own as Letter);
                start = end - targets.len();
                for (jump, &letter) in self.jump_room[start..end].iter_mut().zip(targets) {
                    *jump = jump_to(letter.into(), true);
                }
            } else {
                start = end - (locus.radix - 1);
                for (jump, places) in self.jump_room[start..end].iter_mut().zip(1..) {
                    let wrap = if own + places >= locus.radix { locus.radix } else { 0 };
                    *jump = jump_to(own + places - wrap, places == 1);
                }
            }
            aim.first_jump = start;
            end = start;
        }
        self.first_jump = end;
    }

    /// From now on, loads also fetch the neighbours of the block that lies so many genotypes on.
    #[inline(always)]
    pub fn look_ahead(&mut self, genotypes: isize) {
        self.place.lookahead = genotypes;
    }

    /// The first genotype of the block.
    #[inline(always)]
    pub fn start(&self) -> usize {
        self.place.start
    }

    #[inline(always)]
    fn jumps(&self) -> &[Jump] {
        &self.jump_room[self.first_jump..]
    }

    /// The neighbours that each lane's genotype has in its space.
    #[inline(always)]
    pub fn degrees(&self) -> [u32; LANES] {
        if let Some(listed) = &self.place.graph.listed {
            return std::array::from_fn(|lane| listed.degrees.get(self.place.start + lane).copied().unwrap_or(0));
        }
        let mut degrees = [self.slots() as u32; LANES];
        for turn in self.turns {
            (0..LANES).for_each(|lane| degrees[lane] -= (turn.forbidden >> lane & 1) as u32);
        }
        degrees
    }

    /// Where each vector load of this block starts.
    #[cfg(test)]
    pub fn loads(&self) -> impl Iterator<Item = isize> {
        let of_turns = self.turns.iter().flat_map(|turn| [turn.ahead, turn.behind]);
        let offsets = self.jumps().iter().map(|jump| jump.genotypes).chain(of_turns).chain([0]);
        offsets.map(|offset| self.place.start as isize + offset)
    }

    /// The number of mutations of this block.
    #[inline(always)]
    pub fn slots(&self) -> usize {
        self.jumps().len() + self.turns.len() + self.columns.len()
    }

    /// The slots below this one always leave the block.
    #[inline(always)]
    pub fn far_slots(&self) -> usize {
        self.jumps().len()
    }

    /// The slots from this one on never leave the block.
    #[inline(always)]
    pub fn leaving_slots(&self) -> usize {
        if self.place.graph.row_blocks == 1 { self.slots() - self.turns.len() } else { self.slots() }
    }

    #[inline(always)]
    pub fn load<T: Copy>(&self, field: View<T>) -> Lanes<T> {
        self.place.load(field, 0)
    }

    /// Fetches the blocks in other rows that this one will read.
    #[inline(always)]
    pub fn prefetch<T: Copy>(&self, field: View<T>) {
        field.prefetch(self.place.start as isize);
        self.jumps().iter().for_each(|jump| field.prefetch(self.place.start as isize + jump.genotypes));
    }

    /// This block of another shard.
    #[inline(always)]
    pub fn load_layer<T: Copy>(&self, layer: View<T>) -> Lanes<T> {
        layer.prefetch(self.place.start as isize + self.place.lookahead);
        self.load(layer)
    }

    #[inline(always)]
    pub fn mutation(&self, slot: usize) -> Mutation<'_> {
        let kind = match self.jumps().get(slot) {
            Some(&jump) => Kind::Jump(jump),
            None if !self.columns.is_empty() => Kind::Column(&self.columns[slot]),
            None => {
                let turn = &self.turns[slot - self.jumps().len()];
                Kind::Turn { turn, forbidden: turn.forbidden, stays_in_block: self.place.graph.row_blocks == 1 }
            }
        };
        Mutation { place: self.place, kind, slot }
    }

    /// The mutations that always leave the block.
    #[inline(always)]
    pub fn for_each_far(&self, mut visit: impl FnMut(Mutation)) {
        let place = self.place;
        for (slot, &jump) in self.jumps().iter().enumerate() {
            visit(Mutation { place, kind: Kind::Jump(jump), slot });
        }
    }

    /// The mutations that may stay in the block.
    #[inline(always)]
    pub fn for_each_near(&self, mut visit: impl FnMut(Mutation)) {
        let (place, turns) = (self.place, (self.jumps().len()..).zip(self.turns));
        let stays_in_block = place.graph.row_blocks == 1;
        // Each loop is compiled for its own constants.
        if place.graph.has_forbidden_turns {
            for (slot, turn) in turns {
                visit(Mutation { place, kind: Kind::Turn { turn, forbidden: turn.forbidden, stays_in_block }, slot });
            }
        } else if stays_in_block {
            for (slot, turn) in turns {
                visit(Mutation { place, kind: Kind::Turn { turn, forbidden: 0, stays_in_block: true }, slot });
            }
        } else {
            for (slot, turn) in turns {
                visit(Mutation { place, kind: Kind::Turn { turn, forbidden: 0, stays_in_block: false }, slot });
            }
        }
        for (slot, column) in self.columns.iter().enumerate() {
            visit(Mutation { place, kind: Kind::Column(column), slot });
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
