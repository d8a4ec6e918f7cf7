//! Checkpoints and exports as release 0.1.0 wrote them. The files in `stored/` are never renewed.

use std::fs;
use std::path::Path;

use mnist_overlay::{Element, Layout, Loader, LoaderBuilder, Method, Noise};
use xxhash_rust::xxh3::xxh3_64;

use crate::common::files::*;
use crate::common::*;

fn stored(name: &str) -> String {
    fs::read_to_string(Path::new("tests/suite/stored").join(name)).unwrap()
}

/// `set_digest` covers the three files of set 000.
#[track_caller]
fn assert_still_open<T: Element + PartialEq>(name: &str, settings: LoaderBuilder, set_digest: u64) {
    let loader = settings.build::<T>().unwrap();
    let checkpoint = stored(&format!("checkpoint-1-{name}.json")).parse().unwrap();
    assert!(unbatch(loader.resume(&checkpoint).unwrap()) == unbatch(loader.epoch(4))[10..]);

    let root = folder(&[]);
    loader.export(&root, 0..1, |_| ()).unwrap();
    let set = ["data.npy", "labels.npy", "samples.csv"]
        .map(|file| fs::read(root.path().join("000").join(file)).unwrap());
    assert_eq!(xxh3_64(&set.concat()), set_digest);
    // The release left only the manifest beside the sets.
    let released = folder(&[
        ("manifest.json", stored(&format!("manifest-1-{name}.json")).as_bytes()),
        ("000/data.npy", &set[0]),
        ("000/labels.npy", &set[1]),
        ("000/samples.csv", &set[2]),
    ]);
    assert_eq!(loader.export(&released, 0..2, |_| ()).unwrap(), 1);
}

#[test]
fn a_mixture_with_noise() {
    assert_still_open::<u8>("mixture", varied(30), 0xa86c_19cf_32a0_dbf0);
}

#[test]
fn alignment_with_a_palette_and_subsets() {
    let settings = Loader::builder(digits(50).subset(5..45).unwrap())
        .backgrounds(backgrounds(40).subset((0..30).rev()).unwrap())
        .mixture([(Method::Inverse, 3.0), (Method::TwoColor, 1.0)])
        .palette((0..12).map(|entry| [20 * entry, 7, 255 - entry]))
        .aligned(0.9)
        .seed(u64::MAX);
    assert_still_open::<u8>("aligned", settings, 0x4b21_8ba7_f934_9f2d);
}

#[test]
fn both_transforms_in_a_long_unshuffled_epoch() {
    let settings = clean(12)
        .digit_transform("flip \"one\"", |digit, rng| digit[rng.below(1024)] ^= 255)
        .picture_transform("dot", |picture, rng| picture[2000] = (rng.unit() * 256.0) as u8)
        .shuffle(false)
        .epoch_len(30);
    assert_still_open::<u8>("transforms", settings, 0x0938_b124_53bc_472c);
}

#[test]
fn normalised_floats_from_digits_of_32() {
    let settings = Loader::builder(digits_of_32(30))
        .method(Method::TwoColor)
        .noise(Noise::gaussian(0.1))
        .layout(Layout::Nhwc)
        .normalize([0.4914, 0.4822, 0.4465], [0.247, 0.243, 1.0]);
    assert_still_open::<f32>("normalised", settings, 0x6fe8_54ff_be2e_af12);
}
