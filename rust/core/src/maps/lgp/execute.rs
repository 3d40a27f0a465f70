//! Runs 64 programs at a time.

use fearless_simd::{dispatch, prelude::*};

use super::{LOCI_PER_INSTRUCTION, LinearGp, Operator, Word};
use crate::maps::ByteMap;
use crate::runtime::error::ensure;
use crate::runtime::lanes::{LANES, Lanes};
use crate::runtime::memory;
use crate::{Job, Letter, Map, Result, Space};

/// The most operators that a map has.
const OPERATORS: u32 = 5;

impl LinearGp {
    /// One word of each program's truth table.
    ///
    /// `inputs` has that word of each input. `registers` is scratch for two sets of calculation registers.
    #[inline(always)]
    fn execute<S: Simd>(
        &self,
        simd: S,
        loci: &[Lanes<Letter>],
        inputs: &[Word],
        registers: &mut [Lanes<Word>],
    ) -> Lanes<Word> {
        let zero = Lanes::splat(0);
        let Operator { product, sum, constant } = self.operators_having;
        // All three terms in one word, since AVX2 is slow to shift words by different amounts.
        let having = product | sum << OPERATORS | constant << (2 * OPERATORS);
        // Writing in place would compile to masked stores, which the next load has to wait for.
        let (mut registers, mut next) = registers.split_at_mut(self.registers);
        registers.fill(zero);
        for [result, left, operator, right] in loci.as_chunks::<LOCI_PER_INSTRUCTION>().0 {
            // Each lane reads other registers, so all are offered in turn and each lane keeps the one that it names.
            let (mut a, mut b) = (zero, zero);
            for (number, content) in (0..).zip(registers.iter()) {
                a = a.replace_where(simd, left, number, content);
                b = b.replace_where(simd, right, number, content);
            }
            for (number, &input) in (self.registers as Letter..).zip(inputs) {
                a = a.replace_where(simd, left, number, &Lanes::splat(input));
                b = b.replace_where(simd, right, number, &Lanes::splat(input));
            }
            let value = Lanes::build(
                simd,
                #[inline(always)]
                |lane| {
                    // Each lane shifts its own operator's bits to the bottom of the three fields.
                    let terms = <S::u16s>::splat(simd, having) >> operator.part(simd, lane);
                    // Negating a bit spreads it over the word.
                    let zero = <S::u16s>::splat(simd, 0);
                    let product = zero - (terms & 1);
                    let sum = zero - ((terms >> OPERATORS) & 1);
                    let constant = zero - ((terms >> (2 * OPERATORS)) & 1);
                    Operator { product, sum, constant }.apply(a.part(simd, lane), b.part(simd, lane))
                },
            );
            for ((number, content), next) in (0..).zip(registers.iter()).zip(next.iter_mut()) {
                *next = content.replace_where(simd, result, number, &value);
            }
            std::mem::swap(&mut registers, &mut next);
        }
        Lanes::build(
            simd,
            #[inline(always)]
            |lane| registers[0].part(simd, lane) & self.rows(),
        )
    }

    /// The truth table of each program, lowest word first. Programs lie one after another.
    pub fn truth_tables(&self, job: &Job, programs: &[Letter]) -> Result<Vec<Word>> {
        const BATCH: usize = 64 * LANES;
        self.space.check(programs)?;
        let (loci, words) = (self.space.loci(), self.words());
        memory::check_fits("the truth tables", programs.len() / loci, words * size_of::<Word>())?;
        let mut tables = vec![0; programs.len() / loci * words];
        let batches = programs.chunks(BATCH * loci).zip(tables.chunks_mut(BATCH * words));
        job.for_each("programs", batches, |(programs, tables)| self.write_truth_tables(job, programs, tables))?;
        Ok(tables)
    }

    fn write_truth_tables(&self, job: &Job, programs: &[Letter], tables: &mut [Word]) -> Result<()> {
        let (loci, words) = (self.space.loci(), self.words());
        let mut columns = vec![Lanes::splat(0); loci];
        let mut registers = vec![Lanes::splat(0); 2 * self.registers];
        for (programs, tables) in programs.chunks(LANES * loci).zip(tables.chunks_mut(LANES * words)) {
            job.check()?;
            crate::maps::transpose(programs, &mut columns);
            for (word, inputs) in self.input_words.iter().enumerate() {
                let outputs = dispatch!(job.level, simd => self.execute(simd, &columns, inputs, &mut registers));
                tables.chunks_mut(words).zip(outputs.0).for_each(|(table, output)| table[word] = output);
            }
        }
        Ok(())
    }
}

/// A phenotype's code is its truth table.
impl Map for LinearGp {
    fn space(&self) -> &Space {
        &self.space
    }

    fn classify(&self, job: &Job, letters: &[Lanes<Letter>], codes: &mut [Lanes<u32>]) -> Result<()> {
        ensure!(self.words() == 1, "truth tables of {} inputs are too long to serve as codes", self.inputs);
        REGISTERS.with_borrow_mut(|registers| {
            registers.resize(2 * self.registers, Lanes::splat(0));
            dispatch!(job.level, simd => for (loci, codes) in letters.chunks(self.space.loci()).zip(codes) {
                let outputs = self.execute(simd, loci, &self.input_words[0], registers);
                codes.iter_mut().zip(outputs.0).for_each(|(code, output)| *code = output.into());
            });
        });
        Ok(())
    }

    fn in_bytes(&self) -> Option<&dyn ByteMap> {
        Some(self.in_bytes.as_deref()?)
    }
}

thread_local! {
    /// An allocation for each step of a walk would cost as much as the step.
    static REGISTERS: std::cell::RefCell<Vec<Lanes<Word>>> = Default::default();
}
