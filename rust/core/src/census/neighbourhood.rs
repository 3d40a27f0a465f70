//! The phenotypes around each genotype of a block.

use fearless_simd::prelude::*;

use super::Labelled;
use crate::graph::{Cursor, View};
use crate::runtime::lanes::{Cell, Lanes, Mask, Vector, count};

pub struct Neighbourhood<'a, T> {
    labels: View<'a, T>,
    layers: Vec<View<'a, T>>,
    /// For each mutation, the neighbour's phenotype where that is another one, and `NONE` elsewhere.
    others: Vec<Lanes<T>>,
}

/// For each lane, its neutral neighbours and the other phenotypes among its neighbours.
pub struct Counts<T> {
    pub neutral: Lanes<T>,
    pub adjacent: Lanes<T>,
}

/// For each of `lanes` in a vector, one adjacent phenotype and the mutations that lead to it.
pub struct Adjacent<T: Cell, S: Simd> {
    /// Where the vector starts in its block.
    pub lane: usize,
    pub lanes: Mask<T, S>,
    pub own: Vector<T, S>,
    pub neutral: Vector<T, S>,
    pub other: Vector<T, S>,
    pub mutations: Vector<T, S>,
}

/// What one look at each neighbour tells.
struct Gathered<T> {
    neutral: Lanes<T>,
    /// The lowest other phenotype among the neighbours, or `NONE`.
    lowest: Lanes<T>,
    /// How many of `others` are filled. A mutation that is neutral in every lane takes no place there.
    len: usize,
}

impl<T: Cell> Gathered<T> {
    /// Takes in the neighbours along one mutation.
    #[inline(always)]
    fn note<S: Simd>(&mut self, simd: S, own: &Lanes<T>, theirs: &Lanes<T>, others: &mut [Lanes<T>]) {
        let none = Vector::<T, S>::splat(simd, T::NONE);
        let slot = &mut others[self.len];
        let mut all_neutral = true;
        for lane in Lanes::<T>::parts(simd) {
            let same = theirs.part(simd, lane).simd_eq(own.part(simd, lane));
            let other = same.select(none, theirs.part(simd, lane));
            slot.set_part::<S>(lane, other);
            self.neutral.set_part::<S>(lane, count::<T, S>(self.neutral.part(simd, lane), same));
            self.lowest.set_part::<S>(lane, self.lowest.part(simd, lane).min(other));
            all_neutral &= same.all_true();
        }
        self.len += usize::from(!all_neutral);
    }
}

/// One round over the neighbours of the vector at `lane`: the next phenotype above `current`, or `NONE`, and if
/// `counting`, the mutations that lead to `current`.
///
/// The neighbours come in twos, for two chains of work that do not wait for each other.
#[inline(always)]
fn next_phenotype<T: Cell, S: Simd>(
    simd: S,
    others: &[[Lanes<T>; 2]],
    lane: usize,
    current: Vector<T, S>,
    counting: bool,
) -> (Vector<T, S>, Vector<T, S>) {
    let above = current + T::of(1);
    let mut gaps = [Vector::<T, S>::splat(simd, T::NONE); 2];
    let mut mutations = [Vector::<T, S>::splat(simd, T::of(0)); 2];
    for pair in others {
        for side in 0..2 {
            let theirs = pair[side].part(simd, lane);
            // Phenotypes up to `current` wrap round to gaps that reach past `NONE`, so no comparison is needed.
            gaps[side] = gaps[side].min(theirs - above);
            if counting {
                mutations[side] = count::<T, S>(mutations[side], theirs.simd_eq(current));
            }
        }
    }
    let next = current.saturating_add(gaps[0].min(gaps[1])).saturating_add(T::of(1));
    (next, mutations[0] + mutations[1])
}

impl<'a, T: Cell> Neighbourhood<'a, T> {
    pub fn new(map: Labelled<'a, T>) -> Self {
        let layers = map.layers.iter().map(|layer| layer.view(map.graph)).collect();
        Self { labels: map.view, layers, others: vec![Lanes::splat(T::NONE); map.graph.max_degree() + 1] }
    }

    /// Fills `others` for the cursor's block, up to an even length.
    #[inline(always)]
    fn gather<S: Simd>(&mut self, simd: S, cursor: &Cursor, own: &Lanes<T>) -> Gathered<T> {
        let (labels, others) = (self.labels, self.others.as_mut_slice());
        let mut gathered = Gathered { neutral: Lanes::splat(T::of(0)), lowest: Lanes::splat(T::NONE), len: 0 };
        cursor.for_each(
            #[inline(always)]
            |mutation| gathered.note(simd, own, &mutation.load(simd, labels), others),
        );
        for &layer in &self.layers {
            gathered.note(simd, own, &cursor.load_layer(layer), others);
        }
        others[gathered.len] = Lanes::splat(T::NONE);
        gathered.len = gathered.len.next_multiple_of(2);
        gathered
    }

    /// Counts for the `wanted` lanes, which are defined. Shows `visit` the adjacent phenotypes under `below`.
    ///
    /// Each lane takes its own next phenotype in each round, so the work follows the neighbourhood and
    /// not the number of phenotypes in the map.
    #[inline(always)]
    pub fn measure<S: Simd>(
        &mut self,
        simd: S,
        cursor: &Cursor,
        wanted: u64,
        below: &Lanes<T>,
        mut visit: impl FnMut(Adjacent<T, S>),
    ) -> Counts<T> {
        let own = cursor.load(self.labels);
        let Gathered { neutral, lowest, len } = self.gather(simd, cursor, &own);
        let others = self.others[..len].as_chunks::<2>().0;
        let adjacent = Lanes::build(
            simd,
            #[inline(always)]
            |lane| {
                let none = Vector::<T, S>::splat(simd, T::NONE);
                let wanted = Mask::<T, S>::from_bitmask(simd, wanted >> lane);
                // Each lane's phenotype of this round. A lane that has none left stays at `NONE`.
                let mut other = wanted.select(lowest.part(simd, lane), none);
                let mut adjacent = Vector::<T, S>::splat(simd, T::of(0));
                while other.simd_ne(none).any_true() {
                    adjacent = count::<T, S>(adjacent, other.simd_ne(none));
                    let shown = other.simd_lt(below.part(simd, lane));
                    let any_shown = shown.any_true();
                    let (next, mutations) = next_phenotype(simd, others, lane, other, any_shown);
                    if any_shown {
                        let (own, neutral) = (own.part(simd, lane), neutral.part(simd, lane));
                        visit(Adjacent { lane, lanes: shown, own, neutral, other, mutations });
                    }
                    other = next;
                }
                adjacent
            },
        );
        Counts { neutral, adjacent }
    }
}
