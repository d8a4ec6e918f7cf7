//! Arrays of other types and shapes, and packing. `tests/python/check_sources.py` has them as NumPy writes them.

use mnist_overlay::{Backgrounds, Digits, Reading, Split};
use zip::CompressionMethod::Deflated;

use crate::bad_files::{IMAGES, LABELS};
use crate::common::files::*;
use crate::common::*;
use crate::forms::{assert_backgrounds, assert_digits, idx_pair};

#[test]
fn floats_flat_rows_and_one_hot_labels_give_the_same_digits() {
    let floats = |by: f32| {
        Vec::from_iter(digit_pixels(5).into_iter().flat_map(|it| (f32::from(it) / by).to_le_bytes()))
    };
    let one_hot = npy("|b1", "5, 10", &Vec::from_iter((0..50).map(|at| u8::from(at / 10 == at % 10))));
    let root = folder(&[]);
    let open = |images| Digits::from_files(put(&root, "x", images), put(&root, "y", &one_hot));
    for by in [1.0, 255.0, 256.0] {
        assert_digits(open(npy("<f4", "5, 784", &floats(by))), digits(5));
    }
    assert_refused(open(npy("<f4", "5, 784", &floats(78.5))), &["normalised"]);
}

#[test]
fn flat_colour_rows_take_the_smoother_reading_or_are_refused() {
    let planes = Backgrounds::demo(Split::Test).image(0).unwrap().planes;
    let root = folder(&[]);
    let open = |row: &[u8]| Backgrounds::from_files([put(&root, "x", npy("|u1", "1, 3072", row))]);
    for row in [&planes, &interleaved(&planes)] {
        assert_eq!(open(row).unwrap().image(0).unwrap().planes, planes);
    }
    assert_refused(open(&background_pixels(1)), &["planes or RGB pixels"]);
}

#[test]
fn npz_files_open_under_other_keys_and_in_pairs() {
    let (x, y) = (npy("|u1", "5, 28, 28", &digit_pixels(5)), npy("|u1", "5,", &label_bytes(5, 10)));
    let single = |array| npz(Deflated, &[("arr_0.npy", array)]);
    let photos = npy("|u1", "5, 3, 32, 32", &background_pixels(5));
    let root = folder(&[
        ("kmnist-test-imgs.npz", &single(&x)),
        ("kmnist-test-labels.npz", &single(&y)),
        ("pathmnist.npz", &npz(Deflated, &[("test_images.npy", &photos), ("test_labels.npy", &y)])),
    ]);
    assert_digits(Digits::open(&root, Split::Test), digits(5));
    assert_backgrounds(Backgrounds::open(&root, Split::Test), &backgrounds(5));
    assert_refused(Digits::open(&root, Split::Train), &["lacks"]);
}

#[test]
fn keras_mnist_has_both_splits_whatever_its_folder_is_called() {
    let (x, y) = (npy("|u1", "5, 28, 28", &digit_pixels(5)), npy("|u1", "5,", &label_bytes(5, 10)));
    let root = folder(&[("test/mnist.npz", &npz(Deflated, &[("x_train.npy", &x), ("y_train.npy", &y)]))]);
    assert_digits(Digits::open(&root, Split::Train), digits(5));
}

#[test]
fn one_label_file_serves_several_arrays() {
    let (root, images) = (folder(&[]), npy("|u1", "10, 3, 32, 32", &background_pixels(10)));
    let labels = put(&root, "labels", npy("|u1", "10,", &label_bytes(10, 10)));
    let photos =
        Backgrounds::from_files([put(&root, "fog", &images), labels, put(&root, "snow", &images)]).unwrap();
    assert_eq!((photos.len(), photos.label(13)), (20, Some(3)));
}

#[test]
fn qmnist_may_have_its_labels_twice() {
    let [images, labels] = idx_pair(3);
    let columns = Vec::from_iter((0..24u32).flat_map(|at| (at / 8 + at % 8).to_be_bytes()));
    let root = folder(&[
        (IMAGES, &images),
        (LABELS, &labels),
        ("t10k-labels-idx2-int", &idx(0x0c, &[3, 8], &columns)),
    ]);
    assert_digits(Digits::open(&root, Split::Test), digits(3));
}

#[test]
fn a_packed_source_opens_as_the_same_data_and_is_never_overwritten() {
    let [images, labels] = idx_pair(12);
    let root = folder(&[
        (IMAGES, &gzip(&images)),
        (LABELS, &labels),
        ("test_batch", &cifar_pickle(&[("labels", &label_bytes(12, 10))], &background_pixels(12))),
        ("batches.meta", &names_pickle("label_names", 10)),
    ]);
    let (reading, split, [one, other]) = (Reading::default(), Some(Split::Test), [folder(&[]), folder(&[])]);
    assert_eq!(Digits::pack([&root], None, split, &reading, None, &one).unwrap(), 12);
    assert_digits(Digits::from_paths([&one], None, split), digits(12));
    Backgrounds::pack([&root], None, split, &reading, None, &other).unwrap();
    let photos = Backgrounds::from_files([&other]).unwrap();
    assert_eq!(photos.class_names(), class_names(10));
    assert_backgrounds(Ok(photos), &backgrounds(12));

    let before = snapshot(&one);
    assert_refused(
        Backgrounds::pack([&root], None, split, &reading, Some([8, 8]), &one),
        &["images.npy already"],
    );
    assert!(snapshot(&one) == before);
}
