//! Reading packed files beside the library that decodes them, and exporting beside plain writes.

use std::fs::{self, File};
use std::hint::black_box;
use std::io::{Read, Write};
use std::path::Path;
use std::time::Instant;

use flate2::bufread::MultiGzDecoder;
use mnist_overlay::{Backgrounds, Digits, Layout, Split};
use tempfile::TempDir;

use crate::common::{DIGITS, data, main_case};
use crate::formats::{cifar_pickle, gzip, idx, label_bytes, put, snapshot, tar};
use crate::median;

fn scratch() -> TempDir {
    TempDir::new_in(env!("CARGO_TARGET_TMPDIR")).unwrap()
}

pub fn print(wanted: &dyn Fn(&str) -> bool) {
    println!("\n| Files | Median | Speed against |\n|---|--:|---|");
    if wanted("Open packed files") {
        opening();
    }
    for (sets, len) in [(100, 100), (10, 10_000), (1, 200_000)] {
        let name = format!("Export {sets} × {len} samples");
        if wanted(&name) {
            exporting(&name, sets, len);
        }
    }
}

/// Each side gets an empty folder, whose removal isn't timed.
fn compare(name: &str, ours: &dyn Fn(&Path), other_name: &str, other: &dyn Fn(&Path)) {
    let time = |run: &dyn Fn(&Path)| {
        let (folder, start) = (scratch(), Instant::now());
        run(folder.path());
        start.elapsed().as_secs_f64()
    };
    let (ours, other): (Vec<_>, Vec<_>) = (0..7).map(|_| (time(ours), time(other))).unzip();
    let (ours, other) = (median(ours), median(other));
    println!("| {name} | {:.0} ms | {:.2} × {other_name} |", ours * 1e3, other / ours);
}

fn opening() {
    // Few distinct values, so that they pack as real images do.
    let pixels: Vec<u8> = fs::read(data(1).join("train-images-idx3-ubyte")).unwrap();
    let pixels: Vec<u8> = pixels[16..].iter().map(|&value| value.saturating_sub(200)).collect();
    let pickle = cifar_pickle(&[("labels", &label_bytes(10_000, 10))], &pixels[..10_000 * 3072]);
    let root = scratch();
    let images = put(&root, "images.gz", gzip(&idx(8, &[DIGITS as u32, 28, 28], &pixels)));
    let labels = data(1).join("train-labels-idx1-ubyte");
    let archive = put(&root, "cifar-10-python.tar.gz", gzip(&tar(&[("test_batch", &pickle)])));
    let batch = put(&root, "test_batch", pickle);

    let inflate = |path: &Path| {
        let mut bytes = Vec::new();
        MultiGzDecoder::new(&fs::read(path).unwrap()[..]).read_to_end(&mut bytes).unwrap();
        black_box(bytes)
    };
    let unpickle =
        |bytes: &[u8]| drop(black_box(serde_pickle::value_from_slice(bytes, Default::default()).unwrap()));
    let open = |path| drop(Backgrounds::open(path, Split::Test).unwrap());
    let open_digits = |_: &Path| drop(Digits::from_files(&images, &labels).unwrap());
    compare("Open 60,000 gzipped digits", &open_digits, "`flate2`", &|_| drop(inflate(&images)));
    compare("Open a pickled batch", &|_| open(&batch), "`serde-pickle`", &|_| {
        unpickle(&fs::read(&batch).unwrap())
    });
    compare("Open it in a `.tar.gz`", &|_| open(&archive), "both", &|_| {
        let bytes = inflate(&archive);
        unpickle(&bytes[512..][..batch.metadata().unwrap().len() as usize]);
    });
}

fn exporting(name: &str, sets: u64, len: usize) {
    let loader = main_case(&data(1)).layout(Layout::Nhwc).epoch_len(len).build::<u8>().unwrap();
    let model = scratch();
    loader.export(&model, 0..1, |_| ()).unwrap();
    let files = snapshot(model.path().join("000"));

    let sync = |folder: &Path| File::open(folder).unwrap().sync_all().unwrap();
    let write_plainly = |folder: &Path| {
        for set in 0..sets {
            let partial = folder.join("partial");
            fs::create_dir(&partial).unwrap();
            for (name, bytes) in &files {
                let mut file = File::create(partial.join(name)).unwrap();
                file.write_all(bytes).and_then(|()| file.sync_all()).unwrap();
            }
            sync(&partial);
            fs::rename(partial, folder.join(set.to_string())).unwrap();
            sync(folder);
        }
    };
    let export = |folder: &Path| _ = loader.export(folder, 0..sets, |_| ()).unwrap();
    compare(name, &export, "writing and syncing the same bytes", &write_plainly);
}
