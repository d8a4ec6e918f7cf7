//! Prints the tables of docs/performance.md. `scripts/bench` runs it with the peers.
//!
//!     cargo bench --bench table [-- WORD...]
//!
//! With words, only the rows that contain one of them run.

mod cases;
#[path = "../common/mod.rs"]
mod common;
mod costs;
mod files;
#[path = "../../tests/suite/common/files.rs"]
#[expect(dead_code, reason = "the other formats are for the tests")]
mod formats;
mod rates;

fn main() {
    let words: Vec<String> = std::env::args().skip(1).filter(|word| word != "--bench").collect();
    if let [flag, scale] = &words[..]
        && flag == costs::MEMORY_FLAG
    {
        return costs::print_own_memory(scale.parse().unwrap());
    }
    let wanted = |name: &str| words.is_empty() || words.iter().any(|word| name.contains(word));
    rates::print(cases::all(), &wanted);
    costs::print(&wanted);
    files::print(&wanted);
}

fn median(mut values: Vec<f64>) -> f64 {
    values.sort_by(f64::total_cmp);
    values[values.len() / 2]
}
