//! Exports and contact sheets, as library calls.

use std::fs;
use std::panic::{AssertUnwindSafe, catch_unwind};

use mnist_overlay::{ContactSheet, Digits, Layout, Loader, LoaderBuilder, Method, Shard};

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
fn a_run_that_finished_no_set_does_not_block_other_settings() {
    let (retried, straight) = (folder(&[]), folder(&[]));
    export(varied(31), &retried, 0..0).unwrap();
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
fn a_sheet_replaces_no_file_but_a_png() {
    let root = folder(&[("data.npy", b"precious")]);
    let batches = clean(1).build().unwrap().epoch(0);
    assert_refused(ContactSheet::new(1, 1).save(batches, root.path().join("data.npy")), &["isn't a PNG"]);
    assert_eq!(snapshot(root)[0].1, b"precious");
}

/// The width and the RGB pixels.
pub fn read_png(path: impl AsRef<std::path::Path>) -> (usize, Vec<u8>) {
    let mut reader = png::Decoder::new(std::io::Cursor::new(fs::read(path).unwrap())).read_info().unwrap();
    let mut pixels = vec![0; reader.output_buffer_size().unwrap()];
    (reader.next_frame(&mut pixels).unwrap().width as usize, pixels)
}

#[test]
fn a_sheet_enlarges_without_smoothing_in_either_layout() {
    let (root, drawn) = (folder(&[]), epoch(varied(5), 0));
    for layout in [Layout::Nchw, Layout::Nhwc] {
        let (path, loader) =
            (root.path().join("sheet.png"), varied(5).layout(layout).batch_size(3).build().unwrap());
        ContactSheet::new(2, 3).save(loader.epoch(0), &path).unwrap();
        let (width, pixels) = read_png(path);
        assert_eq!((width, pixels.len()), (192, 192 * 288 * 3));
        for (at, &value) in pixels.iter().enumerate() {
            let (x, y) = (at / 3 % width / 3, at / 3 / width / 3);
            let cell = drawn.get(y / 32 * 2 + x / 32);
            assert_eq!(value, cell.map_or(0, |(_, image)| image[at % 3 * 1024 + y % 32 * 32 + x % 32]));
        }
    }
}
