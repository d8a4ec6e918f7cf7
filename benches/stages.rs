//! Criterion benchmarks of the kernel at each instruction set, and of the whole pipeline.

#![allow(missing_docs, reason = "criterion's macros make public functions")]

mod common;

use common::{DIGITS, Floor, data, epochs, main_case};
use criterion::{Criterion, Throughput, criterion_group, criterion_main};
use mnist_overlay::{Backgrounds, Digits, InstructionSet, Layout, Loader, Noise, Split};

/// On one thread and on few enough images that memory plays no part.
fn kernel(criterion: &mut Criterion) {
    const SAMPLES: usize = 64;
    let settings = Loader::builder(Digits::demo(Split::Test).subset(0..SAMPLES).unwrap())
        .backgrounds(Backgrounds::demo(Split::Test).subset(0..16).unwrap())
        .batch_size(16)
        .workers(0);
    let mut group = criterion.benchmark_group("kernel");
    group.throughput(Throughput::Elements(SAMPLES as u64));
    for set in InstructionSet::available() {
        let clean = settings.clone().instruction_set(set);
        let noisy = clean.clone().noise(Noise::gaussian(0.1));
        let mut bench = |name, run: &mut dyn FnMut() -> usize| {
            group.bench_function(format!("{set}/{name}"), |bencher| bencher.iter(&mut *run));
        };
        bench("clean u8", &mut epochs::<u8>(clean));
        bench("noisy u8", &mut epochs::<u8>(noisy.clone()));
        bench("noisy f32", &mut epochs::<f32>(noisy.clone()));
        bench("noisy f32 NHWC", &mut epochs::<f32>(noisy.layout(Layout::Nhwc)));
    }
}

fn pipeline(criterion: &mut Criterion) {
    let folder = data(1);
    let (noisy, floor) = (main_case(&folder), Floor::open(&folder));
    let clean = noisy.clone().noise(Noise::default());
    let mut group = criterion.benchmark_group("pipeline");
    group.throughput(Throughput::Elements(DIGITS as u64)).sample_size(20);
    let mut bench = |name, run: &mut dyn FnMut() -> usize| {
        group.bench_function(name, |bencher| bencher.iter(&mut *run));
    };
    bench("floor", &mut || floor.epoch(0));
    bench("clean u8", &mut epochs::<u8>(clean.clone()));
    bench("clean f32", &mut epochs::<f32>(clean));
    bench("noisy u8", &mut epochs::<u8>(noisy.clone()));
    bench("noisy f32", &mut epochs::<f32>(noisy));
}

criterion_group!(benches, kernel, pipeline);
criterion_main!(benches);
