//! Sums over the links of a network of phenotypes, which may have tens of millions.

use crate::runtime::error::ensure;
use crate::runtime::job::ranges;
use crate::{Job, Result};

const ROWS_IN_A_TASK: usize = 1 << 10;

/// A link's share is its part of the weight that leaves its source for other nodes.
pub struct LinkSums {
    /// The other nodes that each one links to.
    pub adjacent: Vec<i64>,
    /// The sum of the squared shares that leave each node.
    pub concentration: Vec<f64>,
    /// The sum of the shares that enter each node.
    pub accessibility: Vec<f64>,
}

/// The links of a source lie between its entry of `row_starts` and the next. `weight` gives that of a link.
pub fn link_sums(
    job: &Job,
    row_starts: &[i64],
    targets: &[u32],
    weight: impl Fn(usize) -> f64 + Sync,
) -> Result<LinkSums> {
    let spans_the_links = row_starts.first() == Some(&0) && row_starts.last() == Some(&(targets.len() as i64));
    ensure!(spans_the_links && row_starts.is_sorted(), "the rows of a network must follow each other");
    let nodes = row_starts.len() - 1;
    let mut sums =
        LinkSums { adjacent: vec![0; nodes], concentration: vec![0.0; nodes], accessibility: vec![0.0; nodes] };

    // One thread adds in one order, so the last digits do not depend on the machine.
    for sources in ranges(nodes, ROWS_IN_A_TASK) {
        job.check()?;
        for source in sources {
            let row = row_starts[source] as usize..row_starts[source + 1] as usize;
            let leaving = row.filter(|&link| targets[link] as usize != source);
            let total: f64 = leaving.clone().map(&weight).sum();
            let (mut adjacent, mut concentration) = (0, 0.0);
            for link in leaving {
                let target = targets[link] as usize;
                ensure!(target < nodes, "a link leads out of its network");
                let share = if total > 0.0 { weight(link) / total } else { 0.0 };
                adjacent += 1;
                concentration += share * share;
                sums.accessibility[target] += share;
            }
            sums.adjacent[source] = adjacent;
            sums.concentration[source] = concentration;
        }
    }
    Ok(sums)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_link_to_itself_has_no_share() {
        let (job, weights) = (Job::new(None, None).unwrap(), [9.0, 1.0, 3.0, 5.0]);
        let sums = link_sums(&job, &[0, 3, 3, 4], &[0, 1, 2, 1], |link| weights[link]).unwrap();
        assert_eq!(sums.adjacent, [2, 0, 1]);
        assert_eq!(sums.concentration, [0.625, 0.0, 1.0]);
        assert_eq!(sums.accessibility, [0.0, 1.25, 0.75]);
    }
}
