#[path = "../../../benches/common/route.rs"]
mod route;

use candle_core::Device;

fn main() {
    route::compare("candle", |loader, epoch| {
        loader.epoch(epoch).map(|batch| batch.to_candle(&Device::Cpu).unwrap().0.dims()[0]).sum()
    });
    route::compare("`to_vec`", |loader, epoch| {
        loader.epoch(epoch).map(|batch| std::hint::black_box(batch.to_vec()).len() / 3072).sum()
    });
}
