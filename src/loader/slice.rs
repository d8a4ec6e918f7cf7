//! A loader over a fixed part of another's digits, which is what burn's `slice` needs.

use std::ops::Range;

use super::stream::Stream;
use super::{Loader, RawLoader};
use crate::order::{Batching, Order, Shard, Steps};
use crate::random::Purpose;

impl<T> Loader<T> {
    /// burn counts *items*, which are the samples that this rank gets in an epoch. A range of them
    /// becomes a loader with that many samples, drawn from the same fraction of the digits.
    /// `None` if that makes no batch. `previous_len` is that of the slice that was taken before.
    pub(crate) fn slice(&self, items: Range<usize>, previous_len: usize) -> Option<Self> {
        let RawLoader { stream, batching, steps, schedule, counters, .. } = &self.0;
        let items = items.start..items.end.min(steps.samples());
        let unsharded = Batching { shard: Shard::default(), ..*batching };
        let steps_for = |len| Steps::new(0..len, unsharded).ok().filter(|steps| steps.count() > 0);
        let mut own_steps = steps_for(items.len())?;
        // Devices that took unequal numbers of steps would wait for each other for ever.
        if is_for_the_last_device(&items, previous_len, steps.samples()) {
            own_steps = own_steps.squeezed(steps_for(previous_len)?.count(), batching.drop_last);
        }

        let mut stream = Stream::clone(stream);
        let planner = &mut stream.planner;
        // Number the items of all ranks in a row, so that the slices of two ranks share no digit either.
        let (first, total) =
            (steps.samples_below(batching.shard.rank()), steps.samples_below(batching.shard.world_size()));
        // An unshuffled epoch that is shorter than the source only ever shows its first digits.
        let digits = if planner.shuffles() { planner.digits.len() } else { planner.digits.len().min(total) };
        let scaled = |item: usize| ((first + item) as u128 * digits as u128 / total as u128) as usize;
        let range = scaled(items.start)..scaled(items.end).max(scaled(items.start) + 1);
        let order = Order::new(digits, planner.shuffles().then(|| planner.key(0).word(Purpose::Slices)));
        planner.digits =
            planner.digits.select(order.at_each(&Vec::from_iter(range)).into_iter().map(|(place, _)| place));
        planner.epoch_len = items.len();

        let slice = RawLoader::new(stream, unsharded, own_steps, schedule.clone());
        Some(Self::new(RawLoader { counters: counters.clone(), ..slice }))
    }
}

/// burn's `split_dataloader` gives each device `all / devices` items, and the last one the remainder
/// too. The range alone can't tell the others' `share`: of 1,000 items, the last of 10 devices and the
/// last of 11 both get `900..1000`.
fn is_for_the_last_device(items: &Range<usize>, share: usize, all: usize) -> bool {
    let others = items.start.checked_div(share).unwrap_or(0);
    others > 0 && *items == (others * share..all) && all / (others + 1) == share
}
