//! Files whose bytes don't mean what they seem to: EMNIST, digits of 0 and 1, and pickles of other types.

use mnist_overlay::{Backgrounds, Digits, Layout, Loader, Split, inspect};
use zip::CompressionMethod::Stored;

use crate::bad_files::{IMAGES, LABELS};
use crate::common::files::*;
use crate::common::*;
use crate::forms::{assert_backgrounds, assert_digits, idx_pair};

/// What a search and the named files give, for a pair named as `pattern` with `{}` for the role.
fn open_both_ways(pattern: &str, images: &[u8]) -> [mnist_overlay::Result<Digits>; 2] {
    let root = folder(&[]);
    let images = put(&root, &pattern.replace("{}", "images-idx3-ubyte"), images);
    let labels = put(&root, &pattern.replace("{}", "labels-idx1-ubyte"), &idx_pair(3)[1]);
    let opened = [Digits::open(&root, Split::Test), Digits::from_files(&images, labels)];
    for path in [root.path(), &images] {
        assert_eq!(inspect(path).unwrap()[0].contents.is_ok(), opened[0].is_ok(), "{pattern}");
    }
    opened
}

#[test]
fn emnist_is_upright_or_refused_under_every_name_that_says_so() {
    let pixels = digit_pixels(3);
    let stored: Vec<u8> =
        (0..3 * 784).map(|at| pixels[at / 784 * 784 + at % 28 * 28 + at % 784 / 28]).collect();
    let stored = idx(8, &[3, 28, 28], &stored);
    for pattern in ["emnist_digits-test-{}", "EMNIST.Letters.test.{}", "emnist-t10k-{}", "emnist-own-test-{}"]
    {
        open_both_ways(pattern, &stored).into_iter().for_each(|opened| assert_digits(opened, digits(3)));
    }
    for pattern in [
        "EMNIST/raw/t10k-{}",
        "emnist-letters/test-{}",
        "EMNIST/letters/t10k-{}",
        "EMNIST/letters-test-{}",
        "my-emnist-test-{}",
        "e-mnist-test-{}",
        "emnist_upright-test-{}",
    ] {
        for opened in open_both_ways(pattern, &stored) {
            assert_refused(opened, &["transposed", "\"emnist-\"", "upright"]);
        }
    }
}

#[test]
fn other_digits_near_emnist_are_taken_as_stored() {
    let (plain, array) = (&idx_pair(3)[0], &npy("|u1", "3, 28, 28", &digit_pixels(3)));
    for (pattern, images) in [
        ("femnist-test-{}", plain),
        ("emnist/MNIST/raw/t10k-{}", plain),
        ("emnist-paper/data/t10k-{}", plain),
        ("EMNIST/raw/qmnist-test-{}", plain),
        ("EMNIST/emnist-digits-test-{}", array),
    ] {
        open_both_ways(pattern, images).into_iter().for_each(|opened| assert_digits(opened, digits(3)));
    }
}

#[test]
fn one_is_full_ink_in_digits_of_only_zero_and_one() {
    // The first image is blank, so that it can't decide for the others.
    let ones: Vec<u8> = digit_pixels(3).iter().enumerate().map(|(at, it)| it & u8::from(at >= 784)).collect();
    let expected = Digits::from_bytes(ones.iter().map(|one| one * 255).collect(), 28, labels(3)).unwrap();
    let (x, y) = (npy("|u1", "3, 28, 28", &ones), npy("|u1", "3,", &label_bytes(3, 10)));
    let root = folder(&[("mnist.npz", &npz(Stored, &[("x_test.npy", &x), ("y_test.npy", &y)]))]);
    for opened in [
        Digits::open(&root, Split::Test),
        Digits::from_files(put(&root, "x.npy", x), put(&root, "y.npy", &y)),
        Digits::open(folder(&[(IMAGES, &idx(8, &[3, 28, 28], &ones)), (LABELS, &y)]), Split::Test),
        Digits::from_bytes(ones, 28, labels(3)),
    ] {
        assert_digits(opened, expected.clone());
    }
    assert!(!inspect(root.path().join("x.npy")).unwrap()[0].contents.as_ref().unwrap().mapped);
}

#[test]
fn one_stays_one_beside_a_larger_value_and_in_backgrounds() {
    let first_picture =
        |settings: mnist_overlay::LoaderBuilder| epoch(settings.shuffle(false), 0).remove(0).1;
    let mut faint = vec![1; 2 * 1024];
    faint[2047] = 2;
    let faint = Digits::from_bytes(faint, 32, labels(2)).unwrap().subset([0]).unwrap();
    assert_eq!(first_picture(Loader::builder(faint).method(mnist_overlay::Method::Plain)), [1; VALUES]);

    let root = folder(&[]);
    for dark in [
        Backgrounds::from_bytes(vec![1; VALUES], Layout::Nchw, None),
        Backgrounds::from_files([put(&root, "x.npy", npy("|u1", "1, 3, 32, 32", &[1; VALUES]))]),
    ] {
        let blank = Loader::builder(Digits::from_bytes(vec![0; 784], 28, vec![0]).unwrap());
        assert_eq!(first_picture(blank.backgrounds(dark.unwrap())), [1; VALUES]);
    }
}

#[test]
fn a_pickle_is_refused_unless_its_pixels_are_uint8() {
    let with_type = |code: &[u8; 2]| {
        let mut pickle = cifar_pickle(&[("labels", &label_bytes(3, 10))], &background_pixels(3));
        let at = pickle.windows(2).position(|part| part == b"u1").unwrap();
        pickle[at..at + 2].copy_from_slice(code);
        pickle
    };
    let open = |pickle: &[u8]| Backgrounds::open(folder(&[("test_batch", pickle)]), Split::Test);
    for (code, name) in [(b"i1", "\"i1\""), (b"b1", "\"b1\""), (b"S1", "\"S1\"")] {
        assert_refused(open(&with_type(code)), &["test_batch", name, "uint8"]);
    }
    // Another key's type doesn't matter.
    let sound = with_type(b"u1");
    let other_key = b"U\x04maskcnumpy\ndtype\nU\x02b1\x85Ru.";
    assert_backgrounds(open(&[&sound[..sound.len() - 2], other_key].concat()), &backgrounds(3));
}
