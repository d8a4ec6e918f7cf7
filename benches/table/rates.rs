//! Samples per second. The cases take turns, so that a noisy spell of the machine touches them all.

use std::process::Command;
use std::time::{Duration, Instant};

use mnist_overlay::InstructionSet;

use crate::median;

const ROUNDS: usize = 5;
const TURN: Duration = Duration::from_millis(300);

type Measure = Box<dyn FnMut() -> f64>;

pub struct Case {
    name: String,
    /// The cases that it is compared with.
    against: Vec<String>,
    /// How many times more values its samples have than theirs, if it is compared per value.
    values: Option<f64>,
    /// Run only if the case is wanted, since some take much memory.
    prepare: Box<dyn FnOnce() -> Measure>,
}

impl Case {
    /// `prepare` gives a function that makes some samples, and returns how many.
    pub fn timed<F: FnMut() -> usize + 'static>(
        name: impl ToString,
        prepare: impl FnOnce() -> F + 'static,
    ) -> Self {
        let prepare = || -> Measure {
            let mut run = prepare();
            Box::new(move || {
                // What was made ahead during the other turns doesn't count.
                (0..4).for_each(|_| _ = run());
                let (start, mut samples) = (Instant::now(), 0);
                while start.elapsed() < TURN {
                    samples += run();
                }
                let rate = samples as f64 / start.elapsed().as_secs_f64();
                // Nor may the workers still be busy in the next turn.
                std::thread::sleep(Duration::from_secs_f64((2000.0 / rate).max(0.02)));
                rate
            })
        };
        Self { name: name.to_string(), against: Vec::new(), values: None, prepare: Box::new(prepare) }
    }

    /// A program, named by `variable`, that warms up and then prints its own rate.
    pub fn peer(name: impl ToString, variable: &str, arguments: &str, set: InstructionSet) -> Option<Self> {
        let mut command = Command::new(std::env::var_os(variable)?);
        command.args(arguments.split(' '));
        if set != InstructionSet::available()[0] {
            command.envs([("NUMBA_CPU_NAME", "haswell"), ("NUMBA_CPU_FEATURES", "")]);
        }
        let measure = move || {
            let output = command.output().unwrap();
            assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
            String::from_utf8_lossy(&output.stdout).trim().parse().unwrap()
        };
        Some(Self {
            name: name.to_string(),
            against: Vec::new(),
            values: None,
            prepare: Box::new(|| Box::new(measure)),
        })
    }

    pub fn against(self, names: &[&str]) -> Self {
        Self { against: names.iter().map(|&name| name.into()).collect(), ..self }
    }

    pub fn per_value(self, times_more: f64) -> Self {
        Self { values: Some(times_more), ..self }
    }
}

pub fn print(mut cases: Vec<Case>, wanted: &dyn Fn(&str) -> bool) {
    let references: Vec<_> =
        cases.iter().filter(|case| wanted(&case.name)).flat_map(|case| case.against.clone()).collect();
    cases.retain(|case| wanted(&case.name) || references.contains(&case.name));
    let (rows, mut measures): (Vec<_>, Vec<_>) =
        cases.into_iter().map(|case| ((case.name, case.against, case.values), (case.prepare)())).unzip();
    let mut rates = vec![Vec::new(); rows.len()];
    for _ in 0..ROUNDS {
        measures.iter_mut().zip(&mut rates).for_each(|(measure, rates)| rates.push(measure()));
    }
    let rates: Vec<f64> = rates.into_iter().map(median).collect();
    println!("Medians of {ROUNDS} rounds on {}\n", InstructionSet::available()[0]);
    println!("| Case | Samples/s | Ratio |\n|---|--:|---|");
    for ((name, against, values), rate) in rows.iter().zip(&rates) {
        let ratio = |name: &String| {
            let ratio = rate * values.unwrap_or(1.0) / rates[rows.iter().position(|row| row.0 == *name)?];
            let short =
                name.trim_start_matches("Peer: ").split([',', ':']).next()?.replace("Main case", "main");
            Some(format!("{ratio:.2} × {short}{}", if values.is_some() { " per value" } else { "" }))
        };
        let ratios: Vec<_> = against.iter().filter_map(ratio).collect();
        println!("| {name} | {:.*}k | {} |", usize::from(*rate < 1e5), rate / 1e3, ratios.join("; "));
    }
}
