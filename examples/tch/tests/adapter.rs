use mnist_overlay::{Digits, Layout, Loader, Method, Split};
use tch::{Device, Kind};

#[test]
fn tensors_hold_the_batch_and_outlive_it() {
    let settings =
        Loader::builder(Digits::demo(Split::Test)).method(Method::TwoColor).batch_size(5).size([20, 30]);
    let loader = settings.clone().build::<f32>().unwrap();
    let tensors = [0, 1].map(|epoch| loader.batch(epoch, 0).unwrap().to_tch(Device::Cpu).unwrap());
    assert!(tensors[0].0 != tensors[1].0);

    let (batch, (images, labels)) = (loader.batch(0, 0).unwrap(), &tensors[0]);
    assert_eq!((images.size(), images.kind(), labels.kind()), (vec![5, 3, 20, 30], Kind::Float, Kind::Int64));
    assert_eq!(Vec::<f32>::try_from(images.view(-1)).unwrap(), batch.images());
    assert!(labels.iter::<i64>().unwrap().eq(batch.labels().iter().map(|&label| i64::from(label))));

    let bytes = settings.layout(Layout::Nhwc).build::<u8>().unwrap().batch(0, 0).unwrap();
    let (bytes, _) = bytes.to_tch(Device::Cpu).unwrap();
    assert!(bytes.permute([0, 3, 1, 2]) == (images * 255).round().to_kind(Kind::Uint8));
}

#[test]
fn tensors_take_over_their_batches_and_stay_whole() {
    let settings = Loader::builder(Digits::demo(Split::Test)).method(Method::TwoColor).sigma(0.1);
    let loader = settings.epoch_len(103).batch_size(5).size([9, 13]).workers(0).build::<f32>().unwrap();
    let (mut kept, mut copies) = (Vec::new(), 0);
    for batch in (0..2).flat_map(|epoch| loader.epoch(epoch)) {
        let (expected, drawn_at) = (batch.to_tch(Device::Cpu).unwrap(), batch.images().as_ptr());
        let found = batch.into_tch(Device::Cpu).unwrap();
        copies += usize::from(found.0.data_ptr().addr() != drawn_at.addr());
        kept.push((found, expected));
    }
    assert_eq!((kept.len(), copies), (42, 1));
    assert_eq!(kept[41].0.0.size(), [3, 3, 9, 13]);
    let behind_the_last_batch = kept[41].0.0.as_strided([2 * 351], [1], 3 * 351);
    assert!(behind_the_last_batch == behind_the_last_batch.zeros_like());
    assert!(kept.iter().all(|(found, expected)| found == expected));
}
