//! Criterion benchmarks of the kernel at each instruction set, and of the whole pipeline.

#![allow(missing_docs, reason = "criterion's macros make public functions")]

mod common;

use common::{BATCH, DIGITS, Floor, batches, data, main_case};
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
        bench("clean u8", &mut batches::<u8>(clean.clone(), SAMPLES / 16));
        bench("noisy u8", &mut batches::<u8>(noisy.clone(), SAMPLES / 16));
        bench("noisy f32", &mut batches::<f32>(noisy.clone(), SAMPLES / 16));
        bench("warped u8", &mut batches::<u8>(clean.clone().rotate(-30..=30), SAMPLES / 16));
        bench("blurred u8", &mut batches::<u8>(clean.clone().blur(1), SAMPLES / 16));
        bench("noisy f32 NHWC", &mut batches::<f32>(noisy.layout(Layout::Nhwc), SAMPLES / 16));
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
    bench("clean u8", &mut batches::<u8>(clean.clone(), DIGITS.div_ceil(BATCH)));
    bench("clean f32", &mut batches::<f32>(clean, DIGITS.div_ceil(BATCH)));
    bench("noisy u8", &mut batches::<u8>(noisy.clone(), DIGITS.div_ceil(BATCH)));
    bench("noisy f32", &mut batches::<f32>(noisy, DIGITS.div_ceil(BATCH)));
}

criterion_group!(benches, kernel, pipeline);
criterion_main!(benches);
