//! A loader over a fixed part of another's digits, which is what burn's `slice` needs.

use std::ops::Range;

use super::stream::Stream;
use super::{Loader, RawLoader};
use crate::order::{Batching, Order, Shard, Steps};
use crate::random::Purpose;

impl<T> Loader<T> {
    /// burn counts *items*, which are the samples that this rank gets in an epoch. A range of them
    /// becomes a loader with that many samples, drawn from the same fraction of the digits.
    /// `None` if that makes no batch.
    pub(crate) fn slice(&self, items: Range<usize>) -> Option<Self> {
        let RawLoader { stream, batching, steps, schedule, counters, .. } = &self.0;
        let items = items.start..items.end.min(steps.samples());
        let unsharded = Batching { shard: Shard::default(), ..*batching };
        let steps_for = |len| Steps::new(0..len, unsharded).ok().filter(|steps| steps.count() > 0);
        let mut own_steps = steps_for(items.len())?;
        // Devices that took unequal numbers of steps would wait for each other for ever.
        if let Some(others) = share_of_other_devices(&items, steps.samples()) {
            own_steps = own_steps.squeezed(steps_for(others)?.count(), batching.drop_last);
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
/// too. If `items` are that last part, this is the others' share.
fn share_of_other_devices(items: &Range<usize>, all: usize) -> Option<usize> {
    let shares = (2..=all.isqrt()).map(|devices| (devices, all / devices));
    let mut fitting = shares.filter(|(devices, share)| *items == ((devices - 1) * share..all));
    fitting.next().map(|(_, share)| share)
}
