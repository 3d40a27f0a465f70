//! The mutations of a space, and the neighbours that they lead to.
//!
//! A genotype's neighbours are the *distinct other* genotypes that one mutation reaches. Under shifts or double strands
//! several mutations may reach one neighbour, and some the genotype itself. Being neighbours is always mutual.

use super::{Letter, Space, Substitutions};
use crate::Result;
use crate::runtime::error::ensure;

/// Each of two strands can be reached by a substitution and by a shift each way, so 1 to 6 mutations lead to one
/// neighbour. This is a multiple of all those numbers.
const WHOLE_NEIGHBOUR: usize = 60;

/// The rules beyond plain substitution, in which any letter becomes any other and all are equally likely.
#[derive(Clone, Debug)]
pub struct Rules {
    pub tables: Vec<Substitutions>,
    /// For each locus, its place in `tables`.
    pub table_of_locus: Vec<usize>,
    /// Each letter's partner, if a sequence and its reverse complement are one genotype.
    pub complement: Option<Vec<Letter>>,
    /// Whether a sequence can slide one place either way, with any letter to fill the end.
    pub shifts: bool,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Mutation {
    Substitution {
        locus: usize,
        letter: Letter,
    },
    /// The first letter is lost, and `letter` fills the end.
    ShiftLeft {
        letter: Letter,
    },
    ShiftRight {
        letter: Letter,
    },
}

impl Mutation {
    /// The shifts of an alphabet of `radix` letters are numbered below twice that.
    pub(crate) fn shift(number: usize) -> Self {
        let letter = (number / 2) as Letter;
        if number.is_multiple_of(2) { Self::ShiftLeft { letter } } else { Self::ShiftRight { letter } }
    }

    pub fn apply(self, genotype: &mut [Letter]) {
        match self {
            Self::Substitution { locus, letter } => genotype[locus] = letter,
            Self::ShiftLeft { letter } => {
                genotype[0] = letter;
                genotype.rotate_left(1);
            }
            Self::ShiftRight { letter } => {
                genotype.rotate_right(1);
                genotype[0] = letter;
            }
        }
    }
}

/// Some mutations, and the sum of their weights.
#[derive(Default)]
struct Routes {
    count: usize,
    weight: f64,
}

impl Rules {
    pub(super) fn check(&self, radices: &[usize]) -> Result<()> {
        let fits = |(&table, &radix): (&usize, &usize)| self.tables.get(table).is_some_and(|it| it.radix() == radix);
        ensure!(
            self.table_of_locus.len() == radices.len() && self.table_of_locus.iter().zip(radices).all(fits),
            "each locus needs a table of substitutions of its size"
        );
        if self.shifts || self.complement.is_some() {
            ensure!(radices.iter().all(|&radix| radix == radices[0]), "shifts and strands need one alphabet");
        }
        let Some(complement) = &self.complement else { return Ok(()) };
        let partner = |letter: Letter| complement.get(usize::from(letter)).copied();
        let letters = 0..radices[0] as Letter;
        ensure!(
            complement.len() == radices[0] && letters.clone().all(|one| partner(one).and_then(partner) == Some(one)),
            "letters must be each other's complements"
        );
        for (&table, &opposite) in self.table_of_locus.iter().zip(self.table_of_locus.iter().rev()) {
            let mirrored = |old: Letter, new: Letter| {
                self.tables[opposite].allows(complement[usize::from(old)], complement[usize::from(new)])
            };
            ensure!(
                letters.clone().all(|old| self.tables[table].targets(old).iter().all(|&new| mirrored(old, new))),
                "both strands must allow the same substitutions"
            );
        }
        Ok(())
    }

    #[inline(always)]
    pub(crate) fn at(&self, locus: usize) -> &Substitutions {
        &self.tables[self.table_of_locus[locus]]
    }

    /// The number of shifts of a genotype.
    pub(crate) fn shift_count(&self) -> usize {
        if self.shifts { 2 * self.at(0).radix() } else { 0 }
    }

    /// The mutations that turn `genotype` into exactly the sequence that `letter_at` spells.
    ///
    /// Each comparison ends at its first mismatch, so this is quick for all but near matches.
    fn mutations_into(&self, genotype: &[Letter], letter_at: impl Fn(usize) -> Letter) -> Routes {
        let mut differing = (0..genotype.len()).filter(|&locus| genotype[locus] != letter_at(locus));
        let substitution = match (differing.next(), differing.next()) {
            (Some(locus), None) => self.at(locus).weight(genotype[locus], letter_at(locus)),
            _ => 0.0,
        };
        let left = self.shifts && (1..genotype.len()).all(|locus| genotype[locus] == letter_at(locus - 1));
        let right = self.shifts && (1..genotype.len()).all(|locus| genotype[locus - 1] == letter_at(locus));
        let shifts = usize::from(left) + usize::from(right);
        Routes { count: usize::from(substitution > 0.0) + shifts, weight: substitution + shifts as f64 }
    }

    /// The mutations of `genotype` that lead to `mutant` or to its other strand; none if that is the genotype itself.
    fn weighed_routes(&self, genotype: &[Letter], mutant: &[Letter]) -> Routes {
        if genotype == mutant {
            return Routes::default();
        }
        let direct = self.mutations_into(genotype, |locus| mutant[locus]);
        let Some(complement) = &self.complement else { return direct };
        let opposite = |locus: usize| complement[usize::from(mutant[mutant.len() - 1 - locus])];
        let is_opposite = |sequence: &[Letter]| (0..mutant.len()).all(|locus| sequence[locus] == opposite(locus));
        if is_opposite(genotype) {
            return Routes::default();
        }
        let across = if is_opposite(mutant) { Routes::default() } else { self.mutations_into(genotype, opposite) };
        Routes { count: direct.count + across.count, weight: direct.weight + across.weight }
    }

    pub(super) fn routes(&self, genotype: &[Letter], mutant: &[Letter]) -> usize {
        self.weighed_routes(genotype, mutant).count
    }

    /// A neighbour has the mean weight of the mutations that reach it.
    pub(crate) fn weight(&self, genotype: &[Letter], neighbour: &[Letter]) -> f64 {
        let routes = self.weighed_routes(genotype, neighbour);
        routes.weight / routes.count as f64
    }
}

impl Space {
    /// The substitutions of a locus, unless it allows them all.
    pub(crate) fn restriction(&self, locus: usize) -> Option<&Substitutions> {
        let table = self.rules()?.at(locus);
        (table.fewest_targets() + 1 < table.radix()).then_some(table)
    }

    /// Whether each neighbour differs at one locus, and is reached by one mutation.
    pub fn only_substitutes(&self) -> bool {
        self.rules().is_none_or(|rules| !rules.shifts && rules.complement.is_none())
    }

    pub fn has_rates(&self) -> bool {
        self.rules().is_some_and(|rules| rules.tables.iter().any(|table| table.has_rates))
    }

    pub fn complement(&self) -> Option<&[Letter]> {
        self.rules()?.complement.as_deref()
    }

    /// Whether a sequence is its own other strand.
    pub(crate) fn is_palindrome(complement: &[Letter], genotype: &[Letter]) -> bool {
        genotype.iter().zip(genotype.iter().rev()).all(|(&one, &other)| one == complement[usize::from(other)])
    }

    /// Of two strands, the one that comes first stands for the genotype.
    pub fn make_canonical(&self, genotype: &mut [Letter]) {
        let Some(complement) = self.complement() else { return };
        let opposite = genotype.iter().rev().map(|&letter| complement[usize::from(letter)]);
        if opposite.lt(genotype.iter().copied()) {
            genotype.reverse();
            genotype.iter_mut().for_each(|letter| *letter = complement[usize::from(*letter)]);
        }
    }

    /// Shows `visit` the outcome of each mutation, locus by locus and then the shifts. They need not be distinct.
    pub(crate) fn for_each_mutant(&self, genotype: &[Letter], mut visit: impl FnMut(&[Letter])) {
        let mut mutant = genotype.to_vec();
        for (locus, &radix) in self.radices().iter().enumerate() {
            let own = genotype[locus];
            let substitute = |letter| {
                mutant[locus] = letter;
                visit(&mutant);
            };
            match self.rules() {
                Some(rules) => rules.at(locus).targets(own).iter().copied().for_each(substitute),
                None => (0..radix as Letter).filter(|&letter| letter != own).for_each(substitute),
            }
            mutant[locus] = own;
        }
        for number in 0..self.rules().map_or(0, Rules::shift_count) {
            Mutation::shift(number).apply(&mut mutant);
            visit(&mutant);
            mutant.copy_from_slice(genotype);
        }
    }

    /// The number of a genotype's neighbours.
    pub fn degree(&self, genotype: &[Letter]) -> usize {
        let Some(rules) = self.rules() else { return self.mutations() };
        if self.only_substitutes() {
            return genotype.iter().enumerate().map(|(locus, &letter)| rules.at(locus).targets(letter).len()).sum();
        }
        // The mutations that reach one neighbour each count for an equal part of it.
        let mut parts = 0;
        self.for_each_mutant(genotype, |mutant| {
            parts += WHOLE_NEIGHBOUR.checked_div(rules.routes(genotype, mutant)).unwrap_or(0);
        });
        parts / WHOLE_NEIGHBOUR
    }

    /// A genotype's neighbours, one after another, in the order of the first mutation to reach each.
    pub fn neighbours(&self, genotype: &[Letter]) -> Vec<Letter> {
        let canonical = |sequence: &[Letter]| {
            let mut letters = sequence.to_vec();
            self.make_canonical(&mut letters);
            letters
        };
        let mut distinct = indexmap::IndexSet::<_, rustc_hash::FxBuildHasher>::from_iter([canonical(genotype)]);
        self.for_each_mutant(genotype, |mutant| distinct.extend([canonical(mutant)]));
        distinct.into_iter().skip(1).flatten().collect()
    }
}

#[cfg(test)]
pub(crate) mod tests {
    use super::*;

    /// DNA in the order A, C, G, T. With `steps`, a letter becomes only the next one up or down.
    pub fn dna(loci: usize, steps: bool, strands: bool, shifts: bool) -> Space {
        let allowed = |cell: usize| f64::from(!steps || (cell / 4).abs_diff(cell % 4) == 1);
        let table = Substitutions::new(4, &Vec::from_iter((0..16).map(allowed))).unwrap();
        let complement = strands.then(|| vec![3, 2, 1, 0]);
        let rules = Rules { tables: vec![table], table_of_locus: vec![0; loci], complement, shifts };
        Space::new(vec![4; loci]).unwrap().with_rules(rules).unwrap()
    }

    #[test]
    fn the_degree_counts_each_neighbour_once_and_neighbours_are_mutual() {
        for choice in 0..8 * 4 {
            let loci = 1 + choice / 8;
            let space = dna(loci, choice & 1 > 0, choice & 2 > 0, choice & 4 > 0);
            let mut genotype = vec![0; loci];
            for index in 0..space.size().unwrap() {
                space.decode(index, &mut genotype);
                space.make_canonical(&mut genotype);
                let neighbours = space.neighbours(&genotype);
                assert_eq!(space.degree(&genotype), neighbours.len() / loci);
                for neighbour in neighbours.chunks(loci) {
                    assert!(space.neighbours(neighbour).chunks(loci).any(|back| back == genotype));
                }
            }
        }
    }

    #[test]
    fn a_shift_loses_one_end_and_fills_the_other() {
        let mut genotype = [0, 1, 2];
        Mutation::ShiftLeft { letter: 3 }.apply(&mut genotype);
        assert_eq!(genotype, [1, 2, 3]);
        Mutation::ShiftRight { letter: 2 }.apply(&mut genotype);
        assert_eq!(genotype, [2, 1, 2]);
    }

    #[test]
    fn a_substitution_that_goes_one_way_is_refused() {
        assert!(Substitutions::new(2, &[0.0, 1.0, 0.0, 0.0]).is_err());
    }
}
