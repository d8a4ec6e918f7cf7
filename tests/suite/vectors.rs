//! Pinned bytes. Every process, on every machine and in every release, must give these.

use mnist_overlay::{Backgrounds, Digits, Loader, Method, Noise, Recipe, STREAM_VERSION, Split};
use xxhash_rust::xxh3::xxh3_64;

use crate::common::*;

const RECIPES: [&str; 15] = [
    "size = [19, 27]; sigma = 0.1",
    "size = [224, 200]; digit_size = 150",
    "channels = 1",
    "shear = [-60, 60]",
    "rotate = [-360, 360]",
    "scale = [0.1, 3]",
    "shift = [-20, 20]",
    "threshold = 127",
    "contrast = [0, 4]",
    "brightness = [-1, 1]",
    "blur = [0, 8]",
    "impulse = [0, 1]",
    "method = 'color-ink'; label_map = [0, 1, 2, 0, 1, 2, 0, 1, 2, 0]; label_noise = 0.4; aligned = 0.5; quota = true",
    "fixed = true; epoch_len = 55",
    "size = 24; method = ['inverse', 'white']; blur = [0, 2]; sigma = [0, 1]; per_epoch = ['method', 'background', 'blur', 'sigma']",
];

#[test]
fn the_stream_keeps_its_bytes() {
    let demo = |split| Loader::builder(Digits::demo(split)).backgrounds(Backgrounds::demo(split));
    let mut cases: Vec<_> =
        Method::ALL.iter().map(|&method| (method.to_string(), clean(100).method(method))).collect();
    cases.extend(
        [
            ("noise", clean(100).noise(Noise::gaussian(0.1))),
            ("mixture", varied(2000).seed(u64::MAX)),
            ("unshuffled", varied(100).shuffle(false)),
            ("long-epoch", varied(7).epoch_len(30)),
            ("aligned", clean(100).mixture([(Method::Inverse, 1.0), (Method::TwoColor, 1.0)]).aligned(0.5)),
            ("digit-transform", clean(20).digit_transform("t", |digit, rng| digit[rng.below(1024)] ^= 255)),
            (
                "picture-transform",
                clean(20).picture_transform("t", |image, rng| image[0] = (rng.unit() * 256.0) as u8),
            ),
            ("demo-train", demo(Split::Train)),
            ("demo-test", demo(Split::Test)),
            ("digits-of-32", varied_over(digits_of_32(100))),
            ("subsets", varied_over(digits(100).subset((10..90).rev()).unwrap())),
        ]
        .map(|(name, settings)| (name.into(), settings)),
    );
    let preset = |(name, _)| (String::from(name), demo(Split::Test).recipe(Recipe::preset(name).unwrap()));
    cases.extend(Recipe::presets().map(preset));
    cases.extend(
        RECIPES.map(|text| (text.into(), clean(40).recipe(text.replace("; ", "\n").parse().unwrap()))),
    );
    let odd_digits = Digits::from_array(digit_pixels(20), [20, 49], labels(16)).unwrap();
    cases.push(("digits-of-20x49".into(), varied_over(odd_digits)));
    let mut found = vec![format!("stream version {STREAM_VERSION}")];
    for (name, settings) in cases {
        let bytes: Vec<u8> = epoch(settings, 3).into_iter().flat_map(|(_, image)| image).collect();
        found.push(format!("{:016x} {name}", xxh3_64(&bytes)));
    }
    let mut pinned: Vec<_> = include_str!("vectors.txt").lines().map(String::from).collect();
    if std::env::var_os("RENEW_VECTORS").is_some() {
        pinned = renewed(&pinned, &found);
        std::fs::write("tests/suite/vectors.txt", pinned.join("\n") + "\n").unwrap();
    }
    let changed: Vec<_> = pinned.iter().filter(|line| !found.contains(line)).collect();
    assert!(changed.is_empty(), "{changed:?} changed. If that is meant, raise STREAM_VERSION and renew");
    let new: Vec<_> = found.iter().filter(|line| !pinned.contains(line)).collect();
    assert!(new.is_empty(), "{new:?} aren't pinned yet. Run: RENEW_VECTORS=1 cargo test vectors");
}

/// Within a stream version, which the first line gives, renewing only adds cases that have no line yet.
fn renewed(pinned: &[String], found: &[String]) -> Vec<String> {
    if pinned[0] != found[0] {
        return found.to_vec();
    }
    let name = |line: &str| line.split_once(' ').unwrap().1.to_owned();
    let is_new = |line: &&String| pinned.iter().all(|old| name(old) != name(line));
    pinned.iter().chain(found.iter().filter(is_new)).cloned().collect()
}

#[test]
fn renewing_changes_no_line_within_a_stream_version() {
    let lines = |text: &str| text.split(',').map(String::from).collect::<Vec<_>>();
    let pinned = lines("version 1,aa kept,bb gone");
    assert_eq!(
        renewed(&pinned, &lines("version 1,cc kept,dd new")),
        lines("version 1,aa kept,bb gone,dd new")
    );
    assert_eq!(renewed(&pinned, &lines("version 2,cc kept")), lines("version 2,cc kept"));
}
