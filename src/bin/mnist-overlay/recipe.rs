use std::io::{Write, stdout};

use clap::Args;

use super::failure::Result;
use super::options::RecipeOptions;

/// Print the complete recipe as TOML; with no options, list the presets too
#[derive(Args)]
#[command(after_help = "Example:\n  mnist-overlay recipe --recipe biased-mnist --aligned 0.997 > mine.toml")]
pub struct Recipe {
    #[command(flatten)]
    options: RecipeOptions,
}

impl Recipe {
    pub fn run(self) -> Result {
        let (recipe, mut out) = (self.options.recipe()?, stdout());
        if self.options.are_all_defaults() {
            writeln!(out, "# Presets for --recipe:")?;
            mnist_overlay::Recipe::presets()
                .try_for_each(|(name, about)| writeln!(out, "#   {name:18}  {about}"))?;
            writeln!(out, "\n# The default recipe:")?;
        }
        Ok(write!(out, "{recipe}")?)
    }
}
