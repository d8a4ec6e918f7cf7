//! Damaged files of every format either open and stream, or give an error that names them.

use mnist_overlay::{Backgrounds, Digits, Loader, Split};
use proptest::prelude::*;
use proptest::sample::Index;
use zip::CompressionMethod::{Deflated, Stored};

use crate::common::files::*;
use crate::common::*;
use crate::forms::idx_pair;

/// Sound files of two images, each under a name that a search takes.
fn specimens() -> Vec<(&'static str, Vec<u8>)> {
    let [images, _] = idx_pair(2);
    let (x, y) = (npy("|u1", "2, 28, 28", &digit_pixels(2)), npy("<i2", "2,", &[1, 0, 2, 0]));
    let pickle = cifar_pickle(&[("labels", &[1, 2])], &background_pixels(2));
    let members = [("x_test.npy", &x[..]), ("y_test.npy", &y)];
    vec![
        ("t10k-images-idx3-ubyte", gzip(&images)),
        ("t10k-images-idx3-ubyte", images),
        ("mnist.npz", npz(Stored, &members)),
        ("mnist.npz", npz(Deflated, &members)),
        ("t10k-images-idx3-ubyte", x),
        ("cifar-10-python.tar.gz", gzip(&tar(&[("test_batch", &pickle)]))),
        ("test_batch", pickle),
    ]
}

/// How many images it has, after drawing with all of them.
fn open(name: &str, bytes: &[u8]) -> mnist_overlay::Result<usize> {
    let root = folder(&[(name, bytes)]);
    let (digits, backgrounds) = if name.contains("cifar") || name.contains("batch") {
        (digits(2), Backgrounds::open(&root, Split::Test)?)
    } else {
        if name != "mnist.npz" {
            put(&root, "t10k-labels-idx1-ubyte", &idx_pair(2)[1]);
        }
        (Digits::open(&root, Split::Test)?, backgrounds(2))
    };
    let len = digits.len().min(backgrounds.len());
    assert_eq!(epoch(Loader::builder(digits).backgrounds(backgrounds).epoch_len(16).workers(0), 0).len(), 16);
    Ok(len)
}

#[test]
fn the_specimens_are_sound() {
    specimens().iter().for_each(|(name, bytes)| assert_eq!(open(name, bytes).unwrap(), 2));
}

proptest! {
    #![proptest_config(seeded(1500))]

    #[test]
    fn a_file_cut_anywhere_is_refused(which: Index, cut: Index) {
        let specimens = specimens();
        let (name, bytes) = which.get(&specimens);
        assert_refused(open(name, &bytes[..cut.index(bytes.len())]), &[name]);
    }

    #[test]
    fn changed_bytes_never_panic_or_shrink_the_data(
        which: Index,
        changes in prop::collection::vec((0..200usize, any::<bool>(), any::<u8>()), 1..4),
    ) {
        let (name, mut bytes) = which.get(&specimens()).clone();
        // Headers and directories lie at the two ends.
        for (offset, from_end, value) in changes {
            let at = if from_end { bytes.len() - 1 - offset } else { offset };
            bytes[at] = value;
        }
        match open(name, &bytes) {
            Ok(len) => prop_assert_eq!(len, 2),
            Err(error) => prop_assert!(error.path().is_some()),
        }
    }

    #[test]
    fn any_idx_header_is_checked_against_the_data(
        element in 7..16u8,
        shape in prop::collection::vec(prop_oneof![0..4u32, Just(28), Just(32), any::<u32>()], 0..6),
    ) {
        let is_right = element == 8 && matches!(shape[..], [2, 28, 28] | [2, 1, 28, 28] | [2, 28, 28, 1]);
        prop_assert_eq!(open("t10k-images-idx3-ubyte", &idx(element, &shape, &digit_pixels(2))).is_ok(), is_right);
    }
}
