//! Never a silent misread: each fault gets the path, the cause and the fix.

use mnist_overlay::{Backgrounds, Digits, ErrorKind, Split};

use crate::common::files::*;
use crate::common::*;
use crate::forms::idx_pair;

pub const IMAGES: &str = "t10k-images-idx3-ubyte";
pub const LABELS: &str = "t10k-labels-idx1-ubyte";

const IMPOSTORS: [(&[u8], &str); 5] = [
    (b"", "empty"),
    (b"\n<!DOCTYPE html><html>Forbidden</html>", "HTML"),
    (b"404: Not Found", "404: Not Found"),
    (b"version https://git-lfs.github.com/spec/v1\noid sha256:0\n", "git lfs pull"),
    (b"PAR1\x15\x04\x00", "Parquet"),
];

#[test]
fn an_impostor_is_named_for_what_it_is_under_every_name() {
    let [images, labels] = idx_pair(3);
    for (bytes, cause) in IMPOSTORS {
        for (name, other) in
            [(IMAGES, (LABELS, &labels[..])), (LABELS, (IMAGES, &images)), ("mnist.npz", ("notes", b""))]
        {
            assert_refused(Digits::open(folder(&[(name, bytes), other]), Split::Test), &[name, cause]);
        }
        for name in ["test_batch.bin", "test_batch", "cifar-10-python.tar.gz"] {
            assert_refused(Backgrounds::open(folder(&[(name, bytes)]), Split::Test), &[name, cause]);
        }
    }
}

#[test]
fn bad_digit_files_say_why() {
    let ([images, labels], [_, more_labels]) = (idx_pair(3), idx_pair(4));
    let (packed, colour) = (gzip(&images), npy("|u1", "3, 32, 32, 3", &background_pixels(3)));
    let mut bad_crc = packed.clone();
    bad_crc[packed.len() - 6] ^= 1;
    let cases: &[(&[u8], &[u8], &[&str])] = &[
        (&images[..images.len() - 784], &labels, &[IMAGES, "cut short", "again"]),
        (&images[..9], &labels, &[IMAGES, "cut short"]),
        (&[&images[..], &[0]].concat(), &labels, &[IMAGES, "too long"]),
        (&packed[..packed.len() - 3], &labels, &[IMAGES, "cut short"]),
        (&bad_crc, &labels, &[IMAGES, "damaged"]),
        (&images, &more_labels, &[IMAGES, LABELS, "3 images", "4 labels"]),
        (&images, &images, &[LABELS, "these are images"]),
        (&labels, &labels, &[IMAGES, "these are labels"]),
        (&idx(8, &[3, 2, 10, 20], &[0; 1200]), &labels, &["[3, 2, 10, 20]", "reshape"]),
        (&idx(8, &[3, 0, 28], &[]), &labels, &["0x28", "from 1 to"]),
        (&idx(8, &[0, 28, 28], &[]), &idx(8, &[0], &[]), &["no images"]),
        (&idx(0x0d, &[3, 28, 28], &[0xbf; 12 * 784]), &labels, &["normalised", "uint8"]),
        (&npy("<i8", "3, 28, 28", &[1; 24 * 784]), &labels, &["image 0", "0 to 255"]),
        (&npy("<c8", "3, 28, 28", &[0; 24 * 784]), &labels, &["<c8", "uint8"]),
        (&colour, &labels, &["in colour"]),
        (&images, &npy("|i1", "3,", &[0, 255, 0]), &["label 1 is negative"]),
        (&idx(8, &[u32::MAX, 28, 28], &[0; 784]), &labels, &["cut short", "3367254359296 bytes"]),
        (&gzip(&idx(8, &[u32::MAX; 3], &[])), &labels, &["limit of 4 GiB"]),
    ];
    for (images, labels, phrases) in cases {
        assert_refused(Digits::open(folder(&[(IMAGES, images), (LABELS, labels)]), Split::Test), phrases);
    }
}

#[test]
fn bad_background_files_say_why() {
    let (binary, pickle) = (
        cifar_binary(&[&[1, 2]], &background_pixels(2)),
        cifar_pickle(&[("labels", &[1, 2])], &background_pixels(2)),
    );
    let archive = gzip(&tar(&[("test_batch", &pickle)]));
    let cases: &[(&str, &[u8], &str)] = &[
        ("test_batch.bin", &binary, "2 of 10000 records"),
        ("test_batch.bin", &binary[..4000], "cut short"),
        ("test_batch.bin", &cifar_binary(&[&[1, 10]], &background_pixels(2)), "record 1 has label 10"),
        ("test_batch", &pickle[..4000], "cut short"),
        ("test_batch", &cifar_pickle(&[("labels", &[1])], &background_pixels(2)), "a row for each label"),
        ("test_batch", &cifar_pickle(&[("fine_labels", &[1])], &background_pixels(1)), "cifar-100"),
        ("test_batch", b"\x80\x02cos\nsystem\nU\x04true\x85R.", "isn't a dictionary"),
        ("cifar-10-python.tar.gz", &archive[..archive.len() - 5], "cut short"),
    ];
    for (name, bytes, cause) in cases {
        assert_refused(Backgrounds::open(folder(&[(name, bytes)]), Split::Test), &[name, cause]);
    }
    let fits_both = folder(&[("black", &vec![0; 3073 * 3074])]);
    assert_refused(
        Backgrounds::from_files([fits_both.path().join("black")]),
        &["both cifar-10 and cifar-100"],
    );
}

#[test]
fn damage_within_an_npz_array_fails_its_checksum() {
    let (x, y) = (npy("|u1", "9, 28, 28", &digit_pixels(9)), npy("|u1", "9,", &label_bytes(9, 10)));
    let sound = npz(zip::CompressionMethod::Stored, &[("x_test.npy", &x), ("y_test.npy", &y)]);
    for member in [&x, &y] {
        let mut archive = sound.clone();
        let end = archive.windows(member.len()).position(|part| part == member).unwrap() + member.len();
        archive[end - 5..end].fill(0);
        assert_refused(
            Digits::open(folder(&[("mnist.npz", &archive)]), Split::Test),
            &["mnist.npz", "checksum"],
        );
    }
}

#[test]
fn pickles_that_nest_or_multiply_are_refused() {
    let nested = [&b"\x80\x02"[..], &[b']'; 500_000], &[b'a'; 499_999], b"."].concat();
    let doubling = [&b"\x80\x02]q\x00"[..], &b"h\x00h\x00\x86q\x00".repeat(60), b"."].concat();
    let duplicating = [&b"\x80\x02]"[..], &b"2\x86".repeat(60), b"."].concat();
    for pickle in [nested, doubling, duplicating] {
        assert_refused(
            Backgrounds::open(folder(&[("test_batch", &pickle)]), Split::Test),
            &["pickle", "save .npy files"],
        );
    }
}

#[test]
fn a_search_never_takes_the_other_split_and_says_what_it_looked_for() {
    let [images, labels] = idx_pair(3);
    let root = folder(&[(IMAGES, &images), (LABELS, &labels)]);
    assert_refused(Digits::open(&root, Split::Train), &["lacks train-images-idx3-ubyte"]);
    assert_refused(Digits::open(root.path().join(IMAGES), Split::Train), &["lacks train-images-idx3-ubyte"]);
    assert_refused(Backgrounds::open(&root, Split::Test), &["no backgrounds found", "data_batch_1.bin"]);
    for (name, remark) in
        [("data.npy", "name the files"), ("all.parquet", "no split"), ("0/1.png", "take it whole")]
    {
        assert_refused(
            Digits::open(folder(&[(name, &images)]), Split::Train),
            &["train-images-idx3-ubyte", remark],
        );
    }
    let error = Digits::open(root.path().join("absent"), Split::Test).unwrap_err();
    assert_eq!((error.kind(), error.path()), (ErrorKind::NotFound, Some(&*root.path().join("absent"))));
}

#[test]
fn a_search_goes_eight_folders_deep() {
    let [images, labels] = idx_pair(3);
    let deep = "a/".repeat(9);
    let root = folder(&[(&format!("{deep}{IMAGES}"), &images), (&format!("{deep}{LABELS}"), &labels)]);
    assert_refused(Digits::open(&root, Split::Test), &["too deep"]);
    assert_eq!(Digits::open(root.path().join("a"), Split::Test).unwrap().len(), 3);
}

#[cfg(unix)]
#[test]
fn links_are_followed_but_not_in_circles() {
    use std::os::unix::fs::symlink;
    let [images, labels] = idx_pair(3);
    let (elsewhere, root) = (folder(&[(IMAGES, &images), (LABELS, &labels)]), folder(&[]));
    (0..50).for_each(|link| symlink(&root, root.path().join(format!("loop {link}"))).unwrap());
    symlink("itself", root.path().join("itself")).unwrap();
    assert_refused(Digits::open(&root, Split::Test), &["link in a loop"]);
    symlink(&elsewhere, root.path().join("mnist")).unwrap();
    for path in [root.path(), &root.path().join("mnist")] {
        assert_eq!(Digits::open_named(path, "mnist", Split::Test).unwrap().len(), 3);
    }
}

#[test]
fn namesakes_with_other_content_are_two_datasets() {
    let [images, labels] = idx_pair(3);
    let (other_images, other_labels) = (idx(8, &[3, 28, 28], &[9; 3 * 784]), idx(8, &[3], &[9; 3]));
    for (name, bytes) in [
        (format!("raw/{LABELS}"), &other_labels),
        (format!("test/{IMAGES}"), &other_images),
        (format!("{IMAGES}.gz"), &gzip(&other_images)),
    ] {
        let root = folder(&[(IMAGES, &images), (LABELS, &labels), (&name, bytes)]);
        for split in [Split::Train, Split::Test] {
            assert_refused(Digits::open(&root, split), &[&name, "two datasets are mixed"]);
        }
    }
    let failed_download = folder(&[(IMAGES, &images), (LABELS, &labels), (&format!("{IMAGES}.gz"), b"404")]);
    assert_eq!(Digits::open(failed_download, Split::Test).unwrap().len(), 3);
}

#[test]
fn each_array_of_backgrounds_needs_its_own_labels() {
    let root = folder(&[]);
    let [[x2, y2], [x3, y3]] = [2, 3].map(|len| {
        let images = npy("|u1", &format!("{len}, 32, 32, 3"), &background_pixels(len));
        let labels = npy("|u1", &format!("{len},"), &label_bytes(len, 10));
        [put(&root, &format!("x{len}"), images), put(&root, &format!("y{len}"), labels)]
    });
    assert_eq!(Backgrounds::from_files([&x2, &y2, &x3, &y3]).unwrap().len(), 5);
    assert_refused(Backgrounds::from_files([&x2, &y3, &x3, &y2]), &["y3: this has 3 labels", "2 images"]);
    assert_refused(Backgrounds::from_files([&x2, &x3, &y3]), &["5 images but 3 labels"]);
    assert_refused(Backgrounds::from_files([&x2, &x3, &y3, &y2]), &["y2", "these are labels"]);
}
