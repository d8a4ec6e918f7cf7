//! CSV. Chance would rarely make rows as long as an image, so each `~` stands for 31 cells.
#![no_main]

use mnist_overlay::{Digits, Reading};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let file = tempfile::NamedTempFile::new().unwrap();
    let pieces: Vec<_> = bytes.split(|&byte| byte == b'~').collect();
    std::fs::write(&file, pieces.join(&b"0,".repeat(31)[..])).unwrap();
    for reading in [Reading::default(), Reading::default().label_column("last")] {
        match Digits::from_paths_with([&file], None, None, &reading) {
            Ok(digits) => assert!(digits.image(digits.len() - 1).is_ok() && digits.class_count() > 0),
            Err(error) => assert!(error.path().is_some()),
        }
    }
});
