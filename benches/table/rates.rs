//! Samples per second. The cases take turns, so that a noisy spell of the machine touches them all.

use std::process::Command;
use std::time::{Duration, Instant};

use mnist_overlay::{Backgrounds, Digits, InstructionSet, Layout, Loader, Method, Noise, Shard, Split};

use crate::common::{DIGITS, Floor, data, epochs, main_case};
use crate::median;

const ROUNDS: usize = 9;
const TURN: Duration = Duration::from_millis(400);

const MAIN: &str = "Main case";
const NUMBA: &str = "Peer: `numba_fused`";
const NUMBA_CLEAN: &str = "Peer: `numba_fused`, no noise";
const BURN: &str = "Peer: burn `DataLoader`";
const FLOOR: &str = "Floor: gather and copy";
const ONE_WORKER: &str = "One worker";

struct Case {
    name: String,
    /// The cases that it is compared with.
    against: &'static [&'static str],
    measure: Box<dyn FnMut() -> f64>,
}

fn timed(
    name: impl ToString,
    against: &'static [&'static str],
    mut run: impl FnMut() -> usize + 'static,
) -> Case {
    let measure = move || {
        let (start, mut samples) = (Instant::now(), 0);
        while start.elapsed() < TURN {
            samples += run();
        }
        samples as f64 / start.elapsed().as_secs_f64()
    };
    Case { name: name.to_string(), against, measure: Box::new(measure) }
}

/// A program, named by `variable`, that warms up and then prints its own rate.
fn peer(name: &str, variable: &str, arguments: &'static [&'static str]) -> Option<Case> {
    let program = std::env::var_os(variable)?;
    let measure = move || {
        let output = Command::new(&program).args(arguments).output().unwrap();
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
        String::from_utf8_lossy(&output.stdout).trim().parse().unwrap()
    };
    Some(Case { name: name.into(), against: &[], measure: Box::new(measure) })
}

fn cases() -> Vec<Case> {
    let folder = data(1);
    let settings = main_case(&folder);
    let main = || settings.clone();
    let clean = || main().noise(Noise::default());
    let variant = |name: &str, settings| timed(name, &[MAIN], epochs::<f32>(settings));
    let (floor, mut epoch) = (Floor::open(&folder), 0..);

    let mut cases = vec![timed(MAIN, &[NUMBA, BURN, ONE_WORKER], epochs::<f32>(main()))];
    const SCRIPT: &str = "benches/peers/numba_fused.py";
    cases.extend(peer(NUMBA, "PEER_PYTHON", &[SCRIPT, "--sigma=0.1", "--seconds=1"]));
    cases.extend(peer(BURN, "PEER_BURN", &["2", "256", "0.1", "1"]));
    cases.push(timed(ONE_WORKER, &[], epochs::<f32>(main().workers(1))));
    cases.push(timed("No noise", &[NUMBA_CLEAN], epochs::<f32>(clean())));
    cases.extend(peer(NUMBA_CLEAN, "PEER_PYTHON", &[SCRIPT, "--sigma=0", "--seconds=1"]));
    cases.push(timed("No noise, u8", &[FLOOR], epochs::<u8>(clean())));
    cases.push(timed(FLOOR, &[], move || floor.epoch(epoch.next().unwrap())));
    cases.push(timed("u8", &[MAIN], epochs::<u8>(main())));
    cases.push(timed("u8, NHWC", &[MAIN], epochs::<u8>(main().layout(Layout::Nhwc))));
    cases.extend(
        Method::ALL[1..].iter().map(|&method| variant(&format!("`{method}`"), main().method(method))),
    );
    let mixture = Method::ALL.iter().map(|&method| (method, 1.0));
    let normalized = || main().normalize([0.4, 0.5, 0.6], [0.2, 0.25, 0.3]);
    cases.extend([
        variant("Mixture, σ from 0 to 0.2", main().mixture(mixture).noise(Noise::gaussian_range(0.0, 0.2))),
        variant("NHWC", main().layout(Layout::Nhwc)),
        variant("Normalised", normalized()),
        variant("Normalised, NHWC", normalized().layout(Layout::Nhwc)),
        variant("Batch 1", main().batch_size(1)),
        variant("Batch 16", main().batch_size(16)),
        variant("Batch 1,000", main().batch_size(1000)),
        variant("Batch 8,192", main().batch_size(8192)),
        variant("Aligned", main().aligned(0.9)),
        variant("Masks", main().masks(true)),
        variant(
            "A digit transform",
            main().digit_transform("roll", |digit, rng| digit.rotate_left(rng.below(4))),
        ),
        variant("One shard of 4", main().shard(Shard::new(1, 4))),
        variant("Epochs of 1,000", main().epoch_len(1000)),
        variant("Ten times the data", main_case(&data(10))),
    ]);
    let pixels = |len: usize| (0..len).map(|at| (at % 251) as u8).collect::<Vec<_>>();
    let interleaved = Backgrounds::from_bytes(pixels(50_000 * 3072), Layout::Nhwc, None).unwrap();
    cases.push(variant("Backgrounds stored as NHWC", main().backgrounds(interleaved)));
    let half = Digits::open(&folder, Split::Train).unwrap().subset((0..DIGITS).step_by(2)).unwrap();
    let backgrounds = Backgrounds::open(&folder, Split::Train).unwrap().with_classes(0..5).unwrap();
    let subsets = Loader::builder(half).backgrounds(backgrounds).noise(Noise::gaussian(0.1)).workers(2);
    cases.push(variant("Subsets of both sources", subsets));
    let lower_sets = InstructionSet::available().into_iter().skip(1);
    cases.extend(lower_sets.map(|set| variant(&format!("{set} forced"), main().instruction_set(set))));
    cases
}

pub fn print(wanted: &dyn Fn(&str) -> bool) {
    let mut cases = cases();
    let references: Vec<_> =
        cases.iter().filter(|case| wanted(&case.name)).flat_map(|case| case.against).collect();
    cases.retain(|case| wanted(&case.name) || references.contains(&&case.name.as_str()));
    let mut rates = vec![Vec::new(); cases.len()];
    for _ in 0..ROUNDS {
        for (case, rates) in cases.iter_mut().zip(&mut rates) {
            rates.push((case.measure)());
        }
    }
    let rates: Vec<f64> = rates.into_iter().map(median).collect();
    println!("Medians of {ROUNDS} rounds on {}\n", InstructionSet::available()[0]);
    println!("| Case | Samples/s | Ratio |\n|---|--:|---|");
    for (case, rate) in cases.iter().zip(&rates) {
        let ratio = |name: &&str| {
            let other = rates[cases.iter().position(|case| case.name == *name)?];
            Some(format!("{:.2} × {}", rate / other, name.trim_start_matches("Peer: ").replace(MAIN, "main")))
        };
        let ratios: Vec<_> = case.against.iter().filter_map(ratio).collect();
        println!("| {} | {:.0}k | {} |", case.name, rate / 1e3, ratios.join("; "));
    }
}
