use std::io::{Write, stderr, stdout};
use std::path::PathBuf;

use clap::Args;
use indicatif::ProgressBar;
use mnist_overlay::{Dataset, Download};

use super::failure::Result;

/// Download a dataset, or check it if it is there, and print its folder
#[derive(Args)]
#[command(after_help = "Example:\n  mnist-overlay fetch cifar-10")]
pub struct Fetch {
    /// mnist, fashion-mnist, kmnist, cifar-10 or cifar-100
    name: Dataset,
    /// Put the dataset's folder here [default: the user's cache folder]
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// A mirror to use instead of the public ones; give several to try them in order
    #[arg(long = "mirror", value_name = "URL")]
    mirrors: Vec<String>,
}

impl Fetch {
    pub fn run(self, bar: &ProgressBar) -> Result {
        let download = Download::new(self.name).progress(|done, total| {
            bar.set_length(total);
            bar.set_position(done);
        });
        // The bar itself prints nothing without a terminal, and a job's log needs these most.
        let download = download.notices(|notice| _ = bar.suspend(|| writeln!(stderr(), "note: {notice}")));
        let download = self.out.into_iter().fold(download, Download::root);
        let folder = self.mirrors.into_iter().fold(download, Download::mirror).run();
        bar.finish_and_clear();
        Ok(stdout().write_all(&[folder?.as_os_str().as_encoded_bytes(), b"\n"].concat())?)
    }
}
