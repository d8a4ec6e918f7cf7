//! Exports, as library calls.

use std::error::Error;
use std::fs;
use std::panic::{AssertUnwindSafe, catch_unwind};

use mnist_overlay::{Digits, Layout, Loader, LoaderBuilder, Method, Noise, Shard};

use crate::common::files::*;
use crate::common::*;

fn export(
    settings: LoaderBuilder,
    folder: impl AsRef<std::path::Path>,
    epochs: std::ops::Range<u64>,
) -> mnist_overlay::Result<u64> {
    settings.build::<u8>()?.export(folder, epochs, |_| ())
}

#[test]
fn a_set_holds_its_epoch() {
    let (root, settings) = (folder(&[]), varied(30).layout(Layout::Nhwc).batch_size(7));
    export(settings.clone(), &root, 999..1001).unwrap();
    let read = |name| fs::read(root.path().join("1000").join(name)).unwrap();
    let (samples, images): (Vec<_>, Vec<_>) = epoch(settings, 1000).into_iter().unzip();
    assert!(read("data.npy") == npy("|u1", "30, 32, 32, 3", &images.concat()));
    assert_eq!(
        read("labels.npy"),
        npy("|u1", "30,", &samples.iter().map(|it| it.label as u8).collect::<Vec<_>>())
    );

    let table = String::from_utf8(read("samples.csv")).unwrap();
    assert_eq!(table.lines().count(), 31);
    let sample = samples.iter().find(|sample| sample.method == Method::RandomColor).unwrap();
    let (mnist_overlay::Sample { position, digit, label, sigma, .. }, [r, g, b]) =
        (sample, sample.digit_color.unwrap());
    let background = sample.background.unwrap();
    let row = format!(
        "{position},{digit},{label},random-color,{background},{},#{r:02x}{g:02x}{b:02x},,{sigma},",
        background % 10
    );
    assert_eq!(table.lines().nth(position + 1), Some(&*row));
}

#[test]
fn labels_that_do_not_fit_a_byte_are_kept_whole() {
    let (root, digits) = (folder(&[]), Digits::from_bytes(digit_pixels(1), 28, vec![256]).unwrap());
    export(Loader::builder(digits).method(Method::Plain), &root, 0..1).unwrap();
    assert_eq!(fs::read(root.path().join("000/labels.npy")).unwrap(), npy("<u4", "1,", &[0, 1, 0, 0]));
}

#[test]
fn an_interrupted_export_is_finished_and_extended_to_the_same_bytes() {
    let (straight, resumed) = (folder(&[(".DS_Store", b"x")]), folder(&[(".DS_Store", b"x")]));
    export(varied(30), &straight, 0..4).unwrap();

    let loader = varied(30).batch_size(10).build::<u8>().unwrap();
    catch_unwind(AssertUnwindSafe(|| loader.export(&resumed, 1..3, |done| assert!(done < 50)))).unwrap_err();
    assert!(resumed.path().join("001").exists() && !resumed.path().join("002").exists());
    put(&resumed, ".mnist-overlay-partial/002/data.npy", "what a kill leaves");

    let mut reports = Vec::new();
    let written =
        varied(30).workers(2).build::<u8>().unwrap().export(&resumed, 0..4, |done| reports.push(done));
    assert_eq!((written.unwrap(), reports), (3, vec![30, 60, 90, 120]));
    assert!(snapshot(&resumed) == snapshot(&straight));
}

#[test]
fn a_folder_with_anything_else_is_refused_and_left_as_it_is() {
    let refused = |root: &tempfile::TempDir, settings, reason| {
        let before = snapshot(root);
        assert_refused(export(settings, root, 0..3), &[reason]);
        assert!(snapshot(root) == before);
    };
    refused(&folder(&[("thesis.tex", b"x")]), varied(30), "thesis.tex: this isn't part of an export");
    refused(&folder(&[("000/data.npy", b"x")]), varied(30), "isn't part of an export");
    refused(&folder(&[("manifest.json", b"{}")]), varied(30), "isn't a manifest");

    let root = folder(&[]);
    export(varied(30), &root, 0..1).unwrap();
    refused(&root, varied(30).seed(1), "seed was \"0\", and is now \"1\"");
    refused(&root, varied(30).layout(Layout::Nhwc), "layout");
    refused(&root, varied(31), "digits");
    refused(&root, varied(30).shard(Shard::new(0, 2)), "whole epoch");
    assert_refused(varied(30).build::<f32>().unwrap().export(&root, 0..1, |_| ()), &["dtype"]);
    for name in ["000/data.npy", "000/labels.npy", "000/samples.csv"] {
        let whole = fs::read(root.path().join(name)).unwrap();
        put(&root, name, &whole[..130]);
        refused(&root, varied(30), "delete it");
        put(&root, name, whole);
    }
}

#[test]
fn a_manifest_without_sets_does_not_block_other_settings() {
    let (retried, straight) = (folder(&[]), folder(&[]));
    export(varied(31), &retried, 0..1).unwrap();
    fs::remove_dir_all(retried.path().join("000")).unwrap();
    [&retried, &straight].into_iter().for_each(|root| assert_eq!(export(varied(30), root, 0..1).unwrap(), 1));
    assert!(snapshot(retried) == snapshot(straight));
}

#[test]
fn a_folder_in_use_is_refused() {
    let (root, loader, mut second) = (folder(&[]), varied(30).build::<u8>().unwrap(), None);
    loader.export(&root, 0..1, |_| second = Some(loader.export(&root, 1..2, |_| ()))).unwrap();
    assert_refused(second.unwrap(), &["another export is using"]);
}

#[test]
fn a_kept_set_that_differs_is_named_and_left_alone() {
    let (root, other) = (folder(&[]), folder(&[]));
    let settings = || varied(30).masks(true).batch_size(7);
    export(settings(), &root, 0..3).unwrap();
    export(settings().noise(Noise::gaussian(0.5)), &other, 0..3).unwrap();
    let read = |root: &tempfile::TempDir, name: &str| fs::read(root.path().join("001").join(name)).unwrap();
    let last_changed = |name| {
        let mut bytes = read(&root, name);
        *bytes.last_mut().unwrap() ^= 1;
        (name, bytes)
    };
    let table = read(&root, "samples.csv");
    for (name, wrong) in [
        last_changed("data.npy"),
        last_changed("labels.npy"),
        last_changed("masks.npy"),
        ("samples.csv", table[..table.len() - 1].to_vec()),
        ("samples.csv", [&table[..], b"\n"].concat()),
        ("data.npy", read(&other, "data.npy")),
    ] {
        let right = read(&root, name);
        put(root.path().join("001"), name, wrong);
        let before = snapshot(&root);
        for epochs in [0..3, 1..5] {
            assert_refused(export(settings(), &root, epochs), &[&format!("001: this set's {name} differs")]);
        }
        assert!(snapshot(&root) == before);
        put(root.path().join("001"), name, right);
    }
    ["000", "002"]
        .into_iter()
        .for_each(|set| _ = put(root.path().join(set), "data.npy", read(&root, "data.npy")));
    assert_refused(export(settings(), &root, 0..3), &["000: this set's data.npy", "differ too: 002"]);
}

#[test]
fn a_loader_with_masks_exports_them() {
    let (root, loader) = (folder(&[]), varied(30).masks(true).batch_size(7).build::<f32>().unwrap());
    loader.export(&root, 2..3, |_| ()).unwrap();
    let masks: Vec<u8> = loader.epoch(2).flat_map(|batch| batch.masks().unwrap().to_vec()).collect();
    assert!(fs::read(root.path().join("002/masks.npy")).unwrap() == npy("|u1", "30, 32, 32", &masks));
}

/// The first release wrote a folder without masks whatever the loader had.
#[test]
fn masks_are_added_to_every_set_that_lacks_them() {
    let (root, straight, masked) = (folder(&[]), folder(&[]), || varied(30).masks(true));
    export(masked(), &straight, 0..3).unwrap();
    export(varied(30), &root, 0..2).unwrap();
    assert_eq!(export(masked(), &root, 2..3).unwrap(), 1);
    assert!(snapshot(&root) == snapshot(&straight));

    // As a kill would leave it.
    fs::remove_file(root.path().join("001/masks.npy")).unwrap();
    assert_refused(export(varied(30), &root, 0..4), &["masks was \"true\""]);
    assert_eq!(export(masked(), &root, 0..1).unwrap(), 0);
    assert!(snapshot(&root) == snapshot(&straight));
}

#[test]
fn deleting_files_during_an_export_is_an_error() {
    for deleted in [&["000"][..], &["000/labels.npy"], &["manifest.json"], &["000", "manifest.json"], &[""]] {
        let (root, loader) = (folder(&[]), varied(30).build::<u8>().unwrap());
        let sets = root.path().join("sets");
        // While the third set is made, the first is in place.
        let outcome = loader.export(&sets, 0..5, |done| {
            for path in deleted.iter().filter(|_| done == 90).map(|name| sets.join(name)) {
                // The second set may be moving meanwhile, and defeat one try.
                while path.exists() {
                    let _ = fs::remove_file(&path).or_else(|_| fs::remove_dir_all(&path));
                }
            }
        });
        assert_refused(outcome, &[if deleted == [""] { "sets" } else { "during the export" }]);
    }
}

#[test]
fn a_finished_export_is_run_again_without_a_lock_or_a_write() {
    let root = folder(&[]);
    export(varied(30), &root, 0..2).unwrap();
    fs::remove_file(root.path().join(".mnist-overlay-lock")).unwrap();
    let state = || (snapshot(&root), root.path().metadata().unwrap().modified().unwrap());
    let before = state();
    assert_eq!(export(varied(30), &root, 0..2).unwrap(), 0);
    assert!(state() == before);
}

#[test]
fn an_error_keeps_its_cause() {
    fn shared<E: Clone + Send + Sync + std::panic::UnwindSafe>(error: E) -> E {
        error.clone()
    }
    let root = folder(&[("manifest.json", b"{")]);
    let unparsed = shared(export(varied(30), &root, 0..1).unwrap_err());
    assert!(unparsed.source().unwrap().downcast_ref::<serde_json::Error>().unwrap().is_eof());
    let unwritten = export(varied(30), root.path().join("manifest.json/sets"), 0..1).unwrap_err();
    assert!(unwritten.source().unwrap().downcast_ref::<std::io::Error>().unwrap().raw_os_error().is_some());
    assert!(export(varied(30), "", 0..1).unwrap_err().source().is_none());
}
