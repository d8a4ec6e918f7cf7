#[path = "../../../benches/common/route.rs"]
mod route;

use candle_core::Device::Cpu;

fn main() {
    route::compare("`into_candle`", |loader, epoch| {
        loader.epoch(epoch).map(|batch| batch.into_candle(&Cpu).unwrap().0.dims()[0]).sum()
    });
    route::compare("`to_candle`", |loader, epoch| {
        loader.epoch(epoch).map(|batch| batch.to_candle(&Cpu).unwrap().0.dims()[0]).sum()
    });
}
