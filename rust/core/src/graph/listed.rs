//! Genotypes that are too few for their space to be enumerated: their neighbours are looked up once and kept.

use rand::Rng;

use crate::error::ensure;
use crate::lanes::LANES;
use crate::{Job, Letter, Result, memory, random};

pub struct Listed {
    /// The genotypes in ascending order. One that belongs to several phenotypes is repeated for each.
    letters: Vec<Letter>,
    loci: usize,
    /// For each block, its lanes' first neighbours, then their second ones, and so on. The row count means none.
    pub(super) columns: Vec<Vec<[u32; LANES]>>,
    pub(super) overlaps: bool,
}

impl Listed {
    /// A mutant that shares a genotype's phenotype is neutral. Any other leads to each phenotype that it has.
    pub(super) fn new(job: &Job, letters: Vec<Letter>, loci: usize, codes: &[u32]) -> Result<Self> {
        ensure!(codes.len() < u32::MAX as usize, "a sparse table can have at most 2^32 - 2 rows");
        let row = |index: u32| &letters[index as usize * loci..][..loci];
        let mut stream = random::stream(0, 0);
        let factors: Vec<_> = (0..loci).map(|_| stream.next_u64() | 1).collect();
        let term = |letter: Letter, factor: u64| factor.wrapping_mul(letter.into());
        let hash = |row: &[Letter]| row.iter().zip(&factors).fold(0, |sum: u64, (&l, &f)| sum.wrapping_add(term(l, f)));
        let hashes: Vec<_> = letters.chunks(loci).map(hash).collect();

        let edges = job.map("finding neighbours", 0..loci, |locus| {
            let (mut edges, letter) = (Vec::new(), |index: u32| row(index)[locus]);
            let blanked = |(index, hash): (u32, &u64)| (hash.wrapping_sub(term(letter(index), factors[locus])), index);
            let mut rows: Vec<_> = (0..).zip(&hashes).map(blanked).collect();
            rows.sort_unstable();
            let elsewhere = |index: u32| (&row(index)[..locus], &row(index)[locus + 1..]);
            for alike in rows.chunk_by_mut(|one, other| one.0 == other.0).filter(|alike| alike.len() > 1) {
                job.check()?;
                alike.sort_by_key(|&(_, index)| elsewhere(index));
                for line in alike.chunk_by(|one, other| elsewhere(one.1) == elsewhere(other.1)) {
                    for mutant in line.chunk_by(|one, other| letter(one.1) == letter(other.1)) {
                        for &(_, source) in line.iter().filter(|source| letter(source.1) != letter(mutant[0].1)) {
                            let neutral =
                                mutant.iter().find(|target| codes[target.1 as usize] == codes[source as usize]);
                            edges.extend(
                                neutral.map_or(mutant, std::slice::from_ref).iter().map(|target| (source, target.1)),
                            );
                        }
                    }
                }
            }
            memory::reserve("the neighbours of these rows", edges.len(), 16)?;
            Ok(edges)
        })?;
        let (mut degrees, mut columns) = (vec![0; codes.len()], vec![Vec::new(); codes.len().div_ceil(LANES)]);
        for edges in edges {
            job.check()?;
            for (source, target) in edges {
                let (degree, block) = (&mut degrees[source as usize], &mut columns[source as usize / LANES]);
                block.resize(block.len().max(*degree + 1), [codes.len() as u32; LANES]);
                block[*degree][source as usize % LANES] = target;
                *degree += 1;
            }
        }
        let overlaps = (1..codes.len() as u32).any(|index| row(index - 1) == row(index));
        Ok(Self { letters, loci, columns, overlaps })
    }

    pub(super) fn row(&self, index: usize) -> &[Letter] {
        &self.letters[index * self.loci..][..self.loci]
    }

    /// The row of a genotype, or the row count if there is none.
    pub(super) fn find(&self, genotype: &[Letter]) -> usize {
        let rows = self.letters.len() / self.loci;
        let (mut low, mut high) = (0, rows);
        while low < high {
            let middle = low.midpoint(high);
            match self.row(middle).cmp(genotype) {
                std::cmp::Ordering::Less => low = middle + 1,
                std::cmp::Ordering::Equal => return middle,
                std::cmp::Ordering::Greater => high = middle,
            }
        }
        rows
    }
}
