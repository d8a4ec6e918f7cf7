//! One file of any format: an array, a batch, a pickle, a table, Parquet or a picture, or such a file in gzip.
#![no_main]

use mnist_overlay::{Backgrounds, Digits, Loader, inspect};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, bytes).unwrap();
    let inspected = inspect(&file).unwrap().remove(0).contents;
    if let Ok(backgrounds) = Backgrounds::from_files([&file]) {
        // `inspect` may take small grey pictures for digits, and refuse them as those.
        assert!(inspected.ok().is_none_or(|contents| contents.len == backgrounds.len()));
        let digit = Digits::from_bytes(vec![0; 784], 28, vec![0]).unwrap();
        let loader = Loader::builder(digit).backgrounds(backgrounds).workers(0).build::<u8>().unwrap();
        // A checkpoint reads every image.
        loader.sample(0, 0).unwrap().checkpoint();
    }
});
