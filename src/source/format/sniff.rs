//! Says what a file really is, once it has failed to be what was expected.

use crate::error::Error;

/// A format that isn't read.
struct Unread {
    endings: &'static [&'static str],
    is_at: fn(&[u8]) -> bool,
    /// What it is, and the one step that converts it.
    advice: &'static str,
}

const UNREAD: [Unread; 7] = [
    Unread {
        endings: &["pt", "pth"],
        is_at: is_torch,
        advice: "a PyTorch file, which isn't read; save each tensor of torch.load(path) as .npy, with numpy.save",
    },
    Unread {
        endings: &["mat"],
        is_at: |bytes| bytes.starts_with(b"MATLAB "),
        advice: "a MATLAB file, which isn't read; save the images and the labels of scipy.io.loadmat(path) as \
                 .npy, with numpy.save and one image to a row",
    },
    Unread {
        endings: &["h5", "hdf5"],
        is_at: |bytes| bytes.starts_with(b"\x89HDF"),
        advice: "HDF5, which isn't read; save the arrays of h5py.File(path) as .npy, with numpy.save",
    },
    Unread {
        endings: &["arrow", "feather"],
        is_at: |bytes| bytes.starts_with(b"ARROW1") || bytes.starts_with(b"\xff\xff\xff\xff"),
        advice: "an Arrow file, which isn't read; save it as Parquet, with to_parquet in datasets or pandas",
    },
    Unread {
        endings: &["zip"],
        is_at: |bytes| bytes.starts_with(b"PK\x03\x04"),
        advice: "a zip archive, where its content was expected; unpack it",
    },
    Unread {
        endings: &["heic", "heif", "avif"],
        is_at: |bytes| {
            matches!(bytes.get(4..12), Some(b"ftypheic" | b"ftypheix" | b"ftypmif1" | b"ftypavif"))
        },
        advice: "a HEIC or AVIF picture, which isn't read; replace it with a JPEG, as from `magick mogrify -format jpg`",
    },
    Unread {
        endings: &["bmp", "gif", "tif", "tiff", "webp"],
        is_at: |bytes| {
            [&b"BM"[..], b"GIF8", b"II*\0", b"MM\0*", b"RIFF"].iter().any(|it| bytes.starts_with(it))
        },
        advice: "a BMP, GIF, TIFF or WebP picture, which isn't read; replace it with a PNG, as from \
                 `magick mogrify -format png`",
    },
];

/// What a file with this ending is and what to do with it, if it is of a format that isn't read.
pub fn unread_by_ending(ending: &str) -> Option<&'static str> {
    UNREAD.iter().find(|format| format.endings.contains(&ending)).map(|format| format.advice)
}

/// `torch.save` writes a zip archive that begins with a pickle. It once wrote pickles, after a magic number.
pub fn is_torch(bytes: &[u8]) -> bool {
    let names_pickle = || bytes[..bytes.len().min(256)].windows(9).any(|name| name == b"/data.pkl");
    bytes.starts_with(b"\x80\x02\x8a\x0a\x6c\xfc\x9c\x46") || (bytes.starts_with(b"PK") && names_pickle())
}

pub fn is_tar(bytes: &[u8]) -> bool {
    bytes.get(257..262) == Some(b"ustar")
}

/// Protocols 0 and 1 have no mark of their own, but begin by opening a container or naming a class.
pub fn is_pickle(bytes: &[u8]) -> bool {
    let starts: [&[u8]; 7] = [b"(dp", b"(lp", b"((", b"(c", b"}q", b"]q", b"cnumpy"];
    matches!(bytes, [0x80, 2..=5, ..]) || starts.iter().any(|start| bytes.starts_with(start))
}

/// An error that names a well-known impostor, or else gives `otherwise`. Only what a failed download
/// leaves gets the advice to download it again.
pub fn explain(bytes: &[u8], otherwise: impl std::fmt::Display) -> Error {
    let head = String::from_utf8_lossy(&bytes[..bytes.len().min(256)]);
    let text = head.trim_start_matches(['\u{feff}', ' ', '\t', '\r', '\n']);
    let is_text = head.chars().all(|c| !c.is_control() || c.is_ascii_whitespace());
    Error::data(if bytes.is_empty() {
        "the file is empty; download it again".into()
    } else if is_text && text.starts_with("version https://git-lfs") {
        "this is a Git LFS pointer, not the data; run `git lfs pull`".into()
    } else if is_text && text.starts_with('<') {
        "this is an HTML or XML page, not the data; download it again, from a link to the file itself".into()
    } else if let Some(format) = UNREAD.iter().find(|format| (format.is_at)(bytes)) {
        format!("this is {}", format.advice)
    } else if let Some(format) = read_format(bytes) {
        format!("this is {format} under another format's name; give it its own name, and name the file")
    } else if is_tar(bytes) {
        "this is an archive, where a single array or batch was expected; unpack it, and name its files".into()
    } else if is_text && !head.contains(char::REPLACEMENT_CHARACTER) {
        let line: String = text.lines().next().unwrap_or_default().chars().take(60).collect();
        // A server's complaint, such as "404: Not Found", is one short line.
        if head.len() == bytes.len() && text.trim_end().lines().count() <= 1 {
            format!("this is text that begins {line:?}, not the data; download it again")
        } else {
            format!(
                "this is text that begins {line:?}, and no CSV file with a column for each pixel; name such a \
                 file, or save the images and labels as .npy files"
            )
        }
    } else {
        otherwise.to_string()
    })
}

fn read_format(bytes: &[u8]) -> Option<&'static str> {
    let starts = [
        (&b"\x93NUMPY"[..], "a .npy array"),
        (b"PAR1", "Parquet"),
        (b"\x89PNG", "a PNG"),
        (b"\xff\xd8\xff", "a JPEG"),
    ];
    let found = starts.into_iter().find(|(start, _)| bytes.starts_with(start));
    found.map(|(_, format)| format).or(is_pickle(bytes).then_some("a pickle"))
}
