//! Archives and class names. The first byte picks the file's name.
#![no_main]

type File = (&'static str, &'static [u8]);

/// Each with sound files that make a search read it.
const CASES: [(&str, &[File]); 6] = [
    ("mnist.pkl.gz", &[]),
    ("cifar10.npz", &[]),
    ("mnist.npz", &[]),
    ("cifar-10-python.tar.gz", &[]),
    (
        "batches.meta",
        &[("test_batch", b"\x80\x02}(U\x06labels]U\x04data(K\x01K\x00M\x00\x0c\x86N\x89U\x00tu.")],
    ),
    (
        "emnist-x-mapping.txt",
        &[
            ("emnist-x-test-images-idx3-ubyte", &ONE_DIGIT),
            ("emnist-x-test-labels-idx1-ubyte", &[0, 0, 8, 1, 0, 0, 0, 1, 0]),
        ],
    ),
];

const ONE_DIGIT: [u8; 800] = {
    let mut file = [0; 800];
    (file[2], file[3], file[7], file[11], file[15]) = (8, 3, 1, 28, 28);
    file
};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let Some((&which, bytes)) = bytes.split_first() else { return };
    let ((name, beside), folder) = (CASES[usize::from(which) % CASES.len()], tempfile::tempdir().unwrap());
    for (name, bytes) in beside.iter().chain([&(name, bytes)]) {
        std::fs::write(folder.path().join(name), bytes).unwrap();
    }
    for found in mnist_overlay::inspect(&folder).unwrap() {
        assert!(found.contents.err().is_none_or(|error| error.path().is_some()));
    }
});
