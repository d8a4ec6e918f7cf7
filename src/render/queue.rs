//! Plans run ahead of rendering, so that a sample's images are in the cache when their turn comes.
//!
//! Random images cost twice: the processor must find each page, and then fetch its lines. It stalls
//! on a page that it doesn't know, but looks for several at once, so pages are touched a group at a
//! time. It takes only some twenty requests for lines, so those are spread over the stages of a sample.

use crate::kernel::{KEYS, Kernel, Lookahead, NoiseSeed, RowsAhead};
use crate::plan::{EpochPlan, Pick, Plan, Planner, Plans};

/// How many samples ahead the digit is fetched: far enough to hide a trip to main memory. The
/// background is fetched during the sample after that.
const FETCHED_AHEAD: usize = 3;
/// With more pixels than this, the background is fetched just one sample ahead. That is time enough, and two
/// backgrounds would crowd the cache.
const LARGE_CANVAS: usize = 48 * 48;

pub(crate) struct PlanQueue<'a> {
    planner: &'a Planner,
    kernel: Kernel,
    epoch: &'a EpochPlan,
    picks: Vec<Pick>,
    /// The group that is being rendered and the next one, in turns.
    groups: [Plans<'a>; 2],
    taken: usize,
}

impl<'a> PlanQueue<'a> {
    pub fn new(
        planner: &'a Planner,
        kernel: Kernel,
        epoch: &'a EpochPlan,
        positions: impl Iterator<Item = usize>,
    ) -> Self {
        let picks = planner.pick(epoch, positions);
        let mut queue = Self { planner, kernel, epoch, picks, groups: [Plans::BLANK; 2], taken: 0 };
        queue.plan_group(0);
        queue
    }

    /// The next position's plan and noise, and the rows of a later background to fetch while rendering it.
    #[inline]
    pub fn take(&mut self) -> (&Plan<'a>, &NoiseSeed, RowsAhead<'a>) {
        let (at, fetched) = (self.taken, self.taken + FETCHED_AHEAD);
        self.taken += 1;
        if fetched.is_multiple_of(KEYS) {
            self.plan_group(fetched);
        }
        let get = |at: usize| self.groups[at / KEYS % 2].get(at % KEYS);
        Lookahead(get(fetched).0.digit.bytes).fetch_rest();
        let later = if self.planner.canvas.plane() > LARGE_CANVAS { at + 1 } else { fetched - 1 };
        let ((plan, noise), (later, _)) = (get(at), get(later));
        (plan, noise, RowsAhead::new(later.background, later.crop))
    }

    fn plan_group(&mut self, first: usize) {
        let Some(picks) = self.picks.chunks(KEYS).nth(first / KEYS) else { return };
        for plan in self.planner.plan(self.kernel, self.epoch, picks, &mut self.groups[first / KEYS % 2]) {
            Lookahead(plan.digit.bytes).fetch_ends();
            RowsAhead::new(plan.background, plan.crop).fetch_ends();
        }
    }
}
