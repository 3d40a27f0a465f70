//! The local tops of a landscape, their prominence, and who can cross to a summit.

use super::terrain::{Direction, NOWHERE, Neighbours, Terrain, Toward, WHAT};
use crate::runtime::memory;
use crate::{Job, Result};

pub struct Tops {
    /// The first place of each plateau that has no fitter neighbour, in order.
    pub place: Vec<u32>,
    /// Its height above the point where it first meets a higher top. The top of each piece has infinity.
    pub prominence: Vec<f64>,
    /// The genotypes with a path to a summit that never falls more than the tolerance below the best fitness so far.
    pub crossing: usize,
}

/// The places so far, joined into groups. The root of a group is its top.
struct Groups {
    parents: Vec<u32>,
    /// Of each top that has met a higher one.
    prominent: Vec<(u32, f64)>,
}

impl Groups {
    #[inline(always)]
    fn top(&mut self, mut place: u32) -> u32 {
        loop {
            let parent = self.parents[place as usize];
            let grandparent = self.parents[parent as usize];
            if parent == grandparent {
                return parent;
            }
            self.parents[place as usize] = grandparent;
            place = grandparent;
        }
    }

    #[inline(always)]
    fn add(&mut self, fitness: &[f64], place: usize, earlier: Neighbours) {
        let mut own = place as u32;
        for &neighbour in earlier.places {
            let other = self.top(neighbour);
            if other == own {
                continue;
            }
            let (higher, lower) = (own.min(other), own.max(other));
            self.parents[lower as usize] = higher;
            if fitness[lower as usize] > fitness[place] {
                self.prominent.push((lower, fitness[lower as usize] - fitness[place]));
            }
            own = higher;
        }
        self.parents[place] = own;
    }
}

impl Terrain<'_> {
    /// A path whose lowest point so far ahead is `place` can be joined from as high as the tolerance above it.
    ///
    /// Places come from the fittest down, so each genotype is first offered the path that asks least of it.
    fn spread_crossing(self, place: usize, tolerance: f64, crosses: &mut [bool], unvisited: &mut Vec<u32>) {
        let fitness = &self.order.fitness;
        while let Some(next) = unvisited.pop() {
            let next = next as usize;
            if next < place && !crosses[next] && fitness[next] - fitness[place] <= tolerance {
                crosses[next] = true;
                self.for_each_neighbour(next, |other| {
                    if (other as usize) < place && !crosses[other as usize] {
                        unvisited.push(other);
                    }
                });
            }
        }
    }

    pub fn tops(self, job: &Job, tolerance: f64) -> Result<Tops> {
        let (fitness, summits) = (self.order.fitness.as_slice(), self.summits());
        let mut groups = Groups { parents: memory::zeroed(WHAT, self.len())?, prominent: Vec::new() };
        let (mut crosses, mut unvisited) = (memory::zeroed::<bool>(WHAT, self.len())?, Vec::new());
        self.sweep(job, (0..self.len(), Direction::Down), Toward::Earlier, |place, earlier| {
            groups.add(fitness, place, earlier);
            let leading_on = earlier.places.iter().filter(|&&neighbour| crosses[neighbour as usize]).count();
            crosses[place] = place < summits || leading_on > 0;
            if crosses[place] && leading_on < earlier.places.len() {
                unvisited.extend(earlier.places);
                self.spread_crossing(place, tolerance, &mut crosses, &mut unvisited);
            }
        })?;

        let mut tops = groups.prominent;
        let of_pieces = (0..).zip(&groups.parents).filter(|&(place, &parent)| place == parent);
        tops.extend(of_pieces.map(|(place, _)| (place, f64::INFINITY)));
        tops.sort_unstable_by_key(|&(place, _)| place);
        let (place, prominence) = tops.into_iter().unzip();
        Ok(Tops { place, prominence, crossing: crosses.iter().filter(|&&crosses| crosses).count() })
    }

    /// Lists the places joined to `top` at no more than `depth` below it, and gives them the `mark`.
    pub(super) fn flood(self, top: u32, depth: f64, mark: u32, marks: &mut [u32]) -> Vec<u32> {
        let fitness = &self.order.fitness;
        let (mut members, mut done) = (vec![top], 0);
        marks[top as usize] = mark;
        while let Some(&member) = members.get(done) {
            self.for_each_neighbour(member as usize, |other| {
                let is_near = fitness.get(other as usize).is_some_and(|own| fitness[top as usize] - own <= depth);
                if is_near && std::mem::replace(&mut marks[other as usize], mark) != mark {
                    members.push(other);
                }
            });
            done += 1;
        }
        members
    }

    /// How many genotypes are joined to each of `tops` at no more than its depth below it.
    pub fn sizes(self, job: &Job, tops: &[u32], depths: &[f64]) -> Result<Vec<u64>> {
        self.check(tops)?;
        let mut marks = vec![NOWHERE; self.len()];
        let size = |(mark, (&top, &depth))| job.check().map(|()| self.flood(top, depth, mark, &mut marks).len() as u64);
        (0..).zip(tops.iter().zip(depths)).map(size).collect()
    }

    /// By place, which of `tops` has it on its plateau.
    pub(super) fn plateaus(self, job: &Job, tops: &[u32]) -> Result<Vec<u32>> {
        self.check(tops)?;
        let mut marks = vec![NOWHERE; self.len()];
        for (mark, &top) in (0..).zip(tops) {
            job.check()?;
            self.flood(top, 0.0, mark, &mut marks);
        }
        Ok(marks)
    }
}
