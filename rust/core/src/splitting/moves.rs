//! Proposals that are as likely as their reverse. A chain that takes those which stay in a set is uniform on it.

use rand::Rng;

use crate::runtime::random::{Stream, below};
use crate::{Letter, Space};

pub struct Moves<'a> {
    radices: &'a [usize],
    /// The loci with more than one letter.
    mutable: Vec<usize>,
    /// The loci of one unit, such as an instruction, if the alphabets repeat. Otherwise all loci.
    period: usize,
    linked: &'a [[usize; 2]],
}

impl<'a> Moves<'a> {
    pub fn new(space: &'a Space, linked: &'a [[usize; 2]]) -> Self {
        let radices = space.radices();
        let repeats = |&period: &usize| {
            radices.len().is_multiple_of(period) && radices[period..] == radices[..radices.len() - period]
        };
        let period = (1..radices.len()).find(repeats).unwrap_or(radices.len());
        Self { radices, mutable: (0..radices.len()).filter(|&locus| radices[locus] > 1).collect(), period, linked }
    }

    /// Those that can mutate, and at least one.
    pub fn loci(&self) -> usize {
        self.mutable.len().max(1)
    }

    /// Draws the letters of `genotype` anew, from locus `first` on.
    pub fn redraw(&self, genotype: &mut [Letter], first: usize, stream: &mut Stream) {
        for (letter, &radix) in genotype.iter_mut().zip(&self.radices[first..]) {
            *letter = below(stream.next_u64(), radix) as Letter;
        }
    }

    #[inline(always)]
    fn substitute(&self, genotype: &mut [Letter], bits: u64) {
        let Some(&locus) = self.mutable.get(below(bits, self.mutable.len())) else { return };
        let other = below(bits >> 32, self.radices[locus] - 1) as Letter;
        genotype[locus] = other + Letter::from(other >= genotype[locus]);
    }

    /// Single substitutions would not cross between the components of a set, so some proposals go further.
    #[inline(always)]
    pub fn propose(&self, genotype: &mut [Letter], stream: &mut Stream) {
        let (kind, bits) = (stream.next_u64() % 8, stream.next_u64());
        let units = genotype.len() / self.period;
        let (one, other) = (below(bits, units) * self.period, below(bits >> 32, units) * self.period);
        // Linked loci are bound to their places, so moving letters about would only break them.
        if kind < 4
            && let Some(loci) = self.linked.get(below(bits, self.linked.len()))
        {
            return loci.iter().for_each(|&locus| self.redraw(&mut genotype[locus..=locus], locus, stream));
        }
        match kind {
            0 if one != other => (0..self.period).for_each(|locus| genotype.swap(one + locus, other + locus)),
            1 if one < other => genotype[one..other + self.period].rotate_left(self.period),
            1 if one > other => genotype[other..one + self.period].rotate_right(self.period),
            2 | 3 if self.period > 1 && units > 1 => self.redraw(&mut genotype[one..one + self.period], one, stream),
            4 => {
                self.substitute(genotype, bits);
                self.substitute(genotype, stream.next_u64());
            }
            _ => self.substitute(genotype, stream.next_u64()),
        }
    }
}
