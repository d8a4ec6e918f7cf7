//! Bad settings get an error that says what to write instead.

use mnist_overlay::{Backgrounds, ContactSheet, Digits, ErrorKind, Layout, Loader, Method, Noise, Shard};

use crate::common::*;

#[test]
fn bad_settings_say_what_to_write() {
    let noise = |noise| clean(10).noise(noise);
    let weight = |weight| clean(10).mixture([(Method::Inverse, weight), (Method::Plain, weight)]);
    for (settings, advice) in [
        (clean(10).batch_size(0), "such as 256"),
        (clean(10).batch_size(usize::MAX), "from 1 to 1048576"),
        (clean(10).batch_size(11).drop_last(true), "turn drop_last off"),
        (Loader::builder(digits(10)), "needs backgrounds"),
        (noise(Noise::gaussian(25.0)), "25/255 = 0.098"),
        (noise(Noise::gaussian(f32::NAN)), "from 0 to 1"),
        (noise(Noise::gaussian(-0.1)), "from 0 to 1"),
        (noise(Noise::gaussian_range(0.0, f32::INFINITY)), "from 0 to 1"),
        (noise(Noise::gaussian_range(0.2, 0.1)), "lower one first"),
        (noise(Noise::gaussian(0.1).probability(f64::NAN)), "from 0 to 1"),
        (noise(Noise::gaussian(0.1).probability(50.0)), "from 0 to 1"),
        (weight(0.0), "above 0"),
        (weight(-1.0), "0 or more"),
        (weight(f64::NAN), "finite"),
        (weight(f64::MAX), "scale them down"),
        (clean(10).mixture([]), "at least one"),
        (clean(10).method(Method::TwoColor).palette([[0; 3]]), "at least two"),
        (clean(10).palette([[0; 3], [0; 3]]), "each colour once"),
        (clean(10).normalize([125.0; 3], [60.0; 3]), "fractions of full scale"),
        (clean(10).normalize([0.5; 3], [0.0; 3]), "std above 0"),
        (clean(10).normalize([f32::NAN; 3], [0.5; 3]), "such as"),
        (clean(10).epoch_len(0), "from 1 to"),
        (clean(10).workers(usize::MAX), "at most 1024"),
        (clean(10).workers(1).prefetch(0), "0 workers"),
        (clean(10).shard(Shard::new(0, 0)), "ranks run from 0"),
        (clean(10).shard(Shard::new(2, 2)), "ranks run from 0"),
        (clean(10).shard(Shard::new(0, usize::MAX)), "fewer ranks"),
        (clean(10).aligned(f64::NAN), "from 0 to 1"),
        (clean(10).aligned(90.0), "from 0 to 1"),
    ] {
        let result = settings.build::<f32>();
        assert_eq!(result.as_ref().unwrap_err().kind(), ErrorKind::Settings);
        assert_refused(result, &[advice]);
    }
    assert_refused(clean(10).normalize([0.5; 3], [0.5; 3]).build::<u8>(), &["dtype f32"]);
    assert_refused("invert".parse::<Method>(), &["inverse, random-color"]);
    assert_refused(Noise::gaussian(25.0).add_to(&mut [0], 0), &["25/255"]);
}

#[test]
fn bad_arrays_and_subsets_are_refused() {
    assert_refused(Digits::from_bytes(vec![], 0, vec![0]), &["from 1 to 16384"]);
    assert_refused(Digits::from_bytes(vec![0; 785], 28, vec![0]), &["784 for each"]);
    assert_refused(Digits::from_bytes(vec![0; 784], 28, vec![0, 1]), &["1 images but 2 labels"]);
    assert_refused(Backgrounds::from_bytes(vec![], Layout::Nchw, None), &["at least one"]);
    assert_refused(digits(10).subset(5..usize::MAX), &["no image 10 among 10"]);
    assert_refused(digits(10).subset([1, 1]), &["twice"]);
    assert_refused(digits(10).subset(3..3), &["empty"]);
    assert_refused(digits(10).with_classes([10]), &["0..10"]);
    assert_refused(digits(10).subset(0..3).unwrap().with_classes([7]), &["no image"]);
}

#[test]
fn a_sheet_that_is_empty_or_huge_is_refused() {
    let (loader, folder) = (clean(300).build::<u8>().unwrap(), files::folder(&[]));
    let path = folder.path().join("sheet.png");
    for (columns, scale) in [(0, 1), (1, 0), (usize::MAX, usize::MAX), (1, 1)] {
        assert_refused(ContactSheet::new(columns, scale).save(loader.epoch(0), &path), &["8192 pixels"]);
    }
    assert_refused(ContactSheet::new(1, 1).save([], &path), &["no samples"]);
    assert!(!path.exists());
}
