//! The readings that walks pass on their way, with repeats merged, and how often each such path is taken.

use std::cmp::Reverse;
use std::hash::BuildHasher;
use std::ops::Range;

use hashbrown::HashTable;
use rustc_hash::FxBuildHasher;

use super::Reading;
use super::lockstep::cast;
use crate::runtime::lanes::{Cell, LANES, Lanes, ones};

/// What some walks from one source read on their way.
pub struct Path<R> {
    pub source: usize,
    pub readings: Vec<R>,
    pub walks: u64,
}

/// The path so far of each lane of a block.
pub struct Trails<C> {
    /// The lanes whose path is still short enough to keep.
    recording: u64,
    longest: usize,
    lens: [usize; LANES],
    /// Each lane has room for one reading too many, which spares a branch.
    readings: Vec<C>,
}

impl<C: Cell> Trails<C> {
    pub fn new(longest: usize) -> Self {
        Self { recording: 0, longest, lens: [0; LANES], readings: vec![C::NONE; LANES * (longest + 1)] }
    }

    #[inline(always)]
    pub fn recording(&self) -> u64 {
        self.recording
    }

    #[inline(always)]
    pub fn start(&mut self, lane: usize, reading: C) {
        self.readings[lane * (self.longest + 1)] = reading;
        self.lens[lane] = 1;
        self.recording |= 1 << lane;
    }

    #[inline(always)]
    pub fn stop(&mut self, lane: usize) {
        self.recording &= !(1 << lane);
    }

    #[inline(always)]
    pub fn extend(&mut self, lanes: u64, readings: &Lanes<C>) {
        let (longest, paths, mut too_long) = (self.longest, &mut self.readings[..], 0);
        for lane in ones(lanes & self.recording) {
            let len = self.lens[lane];
            paths[lane * (longest + 1) + len] = readings[lane];
            self.lens[lane] = len + 1;
            too_long |= u64::from(len == longest) << lane;
        }
        self.recording &= !too_long;
    }

    /// There is none once a lane has stopped recording.
    #[inline(always)]
    pub fn path(&self, lane: usize) -> Option<&[C]> {
        (self.recording >> lane & 1 == 1).then(|| &self.readings[lane * (self.longest + 1)..][..self.lens[lane]])
    }
}

struct Counted {
    source: usize,
    /// Where its readings lie.
    range: Range<usize>,
    walks: u64,
}

/// How often each path was taken from each source. Most are taken once, so all lie in one array.
pub struct PathCounts<C> {
    readings: Vec<C>,
    paths: Vec<Counted>,
    /// Hashes, with positions in `paths`.
    positions: HashTable<(u64, usize)>,
}

impl<C: Cell> PathCounts<C> {
    pub fn new() -> Self {
        Self { readings: Vec::new(), paths: Vec::new(), positions: HashTable::new() }
    }

    #[inline(always)]
    pub fn add(&mut self, source: usize, path: &[C], walks: u64) {
        let hash = FxBuildHasher.hash_one((source, bytemuck::cast_slice::<C, u8>(path)));
        let is_same = |&(_, position): &(u64, usize)| {
            let known = &self.paths[position];
            known.source == source && self.readings[known.range.clone()] == *path
        };
        if let Some(&(_, position)) = self.positions.find(hash, is_same) {
            self.paths[position].walks += walks;
            return;
        }
        self.positions.insert_unique(hash, (hash, self.paths.len()), |&(hash, _)| hash);
        let start = self.readings.len();
        self.readings.extend_from_slice(path);
        self.paths.push(Counted { source, range: start..self.readings.len(), walks });
    }

    /// Ends the counting, so that `of_source` can be asked.
    pub fn close(&mut self) {
        self.positions = HashTable::new();
        self.paths.sort_by_key(|path| path.source);
    }

    pub fn of_source(&self, source: usize) -> impl Iterator<Item = (&[C], u64)> {
        let first = self.paths.partition_point(|path| path.source < source);
        let paths = self.paths[first..].iter().take_while(move |path| path.source == source);
        paths.map(|path| (&self.readings[path.range.clone()], path.walks))
    }
}

/// Adds up the walks of each path. Ties go to the lower path. Codes are no fair way to choose, so among them
/// those that tie with the first one left out go with it.
pub fn most_common<'a, C: Cell, R: Reading>(
    source: usize,
    paths: impl Iterator<Item = (&'a [C], u64)>,
    kept: usize,
) -> Vec<Path<R>> {
    let mut sums = PathCounts::new();
    paths.for_each(|(path, walks)| sums.add(source, path, walks));
    let mut counts: Vec<_> = sums.of_source(source).collect();
    if counts.len() > kept && R::IS_ORDERED {
        counts.select_nth_unstable_by_key(kept, |&(path, walks)| (Reverse(walks), path));
        counts.truncate(kept);
    } else if counts.len() > kept {
        let (_, &mut (_, cut), _) = counts.select_nth_unstable_by_key(kept, |&(_, walks)| Reverse(walks));
        let most = counts.iter().map(|&(_, walks)| walks).max();
        counts.retain(|&(_, walks)| walks > cut || Some(walks) == most);
    }
    let widened = |path: &[C]| path.iter().map(|&reading| cast(reading)).collect();
    counts.into_iter().map(|(path, walks)| Path { source, readings: widened(path), walks }).collect()
}
