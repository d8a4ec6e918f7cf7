use candle_core::{DType, Device};
use mnist_overlay::{Digits, Layout, Loader, Method, Split};

#[test]
fn tensors_hold_the_batch() -> Result<(), Box<dyn std::error::Error>> {
    let settings =
        Loader::builder(Digits::demo(Split::Test)).method(Method::TwoColor).batch_size(5).size([20, 30]);
    let loader = settings.clone().build::<f32>()?;
    let mut epochs = Vec::new();
    for batch in [0, 1].map(|epoch| loader.batch(epoch, 0).unwrap()) {
        let (images, labels) = batch.to_candle(&Device::Cpu)?;
        assert_eq!(images.dims(), [5, 3, 20, 30]);
        assert_eq!(labels.to_vec1::<u32>()?, batch.labels());
        epochs.push(images.flatten_all()?.to_vec1::<f32>()?);
        assert_eq!(epochs.last().unwrap(), batch.images());
    }
    assert_ne!(epochs[0], epochs[1]);

    let (bytes, _) =
        settings.layout(Layout::Nhwc).build::<u8>()?.batch(0, 0).unwrap().to_candle(&Device::Cpu)?;
    assert_eq!((bytes.dims(), bytes.dtype()), (&[5, 20, 30, 3][..], DType::U8));
    Ok(())
}

#[test]
fn tensors_that_take_over_their_batches_stay_whole() -> Result<(), Box<dyn std::error::Error>> {
    let settings = Loader::builder(Digits::demo(Split::Test)).method(Method::TwoColor).sigma(0.1);
    let loader = settings.epoch_len(103).batch_size(5).size([9, 13]).workers(0).build::<f32>()?;
    let kept: Vec<_> =
        loader.epoch(0).map(|batch| batch.into_candle(&Device::Cpu)).collect::<Result<_, _>>()?;
    assert_eq!(kept.len(), 21);
    for ((images, labels), batch) in kept.iter().zip(loader.epoch(0)) {
        assert_eq!(images.dims(), batch.shape());
        assert_eq!(images.flatten_all()?.to_vec1::<f32>()?, batch.images());
        assert_eq!(labels.to_vec1::<u32>()?, batch.labels());
    }
    Ok(())
}
