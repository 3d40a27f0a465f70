//! Many walks to one target, a step at a time. A lane takes up the next walk when its own ends.

use std::ops::Range;

use fearless_simd::prelude::*;

use super::columns::{Columns, LaneLetter, mutate_by_rules};
use super::goal::{Goal, Judge, Verdict};
use super::paths::{PathCounts, Trails};
use super::places::Places;
use super::reader::Reader;
use super::trajectories::Trajectories;
use super::trap::is_trapped;
use super::{Plan, STUCK, Target, UNFINISHED};
use crate::runtime::lanes::{Cell, LANES, Lanes, Mask, ones};
use crate::runtime::random;
use crate::runtime::streams::Streams;
use crate::space::proposal::Proposer;
use crate::{Job, Letter, Result};

/// A walk is checked for a trap at this age, and again whenever its age has grown fourfold.
const FIRST_CHECK: u64 = 1 << 13;
/// A check looks at one mutant for this many steps of the walk, so that it costs little beside them.
const STEPS_FOR_A_MUTANT: u64 = 64;
const LARGEST_TRAP: u64 = 1 << 16;
/// A walk that runs out of steps is checked for a trap of this many genotypes, however young it is.
const SMALL_TRAP: u64 = 16;
/// A climb that cannot arrive goes on until it has proposed each mutation this often, on average, without a change.
const PROPOSALS_TO_REST: u64 = 16;
/// A walk is checked for a peak when it has proposed each mutation this often, on average, and accepted none.
const PROPOSALS_TO_PAUSE: usize = 2;

/// The paths that walks took to the goal, the places where others were stuck, and the trajectories that are kept.
pub struct Records<C, R> {
    pub paths: PathCounts<C>,
    pub places: Places<R>,
    pub trajectories: Trajectories<R>,
}

struct Block<L, C> {
    /// Its columns among the proposals of all blocks.
    loci: Range<usize>,
    genotypes: Columns<L>,
    streams: Streams,
    /// The phenotype, or the height, of each lane's genotype.
    readings: Lanes<C>,
    /// The proposals that each lane has rejected in a row. The count may wrap round.
    rejections: Lanes<L>,
    walking: u64,
    /// The lanes whose walk is known not to arrive, and those whose reading has changed since they were last due.
    doomed: u64,
    moved: u64,
    /// The lanes whose walk keeps its trajectory.
    traced: u64,
    walks: [usize; LANES],
    sources: [usize; LANES],
    began: [u64; LANES],
    /// The age at which each walk is next checked, or runs out of steps.
    due: [u64; LANES],
    /// No walk of this block is due before this time.
    deadline: u64,
    trails: Trails<C>,
}

type BlockOf<R> = Block<<R as Reader>::Letter, <R as Reader>::Cell>;

/// The same value in a wider or narrower lane.
#[inline(always)]
pub fn cast<From: Cell, To: Cell>(value: From) -> To {
    To::of(value.get())
}

pub struct Lockstep<'a, G: Goal, R: Reader> {
    plan: &'a Plan<'a, G::Reading>,
    target: &'a Target<'a, G>,
    goal: G,
    reader: R,
    /// Walks are numbered through all sources. `steps` starts at the first one of this share.
    waiting: Range<usize>,
    first: usize,
    steps: &'a mut [i64],
    time: u64,
    /// The rejections in a row at which a walk is checked for a peak.
    patience: R::Letter,
    proposed: Vec<Lanes<R::Letter>>,
    /// The letters of the walk that is being checked.
    genotype: Vec<Letter>,
    paths: PathCounts<R::Cell>,
    places: Places<G::Reading>,
    trajectories: Trajectories<G::Reading>,
}

impl<'a, G: Judge<R::Cell>, R: Reader> Lockstep<'a, G, R> {
    pub fn new(
        plan: &'a Plan<G::Reading>,
        target: &'a Target<G>,
        reader: R,
        first: usize,
        steps: &'a mut [i64],
    ) -> Self {
        let patience = PROPOSALS_TO_PAUSE * usize::from(plan.mutations);
        Self {
            plan,
            target,
            goal: target.goal.clone(),
            reader,
            waiting: first..first + steps.len(),
            first,
            steps,
            time: 0,
            patience: Cell::of(patience.min(R::Letter::NONE.get())),
            proposed: Vec::new(),
            genotype: vec![0; plan.space.loci()],
            paths: PathCounts::new(),
            places: Places::new(),
            trajectories: Trajectories::new(),
        }
    }

    fn first_due(&self) -> u64 {
        FIRST_CHECK.min(self.plan.max_steps)
    }

    /// Lets a walk that cannot arrive go on for a while, so that a climb is reported where it comes to rest.
    #[inline(always)]
    fn doom(&self, block: &mut BlockOf<R>, lane: usize) {
        let age = self.time - block.began[lane];
        let grace = if self.goal.climbs() { PROPOSALS_TO_REST * u64::from(self.plan.mutations) } else { 1 };
        block.doomed |= 1 << lane;
        block.moved &= !(1 << lane);
        block.trails.stop(lane);
        block.due[lane] = (age + grace).min(self.plan.max_steps);
        block.deadline = block.deadline.min(block.began[lane] + block.due[lane]);
    }

    /// Puts the letters of a lane in `self.genotype`, and returns their reading.
    #[inline(always)]
    fn inspect(&mut self, job: &Job, block: &BlockOf<R>, lane: usize) -> Result<G::Reading> {
        block.genotypes.spell(&self.proposed[block.loci.clone()], lane, &mut self.genotype);
        match self.reader.skips() {
            true => Ok(self.plan.map.classify_here(job, &self.genotype)?[0]),
            false => Ok(cast(block.readings[lane])),
        }
    }

    #[inline(always)]
    fn note_stuck(&mut self, block: &BlockOf<R>, lane: usize, place: usize) {
        self.steps[block.walks[lane] - self.first] = STUCK;
        self.places.note_stuck(block.sources[lane], place);
    }

    /// Of `lanes`, the walks that stand where they accept no mutant. They are stuck.
    #[inline(never)]
    fn end_on_peaks(&mut self, job: &Job, block: &BlockOf<R>, lanes: u64) -> Result<u64> {
        let mut ended = 0;
        for lane in ones(lanes) {
            let reading = self.inspect(job, block, lane)?;
            let examine = || is_trapped(job, self.plan, &mut self.goal, (self.genotype.clone(), reading), 1);
            if let Some(place) = self.places.peak(&self.genotype, reading, examine)? {
                self.note_stuck(block, lane, place);
                ended |= 1 << lane;
            }
        }
        Ok(ended)
    }

    /// Whether a walk that is due ends here. If not, it is given a later time.
    fn review(&mut self, job: &Job, block: &mut BlockOf<R>, lane: usize) -> Result<bool> {
        let (plan, reading) = (self.plan, self.inspect(job, block, lane)?);
        let age = self.time - block.began[lane];
        let out_of_steps = age >= plan.max_steps;
        let was_doomed = block.doomed >> lane & 1 == 1;
        let doomed = was_doomed || self.goal.is_dead_end(reading);
        let may_rise = self.goal.climbs() && (!was_doomed || block.moved >> lane & 1 == 1);
        if doomed && may_rise && !out_of_steps {
            self.doom(block, lane);
            return Ok(false);
        }
        let affordable = LARGEST_TRAP.min(age / STEPS_FOR_A_MUTANT / u64::from(plan.mutations));
        let most = if out_of_steps { affordable.max(SMALL_TRAP) } else { affordable } as usize;
        if doomed || (most > 0 && is_trapped(job, plan, &mut self.goal, (self.genotype.clone(), reading), most)?) {
            let place = self.places.position(&self.genotype, reading)?;
            self.note_stuck(block, lane, place);
            return Ok(true);
        }
        block.due[lane] = age.saturating_mul(4).min(plan.max_steps);
        Ok(out_of_steps)
    }

    /// Of `lanes`, the walks that are out of steps or stuck.
    #[cold]
    fn give_up(&mut self, job: &Job, block: &mut BlockOf<R>, lanes: u64) -> Result<u64> {
        let mut ended = 0;
        block.deadline = self.time + self.first_due();
        for lane in ones(lanes) {
            let is_due = self.time - block.began[lane] >= block.due[lane];
            if is_due && self.review(job, block, lane)? {
                ended |= 1 << lane;
            } else {
                block.deadline = block.deadline.min(block.began[lane] + block.due[lane]);
            }
        }
        Ok(ended)
    }

    /// Adds where `lanes` now stand to their trajectories. The reader watches them, so their readings are exact.
    #[cold]
    fn trace(&mut self, block: &BlockOf<R>, lanes: u64) -> Result<()> {
        for lane in ones(lanes) {
            block.genotypes.spell(&self.proposed[block.loci.clone()], lane, &mut self.genotype);
            let (source, number) = self.plan.source_and_number(block.walks[lane]);
            let age = self.time - block.began[lane];
            self.trajectories.add(source, number, age, cast(block.readings[lane]), &self.genotype)?;
        }
        Ok(())
    }

    /// Starts the next walk that has any steps to take in `lane`, or leaves the lane idle.
    #[inline(never)]
    fn launch(&mut self, block: &mut BlockOf<R>, lane: usize) -> Result<()> {
        let (plan, loci) = (self.plan, self.plan.space.loci());
        block.walking &= !(1 << lane);
        block.doomed &= !(1 << lane);
        block.traced &= !(1 << lane);
        while let Some(walk) = self.waiting.next() {
            let (position, number) = plan.source_and_number(walk);
            if !self.target.sources[position] {
                self.waiting.start = self.waiting.end.min((position + 1) * plan.walks);
                continue;
            }
            let source = &plan.sources[position];
            let start = number % source.readings.len();
            let reading = source.readings[start];
            block.walks[lane] = walk;
            block.sources[lane] = position;
            block.began[lane] = self.time;
            block.due[lane] = self.first_due();
            block.readings[lane] = cast(reading);
            block.rejections[lane] = Cell::of(0);
            block.trails.start(lane, cast(reading));
            let genotype = &source.letters[start * loci..][..loci];
            let is_traced = number < plan.traced;
            if is_traced {
                self.trajectories.add(position, number, 0, reading, genotype)?;
            }
            if self.goal.is_met(reading) {
                self.arrive(block, lane);
                continue;
            }
            block.genotypes.place(lane, genotype);
            let pair = random::child(source.seed, self.target.seed);
            block.streams.seed(lane, random::child(pair, number as u64));
            block.walking |= 1 << lane;
            block.traced |= u64::from(is_traced) << lane;
            if self.goal.is_dead_end(reading) {
                self.doom(block, lane);
            }
            break;
        }
        Ok(())
    }

    #[inline(never)]
    fn arrive(&mut self, block: &BlockOf<R>, lane: usize) {
        self.steps[block.walks[lane] - self.first] = (self.time - block.began[lane]) as i64;
        if let Some(path) = block.trails.path(lane) {
            self.paths.add(block.sources[lane], path, 1);
        }
    }

    /// Counts this step's rejections, and returns the lanes that have just run out of patience.
    #[inline(always)]
    fn paused<S: Simd>(&self, simd: S, block: &mut BlockOf<R>) -> u64 {
        let (zeros, rejected) = (Lanes::splat(R::Letter::of(0)), !block.genotypes.accepted);
        block.rejections = Lanes::build(
            simd,
            #[inline(always)]
            |lane| {
                let one_more = block.rejections.part(simd, lane) + R::Letter::of(1);
                Mask::<R::Letter, S>::from_bitmask(simd, rejected >> lane).select(one_more, zeros.part(simd, lane))
            },
        );
        block.walking & block.rejections.equal(simd, &Lanes::splat(self.patience))
    }

    /// Accepts or rejects the proposals of a block, and replaces the walks that end.
    #[inline(always)]
    fn judge<S: Simd>(&mut self, simd: S, job: &Job, block: &mut BlockOf<R>, index: usize) -> Result<()> {
        let mut readings = block.readings;
        let viable = block.walking & self.reader.answer(simd, index, &mut readings);
        let mut changed = viable & !readings.equal(simd, &block.readings);
        let Verdict { worse, overshot } = self.goal.judge(simd, changed, &readings, &block.readings)?;
        changed &= !worse;
        block.genotypes.accepted = viable & !worse;
        block.readings = Lanes::select(simd, changed, &readings, &block.readings);
        block.moved |= changed;
        block.trails.extend(changed, &readings);
        if block.traced != 0 {
            self.trace(block, block.traced & block.genotypes.accepted)?;
        }
        for lane in ones(overshot & !worse & !block.doomed) {
            self.doom(block, lane);
        }

        let arrived = changed & self.goal.lanes_met(simd, &readings);
        let mut ended = arrived;
        let paused = self.paused(simd, block);
        if paused != 0 {
            ended |= self.end_on_peaks(job, block, paused)?;
        }
        if self.time >= block.deadline {
            ended |= self.give_up(job, block, block.walking & !ended)?;
        }
        for lane in ones(ended) {
            if arrived >> lane & 1 == 1 {
                self.arrive(block, lane);
            }
            self.launch(block, lane)?;
        }
        Ok(())
    }

    /// A block for each 64 of the first walks, with those under way.
    fn first_blocks(&mut self) -> Result<Vec<BlockOf<R>>> {
        let loci = self.plan.space.loci();
        let count = self.reader.blocks().min(self.steps.len().div_ceil(LANES));
        self.proposed = vec![Lanes::splat(Cell::of(0)); count * loci];
        let mut blocks = Vec::with_capacity(count);
        for index in 0..count {
            let mut block = Block {
                loci: index * loci..(index + 1) * loci,
                genotypes: Columns::new(loci),
                streams: Streams::new(),
                readings: Lanes::splat(Cell::NONE),
                rejections: Lanes::splat(Cell::of(0)),
                walking: 0,
                doomed: 0,
                moved: 0,
                traced: 0,
                walks: [0; LANES],
                sources: [0; LANES],
                began: [0; LANES],
                due: [0; LANES],
                deadline: self.first_due(),
                trails: Trails::new(self.plan.longest_path),
            };
            (0..LANES).try_for_each(|lane| self.launch(&mut block, lane))?;
            blocks.push(block);
        }
        Ok(blocks)
    }

    #[inline(always)]
    pub fn run<S: Simd>(mut self, simd: S, job: &Job) -> Result<Records<R::Cell, G::Reading>> {
        let space = self.plan.space;
        let others: Vec<R::Letter> = space.radices().iter().map(|radix| Cell::of(radix - 1)).collect();
        let mut proposer = Proposer::new(space);
        self.steps.fill(UNFINISHED);
        let mut blocks = self.first_blocks()?;
        loop {
            job.check()?;
            for (index, block) in blocks.iter_mut().enumerate().filter(|(_, block)| block.walking != 0) {
                if self.time > 0 {
                    self.judge(simd, job, block, index)?;
                }
                let proposed = &mut self.proposed[block.loci.clone()];
                if let Some(proposer) = &mut proposer {
                    block.genotypes.settle(simd, proposed);
                    mutate_by_rules(space, proposer, &mut block.streams, block.walking, proposed);
                } else {
                    let mutations = R::Letter::narrowed(simd, &block.streams.below(self.plan.mutations));
                    block.genotypes.propose(
                        simd,
                        &others,
                        &mutations,
                        proposed,
                        #[inline(always)]
                        || self.reader.tick(),
                    );
                }
                self.reader.ask(simd, index, proposed, block.walking, block.trails.recording() | block.traced);
            }
            let Some(last) = blocks.iter().rposition(|block| block.walking != 0) else { break };
            blocks.truncate(last + 1);
            self.reader.end_round(job, blocks.len(), &self.proposed[..blocks[last].loci.end])?;
            self.time += 1;
        }
        Ok(Records { paths: self.paths, places: self.places, trajectories: self.trajectories })
    }
}
