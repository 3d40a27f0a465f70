//! The genotypes of a block of walks, with one column of 64 letters for each locus, and the drawing of their mutants.

use fearless_simd::prelude::*;

use crate::runtime::lanes::{Cell, Lanes, Mask, ones};
use crate::runtime::streams::Streams;
use crate::space::Mutation;
use crate::space::proposal::Proposer;
use crate::{Letter, Space};

/// What a lane holds a letter in. It must hold the number of mutations too.
pub trait LaneLetter: Cell {
    /// Each of `values` must fit. A plain loop would store pieces of a vector, which are slow to read back as one.
    fn narrowed<S: Simd>(simd: S, values: &Lanes<u32>) -> Lanes<Self>;
}

impl LaneLetter for u16 {
    #[inline(always)]
    fn narrowed<S: Simd>(simd: S, values: &Lanes<u32>) -> Lanes<u16> {
        Lanes::build(
            simd,
            #[inline(always)]
            |lane| values.part(simd, lane).relaxed_narrow(values.part(simd, lane + S::u32s::LEN)),
        )
    }
}

impl LaneLetter for u8 {
    #[inline(always)]
    fn narrowed<S: Simd>(simd: S, values: &Lanes<u32>) -> Lanes<u8> {
        let values = u16::narrowed(simd, values);
        Lanes::build(
            simd,
            #[inline(always)]
            |lane| values.part(simd, lane).relaxed_narrow(values.part(simd, lane + S::u16s::LEN)),
        )
    }
}

pub struct Columns<L> {
    /// Where each walk stood before its last proposal.
    current: Vec<Lanes<L>>,
    /// Takes turns with `current`: a write in place would compile to a masked store, which is slow to read back.
    settled: Vec<Lanes<L>>,
    /// The lanes whose last proposal stands. The next proposal makes it current.
    pub accepted: u64,
}

impl<L: Cell> Columns<L> {
    pub fn new(loci: usize) -> Self {
        let zeros = vec![Lanes::splat(L::of(0)); loci];
        Self { current: zeros.clone(), settled: zeros, accepted: 0 }
    }

    /// Puts a lane at `genotype`.
    #[inline(always)]
    pub fn place(&mut self, lane: usize, genotype: &[Letter]) {
        self.accepted &= !(1 << lane);
        for (column, &letter) in self.current.iter_mut().zip(genotype) {
            column[lane] = L::of(letter.into());
        }
    }

    /// Writes where a lane stands into `genotype`.
    #[inline(always)]
    pub fn spell(&self, proposed: &[Lanes<L>], lane: usize, genotype: &mut [Letter]) {
        let columns = if self.accepted >> lane & 1 == 1 { proposed } else { &self.current };
        for (letter, column) in genotype.iter_mut().zip(columns) {
            *letter = column[lane].get() as Letter;
        }
    }

    /// Settles the last proposals, and replaces them by plain substitutions, for all lanes at once.
    ///
    /// `mutations` has the number of each lane's mutation. `others` has the other letters of each locus. `tick` is
    /// called between loci.
    #[inline(always)]
    pub fn propose<S: Simd>(
        &mut self,
        simd: S,
        others: &[L],
        mutations: &Lanes<L>,
        proposed: &mut [Lanes<L>],
        mut tick: impl FnMut(),
    ) {
        for lane in Lanes::<L>::parts(simd) {
            let accepted = Mask::<L, S>::from_bitmask(simd, self.accepted >> lane);
            // Counts down through the loci: the mutation falls where it is below the number of other letters.
            let mut choice = mutations.part(simd, lane);
            let loci = self.current.iter().zip(&mut self.settled).zip(proposed.iter_mut()).zip(others);
            for (((current, settled), proposed), &others) in loci {
                let own = accepted.select(proposed.part(simd, lane), current.part(simd, lane));
                let other = choice.simd_ge(own).select(choice + L::of(1), choice);
                settled.set_part::<S>(lane, own);
                proposed.set_part::<S>(lane, choice.simd_ge(others).select(own, other));
                choice -= others;
                tick();
            }
        }
        std::mem::swap(&mut self.current, &mut self.settled);
    }

    /// Settles the last proposals, and makes `proposed` equal to where each walk then stands.
    #[inline(always)]
    pub fn settle<S: Simd>(&mut self, simd: S, proposed: &mut [Lanes<L>]) {
        for ((current, settled), proposed) in self.current.iter().zip(&mut self.settled).zip(proposed) {
            *settled = Lanes::select(simd, self.accepted, proposed, current);
            *proposed = *settled;
        }
        std::mem::swap(&mut self.current, &mut self.settled);
    }
}

/// Mutates `lanes` of `columns` one by one, under the rules of the space.
pub fn mutate_by_rules<L: Cell>(
    space: &Space,
    proposer: &mut Proposer,
    streams: &mut Streams,
    lanes: u64,
    columns: &mut [Lanes<L>],
) {
    if space.only_substitutes() {
        for lane in ones(lanes) {
            let mutation = proposer.mutation(|locus| columns[locus][lane].get() as Letter, || streams.next(lane));
            if let Some(Mutation::Substitution { locus, letter }) = mutation {
                columns[locus][lane] = L::of(letter.into());
            }
        }
        return;
    }
    let mut genotype = vec![0; space.loci()];
    for lane in ones(lanes) {
        genotype.iter_mut().zip(columns.iter()).for_each(|(letter, column)| *letter = column[lane].get() as Letter);
        proposer.step(&mut genotype, || streams.next(lane));
        genotype.iter().zip(columns.iter_mut()).for_each(|(&letter, column)| column[lane] = L::of(letter.into()));
    }
}
