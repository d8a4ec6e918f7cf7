//! Writes the file formats, without the crate's help.

use std::fs;
use std::io::{Cursor, Write};
use std::path::{Path, PathBuf};

use flate2::{Compression, write::GzEncoder};
use tempfile::TempDir;
use zip::{CompressionMethod, ZipWriter, write::SimpleFileOptions};

pub fn put(folder: impl AsRef<Path>, name: &str, bytes: impl AsRef<[u8]>) -> PathBuf {
    let path = folder.as_ref().join(name);
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    fs::write(&path, bytes).unwrap();
    path
}

pub fn folder(files: &[(&str, &[u8])]) -> TempDir {
    let folder = TempDir::new().unwrap();
    for (name, bytes) in files {
        put(&folder, name, bytes);
    }
    folder
}

/// Every file below `folder`, hidden ones too, with its content.
pub fn snapshot(folder: impl AsRef<Path>) -> Vec<(PathBuf, Vec<u8>)> {
    let mut files = Vec::new();
    for entry in fs::read_dir(&folder).unwrap() {
        let (name, path) = entry.map(|entry| (PathBuf::from(entry.file_name()), entry.path())).unwrap();
        if path.is_dir() {
            files.extend(snapshot(path).into_iter().map(|(inner, bytes)| (name.join(inner), bytes)));
        } else {
            files.push((name, fs::read(path).unwrap()));
        }
    }
    files.sort();
    files
}

pub fn idx(element: u8, shape: &[u32], data: &[u8]) -> Vec<u8> {
    let sizes: Vec<u8> = shape.iter().flat_map(|size| size.to_be_bytes()).collect();
    [&[0, 0, element, shape.len() as u8], &sizes[..], data].concat()
}

pub fn npy(dtype: &str, shape: &str, data: &[u8]) -> Vec<u8> {
    let header = format!("{{'descr': '{dtype}', 'fortran_order': False, 'shape': ({shape}), }}");
    [b"\x93NUMPY\x01\x00\x76\x00", format!("{header:117}\n").as_bytes(), data].concat()
}

pub fn gzip(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = GzEncoder::new(Vec::new(), Compression::fast());
    encoder.write_all(bytes).unwrap();
    encoder.finish().unwrap()
}

pub fn tar(files: &[(&str, &[u8])]) -> Vec<u8> {
    let mut archive = tar::Builder::new(Vec::new());
    for &(name, bytes) in files {
        let mut header = tar::Header::new_gnu();
        header.set_size(bytes.len() as u64);
        archive.append_data(&mut header, name, bytes).unwrap();
    }
    archive.into_inner().unwrap()
}

pub fn npz(method: CompressionMethod, files: &[(&str, &[u8])]) -> Vec<u8> {
    let mut archive = ZipWriter::new(Cursor::new(Vec::new()));
    for (name, bytes) in files {
        archive.start_file(*name, SimpleFileOptions::default().compression_method(method)).unwrap();
        archive.write_all(bytes).unwrap();
    }
    archive.finish().unwrap().into_inner()
}

/// Binary records, with one label byte from each column.
pub fn cifar_binary(columns: &[&[u8]], pixels: &[u8]) -> Vec<u8> {
    let mut records = Vec::new();
    for (at, image) in pixels.chunks(3072).enumerate() {
        records.extend(columns.iter().map(|labels| labels[at]));
        records.extend(image);
    }
    records
}

fn short_string(text: &str) -> Vec<u8> {
    [&[b'U', text.len() as u8], text.as_bytes()].concat()
}

/// A dictionary of label lists and a NumPy array, as Python 2 pickled it.
pub fn cifar_pickle(columns: &[(&str, &[u8])], pixels: &[u8]) -> Vec<u8> {
    let mut pickle = [
        &b"\x80\x02}q\x01(U\x04datacnumpy.core.multiarray\n_reconstruct\ncnumpy\nndarray\nK\x00\x85U\x01b\x87R(K\x01J"[..],
        &(pixels.len() as u32 / 3072).to_le_bytes(),
        b"M\x00\x0c\x86cnumpy\ndtype\nU\x02u1K\x00K\x01\x87R(K\x03U\x01|NNNJ\xff\xff\xff\xffJ\xff\xff\xff\xffK\x00tb\x89T",
        &(pixels.len() as u32).to_le_bytes(),
        pixels,
        b"tb",
    ]
    .concat();
    for (key, labels) in columns {
        let items: Vec<u8> = labels.iter().flat_map(|&label| [b'K', label]).collect();
        pickle.extend([&short_string(key)[..], b"](", &items, b"e"].concat());
    }
    [&pickle[..], b"u."].concat()
}

pub fn class_names(count: usize) -> Vec<String> {
    (0..count).map(|class| format!("class {class}")).collect()
}

pub fn names_pickle(key: &str, count: usize) -> Vec<u8> {
    let items: Vec<u8> = class_names(count).iter().flat_map(|name| short_string(name)).collect();
    [b"\x80\x02}", &short_string(key)[..], b"](", &items, b"es."].concat()
}

pub fn label_bytes(len: usize, classes: usize) -> Vec<u8> {
    (0..len).map(|index| (index % classes) as u8).collect()
}

#[cfg(feature = "images")]
pub fn png(colour: png::ColorType, [height, width]: [u32; 2], pixels: &[u8]) -> Vec<u8> {
    let mut file = Vec::new();
    let mut encoder = png::Encoder::new(&mut file, width, height);
    encoder.set_color(colour);
    encoder.write_header().unwrap().write_image_data(pixels).unwrap();
    file
}
