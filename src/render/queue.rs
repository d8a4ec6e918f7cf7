//! Plans run ahead of rendering, so that a sample's images are in the cache when their turn comes.
//!
//! Random images cost twice: the processor must find each page, and then fetch its lines. It stalls
//! on a page that it doesn't know, but looks for several at once, so pages are touched a group at a
//! time. It takes only some twenty requests for lines, so those are spread over the stages of a sample.

use crate::kernel::{Lookahead, RowsAhead};
use crate::plan::{EpochPlan, Pick, Plan, Planner};

/// How many samples ahead lines are fetched: far enough to hide a trip to main memory.
const FETCHED_AHEAD: usize = 3;
/// The samples whose pages are touched together, just before the first of them is fetched.
const GROUP: usize = 16;
const PLANNED_AHEAD: usize = FETCHED_AHEAD + GROUP - 1;
const RING: usize = 2 * GROUP;
/// The background's rows that are fetched while planning. The blend fetches the others.
const ROWS_WHILE_PLANNING: usize = 8;

pub(crate) struct PlanQueue<'a> {
    planner: &'a Planner,
    epoch: &'a EpochPlan,
    picks: Vec<Pick>,
    ring: [Plan<'a>; RING],
    taken: usize,
}

impl<'a> PlanQueue<'a> {
    pub fn new(planner: &'a Planner, epoch: &'a EpochPlan, positions: impl Iterator<Item = usize>) -> Self {
        let picks = planner.pick(epoch, positions);
        let mut queue = Self { planner, epoch, picks, ring: [Plan::BLANK; RING], taken: 0 };
        (0..PLANNED_AHEAD).for_each(|at| queue.plan(at));
        queue.touch_group(0);
        queue
    }

    /// The next position's plan, and the rows of a later one's background to fetch while rendering it.
    #[inline]
    pub fn take(&mut self) -> (&Plan<'a>, RowsAhead<'a>) {
        let (at, fetched) = (self.taken, self.taken + FETCHED_AHEAD);
        self.taken += 1;
        let Plan { background, crop, .. } = self.ring[(fetched - 1) % RING];
        let mut rows = RowsAhead::new(background, crop);
        (0..ROWS_WHILE_PLANNING).for_each(|_| rows.fetch_row());
        self.plan(at + PLANNED_AHEAD);
        if fetched.is_multiple_of(GROUP) {
            self.touch_group(fetched);
        }
        Lookahead(self.ring[fetched % RING].digit.bytes).fetch_rest();
        (&self.ring[at % RING], rows)
    }

    #[inline]
    fn plan(&mut self, at: usize) {
        if let Some(&pick) = self.picks.get(at) {
            self.planner.plan(self.epoch, pick, &mut self.ring[at % RING]);
        }
    }

    fn touch_group(&self, first: usize) {
        for plan in &self.ring[first % RING..][..GROUP] {
            Lookahead(plan.digit.bytes).fetch_ends();
            RowsAhead::new(plan.background, plan.crop).span().fetch_ends();
        }
    }
}
