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
