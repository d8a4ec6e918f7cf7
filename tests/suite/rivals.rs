//! A dataset that is there in several forms: they agree, or the user picks.

use std::path::Path;

use mnist_overlay::{Backgrounds, Digits, Layout, Split, inspect};
use zip::CompressionMethod::Deflated;

use crate::bad_files::{IMAGES, LABELS};
use crate::common::files::*;
use crate::common::*;
use crate::forms::{assert_backgrounds, assert_digits, idx_pair};

fn keras(pixels: &[u8], labels: &[u8]) -> Vec<u8> {
    let len = labels.len();
    let (x, y) = (npy("|u1", &format!("{len}, 28, 28"), pixels), npy("|u1", &format!("{len},"), labels));
    npz(Deflated, &[("x_test.npy", &x), ("y_test.npy", &y)])
}

fn batch(pixels: &[u8]) -> Vec<u8> {
    cifar_pickle(&[("labels", &label_bytes(pixels.len() / VALUES, 10))], pixels)
}

/// What `inspect` lists for the test split.
fn names(root: impl AsRef<Path>) -> Vec<String> {
    let found = inspect(root).unwrap().into_iter();
    found.filter(|it| it.split == Some(Split::Test) && it.contents.is_ok()).map(|it| it.name).collect()
}

#[test]
fn forms_that_differ_in_length_images_or_labels_are_picked_by_name() {
    let [images, labels] = idx_pair(12);
    let (mut other_pixels, mut other_labels) = (digit_pixels(12), label_bytes(12, 10));
    other_pixels[12 * 784 - 1] ^= 1;
    other_labels[11] = 7;
    for (pixels, classes) in [
        (digit_pixels(5), label_bytes(5, 10)),
        (other_pixels, label_bytes(12, 10)),
        (digit_pixels(12), other_labels),
    ] {
        let root = folder(&[
            (&format!("MNIST/raw/{IMAGES}.gz"), &gzip(&images)),
            (&format!("MNIST/raw/{LABELS}.gz"), &gzip(&labels)),
            ("mnist.npz", &keras(&pixels, &classes)),
        ]);
        let listed = ["differ", "\"mnist:mnist.npz\", \"mnist:MNIST/raw\"", "--digits-name"];
        assert_refused(Digits::open(&root, Split::Test), &listed);
        assert_refused(Digits::open_named(&root, "mnist", Split::Test), &listed);
        assert_eq!(names(&root), ["mnist:mnist.npz", "mnist:MNIST/raw"]);
        assert_digits(Digits::open_named(&root, "mnist:MNIST/raw", Split::Test), digits(12));
        let own = Digits::from_bytes(pixels, 28, classes.into_iter().map(u32::from).collect()).unwrap();
        assert_digits(Digits::open_named(&root, "mnist:mnist.npz", Split::Test), own);
    }
}

#[test]
fn two_folders_of_one_format_are_compared_too() {
    let root = folder(&[]);
    for (place, len) in [("mnist", 3), ("mnist/raw", 4)] {
        let [images, labels] = idx_pair(len);
        put(root.path().join(place), IMAGES, images);
        put(root.path().join(place), LABELS, labels);
    }
    let root = root.path().join("mnist");
    assert_eq!(names(&root), ["mnist:.", "mnist:raw"]);
    assert_digits(Digits::open_named(&root, "mnist:.", Split::Test), digits(3));
    assert_digits(Digits::open_named(&root, "mnist:raw", Split::Test), digits(4));
}

#[test]
fn a_second_form_that_agrees_or_is_damaged_changes_nothing() {
    let [images, labels] = idx_pair(12);
    let other = keras(&digit_pixels(5), &label_bytes(5, 10));
    for second in [&keras(&digit_pixels(12), &label_bytes(12, 10))[..], &other[..500]] {
        let root = folder(&[("mnist.npz", second)]);
        put(root.path().join("mnist"), IMAGES, &images);
        put(root.path().join("mnist"), LABELS, &labels);
        assert_digits(Digits::open(&root, Split::Test), digits(12));
        assert_eq!(names(&root), ["mnist"]);
    }
}

#[test]
fn an_edited_copy_of_cifar_is_not_taken_for_it() {
    let dark = vec![0; 10_000 * VALUES];
    let binary = cifar_binary(&[&label_bytes(10_000, 10)], &dark);
    for (binary_folder, pickle_folder, pickle_name) in [
        ("cifar-10-batches-bin_noisy", "cifar-10-batches-py", "cifar-10:cifar-10-batches-py"),
        ("both", "both", "cifar-10:both:pickled"),
    ] {
        let root = folder(&[
            (&format!("{binary_folder}/test_batch.bin"), &binary),
            (&format!("{pickle_folder}/test_batch"), &batch(&background_pixels(3))),
        ]);
        let binary_name = format!("cifar-10:{binary_folder}");
        assert_refused(Backgrounds::open(&root, Split::Test), &[&binary_name, pickle_name]);
        assert_backgrounds(Backgrounds::open_named(&root, pickle_name, Split::Test), &backgrounds(3));
        let expected = Backgrounds::from_bytes(dark.clone(), Layout::Nchw, Some(labels(10_000))).unwrap();
        assert_backgrounds(Backgrounds::open_named(&root, &binary_name, Split::Test), &expected);
    }
}

#[test]
fn only_a_published_archive_beside_its_own_folder_goes_uncompared() {
    let archive = gzip(&tar(&[("test_batch", &batch(&background_pixels(4)))]));
    for (archive_name, folder_name, is_compared) in [
        ("cifar-10-python.tar.gz", "cifar-10-batches-py", false),
        ("cifar-10-batches-py-target_archive", "cifar-10-batches-py-target/cifar-10-batches-py", false),
        ("cifar-10-python.tar.gz", "cifar-10-batches-py_noisy", true),
        ("cifar-10-python_noisy.tar.gz", "cifar-10-batches-py", true),
    ] {
        let unpacked = (&*format!("{folder_name}/test_batch"), &*batch(&background_pixels(3)));
        let opened = Backgrounds::open(folder(&[(archive_name, &archive), unpacked]), Split::Test);
        match is_compared {
            true => assert_refused(opened, &["differ", archive_name, folder_name]),
            false => assert_eq!(opened.unwrap().len(), 3),
        }
    }
}

#[test]
fn a_split_is_never_put_together_from_two_folders() {
    let [images, labels] = idx_pair(3);
    let root = folder(&[(IMAGES, &images), (&format!("raw/{LABELS}"), &labels)]);
    assert_refused(Digits::open(&root, Split::Test), &["lacks t10k-labels-idx1-ubyte"]);

    let (root, pickle) = (folder(&[]), batch(&background_pixels(2)));
    for number in 1..=5 {
        let ending = if number < 4 { "" } else { "_noisy" };
        put(&root, &format!("cifar-10-batches-py{ending}/data_batch_{number}"), &pickle);
    }
    assert_refused(Backgrounds::open(&root, Split::Train), &["lacks data_batch_4, data_batch_5"]);
}
