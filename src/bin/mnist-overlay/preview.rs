use std::cell::OnceCell;
use std::iter;
use std::path::PathBuf;

use clap::{Args, value_parser};
use mnist_overlay::{ContactSheet, Dtype, Layout, Method, Split};
use serde_json::Value;

use super::failure::Result;
use super::settings::Settings;

/// Draw a contact sheet; several methods get one labelled row each, over the same digits
#[derive(Args)]
#[command(
    after_help = "Example:\n  mnist-overlay preview --demo --method inverse two-color --sigma 0.1 --out preview.png",
    mut_arg("method", |method| method.help("One method, or several for a row each. A weight only matters if it is 0")),
    mut_arg("scale", |scale| scale.help("The factor of the digit's size, such as 1.5. A whole number is --zoom"))
)]
pub struct Preview {
    /// The PNG file to write
    #[arg(long, value_name = "FILE")]
    out: PathBuf,
    /// Samples in a row. With several methods, --count sets it too [default: 16, or fewer if they are wide]
    #[arg(long, value_name = "N", value_parser = value_parser!(u16).range(1..))]
    columns: Option<u16>,
    /// How many times to enlarge the sheet [default: 2]
    #[arg(long, value_name = "N")]
    zoom: Option<usize>,
    #[command(flatten)]
    settings: Settings,
}

impl Preview {
    pub fn run(mut self) -> Result {
        // `--scale 3` has always enlarged the sheet.
        let overrides = &mut self.settings.options.overrides;
        if let (None, Some(zoom)) = (self.zoom, overrides.get("scale").and_then(Value::as_u64)) {
            self.zoom = Some(zoom as usize);
            overrides.remove("scale");
        }
        let (has_count, has_methods) =
            (overrides.contains_key("epoch_len"), overrides.contains_key("method"));
        let (recipe, dtype) = (self.settings.options.recipe()?, self.settings.dtype(Dtype::U8));
        let builder = self.settings.builder(&recipe, Some(Split::Train), Layout::Nhwc)?.workers(0);
        let whole_epoch = builder.clone().build_as(dtype)?.samples_per_epoch();

        // A recipe's own mixture is shown as it is drawn.
        let (methods, [_, width]) = (recipe.methods(), recipe.size());
        let is_one = methods.len() == 1 || !has_methods;
        let labelled = |method: Method| (method.to_string(), builder.clone().method(method));
        let shown = if is_one {
            vec![(String::new(), builder.clone())]
        } else {
            methods.into_iter().map(labelled).collect()
        };
        let [columns, rows] = ContactSheet::default_grid(width);
        let columns = self.columns.map_or(columns, usize::from);
        let each =
            if has_count { whole_epoch } else { whole_epoch.min(columns * if is_one { rows } else { 1 }) };
        let (failure, mut groups) = (&OnceCell::new(), Vec::new());
        for (label, settings) in shown {
            let mut epoch = settings.epoch_len(each).build_as(dtype)?.epoch(self.settings.epoch);
            let batches = iter::from_fn(move || epoch.try_next().map_err(|error| failure.set(error)).ok()?);
            groups.push((label, batches));
        }
        let sheet = ContactSheet::new(if is_one { columns.min(each) } else { each }, self.zoom.unwrap_or(2));
        let png = sheet.draw_groups(groups);
        Ok(failure.get().cloned().map_or(png, Err)?.save(&self.out)?)
    }
}
