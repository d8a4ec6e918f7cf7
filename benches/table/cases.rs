//! The cases whose rates are measured, with their peers.

use std::path::Path;

use mnist_overlay::{
    Backgrounds, Digits, InstructionSet, Layout, LoaderBuilder, Method, Recipe, Shard, Split,
};

use crate::common::{BATCH, DIGITS, Floor, batches, data, main_case};
use crate::rates::Case;

const MAIN: &str = "Main case";
const BURN: &str = "Peer: burn `DataLoader`";
const FLOOR: &str = "Floor: gather and copy";
const ONE_WORKER: &str = "One worker";

fn floats(name: impl ToString, settings: LoaderBuilder) -> Case {
    Case::timed(name, || batches::<f32>(settings, 1))
}

fn bytes(name: impl ToString, settings: LoaderBuilder) -> Case {
    Case::timed(name, || batches::<u8>(settings, 4))
}

fn pixels(len: usize) -> Vec<u8> {
    (0..len).map(|at| (at % 251) as u8).collect()
}

/// As many as BSDS500 has for training, and as large, in a mapped array.
fn photographs() -> Backgrounds {
    let path = Path::new(env!("CARGO_TARGET_TMPDIR")).join("bench-photographs.npy");
    if !path.exists() {
        std::fs::write(&path, crate::formats::npy("|u1", "200, 321, 481, 3", &pixels(200 * 321 * 481 * 3)))
            .unwrap();
    }
    Backgrounds::from_files([path]).unwrap()
}

pub fn all() -> Vec<Case> {
    let (main, sets) = (main_case(&data(1)), InstructionSet::available());
    let over_photographs = main.clone().backgrounds(photographs());
    let mut cases = Vec::new();
    // Most users have AVX2, so it is measured too where the processor has more.
    for &set in sets.iter().filter(|&&set| set == sets[0] || set == InstructionSet::Avx2) {
        cases.extend(against_peers(main.clone(), over_photographs.clone(), set));
    }
    cases.extend(Case::peer(BURN, "PEER_BURN", "2 256 0.1 1", sets[0]));
    let (floor, mut epoch) = (Floor::open(&data(1)), 0..);
    cases.push(Case::timed(FLOOR, || move || floor.epoch(epoch.next().unwrap())));
    cases.push(floats(ONE_WORKER, main.clone().workers(1)));
    cases.extend(
        canvases_and_stages(&main, &over_photographs)
            .into_iter()
            .chain(deliveries(&main))
            .map(|case| case.against(&[MAIN])),
    );
    cases
}

fn against_peers(main: LoaderBuilder, over_photographs: LoaderBuilder, set: InstructionSet) -> Vec<Case> {
    let is_best = set == InstructionSet::available()[0];
    let named = |name: &str| if is_best { name.into() } else { format!("{name}, {set}") };
    let python = |name: &str, script: &str| {
        Case::peer(name, "PEER_PYTHON", &format!("benches/peers/{script} --seconds=0.5"), set)
    };
    let (main, [noisy, clean]) =
        (main.instruction_set(set), ["Peer: `numba_fused`", "Peer: `numba_fused`, no noise"].map(named));
    let others: &[&str] = if is_best { &[BURN, ONE_WORKER] } else { &[] };

    let mut cases = vec![floats(named(MAIN), main.clone()).against(&[&[&*noisy], others].concat())];
    cases.extend(python(&noisy, "numba_fused.py --sigma=0.1"));
    cases.push(floats(named("No noise"), main.clone().sigma(0)).against(&[&clean]));
    cases.extend(python(&clean, "numba_fused.py --sigma=0"));
    cases.push(bytes(named("No noise, u8"), main.sigma(0)).against(&[FLOOR]));

    let warped =
        over_photographs.instruction_set(set).rotate(-30..=30).scale(0.8..=1.2).shift(-3..=3).blur(0.4..=1.0);
    for side in [28, 32, 64, 224] {
        let (numba, opencv) = (
            named(&format!("Peer: `numba_fused`, warped at {side}")),
            format!("Peer: `opencv`, warped at {side}"),
        );
        cases.push(
            floats(named(&format!("Crop, warp, blur and noise at {side}")), warped.clone().size(side))
                .against(&[&numba, &opencv]),
        );
        cases.extend(python(&numba, &format!("warped.py numba_fused --size={side}")));
        cases.extend(python(&opencv, &format!("warped.py opencv --size={side}")).filter(|_| is_best));
    }
    cases
}

fn canvases_and_stages(main: &LoaderBuilder, over_photographs: &LoaderBuilder) -> Vec<Case> {
    let mut cases = vec![floats("Crops from photographs", over_photographs.clone())];
    let canvas = |name: &str, settings: &LoaderBuilder, size @ [height, width]: [usize; 2]| {
        let (settings, times_more) = (settings.clone().size(size), (height * width) as f64 / 1024.0);
        floats(
            format!("Canvas {height}×{width} {name}"),
            settings.batch_size((BATCH as f64 / times_more) as usize),
        )
        .per_value(times_more)
    };
    cases.extend([[13; 2], [28; 2]].map(|size| canvas("over CIFAR", main, size)));
    cases.extend(
        [[28; 2], [64; 2], [224; 2], [45, 67]].map(|size| canvas("over photographs", over_photographs, size)),
    );
    cases.extend([[96; 2], [45, 67]].map(|size| canvas("over enlarged CIFAR", main, size)));
    cases.extend(
        Method::ALL[1..].iter().map(|&method| floats(format!("`{method}`"), main.clone().method(method))),
    );
    let main = || main.clone();
    cases.extend([
        floats(
            "Mixture, σ from 0 to 0.2",
            main().mixture(Method::ALL.iter().map(|&method| (method, 1.0))).sigma(0.0..=0.2),
        ),
        floats("Aligned", main().aligned(0.9)),
        floats("Grey", main().channels(1)),
        floats("Rotated", main().rotate(0..=360)),
        floats("Contrast and brightness", main().contrast(0.5..=1.5).brightness(-0.2..=0.2)),
        floats("Blur of 1", main().blur(1)),
        floats("Blur of 8", main().blur(8)),
        floats("Impulses", main().impulse(0.05)),
        floats(
            "A digit transform",
            main().digit_transform("roll", |digit, rng| digit.rotate_left(rng.below(4))),
        ),
    ]);
    let presets = Recipe::presets().filter(|preset| !preset.0.ends_with("-test"));
    cases.extend(presets.map(|(name, _)| {
        floats(format!("Preset `{name}`"), over_photographs.clone().recipe(Recipe::preset(name).unwrap()))
    }));
    cases
}

fn deliveries(main: &LoaderBuilder) -> Vec<Case> {
    let main = || main.clone();
    let normalized = || main().normalize([0.4, 0.5, 0.6], [0.2, 0.25, 0.3]);
    let small = |size: usize| {
        let settings = main().batch_size(size);
        Case::timed(format!("Batch {size}"), move || batches::<f32>(settings, BATCH / size))
    };
    let half = Digits::open(data(1), Split::Train).unwrap().subset((0..DIGITS).step_by(2)).unwrap();
    let five_classes = Backgrounds::open(data(1), Split::Train).unwrap().with_classes(0..5).unwrap();
    let interleaved = Backgrounds::from_bytes(pixels(50_000 * 3072), Layout::Nhwc, None).unwrap();
    let mut cases = vec![
        bytes("u8", main()),
        bytes("u8, NHWC", main().layout(Layout::Nhwc)),
        floats("NHWC", main().layout(Layout::Nhwc)),
        floats("Normalised", normalized()),
        floats("Normalised, NHWC", normalized().layout(Layout::Nhwc)),
        small(1),
        small(16),
        floats("Batch 1,000", main().batch_size(1000)),
        floats("Batch 8,192", main().batch_size(8192)),
        floats("Masks", main().masks(true)),
        floats("One shard of 4", main().shard(Shard::new(1, 4))),
        floats("Epochs of 1,000", main().epoch_len(1000)),
        Case::timed("Ten times the data", || batches::<f32>(main_case(&data(10)), 1)),
        floats("Backgrounds stored as NHWC", main().backgrounds(interleaved)),
        floats("Subsets of both sources", main().digits(half).backgrounds(five_classes)),
    ];
    let old_sets = InstructionSet::available().into_iter().skip(1).filter(|&set| set != InstructionSet::Avx2);
    cases.extend(old_sets.map(|set| floats(format!("{set} forced"), main().instruction_set(set))));
    cases
}
