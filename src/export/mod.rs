//! Writes epochs to disk as sets that NumPy loads.

mod folder;
mod format;
mod manifest;
mod run;
mod set;

use std::ops::Range;
use std::path::Path;

use folder::Folder;
pub(crate) use folder::refusal;
pub(crate) use format::npy_header;
use manifest::Manifest;
use run::Run;

use crate::Loader;
use crate::error::{Result, ensure};

impl<T> Loader<T> {
    /// Writes each of `epochs` to a folder of its own, `folder/000` and so on, with `data.npy`,
    /// `labels.npy`, `samples.csv` and, if the loader has masks, `masks.npy`. The recipe goes
    /// beside them, as `recipe.toml`. Returns how many sets it wrote.
    ///
    /// A set appears whole or not at all. Those already there are compared with what would be written,
    /// and kept, so the same call finishes an interrupted export or checks a finished one.
    /// `progress` gets the samples done so far, kept sets included.
    /// [The guide](crate::guide::cli) describes the files.
    ///
    /// ```
    /// # use mnist_overlay::{Digits, Layout, Loader, Method, Split};
    /// # let folder = tempfile::tempdir()?;
    /// let settings = Loader::builder(Digits::demo(Split::Test)).method(Method::TwoColor);
    /// let loader = settings.layout(Layout::Nhwc).build::<u8>()?;
    /// assert_eq!(loader.export(&folder, 0..2, |_| ())?, 2);
    /// assert_eq!(loader.export(&folder, 0..3, |_| ())?, 1);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    ///
    /// # Errors
    ///
    /// If the folder is in use, or holds other files, other settings' sets or a set that differs;
    /// nothing is changed then. Also if a write fails, sets are deleted meanwhile, the loader
    /// leaves samples out by a shard or `drop_last`, or `fixed` would make several sets alike.
    pub fn export(
        &self,
        folder: impl AsRef<Path>,
        epochs: Range<u64>,
        mut progress: impl FnMut(u64),
    ) -> Result<u64> {
        let (folder, stream) = (folder.as_ref(), &self.0.stream);
        let len = stream.planner.epoch_len;
        ensure!(
            !folder.as_os_str().is_empty(),
            Settings,
            "the folder's name is empty; name one, such as sets"
        );
        ensure!(
            self.samples_per_epoch() == len,
            Settings,
            "a set is a whole epoch; export from a loader without a shard or drop_last"
        );
        let folder = Folder {
            path: folder,
            manifest: Manifest::new(&stream.fingerprint()?, &stream.renderer, stream.masks),
            recipe: recipe_text(self),
            parts: format::parts(self),
        };
        let mut done = 0u64;
        let mut advance = |samples: usize| {
            done = done.saturating_add(samples as u64);
            progress(done);
        };
        Run { loader: self, folder: &folder, epochs, advance: &mut advance }.finish()
    }
}

fn recipe_text<T>(loader: &Loader<T>) -> String {
    let renderer = &loader.0.stream.renderer;
    let has_transform = renderer.digit_transform.is_some() || renderer.picture_transform.is_some();
    let caveat = "# These sets also went through transforms in a program, which manifest.json names.\n";
    format!("{}{}", if has_transform { caveat } else { "" }, loader.recipe())
}
