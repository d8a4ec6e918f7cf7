//! Contact sheets, as library calls.

use std::fs;

use mnist_overlay::{ContactSheet, Layout};

use crate::common::files::*;
use crate::common::*;

#[test]
fn a_name_that_says_another_format_is_refused() {
    let root = folder(&[]);
    let save =
        |name| ContactSheet::new(1, 1).save(clean(1).build().unwrap().epoch(0), root.path().join(name));
    ["a.jpg", "a.JPEG", "a.png.pdf"].into_iter().for_each(|name| assert_refused(save(name), &[name, ".png"]));
    ["a.PNG", "sigma-0.1"].into_iter().for_each(|name| save(name).unwrap());
    assert_eq!(snapshot(&root).len(), 2);
}

#[cfg(unix)]
#[test]
fn a_sheet_goes_through_a_link_and_keeps_the_permissions() {
    use std::os::unix::fs::{PermissionsExt, symlink};
    let root = folder(&[]);
    let (file, link) = (put(&root, "paper/figure.png", b"\x89PNG"), root.path().join("link.png"));
    fs::set_permissions(&file, fs::Permissions::from_mode(0o640)).unwrap();
    symlink(&file, &link).unwrap();
    ContactSheet::new(1, 1).save(clean(1).build().unwrap().epoch(0), &link).unwrap();
    assert!(link.is_symlink() && read_png(&file).0 == 32);
    assert_eq!(file.metadata().unwrap().permissions().mode() & 0o777, 0o640);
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
