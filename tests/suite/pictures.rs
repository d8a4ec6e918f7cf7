//! Folders of PNG and JPEG files.

use std::sync::{Arc, Mutex};

use mnist_overlay::{Backgrounds, Digits, Reading, Split, inspect};
use png::ColorType::{Grayscale, Rgb, Rgba};

use crate::bad_files::{IMAGES, LABELS};
use crate::common::files::*;
use crate::common::*;
use crate::forms::{assert_digits, idx_pair};

/// A pattern of 37×75 that Pillow saved, each with a hash of the planes that Pillow decodes.
const JPEGS: [(&[u8], u64); 4] = [
    (include_bytes!("jpeg/420.jpg"), 0x307e76418d394ce0),
    (include_bytes!("jpeg/422-progressive.jpg"), 0xd804ef68ce4772c2),
    (include_bytes!("jpeg/444.jpg"), 0xd70147fd09c5f9c1),
    (include_bytes!("jpeg/grey.jpg"), 0x325bed1584d8d10),
];

fn grey(value: u8) -> Vec<u8> {
    png(Grayscale, [1, 1], &[value])
}

fn firsts(photos: &Backgrounds) -> Vec<(u8, Option<u32>)> {
    (0..photos.len()).map(|at| (photos.image(at).unwrap().planes[0], photos.label(at))).collect()
}

#[test]
fn jpegs_decode_to_pinned_bytes() {
    for (bytes, pinned) in JPEGS {
        let image = Backgrounds::from_files([&folder(&[("a.JPG", bytes)])]).unwrap().image(0).unwrap();
        let hash =
            image.planes.iter().fold(0u64, |hash, &byte| hash.wrapping_mul(31).wrapping_add(byte.into()));
        assert_eq!((image.height, image.width, hash), (37, 75, pinned));
    }
}

#[test]
fn a_photograph_is_turned_upright_by_its_exif_tag() {
    let exif = b"\xff\xe1\x00\x22Exif\0\0MM\0*\0\0\0\x08\0\x01\x01\x12\0\x03\0\0\0\x01\0\x06\0\0\0\0\0\0";
    let stored = JPEGS[0].0;
    let root = folder(&[("a.jpg", stored), ("b.jpg", &[&stored[..2], exif, &stored[2..]].concat())]);
    let photos = Backgrounds::from_files([&root]).unwrap();
    let [stored, turned] = [0, 1].map(|at| photos.image(at).unwrap());
    assert_eq!((turned.height, turned.width), (75, 37));
    assert!((0..75 * 37).all(|at| turned.planes[at] == stored.planes[(36 - at % 37) * 75 + at / 37]));
}

#[test]
fn a_damaged_or_unread_picture_is_an_error_that_names_it() {
    let sound = png(Rgb, [32, 32], &background_pixels(1));
    let mut cases =
        vec![("b.png", &sound[..2000], "cut short"), ("b.jpg", b"", "empty"), ("b.HEIC", b"", "JPEG")];
    cases.extend(JPEGS.map(|(bytes, _)| ("b.jpg", &bytes[..bytes.len() - 60], "cut short")));
    for (name, bytes, cause) in cases {
        assert_refused(
            Backgrounds::from_files([&folder(&[("a.png", &sound), (name, bytes)])]),
            &[name, cause],
        );
    }
}

#[test]
fn files_go_by_their_bytes_and_classes_by_all_splits() {
    let root = folder(&[
        ("training/apple/1.png", &grey(9)),
        ("testing/a/2.png", &grey(3)),
        ("testing/a/10.png", &grey(2)),
        ("testing/a-b/1.png", &grey(1)),
        ("testing/train/deep/1.png", &grey(4)),
        ("testing/train/1.png", &grey(5)),
        ("testing/Z/1.png", &grey(0)),
        ("testing/a/Thumbs.db", b"junk"),
        ("testing/a/._2.png", b"junk"),
    ]);
    let photos = Backgrounds::open(&root, Split::Test).unwrap();
    assert_eq!(photos.class_names(), ["Z", "a", "a-b", "apple", "train"]);
    let expected =
        [(0, 0), (1, 2), (2, 1), (3, 1), (5, 4), (4, 4)].map(|(value, label)| (value, Some(label)));
    assert_eq!(firsts(&photos), expected);
    assert_eq!(firsts(&Backgrounds::from_files([root.path().join("testing")]).unwrap()), expected);
    assert_refused(Backgrounds::from_files([&root]), &["has splits"]);

    let numbered = folder(&[("10/a.png", &grey(1)), ("2/a.png", &grey(2))]);
    assert_eq!(firsts(&Backgrounds::from_files([&numbered]).unwrap()), [(1, Some(10)), (2, Some(2))]);
}

#[test]
fn training_digits_never_pass_as_test_digits() {
    let root = folder(&[]);
    for (at, digit) in digit_pixels(5).chunks(784).enumerate() {
        put(&root, &format!("train/{at}/a.png"), png(Grayscale, [28, 28], digit));
    }
    let (train, as_stored) = (root.path().join("train"), Reading::default().dark_on_light(false));
    for (path, split) in [(root.path(), Some(Split::Train)), (&train, Some(Split::Train)), (&train, None)] {
        assert_digits(Digits::from_paths_with([path], None, split, &as_stored), digits(5));
    }
    assert_refused(Digits::from_paths([&train], None, Some(Split::Test)), &["named for the train split"]);
    assert_refused(Backgrounds::open(&train, Split::Test), &["lacks"]);
    assert_refused(Backgrounds::open(train.join("1"), Split::Train), &["no folder named train or test"]);
    assert_eq!(Backgrounds::from_paths([&train], None, Some(Split::Test)).unwrap().len(), 5);
}

#[test]
fn dark_digits_are_refused_until_the_user_says_so() {
    let on_paper = png(Grayscale, [1, 3], &[255, 55, 255]);
    let on_nothing = png(Rgba, [1, 3], &[0, 0, 0, 0, 0, 0, 0, 200, 0, 0, 0, 0]);
    for file in [on_paper, on_nothing] {
        let root = folder(&[("test/7/a.png", &file)]);
        assert_refused(Digits::open(&root, Split::Test), &["dark on light", "dark_on_light"]);
        let told = Digits::from_paths_with(
            [&root],
            None,
            Some(Split::Test),
            &Reading::default().dark_on_light(true),
        );
        assert_eq!(told.unwrap().image(0).unwrap().planes, [0, 200, 0]);
    }
}

#[test]
fn large_backgrounds_are_shrunk_and_inspect_says_so() {
    let root = folder(&[("a.png", &png(Grayscale, [600, 900], &[7; 540_000])), ("b.png", &grey(1))]);
    let size = |photos: Backgrounds| photos.image(0).map(|it| [it.height, it.width]).unwrap();
    assert_eq!(size(Backgrounds::from_files([&root]).unwrap()), [512, 768]);
    let (told, reading) = (Arc::new(Mutex::new((0, 0))), Reading::default().shrink_to(100));
    let last = told.clone();
    let reading = reading.progress(move |done, total| *last.lock().unwrap() = (done, total));
    assert_eq!(size(Backgrounds::from_paths_with([&root], None, None, &reading).unwrap()), [100, 150]);
    assert_eq!(*told.lock().unwrap(), (2, 2));
    assert!(inspect(&root).unwrap().remove(0).contents.unwrap().remark.unwrap().contains("512"));
}

#[test]
fn too_many_pixels_are_refused_from_the_headers() {
    // Only the header tells the truth, so decoding would give another error.
    let claiming = |[height, width]: [u16; 2]| {
        let mut jpeg = JPEGS[0].0.to_vec();
        let at = jpeg.windows(2).position(|marker| marker == b"\xff\xc0").unwrap() + 5;
        jpeg.splice(at..at + 4, [height.to_be_bytes(), width.to_be_bytes()].concat());
        jpeg
    };
    let root = folder(&[]);
    (0..180).for_each(|at| drop(put(&root, &format!("{at}.jpg"), claiming([512, 16_000]))));
    assert_refused(Backgrounds::from_files([&root]), &["limit of 4 GiB", "pack"]);
    assert_refused(
        Backgrounds::from_files([&folder(&[("huge.jpg", &claiming([60_000; 2]))])]),
        &["huge.jpg", "limit"],
    );
}

#[test]
fn published_files_win_over_all_else_and_the_rest_go_by_their_looks() {
    let [images, labels] = idx_pair(3);
    let root = folder(&[
        ("mnist/test/4/a.png", &png(Grayscale, [1, 3], &[0, 255, 0])),
        ("photos/test/a.jpg", JPEGS[0].0),
        ("photos/test.csv", b"name,place\na.jpg,home\n"),
    ]);
    assert_eq!(Digits::open(&root, Split::Test).unwrap().label(0), Some(4));
    assert_eq!(Backgrounds::open(&root, Split::Test).unwrap().image(0).unwrap().width, 75);
    put(root.path().join("mnist"), IMAGES, images);
    put(root.path().join("mnist"), LABELS, labels);
    put(&root, "mnist/test-00000-of-00001.parquet", "PAR1");
    put(&root, "mnist/mnist_test.csv", format!("7{}\n", ",0".repeat(784)));
    assert_digits(Digits::open(&root, Split::Test), digits(3));
    assert_digits(Digits::open_named(&root, "mnist", Split::Test), digits(3));
    assert_eq!(Digits::open_named(&root, "mnist:images", Split::Test).unwrap().label(0), Some(4));
    assert_eq!(Digits::open_named(&root, "mnist:csv", Split::Test).unwrap().label(0), Some(7));
}

#[test]
fn ink_of_zeros_and_ones_is_restored_before_all_else() {
    let root = folder(&[("7/a.png", &png(Grayscale, [1, 3], &[1, 0, 1]))]);
    let (array, inverted) = (folder(&[]), Reading::default().dark_on_light(true));
    assert_refused(Digits::from_paths([&root], None, None), &["dark on light"]);
    let opened = Digits::from_paths_with([&root], None, None, &inverted).unwrap();
    assert_eq!(opened.image(0).unwrap().planes, [0, 255, 0]);

    put(&array, "images.npy", npy("|u1", "1, 1, 3", &[1, 0, 1]));
    put(&array, "labels.npy", npy("|u1", "1,", &[7]));
    for source in [root, array] {
        let out = folder(&[]);
        Digits::pack([&source], None, None, &inverted, Some([2, 6]), &out).unwrap();
        let packed = Digits::from_paths([&out], None, None).unwrap();
        assert_eq!(packed.image(0).unwrap().planes, [0, 64, 191, 191, 64, 0].repeat(2));
    }
}

#[test]
fn output_among_the_pictures_changes_nothing() {
    let root = folder(&[("x/a.png", &grey(1)), ("y/a.png", &grey(2))]);
    let (expected, packed) = ([(1, Some(0)), (2, Some(1))], root.path().join("more/packed"));
    clean(2).build::<u8>().unwrap().export(root.path().join("sets"), 0..1, |_| ()).unwrap();
    put(&root, "sets/000/test/a.png", grey(3));
    Backgrounds::pack([&root], None, None, &Reading::default(), None, &packed).unwrap();
    for path in [root.path(), &packed] {
        let photos = Backgrounds::from_paths([path], None, Some(Split::Test)).unwrap();
        assert_eq!(firsts(&photos), expected);
        assert_eq!(photos.class_names(), ["x", "y"]);
    }
}

#[test]
fn a_file_of_labels_goes_only_with_pictures_whose_order_is_plain() {
    let open = |[one, other]: [&str; 2]| {
        let root = folder(&[(one, &grey(2)), (other, &grey(10)), ("y.npy", &npy("|u1", "2,", &[5, 6]))]);
        Backgrounds::from_files(["a", "y.npy"].map(|name| root.path().join(name)))
    };
    assert_refused(open(["a/2.png", "a/10.png"]), &["\"10.png\" comes before \"2.png\"", "pad"]);
    for names in [["a/02.png", "a/10.png"], ["a/cat-10.png", "a/dog-2.png"]] {
        assert_eq!(firsts(&open(names).unwrap()), [(2, Some(5)), (10, Some(6))]);
    }
}

#[test]
fn a_source_is_never_packed_into_its_own_folder() {
    let root = folder(&[("test/a.png", &grey(1))]);
    let (test, split) = (root.path().join("test"), Some(Split::Test));
    for (source, out) in [(&*test, test.join("../test")), (root.path(), test.clone())] {
        let packed = Backgrounds::pack([source], None, split, &Reading::default(), Some([4, 4]), out);
        assert_refused(packed, &["source's own folder"]);
    }
    assert_eq!(Backgrounds::from_files([test]).unwrap().image(0).unwrap().width, 1);
}

#[test]
fn packing_a_mistyped_path_makes_no_folder() {
    let root = folder(&[]);
    let (absent, out) = (root.path().join("absent"), root.path().join("out"));
    assert_refused(Backgrounds::pack([absent], None, None, &Reading::default(), None, &out), &["absent"]);
    assert!(!out.exists());
}

#[test]
fn pictures_outside_every_split_are_never_dropped_silently() {
    for loose in ["a.png", "car/a.png"] {
        let root = folder(&[(loose, &grey(1)), ("train/a.png", &grey(2))]);
        assert_refused(Backgrounds::open(&root, Split::Train), &["in no split", "rename this folder"]);
        assert_refused(inspect(&root).unwrap().remove(0).contents, &["in no split"]);
        let named = Backgrounds::from_paths([root.path().join("train")], None, Some(Split::Train));
        assert_eq!(firsts(&named.unwrap()), [(2, None)]);

        put(&root, "val/a.png", grey(3));
        assert_eq!(firsts(&Backgrounds::open(&root, Split::Train).unwrap()), [(2, None)]);
        assert!(inspect(&root).unwrap().remove(0).contents.unwrap().remark.unwrap().contains("left out"));
    }
}

#[cfg(feature = "cli")]
#[test]
fn a_size_that_would_not_open_is_refused_and_the_folder_can_be_used_again() {
    use crate::common::command::{command, fails, succeeds};

    let root = folder(&[("photos/a.png", &grey(1))]);
    fails(&mut command(&root, "pack --backgrounds photos --size 3x40 --out new/out"), 2, "3 high");
    fails(&mut command(&root, "pack --backgrounds photos --size 3,40 --out new/out"), 2, "HEIGHTxWIDTH");
    succeeds(&mut command(&root, "pack --backgrounds photos --size 40x3 --out new/out"));
    assert_eq!(Backgrounds::from_files([root.path().join("new/out")]).unwrap().image(0).unwrap().height, 40);
}
