#[path = "../../../benches/common/route.rs"]
mod route;

fn main() {
    route::compare("tch", |loader, epoch| {
        loader.epoch(epoch).map(|batch| batch.to_tch(tch::Device::Cpu).unwrap().0.size()[0] as usize).sum()
    });
}
