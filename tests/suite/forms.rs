//! The same data, in each form that people have it in.

use mnist_overlay::{Backgrounds, Checkpoint, Digits, InstructionSet, Layout, Loader, Split, inspect};
use zip::CompressionMethod::{Deflated, Stored};

use crate::common::files::*;
use crate::common::*;

/// The pictures on every instruction set, and the fingerprint.
pub fn behaviour(digits: Digits, backgrounds: Backgrounds) -> (Vec<Drawn>, Checkpoint) {
    let settings = Loader::builder(digits).backgrounds(backgrounds).epoch_len(40).workers(0);
    let on = |set| epoch(settings.clone().instruction_set(set), 0);
    let pictures = InstructionSet::available().into_iter().flat_map(on).collect();
    (pictures, settings.build::<u8>().unwrap().batch(0, 0).unwrap().checkpoint())
}

#[track_caller]
pub fn assert_digits(found: mnist_overlay::Result<Digits>, expected: Digits) {
    assert!(behaviour(found.unwrap(), backgrounds(3)) == behaviour(expected, backgrounds(3)));
}

#[track_caller]
pub fn assert_backgrounds(found: mnist_overlay::Result<Backgrounds>, expected: &Backgrounds) {
    assert!(behaviour(digits(3), found.unwrap()) == behaviour(digits(3), expected.clone()));
}

pub fn idx_pair(len: usize) -> [Vec<u8>; 2] {
    [idx(8, &[len as u32, 28, 28], &digit_pixels(len)), idx(8, &[len as u32], &label_bytes(len, 10))]
}

/// Writes 20 training and 12 test digits. `{s}`, `{r}` and `{n}` stand for the split, role and rank.
fn put_idx(root: impl AsRef<std::path::Path>, pattern: &str, pack: bool) {
    for (split, len) in [("train", 20), ("t10k", 12)] {
        for ((role, rank), bytes) in [("images", "3"), ("labels", "1")].into_iter().zip(idx_pair(len)) {
            let name = pattern.replace("{f}", &split.replace("t10k", "test")).replace("{s}", split);
            put(
                &root,
                &name.replace("{r}", role).replace("{n}", rank),
                if pack { gzip(&bytes) } else { bytes },
            );
        }
    }
}

#[test]
fn mnist_opens_as_each_tool_leaves_it_and_nothing_is_written() {
    let layouts: &[(&[(&str, bool)], bool)] = &[
        (&[("{s}-{r}-idx{n}-ubyte", false)], true),
        (&[("{s}-{r}-idx{n}-ubyte.gz", true)], false),
        (&[("{s}-{r}-idx{n}-ubyte.gz", false)], true),
        (&[("{s}-{r}.idx{n}-ubyte", false), ("._{s}-{r}.idx{n}-ubyte", true)], true),
        (&[("MNIST/raw/{s}-{r}-idx{n}-ubyte.gz", true), ("MNIST/raw/{s}-{r}-idx{n}-ubyte", false)], true),
        (&[("{s}-{r}-idx{n}-ubyte/{s}-{r}-idx{n}-ubyte", false), ("{s}-{r}.idx{n}-ubyte", false)], true),
        (&[("mnist/{f}/{s}-{r}-idx{n}-ubyte", false)], true),
        (&[("datasets/fashion-mnist/{s}-{r}-idx{n}-ubyte.gz", true)], false),
        (&[("KMNIST/raw/{s}-{r}-idx{n}-ubyte", false)], true),
    ];
    for (patterns, mapped) in layouts {
        let root = folder(&[(".DS_Store", b"junk"), ("README.md", b"notes")]);
        patterns.iter().for_each(|(pattern, pack)| put_idx(&root, pattern, *pack));
        let before = snapshot(&root);
        assert_digits(Digits::open(&root, Split::Train), digits(20));
        assert_digits(Digits::open(&root, Split::Test), digits(12));
        let found: Vec<_> = inspect(&root).unwrap().into_iter().map(|it| it.contents.unwrap()).collect();
        assert!(
            found.iter().map(|it| (it.len, it.mapped)).eq([(20, *mapped), (12, *mapped)]),
            "{patterns:?}"
        );
        assert!(snapshot(&root) == before);
    }
}

#[test]
fn gzip_of_several_members_opens_whole() {
    let [images, labels] = idx_pair(12);
    let root = folder(&[("i", &[gzip(&images[..5000]), gzip(&images[5000..])].concat()), ("l", &labels)]);
    assert_digits(Digits::from_files(root.path().join("i"), root.path().join("l")), digits(12));
}

#[test]
fn keras_archives_open_stored_or_deflated() {
    let arrays = |len| {
        [
            npy("|u1", &format!("{len}, 28, 28"), &digit_pixels(len)),
            npy("|u1", &format!("{len},"), &label_bytes(len, 10)),
        ]
    };
    let ([x_train, y_train], [x_test, y_test]) = (arrays(20), arrays(12));
    let members = [
        ("x_test.npy", &x_test[..]),
        ("x_train.npy", &x_train),
        ("y_train.npy", &y_train),
        ("y_test.npy", &y_test),
    ];
    for method in [Stored, Deflated] {
        let root = folder(&[("datasets/mnist.npz", &npz(method, &members))]);
        put_idx(&root, "datasets/mnist/{s}-{r}-idx{n}-ubyte.gz", true);
        assert_digits(Digits::open(&root, Split::Train), digits(20));
        assert_digits(Digits::open(root.path().join("datasets/mnist.npz"), Split::Test), digits(12));
        assert_eq!(inspect(&root).unwrap()[0].contents.as_ref().unwrap().mapped, method == Stored);
    }
}

#[test]
fn emnist_is_transposed_and_qmnist_has_its_class_first() {
    let pixels = digit_pixels(12);
    let transposed: Vec<u8> =
        (0..12 * 784).map(|at| pixels[at / 784 * 784 + at % 28 * 28 + at % 784 / 28]).collect();
    let columns: Vec<u8> = labels(12)
        .into_iter()
        .flat_map(|label| [label, 1, 2, 3, 4, 5, 6, 7])
        .flat_map(u32::to_be_bytes)
        .collect();
    let [images, labels] = idx_pair(12);
    let root = folder(&[
        ("EMNIST/raw/emnist-digits-test-images-idx3-ubyte", &idx(8, &[12, 28, 28], &transposed)),
        ("EMNIST/raw/emnist-digits-test-labels-idx1-ubyte", &labels),
        ("EMNIST/raw/emnist-digits-mapping.txt", b"0 48\r\n1 49\r\n"),
        ("EMNIST/raw/emnist-letters-test-images-idx3-ubyte", &images),
        ("QMNIST/raw/qmnist-test-images-idx3-ubyte", &images),
        ("QMNIST/raw/qmnist-test-labels-idx2-int", &idx(0x0c, &[12, 8], &columns)),
    ]);
    assert_digits(Digits::open_named(&root, "emnist-digits", Split::Test), digits(12));
    assert_digits(Digits::open(root.path().join("QMNIST"), Split::Test), digits(12));
    assert_eq!(Digits::open_named(&root, "emnist-digits", Split::Test).unwrap().class_names(), ["0", "1"]);
    assert_refused(Digits::open(&root, Split::Test), &["\"emnist-digits\", \"emnist-letters\", \"qmnist\""]);
}

#[test]
fn datasets_that_share_file_names_are_ambiguous_until_one_is_named() {
    let root = folder(&[]);
    put_idx(&root, "MNIST/raw/{s}-{r}-idx{n}-ubyte", false);
    for (name, bytes) in ["images-idx3", "labels-idx1"].iter().zip(idx_pair(7)) {
        put(&root, &format!("FashionMNIST/raw/train-{name}-ubyte"), bytes);
    }
    for split in [Split::Train, Split::Test] {
        assert_refused(Digits::open(&root, split), &["\"fashion-mnist\", \"mnist\"", "open_named"]);
    }
    assert_digits(Digits::open_named(&root, "mnist", Split::Train), digits(20));
    assert_digits(Digits::open_named(&root, "FashionMNIST", Split::Train), digits(7));
    assert_refused(Digits::open_named(&root, "fashion-mnist", Split::Test), &["lacks t10k-images"]);
    assert_refused(Digits::open_named(&root, "kmnist", Split::Test), &["pick one of"]);
}

#[test]
fn numpy_digits_open_in_every_shape_with_labels_of_any_integer_type() {
    let (root, grey) = (folder(&[]), random_bytes(5 * 1024, 4));
    let open = |images: Vec<u8>, labels: &[u8]| {
        Digits::from_files(put(&root, "i.npy", images), put(&root, "l.npy", labels))
    };
    let (plain, planes) = (
        npy("|u1", "5,", &label_bytes(5, 10)),
        grey.chunks(1024).flat_map(|it| it.repeat(3)).collect::<Vec<_>>(),
    );
    for shape in ["5, 28, 28", "5, 28, 28, 1", "5, 1, 28, 28"] {
        assert_digits(open(npy("|u1", shape, &digit_pixels(5)), &plain), digits(5));
    }
    for (shape, data) in [
        ("5, 32, 32", &grey),
        ("5, 1, 32, 32", &grey),
        ("5, 3, 32, 32", &planes),
        ("5, 32, 32, 3", &interleaved(&planes)),
    ] {
        assert_digits(
            open(npy("|u1", shape, data), &plain),
            Digits::from_bytes(grey.clone(), 32, labels(5)).unwrap(),
        );
    }
    for dtype in ["|i1", "<u2", ">i2", "<i4", ">u4", "<i8", ">u8"] {
        let size = usize::from(dtype.as_bytes()[2] - b'0');
        let bytes = |label: u64| match dtype.starts_with('>') {
            true => label.to_be_bytes()[8 - size..].to_vec(),
            false => label.to_le_bytes()[..size].to_vec(),
        };
        let labels = npy(dtype, "5, 1", &(0..5).flat_map(bytes).collect::<Vec<_>>());
        assert_digits(open(npy("|u1", "5, 28, 28", &digit_pixels(5)), &labels), digits(5));
    }
}

#[test]
fn backgrounds_keep_their_channels_rows_and_columns_in_every_form() {
    let code =
        |channel: usize, row: usize, column: usize| [row, 64 + column, 128 + row + 2 * column][channel] as u8;
    let planes: Vec<u8> = (0..VALUES).map(|at| code(at / 1024, at / 32 % 32, at % 32)).collect();
    let pixels: Vec<u8> = (0..VALUES).map(|at| code(at % 3, at / 96, at / 3 % 32)).collect();
    let blank = Loader::builder(Digits::from_bytes(vec![0; 784], 28, vec![0]).unwrap());
    for file in [
        cifar_binary(&[&[3]], &planes),
        gzip(&cifar_binary(&[&[3], &[50]], &planes)),
        cifar_pickle(&[("labels", &[3])], &planes),
        npy("|u1", "1, 3, 32, 32", &planes),
        npy("|u1", "1, 32, 32, 3", &pixels),
    ] {
        let root = folder(&[("file", &file)]);
        let settings =
            blank.clone().backgrounds(Backgrounds::from_files([root.path().join("file")]).unwrap());
        assert!(
            epoch(settings.clone(), 0)[0].1 == planes
                && epoch(settings.layout(Layout::Nhwc), 0)[0].1 == pixels
        );
    }
}

#[test]
fn cifar_opens_in_every_form_with_its_class_names() {
    // A binary batch must have its published length. Mostly black, it packs quickly.
    let mut pixels = vec![0; 10_000 * VALUES];
    (0..10_000).for_each(|index| pixels[index * VALUES + index % VALUES] = index as u8 | 1);
    let (coarse, fine, ten) = (label_bytes(10_000, 20), label_bytes(10_000, 100), label_bytes(10_000, 10));
    let ten_forms = [
        (
            "cifar-10-batches-bin/test_batch.bin",
            cifar_binary(&[&ten], &pixels),
            "batches.meta.txt",
            (class_names(10).join("\n") + "\n\n").into_bytes(),
        ),
        (
            "cifar-10-batches-py/test_batch",
            cifar_pickle(&[("labels", &ten)], &pixels),
            "batches.meta",
            names_pickle("label_names", 10),
        ),
    ];
    let hundred_forms = [
        (
            "cifar-100-binary/test.bin",
            cifar_binary(&[&coarse, &fine], &pixels),
            "fine_label_names.txt",
            class_names(100).join("\r\n").into_bytes(),
        ),
        (
            "cifar-100-python/test",
            cifar_pickle(&[("coarse_labels", &coarse), ("fine_labels", &fine)], &pixels),
            "meta",
            names_pickle("fine_label_names", 100),
        ),
    ];
    for (classes, labels, forms) in [(10, &ten, ten_forms), (100, &fine, hundred_forms)] {
        let labels = labels.iter().map(|&label| label.into()).collect();
        let expected = Backgrounds::from_bytes(pixels.clone(), Layout::Nchw, Some(labels)).unwrap();
        let everything = folder(&[]);
        for ((name, batch, names_file, names), version) in forms.iter().zip(["binary", "python"]) {
            let names_file = format!("{}/{names_file}", name.split_once('/').unwrap().0);
            let files = [(*name, &batch[..]), (&names_file, names)];
            let archive = (format!("cifar-{classes}-{version}.tar.gz"), gzip(&tar(&files)));
            for root in
                [folder(&files), folder(&[(&archive.0, &archive.1)]), folder(&[(&archive.0, &tar(&files))])]
            {
                let found = Backgrounds::open(&root, Split::Test).unwrap();
                assert_eq!((found.class_count(), found.class_names()), (classes, &class_names(classes)[..]));
                assert_backgrounds(Ok(found), &expected);
                assert_refused(Backgrounds::open(&root, Split::Train), &["lacks"]);
            }
            put(&everything, name, batch);
            put(&everything, &archive.0, &archive.1);
        }
        let found = inspect(&everything).unwrap();
        assert!(
            found
                .iter()
                .flat_map(|it| &it.contents)
                .map(|it| (it.form, it.mapped))
                .eq([("CIFAR binary", true)])
        );
    }
}

#[test]
fn training_batches_join_in_order() {
    let (root, pixels, classes) = (folder(&[]), background_pixels(50), label_bytes(10, 10));
    let paths: Vec<_> = (1..=5)
        .zip(pixels.chunks(10 * VALUES))
        .map(|(number, pixels)| {
            let name = format!("cifar-10-batches-py-target/cifar-10-batches-py/data_batch_{number}");
            put(&root, &name, cifar_pickle(&[("labels", &classes)], pixels))
        })
        .collect();
    assert_backgrounds(Backgrounds::open(&root, Split::Train), &backgrounds(50));
    assert_backgrounds(Backgrounds::from_files(&paths), &backgrounds(50));
    let arrays = [
        put(&root, "x.npy", npy("|u1", "50, 32, 32, 3", &interleaved(&pixels))),
        put(&root, "y.npy", npy("|u1", "50,", &label_bytes(50, 10))),
    ];
    assert_backgrounds(Backgrounds::from_files(arrays), &backgrounds(50));

    [&paths[1], &paths[4]].into_iter().for_each(|path| std::fs::remove_file(path).unwrap());
    assert_refused(
        Backgrounds::open(&root, Split::Train),
        &["cifar-10-batches-py", "lacks data_batch_2, data_batch_5"],
    );
}

#[test]
fn every_listed_name_can_be_picked() {
    let root = folder(&[]);
    put_idx(&root, "data/{s}-{r}-idx{n}-ubyte", false);
    put_idx(&root, "data/data/{s}-{r}-idx{n}-ubyte", false);
    let found = inspect(root.path().join("data")).unwrap();
    assert_eq!(found.len(), 4);
    for found in found {
        let opened = Digits::open_named(root.path().join("data"), &found.name, found.split.unwrap());
        assert_eq!(opened.unwrap().len(), found.contents.unwrap().len);
    }
}

#[test]
fn named_cifar_files_need_not_have_their_published_names() {
    let pickle = cifar_pickle(&[("labels", &label_bytes(3, 10))], &background_pixels(3));
    let root = folder(&[]);
    for name in ["photos.tgz", "cifar-10-python (1).tar.gz"] {
        let archive = put(&root, name, gzip(&tar(&[("test_batch", &pickle)])));
        assert_backgrounds(Backgrounds::open(archive, Split::Test), &backgrounds(3));
    }
    let everything =
        [put(&root, "batches.meta", names_pickle("label_names", 10)), put(&root, "batch", pickle)];
    assert_eq!(Backgrounds::from_files(everything).unwrap().class_names(), class_names(10));
}
