//! The native half of the Python package: it converts values, and leaves all else to `mnist_overlay`.
//!
//! Users see only the classes in `mnist_overlay/*.py`, which add what PyTorch's tools expect.

mod batch;
#[path = "../../src/bin/mnist-overlay/main.rs"]
#[expect(dead_code, reason = "Python has its own `main`")]
mod command;
mod error;
mod loader;
mod settings;
mod sources;
mod waiting;

#[pyo3::pymodule]
mod _native {
    use std::ffi::OsString;
    use std::path::PathBuf;

    use mnist_overlay::{Download, Recipe, Shard};
    use pyo3::prelude::*;

    #[pymodule_export]
    use crate::batch::Batch;
    use crate::error::Result;
    #[pymodule_export]
    use crate::loader::{Epoch, Loader, Png};
    #[pymodule_export]
    use crate::settings::{Settings, resolve_recipe};
    #[pymodule_export]
    use crate::sources::{Backgrounds, Digits};
    use crate::waiting::interruptibly;

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");
    #[pymodule_export]
    const STREAM_VERSION: u32 = mnist_overlay::STREAM_VERSION;

    #[pyfunction]
    fn run_command(py: Python, arguments: Vec<OsString>) -> u8 {
        py.detach(|| crate::command::run(arguments))
    }

    #[pyfunction]
    fn presets() -> Vec<(&'static str, &'static str)> {
        Recipe::presets().collect()
    }

    #[pyfunction]
    fn launcher_world_size() -> Result<usize> {
        Ok(Shard::from_env()?.world_size())
    }

    #[pyfunction]
    fn fetch(
        py: Python,
        name: String,
        root: Option<PathBuf>,
        mirrors: Vec<String>,
        progress: Option<Py<PyAny>>,
        notice: Py<PyAny>,
    ) -> Result<PathBuf> {
        interruptibly(py, move |caller| {
            let (progress, notice) = (caller.callback(progress), caller.callback(Some(notice)));
            let download = Download::new(name.parse()?)
                .progress(move |done, total| progress((done, total)))
                .notices(move |text| notice((text.to_owned(),)));
            let download = root.into_iter().fold(download, Download::root);
            mirrors.into_iter().fold(download, Download::mirror).run()
        })
    }
}
