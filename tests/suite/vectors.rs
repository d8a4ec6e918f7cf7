//! Pinned bytes. Every process, on every machine and in every release, must give these.

use mnist_overlay::{Backgrounds, Digits, Loader, Method, Noise, STREAM_VERSION, Split};
use xxhash_rust::xxh3::xxh3_64;

use crate::common::*;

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
        ]
        .map(|(name, settings)| (name.into(), settings)),
    );
    let mut found = format!("stream version {STREAM_VERSION}\n");
    for (name, settings) in cases {
        let bytes: Vec<u8> = epoch(settings, 3).into_iter().flat_map(|(_, image)| image).collect();
        found += &format!("{:016x} {name}\n", xxh3_64(&bytes));
    }
    if std::env::var_os("RENEW_VECTORS").is_some() {
        std::fs::write("tests/suite/vectors.txt", &found).unwrap();
    }
    assert!(
        found.lines().eq(include_str!("vectors.txt").lines()),
        "the stream changed:\n{found}If that is meant, raise STREAM_VERSION and run: RENEW_VECTORS=1 cargo test vectors"
    );
}
