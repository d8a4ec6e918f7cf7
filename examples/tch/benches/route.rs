#[path = "../../../benches/common/route.rs"]
mod route;

use tch::Device::Cpu;

fn main() {
    route::compare("`into_tch`", |loader, epoch| {
        loader.epoch(epoch).map(|batch| batch.into_tch(Cpu).unwrap().0.size()[0] as usize).sum()
    });
    route::compare("`to_tch`", |loader, epoch| {
        loader.epoch(epoch).map(|batch| batch.to_tch(Cpu).unwrap().0.size()[0] as usize).sum()
    });
}
