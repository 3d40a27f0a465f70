//! Runs programs whose letters and truth tables fit in bytes. Their registers never leave the processor.

use fearless_simd::{dispatch, prelude::*};

use super::{LOCI_PER_INSTRUCTION, LinearGp, Operator, Word};
use crate::Job;
use crate::maps::ByteMap;
use crate::runtime::lanes::Lanes;

const MOST_INPUTS: usize = 3;
const MOST_REGISTERS: usize = 8;
/// A shuffle looks a letter up among this many bytes.
const ENTRIES: usize = 16;

pub struct BytePrograms {
    loci: usize,
    registers: usize,
    /// The bits of a byte that are rows of the truth table.
    rows: u8,
    /// Tables for shuffles: what each register starts with, and the terms of each operator.
    initial: Lanes<u8>,
    terms: Operator<Lanes<u8>>,
}

/// A table for shuffles. Each group of 16 lanes needs a copy of its own.
fn table(entries: &[Word]) -> Lanes<u8> {
    Lanes(std::array::from_fn(|lane| entries.get(lane % ENTRIES).map_or(0, |&entry| entry as u8)))
}

impl BytePrograms {
    /// There are none if the programs have too many inputs or registers.
    pub fn new(lgp: &LinearGp) -> Option<Self> {
        let term = |of: fn(&Operator<Word>) -> Word| table(&Vec::from_iter(lgp.operators.iter().map(of)));
        (lgp.inputs <= MOST_INPUTS && lgp.registers <= MOST_REGISTERS).then(|| Self {
            loci: lgp.space.loci(),
            registers: lgp.registers,
            rows: lgp.rows() as u8,
            initial: table(&[&vec![0; lgp.registers][..], &lgp.input_words[0]].concat()),
            terms: Operator {
                product: term(|terms| terms.product),
                sum: term(|terms| terms.sum),
                constant: term(|terms| terms.constant),
            },
        })
    }

    /// Keeps the first `KEPT` registers in vectors. Those past the calculation registers are just never written.
    #[inline(always)]
    fn execute<S: Simd, const KEPT: usize>(&self, simd: S, letters: &[Lanes<u8>], codes: &mut [Lanes<u8>]) {
        let initial = self.initial.part(simd, 0);
        let product = self.terms.product.part(simd, 0);
        let sum = self.terms.sum.part(simd, 0);
        let constant = self.terms.constant.part(simd, 0);
        let mut at_start = [initial; KEPT];
        for (register, &content) in at_start.iter_mut().zip(self.initial.iter()) {
            *register = S::u8s::splat(simd, content);
        }
        for (loci, codes) in letters.chunks_exact(self.loci).zip(codes) {
            for lane in Lanes::<u8>::parts(simd) {
                let mut registers = at_start;
                for [result, left, operator, right] in loci.as_chunks::<LOCI_PER_INSTRUCTION>().0 {
                    let (left, right) = (left.part(simd, lane), right.part(simd, lane));
                    let mut a = initial.swizzle_dyn_within_blocks(left);
                    let mut b = initial.swizzle_dyn_within_blocks(right);
                    for (number, &content) in registers.iter().enumerate() {
                        a = left.simd_eq(number as u8).select(content, a);
                        b = right.simd_eq(number as u8).select(content, b);
                    }
                    let operator = operator.part(simd, lane);
                    let terms = Operator {
                        product: product.swizzle_dyn_within_blocks(operator),
                        sum: sum.swizzle_dyn_within_blocks(operator),
                        constant: constant.swizzle_dyn_within_blocks(operator),
                    };
                    let value = terms.apply(a, b);
                    for (number, content) in registers.iter_mut().enumerate() {
                        *content = result.part(simd, lane).simd_eq(number as u8).select(value, *content);
                    }
                }
                codes.set_part::<S>(lane, registers[0] & self.rows);
            }
        }
    }
}

impl ByteMap for BytePrograms {
    fn classify(&self, job: &Job, letters: &[Lanes<u8>], codes: &mut [Lanes<u8>]) {
        dispatch!(job.level, simd => match self.registers {
            ..=2 => self.execute::<_, 2>(simd, letters, codes),
            3..=4 => self.execute::<_, 4>(simd, letters, codes),
            _ => self.execute::<_, MOST_REGISTERS>(simd, letters, codes),
        });
    }
}
