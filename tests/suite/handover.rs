//! Batches that give their memory away.

use mnist_overlay::{Batch, Element, Layout, LoaderBuilder};

use crate::common::*;

/// Gives most batches away, and keeps what it gets while later ones are drawn.
fn assert_vectors_are_the_batches<T: Element + PartialEq>(settings: LoaderBuilder) {
    let [loader, other] = [(); 2].map(|()| settings.clone().build::<T>().unwrap());
    let kept: Vec<_> = (0..3)
        .flat_map(|epoch| loader.epoch(epoch))
        .enumerate()
        .map(|(step, batch)| if step % 5 == 4 { batch.to_vec() } else { batch.into_vec() })
        .collect();
    let expected = (0..3).flat_map(|epoch| other.epoch(epoch));
    assert!(kept.into_iter().eq(expected.map(|batch| batch.images().to_vec())));
}

#[test]
fn vectors_hold_their_batches_whatever_the_last_ones_length() {
    for (len, workers, layout) in [(61, 0, Layout::Nchw), (67, 0, Layout::Nhwc), (67, 2, Layout::Nchw)] {
        let settings = varied(len).size([9, 13]).batch_size(10).workers(workers).layout(layout);
        assert_vectors_are_the_batches::<u8>(settings.clone());
        assert_vectors_are_the_batches::<f32>(settings.normalize([0.4, 0.5, 0.6], [0.2, 0.25, 0.3]));
    }
    // Large enough for huge pages, and for writes past the cache.
    assert_vectors_are_the_batches::<f32>(varied(9).size(224).epoch_len(30).batch_size(30));
}

#[test]
fn memory_that_a_short_batch_left_is_not_used_for_a_long_one() {
    let loader = varied(17).batch_size(10).build::<u8>().unwrap();
    assert_eq!(loader.batch(0, 1).unwrap().into_vec().len(), 7 * VALUES);
    let expected = varied(17).batch_size(10).build::<u8>().unwrap().batch(0, 0).unwrap();
    assert!(loader.batch(0, 0).unwrap().into_vec() == expected.images());
}

#[test]
fn only_the_first_batch_in_each_buffer_is_copied() {
    let is_copied = |batch: Batch| {
        let (drawn_at, values) = (batch.images().as_ptr(), batch.into_vec());
        values.as_ptr() != drawn_at
    };
    let copied: Vec<_> = varied(37).batch_size(10).build().unwrap().epoch(0).map(is_copied).collect();
    assert_eq!(copied, [true, false, false, false]);
}
