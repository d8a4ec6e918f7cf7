use std::io::{Write, stdout};
use std::path::PathBuf;

use clap::Args;
use mnist_overlay::{Contents, Inspection, inspect_with};

use super::failure::{Failure, Result};
use super::sources::ReadingOptions;

/// List the datasets in a folder or a file, or say what is wrong with them
#[derive(Args)]
#[command(after_help = "Example:\n  mnist-overlay inspect data")]
pub struct Inspect {
    /// A folder to search, or a file
    path: PathBuf,
    #[command(flatten)]
    reading: ReadingOptions,
}

impl Inspect {
    pub fn run(self) -> Result {
        let mut rows = vec![["name", "split", "kind", "form", "size", "classes", "mapped"].map(String::from)];
        let (mut problems, mut remarks) = (Vec::new(), Vec::<(Vec<String>, String)>::new());
        for Inspection { name, split, contents, .. } in
            self.reading.apply(|reading| inspect_with(&self.path, reading))?
        {
            if let Ok(Contents { remark: Some(remark), .. }) = &contents {
                match remarks.last_mut() {
                    Some((names, last)) if last == remark => {
                        names.extend((names[0] != name).then(|| name.clone()))
                    }
                    _ => remarks.push((vec![name.clone()], remark.clone())),
                }
            }
            match contents {
                Ok(Contents { kind, form, len, class_count, mapped, .. }) => rows.push([
                    name,
                    split.map_or("-".into(), |split| split.to_string()),
                    kind.into(),
                    form.into(),
                    len.to_string(),
                    if class_count > 0 { class_count.to_string() } else { "-".into() },
                    if mapped { "yes" } else { "no" }.into(),
                ]),
                Err(error) => problems.push(error.to_string()),
            }
        }
        if rows.len() > 1 {
            print_table(&rows)?;
        }
        for (names, remark) in remarks {
            let last = names[1..].last().map(|name| format!(" to {name}")).unwrap_or_default();
            writeln!(stdout(), "note: {}{last}: {remark}", names[0])?;
        }
        // Both splits of a damaged archive give the same reason.
        problems.dedup();
        if problems.is_empty() { Ok(()) } else { Err(Failure::Other(problems.join("\nerror: "))) }
    }
}

fn print_table<const N: usize>(rows: &[[String; N]]) -> Result {
    let width = |column: usize| rows.iter().map(|row| row[column].chars().count()).max().unwrap_or(0);
    let widths: [usize; N] = std::array::from_fn(width);
    for row in rows {
        let cells: Vec<_> = row.iter().zip(widths).map(|(cell, width)| format!("{cell:width$}")).collect();
        writeln!(stdout(), "{}", cells.join("  ").trim_end())?;
    }
    Ok(())
}
