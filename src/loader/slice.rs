//! A loader over a fixed part of another's digits, which is what burn's `slice` needs.

use std::ops::Range;
use std::sync::Arc;

use super::stream::Stream;
use super::{Loader, RawLoader};
use crate::image::Element;
use crate::order::{Batching, Order, Shard, Steps};
use crate::plan::Planner;
use crate::random::Purpose;

impl<T: Element> Loader<T> {
    /// Gives as many samples as `items` has of this rank's, from a like share of the digits.
    /// `None` if that makes no batch.
    pub(crate) fn slice(&self, items: Range<usize>) -> Option<Self> {
        let RawLoader { stream, batching, steps, schedule } = &self.0;
        let Stream { planner, renderer, masks, .. } = &**stream;
        let items = items.start..items.end.min(steps.samples());
        let whole = Batching { shard: Shard::default(), ..*batching };
        let own_steps = Steps::new(0..items.len(), whole).ok().filter(|steps| steps.count() > 0)?;

        // The ranks' items stand one after another, so that their slices share no digit either.
        let below = steps.samples_below(batching.shard.rank());
        let total = steps.samples_below(batching.shard.world_size());
        let digits = if planner.shuffle { planner.digits.len() } else { planner.digits.len().min(total) };
        let place = |item: usize| ((below + item) as u128 * digits as u128 / total as u128) as usize;
        let places = place(items.start)..place(items.end).max(place(items.start) + 1);
        let order = Order::new(digits, planner.shuffle.then(|| planner.key(0).word(Purpose::Slices)));

        let digits = planner.digits.select(places.map(|place| order.at(place).0));
        let planner = Planner { digits, epoch_len: items.len(), ..planner.clone() };
        let stream = Arc::new(Stream::new(planner, renderer.clone(), *masks, schedule.buffers()));
        Some(Self::new(RawLoader { stream, batching: whole, steps: own_steps, schedule: schedule.clone() }))
    }
}
