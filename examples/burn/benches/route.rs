#[path = "../../../benches/common/route.rs"]
mod route;

use burn::data::dataloader::DataLoader;
use mnist_overlay::BurnLoader;

fn main() {
    route::compare("burn", |loader, epoch| {
        BurnLoader::training(loader.clone(), epoch).iter().map(|batch| batch.unwrap().images.dims()[0]).sum()
    });
}
