//! Linear genetic programs over Boolean registers (Hu, Payne, Banzhaf and Moore 2012).
//!
//! An instruction has four loci, in the order of its text: result, left operand, operator, right
//! operand. Calculation registers come first and start at zero; the inputs follow. R0 is the output.

mod bytes;
mod counts;
mod execute;
mod states;
mod sums;
#[cfg(test)]
mod tests;

use bytes::BytePrograms;
pub use counts::Counter;
pub use states::Paths;
pub use sums::{DIGIT_BITS, Row};

use crate::maps::boolean::{self, Operator};
use crate::{Result, Space};

const LOCI_PER_INSTRUCTION: usize = 4;

/// A piece of a truth table: bit r of word w is the output in row 16 w + r, counted from the bottom.
pub type Word = u16;

pub struct LinearGp {
    length: usize,
    inputs: usize,
    registers: usize,
    operators: Vec<Operator<Word>>,
    /// For each term, one bit for each of the operators that has it.
    operators_having: Operator<Word>,
    space: Space,
    /// For each word of a truth table, that word of each input.
    input_words: Vec<Vec<Word>>,
    /// Boxed, since Python does not align its objects as vectors need.
    in_bytes: Option<Box<BytePrograms>>,
}

impl LinearGp {
    pub fn new(length: usize, inputs: usize, registers: usize, operators: &[String]) -> Result<Self> {
        boolean::check_inputs(inputs)?;
        let operators = Operator::parse_all(operators)?;
        let readable = registers + inputs;
        let space = Space::new([registers, readable, operators.len(), readable].repeat(length))?;
        let having = |term: fn(&Operator<Word>) -> Word| {
            operators.iter().enumerate().map(|(number, operator)| (term(operator) & 1) << number).sum()
        };
        let operators_having = Operator {
            product: having(|terms| terms.product),
            sum: having(|terms| terms.sum),
            constant: having(|terms| terms.constant),
        };
        let mut lgp = Self {
            length,
            inputs,
            registers,
            operators,
            operators_having,
            space,
            input_words: Vec::new(),
            in_bytes: None,
        };
        for word in 0..lgp.words() {
            let of_inputs = (0..inputs).map(|input| lgp.input_word(input, word)).collect();
            lgp.input_words.push(of_inputs);
        }
        lgp.in_bytes = BytePrograms::new(&lgp).map(Box::new);
        Ok(lgp)
    }

    /// The words of one truth table.
    pub fn words(&self) -> usize {
        (1_usize << self.inputs).div_ceil(Word::BITS as usize)
    }

    /// The bits of a word that are rows of the truth table.
    fn rows(&self) -> Word {
        Word::MAX >> (Word::BITS - (1 << self.inputs).min(Word::BITS))
    }

    /// One word of an input's own truth table.
    fn input_word(&self, input: usize, word: usize) -> Word {
        boolean::input_rows(self.inputs, input, word * Word::BITS as usize) as Word & self.rows()
    }
}
