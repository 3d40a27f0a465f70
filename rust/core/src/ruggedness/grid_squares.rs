//! The squares of a grid, for one pair of loci and 64 backgrounds at a time.
//!
//! No float is touched square by square. The sign of each effect is found once and kept as a bit, and the products of
//! all pairs of effects follow from their sum.

use fearless_simd::{dispatch, prelude::*};

use super::grid::Grid;
use super::squares::{Epistasis, Signs, Sums};
use crate::runtime::job::ranges;
use crate::runtime::lanes::{LANES, Lanes};
use crate::runtime::memory;
use crate::{Job, Letter, Result};

/// A step classifies a square in 64 backgrounds. This many take most of a minute.
const MOST_STEPS: u128 = 1 << 32;
const STEPS_IN_A_TASK: usize = 1 << 20;

struct Axis {
    locus: usize,
    radix: usize,
    stride: usize,
    /// The pairs of letters that can become each other.
    mutations: Vec<[Letter; 2]>,
    /// Sets of letters that can all become each other. Each mutation lies in exactly one.
    cliques: Vec<Vec<Letter>>,
}

impl Axis {
    fn new(grid: &Grid, locus: usize) -> Self {
        let radix = grid.space.radices()[locus];
        let restriction = grid.space.restriction(locus);
        let pairs = (0..radix as Letter).flat_map(|new| (0..new).map(move |old| [old, new]));
        let mutations = Vec::from_iter(pairs.filter(|&[old, new]| restriction.is_none_or(|it| it.allows(old, new))));
        let cliques = match restriction {
            Some(_) => mutations.iter().map(Vec::from).collect(),
            None => vec![(0..radix as Letter).collect()],
        };
        Self { locus, radix, stride: grid.stride(locus), mutations, cliques }
    }
}

/// The fitness of each pair of letters at two loci, in 64 backgrounds.
struct Plane {
    fitness: Vec<Lanes<f64>>,
    defined: Vec<u64>,
    products: Lanes<f64>,
    norms: Lanes<f64>,
}

#[inline(always)]
fn part<S: Simd>(simd: S, values: &Lanes<f64>, lane: usize) -> S::f64s {
    S::f64s::from_slice(simd, &values[lane..lane + S::f64s::LEN])
}

#[inline(always)]
fn add_to_part<S: Simd>(simd: S, sums: &mut Lanes<f64>, lane: usize, values: S::f64s) {
    (part(simd, sums, lane) + values).store_slice(&mut sums[lane..lane + S::f64s::LEN]);
}

/// A bit for each lane in which `one` is less than `other`. NaN is less than nothing, and nothing is less than it.
#[inline(always)]
fn less<S: Simd>(simd: S, one: &Lanes<f64>, other: &Lanes<f64>) -> u64 {
    Lanes::<u64>::bits(
        simd,
        #[inline(always)]
        |lane| part(simd, one, lane).simd_lt(part(simd, other, lane)),
    )
}

/// For each background from `start` on, the genotype that has the first letter at both loci.
#[inline(always)]
fn origins(first: &Axis, second: &Axis, start: usize) -> [usize; LANES] {
    let second_span = second.radix * second.stride;
    let middles = first.stride / second_span;
    // A background is the letters before, between and after the two loci.
    let (mut after, earlier) = (start % second.stride, start / second.stride);
    let (mut between, mut before) = (earlier % middles, earlier / middles);
    let mut origins = [0; LANES];
    for origin in &mut origins {
        *origin = before * first.radix * first.stride + between * second_span + after;
        after += 1;
        if after == second.stride {
            (after, between) = (0, between + 1);
            if between == middles {
                (between, before) = (0, before + 1);
            }
        }
    }
    origins
}

impl Plane {
    #[inline(always)]
    fn load<S: Simd>(&mut self, simd: S, grid: &Grid, [first, second]: [&Axis; 2], start: usize) {
        let origins = origins(first, second, start);
        let are_adjacent = origins[LANES - 1] - origins[0] == LANES - 1;
        let infinity = Lanes::splat(f64::INFINITY);
        for one in 0..first.radix {
            for other in 0..second.radix {
                let place = one * second.radix + other;
                let source = &grid.fitness[one * first.stride + other * second.stride..];
                let corner = &mut self.fitness[place];
                if are_adjacent {
                    *corner = Lanes::load(&source[origins[0]..]);
                } else {
                    // Lanes after the last background lie beyond the grid.
                    for (fitness, &origin) in corner.iter_mut().zip(&origins) {
                        *fitness = source.get(origin).copied().unwrap_or(f64::NAN);
                    }
                }
                self.defined[place] = less(simd, corner, &infinity);
            }
        }
    }

    /// Takes each mutation of `own` beside each letter of `other`. `steps` are the strides of the two in the plane.
    #[inline(always)]
    fn measure<S: Simd>(&mut self, simd: S, [own, other]: [&Axis; 2], steps: [usize; 2], signs: &mut [Signs]) {
        let (zero, one) = (S::f64s::splat(simd, 0.0), S::f64s::splat(simd, 1.0));
        for (&[old, new], signs) in own.mutations.iter().zip(signs.chunks_mut(other.radix)) {
            let (old, new) = (usize::from(old) * steps[0], usize::from(new) * steps[0]);
            for (letter, signs) in signs.iter_mut().enumerate() {
                let (old, new) = (old + letter * steps[1], new + letter * steps[1]);
                let rises = less(simd, &self.fitness[old], &self.fitness[new]);
                let falls = less(simd, &self.fitness[new], &self.fitness[old]);
                *signs = Signs { measured: self.defined[old] & self.defined[new], changes: rises | falls, rises };
            }
            for clique in &other.cliques {
                for lane in Lanes::<u64>::parts(simd) {
                    let (mut count, mut sum, mut norm) = (zero, zero, zero);
                    for &letter in clique {
                        let side = usize::from(letter) * steps[1];
                        let before = part(simd, &self.fitness[old + side], lane);
                        let effect = part(simd, &self.fitness[new + side], lane) - before;
                        let is_measured = effect.simd_eq(effect);
                        let effect = is_measured.select(effect, zero);
                        count += is_measured.select(one, zero);
                        sum += effect;
                        norm += effect * effect;
                    }
                    // The square of a sum has each product twice, and each effect pairs with all the others.
                    add_to_part(simd, &mut self.products, lane, sum * sum - norm);
                    add_to_part(simd, &mut self.norms, lane, (count - one) * norm);
                }
            }
        }
    }
}

/// The sums over some blocks of 64 backgrounds.
#[inline(always)]
fn sums_of<S: Simd>(simd: S, job: &Job, grid: &Grid, axes: [&Axis; 2], blocks: std::ops::Range<usize>) -> Result<Sums> {
    let [first, second] = axes;
    let corners = first.radix * second.radix;
    let sides = [first.mutations.len() * second.radix, second.mutations.len() * first.radix];
    let bytes = corners * size_of::<Lanes<f64>>() + (sides[0] + sides[1]) * size_of::<Signs>();
    memory::check_fits("the squares of two loci", bytes, 1)?;
    let zeros = Lanes::splat(0.0);
    let mut plane = Plane { fitness: vec![zeros; corners], defined: vec![0; corners], products: zeros, norms: zeros };
    let [mut of_first, mut of_second] = sides.map(|len| vec![Signs::default(); len]);

    let mut sums = Sums::default();
    for block in blocks {
        plane.load(simd, grid, axes, block * LANES);
        plane.measure(simd, [first, second], [second.radix, 1], &mut of_first);
        plane.measure(simd, [second, first], [1, second.radix], &mut of_second);
        for (&[a, b], of_first) in first.mutations.iter().zip(of_first.chunks(second.radix)) {
            job.check()?;
            for (&[c, d], of_second) in second.mutations.iter().zip(of_second.chunks(first.radix)) {
                let [a, b, c, d] = [a.into(), b.into(), c.into(), usize::from(d)];
                sums.add_signs([of_first[c], of_first[d]], [of_second[a], of_second[b]]);
            }
        }
    }
    sums.products = plane.products.iter().sum();
    sums.norms = plane.norms.iter().sum();
    Ok(sums)
}

/// None if that would take over `MOST_STEPS`.
pub(super) fn epistasis(job: &Job, grid: &Grid) -> Result<Option<Epistasis>> {
    let varying = Vec::from_iter((0..grid.space.loci()).filter(|&locus| grid.space.radices()[locus] > 1));
    if varying.len() < 2 {
        return Ok(Some(Epistasis::default()));
    }
    let axes = Vec::from_iter(varying.into_iter().map(|locus| Axis::new(grid, locus)));
    let (mut tasks, mut all_steps) = (Vec::new(), 0);
    for (place, first) in axes.iter().enumerate() {
        for second in &axes[place + 1..] {
            let corners = first.radix * second.radix;
            let blocks = (grid.fitness.len() / corners).div_ceil(LANES);
            let steps = first.mutations.len() * second.mutations.len();
            all_steps += steps as u128 * blocks as u128;
            let blocks_in_a_task = STEPS_IN_A_TASK.div_ceil(steps + LANES * corners);
            tasks.extend(ranges(blocks, blocks_in_a_task).map(|blocks| ([first, second], blocks)));
        }
    }
    if all_steps > MOST_STEPS {
        return Ok(None);
    }
    let parts = job.map("epistasis", tasks.into_iter(), |(axes, blocks)| {
        let sums = dispatch!(job.level, simd => sums_of(simd, job, grid, axes, blocks))?;
        Ok(((axes[0].locus, axes[1].locus), sums))
    })?;

    let mut epistasis = Epistasis::default();
    for of_pair in parts.chunk_by(|one, other| one.0 == other.0) {
        let ((locus, other_locus), mut sums) = (of_pair[0].0, Sums::default());
        of_pair.iter().for_each(|(_, part)| sums.add(part));
        epistasis.push(locus, other_locus, &sums);
    }
    Ok(Some(epistasis))
}
