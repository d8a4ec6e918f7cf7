//! Messages fit their cause, and say what was there.

use mnist_overlay::{Backgrounds, Digits, Loader, Method, Split, inspect};
use zip::CompressionMethod::Stored;

use crate::common::files::*;
use crate::common::*;
use crate::forms::idx_pair;

/// Sound files that aren't read, each with a word for what it is.
fn unread() -> Vec<(Vec<u8>, &'static str)> {
    vec![
        (b"id;label\r\n1;7\r\n".to_vec(), "CSV"),
        (npz(Stored, &[("test/data.pkl", b"")]), "PyTorch"),
        (b"MATLAB 5.0 MAT-file\x00\x01".to_vec(), "MATLAB"),
        (b"\x80\x02]]\x86.".to_vec(), "pickle"),
        (b"\x80\x02}U\x06images]s.".to_vec(), "pickle"),
        (b"\x80\x04\x8f.".to_vec(), "pickle"),
        (b"(dp0\nS'data'\np1\nI1\ns.".to_vec(), "pickle"),
    ]
}

#[test]
fn a_sound_file_that_is_not_read_needs_no_new_download() {
    for (bytes, what) in unread() {
        let root = folder(&[]);
        let (file, labels) = (put(&root, "file", bytes), put(&root, "labels", &idx_pair(2)[1]));
        for error in [
            Digits::from_files(&file, labels).unwrap_err(),
            Backgrounds::from_files([&file]).unwrap_err(),
            inspect(&file).unwrap().remove(0).contents.unwrap_err(),
        ] {
            let message = error.to_string();
            assert!(
                message.contains(what) && message.contains(".npy") && !message.contains("download"),
                "{message}"
            );
        }
    }
}

#[cfg(feature = "cli")]
#[test]
fn labels_are_asked_for_only_where_they_would_help() {
    use crate::common::command::{command, fails};
    let [images, labels] = idx_pair(2);
    let batch = cifar_binary(&[&[1]], &background_pixels(1));
    let run = |bytes: &[u8], code, advice| {
        fails(&mut command(folder(&[("file", bytes)]).path(), "bench --digits file"), code, advice);
    };
    run(&images, 2, "name their labels too");
    run(&labels, 2, "name the images first");
    run(&batch, 2, "give it as the backgrounds");
    run(&images[..99], 1, "cut short");
    unread().iter().for_each(|(bytes, what)| run(bytes, 1, what));
}

#[test]
fn a_search_that_finds_nothing_lists_what_it_skipped() {
    let root = folder(&[("mnist.mat", b""), ("own.npz", b""), (".cache/x", b""), ("test_batch", b"")]);
    (0..9).for_each(|index| drop(put(&root, &format!("{index}/a.PNG"), "")));
    assert_refused(
        Digits::open(&root, Split::Test),
        &[
            "\"mnist.mat\": It is a MATLAB file",
            "\"own.npz\": An archive",
            "\".cache\": A name that begins with a dot",
            "\"cifar-10\": It holds backgrounds",
            "\"0\", \"1\", \"2\", \"3\" and 5 more: Its pictures are in no folder named train or test",
        ],
    );
}

#[test]
fn an_npz_without_the_array_lists_its_keys() {
    let root = folder(&[("mnist.npz", &npz(Stored, &[("arr_0.npy", b""), ("targets.npy", b"")]))]);
    assert_refused(Digits::open(&root, Split::Test), &["\"x_test\"", "[\"arr_0\", \"targets\"]"]);
}

#[cfg(unix)]
#[test]
fn a_link_to_nothing_is_called_that_whether_named_or_found() {
    use crate::bad_files::{IMAGES, LABELS};
    let link = |name: &str| {
        let root = folder(&[]);
        std::os::unix::fs::symlink("annex/objects/abc", root.path().join(name)).unwrap();
        (root.path().join(name), root)
    };
    let told = ["a link to annex/objects/abc", "git annex get"];
    let (images, root) = link(IMAGES);
    let labels = put(&root, LABELS, &idx_pair(2)[1]);
    assert_refused(Digits::open(&root, Split::Test), &told);
    assert_refused(Digits::from_files(&images, labels), &told);
    assert_refused(Backgrounds::from_files([&images]), &told);
    assert_refused(inspect(&images), &told);

    let (data, root) = link("data");
    for path in [data.join(""), data.join("MNIST/raw"), data] {
        assert_refused(Digits::open(path, Split::Test), &told);
    }
    assert_refused(Digits::open(&root, Split::Test), &["\"data\": It is a link", "git annex get"]);
}

#[test]
fn inspect_lists_exported_sets_of_either_type() {
    let (root, settings) = (folder(&[]), Loader::builder(digits(12)).method(Method::Plain));
    settings.clone().build::<u8>().unwrap().export(root.path().join("bytes"), 0..2, |_| ()).unwrap();
    settings.build::<f32>().unwrap().export(root.path().join("floats"), 0..1, |_| ()).unwrap();
    let found = inspect(&root).unwrap();
    assert!(found.iter().map(|it| &it.name).eq(["bytes/000", "bytes/001", "floats/000"]));
    for contents in found.into_iter().map(|it| it.contents.unwrap()) {
        assert_eq!((contents.form, contents.len, contents.class_count), ("exported set", 12, 10));
    }
    let data = root.path().join("floats/000/data.npy");
    std::fs::write(&data, &std::fs::read(&data).unwrap()[..5000]).unwrap();
    assert_refused(
        inspect(data.parent().unwrap()).unwrap().remove(0).contents,
        &["data.npy", "export again"],
    );
}

#[test]
fn inspect_remarks_on_cifar_of_an_unpublished_length() {
    let root = folder(&[]);
    let remark = |name, len| {
        let batch = put(&root, name, cifar_binary(&[&label_bytes(len, 10)], &vec![200; len * VALUES]));
        inspect(batch).unwrap().remove(0).contents.unwrap().remark
    };
    assert_eq!(remark("test_batch.bin", 10_000), None);
    for name in ["test_batch.bin", "own.bin"] {
        let remark = remark(name, 300).unwrap();
        assert!(remark.contains("300 records") && remark.contains("10000"), "{remark}");
    }
    #[cfg(feature = "cli")]
    assert!(
        command::succeeds(&mut command::command(&root, "inspect own.bin"))
            .contains("note: own.bin: 300 records")
    );
}
