//! Plans run ahead of rendering, so that a sample's images are in the cache when their turn comes.
//!
//! Random images cost twice: the processor must find each page, and then fetch its lines. It stalls
//! on a page that it doesn't know, but looks for several at once, so pages are touched a group at a
//! time. It takes only some twenty requests for lines, so those are spread over the stages of a sample.

use super::{EpochPlan, Pick, Plan, Planner};
use crate::kernel::Lookahead;
use crate::random::Key;

/// How many samples ahead lines are fetched: far enough to hide a trip to main memory.
const FETCHED_AHEAD: usize = 3;
/// The samples whose pages are touched together, just before the first of them is fetched.
const GROUP: usize = 16;
const PLANNED_AHEAD: usize = FETCHED_AHEAD + GROUP - 1;
const RING: usize = 2 * GROUP;

pub(crate) struct PlanQueue<'a> {
    planner: &'a Planner,
    key: Key,
    picks: Vec<Pick>,
    ring: [Plan<'a>; RING],
    taken: usize,
}

impl<'a> PlanQueue<'a> {
    pub fn new(planner: &'a Planner, epoch: &EpochPlan, positions: impl Iterator<Item = usize>) -> Self {
        let picks = planner.pick(epoch, positions);
        let mut queue = Self { planner, key: epoch.key, picks, ring: [Plan::BLANK; RING], taken: 0 };
        (0..PLANNED_AHEAD).for_each(|at| queue.plan(at));
        queue.touch_group(0);
        queue
    }

    /// The next position's plan, and the memory to fetch while rendering it.
    #[inline]
    pub fn take(&mut self) -> (&Plan<'a>, Lookahead<'a>) {
        let (at, fetched) = (self.taken, self.taken + FETCHED_AHEAD);
        self.taken += 1;
        let mut background = Lookahead(self.ring[(fetched - 1) % RING].background.bytes);
        background.fetch(16);
        self.plan(at + PLANNED_AHEAD);
        if fetched.is_multiple_of(GROUP) {
            self.touch_group(fetched);
        }
        Lookahead(self.ring[fetched % RING].digit.bytes).fetch_rest();
        (&self.ring[at % RING], background)
    }

    #[inline]
    fn plan(&mut self, at: usize) {
        if let Some(&pick) = self.picks.get(at) {
            self.planner.plan(self.key, pick, &mut self.ring[at % RING]);
        }
    }

    fn touch_group(&mut self, first: usize) {
        let group = &mut self.ring[first % RING..][..GROUP];
        for plan in &*group {
            Lookahead(plan.digit.bytes).fetch_ends();
            Lookahead(plan.background.bytes).fetch_ends();
        }
        // Labels miss the cache as pixels do, so they too are read a group at a time.
        if let Some(backgrounds) = &self.planner.backgrounds {
            for Plan { sample, .. } in group {
                sample.background_label = sample.background.and_then(|index| backgrounds.label(index));
            }
        }
    }
}
