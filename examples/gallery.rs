//! Draws a row of each preset over the demo sets, as `gallery.png`.
//!
//!     cargo run --release --example gallery

use mnist_overlay::{Backgrounds, ContactSheet, Digits, Loader, Recipe, Split};

const COLUMNS: usize = 16;
const WIDTH: usize = 32 * COLUMNS;

fn main() -> mnist_overlay::Result<()> {
    let sources = Loader::builder(Digits::demo(Split::Test)).backgrounds(Backgrounds::demo(Split::Test));
    let mut rows = Vec::new();
    for (name, _) in Recipe::presets() {
        let recipe = Recipe::preset(name)?;
        let count = COLUMNS.min(WIDTH / recipe.size()[1]);
        let loader = sources.clone().recipe(recipe).shuffle(false).build::<u8>()?;
        // One sample from each epoch shows how the meta-set's epochs differ.
        rows.push((name, (0..count).flat_map(|at| loader.sample(at as u64, at)).collect::<Vec<_>>()));
    }
    ContactSheet::new(COLUMNS, 2).draw_groups(rows)?.save("gallery.png")?;
    println!("wrote gallery.png");
    Ok(())
}
