//! Programs as paths through register states, so that a shared prefix runs once.

use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::{LinearGp, Word};
use crate::graph::Graph;
use crate::lanes::Cell;
use crate::table::{SPAN, with_cells};
use crate::{Job, Result, Table};

type Numbered<T> = IndexSet<T, FxBuildHasher>;

/// The Boolean functions met so far, numbered. Function 0 is false.
struct Functions<'a> {
    lgp: &'a LinearGp,
    tables: Numbered<Vec<Word>>,
    inputs: Vec<u32>,
    results: FxHashMap<(u32, usize, u32), u32>,
}

impl<'a> Functions<'a> {
    fn new(lgp: &'a LinearGp) -> Self {
        let mut tables = Numbered::from_iter([vec![0; lgp.words()]]);
        tables.extend(
            (0..lgp.inputs).map(|input| (0..lgp.words()).map(|word| lgp.input_word(input, word)).collect::<Vec<_>>()),
        );
        Self { lgp, tables, inputs: (1..=lgp.inputs as u32).collect(), results: FxHashMap::default() }
    }

    /// What each right-hand side computes from `registers`, in the order of the genotypes.
    fn computed(&mut self, registers: &[u32]) -> Vec<u32> {
        let (lgp, readable) = (self.lgp, [registers, &self.inputs].concat());
        let mut computed = Vec::with_capacity(readable.len().pow(2) * lgp.operators.len());
        for &left in &readable {
            for (number, operator) in lgp.operators.iter().enumerate() {
                for &right in &readable {
                    computed.push(*self.results.entry((left, number, right)).or_insert_with(|| {
                        let words = self.tables[left as usize].iter().zip(&self.tables[right as usize]);
                        let table = words.map(|(&left, &right)| operator.apply(left, right) & lgp.rows()).collect();
                        self.tables.insert_full(table).0 as u32
                    }));
                }
            }
        }
        computed
    }
}

/// For each instruction of a program, where each of its values leads from each state that can precede it.
/// The last instruction leads to a phenotype's code.
struct Paths {
    instructions: usize,
    steps: Vec<Vec<u32>>,
    /// The truth table of each phenotype, in ascending order.
    phenotypes: Vec<Word>,
}

impl Paths {
    fn new(job: &Job, lgp: &LinearGp) -> Result<Self> {
        let mut functions = Functions::new(lgp);
        let mut states = Numbered::from_iter([vec![0_u32; lgp.registers]]);
        let mut steps = Vec::new();
        for position in 1..=lgp.length {
            let kept = if position == lgp.length { 1 } else { lgp.registers };
            let (mut reached, mut step) = (Numbered::<Vec<u32>>::default(), Vec::new());
            for state in &states {
                job.check()?;
                let computed = functions.computed(state);
                for result in 0..lgp.registers {
                    let mut next = state.clone();
                    for &value in &computed {
                        next[result] = value;
                        let known = reached.get_index_of(&next[..kept]);
                        step.push(known.unwrap_or_else(|| reached.insert_full(next[..kept].to_vec()).0) as u32);
                    }
                }
            }
            steps.push(step);
            states = reached;
        }
        let table = |state: usize| &functions.tables[states[state][0] as usize];
        let mut order: Vec<_> = (0..states.len()).collect();
        order.sort_by(|&one, &other| table(one).iter().rev().cmp(table(other).iter().rev()));
        let mut codes = vec![0; order.len()];
        (0..).zip(&order).for_each(|(code, &state)| codes[state] = code);
        steps[lgp.length - 1].iter_mut().for_each(|state| *state = codes[*state as usize]);
        Ok(Self {
            instructions: steps[0].len(),
            phenotypes: order.into_iter().flat_map(table).copied().collect(),
            steps,
        })
    }

    /// The state after the first `depth` instructions, given as one number.
    fn state(&self, prefix: usize, depth: usize) -> usize {
        if depth == 0 {
            return 0;
        }
        let before = self.state(prefix / self.instructions, depth - 1);
        self.steps[depth - 1][before * self.instructions + prefix % self.instructions] as usize
    }

    fn fill<T: Cell>(&self, job: &Job, cells: &mut [T]) -> Result<()> {
        let depth = self.steps.len() - 1;
        let outputs: Vec<_> = self.steps[depth].iter().map(|&code| T::of(code as usize)).collect();
        let rows = SPAN.div_ceil(self.instructions);
        job.for_each("phenotypes", cells.chunks_mut(rows * self.instructions).enumerate(), |(span, cells)| {
            for (prefix, row) in (span * rows..).zip(cells.chunks_mut(self.instructions)) {
                row.copy_from_slice(&outputs[self.state(prefix, depth) * self.instructions..][..self.instructions]);
            }
            Ok(())
        })
    }
}

impl LinearGp {
    /// The phenotype of every program, and the truth table of each phenotype that occurs.
    pub fn tabulate(&self, job: &Job) -> Result<(Table, Vec<Word>)> {
        let graph = Graph::new(self.space.clone())?;
        let (size, paths) = (graph.size(), Paths::new(job, self)?);
        let mut table = Table::blank(graph, paths.phenotypes.len() / self.words())?;
        with_cells!(&mut table.cells, cells => paths.fill(job, &mut cells[..size])?);
        Ok((table, paths.phenotypes))
    }
}
