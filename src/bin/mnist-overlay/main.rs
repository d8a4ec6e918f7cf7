//! The `mnist-overlay` command. It uses only the public library.
//!
//! The Python package compiles this folder as one of its modules, so paths here begin with `super`.

mod bench;
mod export;
mod failure;
mod fetch;
mod inspect;
mod options;
mod pack;
mod preview;
mod recipe;
mod settings;
mod sources;

use std::ffi::OsString;
use std::process::ExitCode;

use clap::Parser;
use indicatif::{ProgressBar, ProgressStyle};

/// Draws handwritten digits over photographs or colours, with warps and corruptions.
#[derive(Parser)]
#[command(name = "mnist-overlay", version, max_term_width = 110)]
#[command(after_help = "Example:\n  mnist-overlay preview --demo --sigma 0.1 --out preview.png")]
enum Command {
    Export(export::Export),
    Preview(preview::Preview),
    Recipe(recipe::Recipe),
    Inspect(inspect::Inspect),
    Pack(pack::Pack),
    Bench(bench::Bench),
    Fetch(fetch::Fetch),
}

fn main() -> ExitCode {
    run(std::env::args_os().collect()).into()
}

/// Returns the exit code. After help or a misused option, it ends the process itself.
pub fn run(arguments: Vec<OsString>) -> u8 {
    let outcome = match Command::parse_from(arguments) {
        Command::Export(command) => command.run(&progress_bar("{human_pos}/{human_len} samples")),
        Command::Preview(command) => command.run(),
        Command::Recipe(command) => command.run(),
        Command::Inspect(command) => command.run(),
        Command::Pack(command) => command.run(),
        Command::Bench(command) => command.run(),
        Command::Fetch(command) => command.run(&progress_bar("{bytes}/{total_bytes}, {bytes_per_sec}")),
    };
    outcome.map_or_else(failure::Failure::report, |()| 0)
}

/// It draws on standard error, and only if that is a terminal.
fn progress_bar(counts: &str) -> ProgressBar {
    let style = ProgressStyle::with_template(&format!("{{wide_bar}} {counts}, {{eta}} left"));
    ProgressBar::no_length().with_style(style.expect("the template is valid"))
}
