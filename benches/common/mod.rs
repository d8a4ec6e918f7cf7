//! Mapped files of the real training sizes, the main case, and the floor that it is held against.

use std::fs::{self, File};
use std::hint::black_box;
use std::io::{BufWriter, Write};
use std::path::{Path, PathBuf};

use mnist_overlay::{Backgrounds, Digits, Loader, LoaderBuilder, Noise, Split};
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;

pub const DIGITS: usize = 60_000;
const BACKGROUNDS: usize = 50_000;
pub const BATCH: usize = 256;
pub const WORKERS: usize = 2;

/// A folder with random images, `scale` times as many as MNIST's and CIFAR-10's training splits have.
pub fn data(scale: usize) -> PathBuf {
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join(format!("bench-data-{scale}"));
    if folder.exists() {
        return folder;
    }
    let partial = folder.with_extension("partial");
    fs::create_dir_all(&partial).unwrap();
    let mut rng = ChaCha8Rng::seed_from_u64(1);
    let mut write = |name: &str, header: &[usize], records: usize, len: usize, labelled: bool| {
        let mut file = BufWriter::new(File::create(partial.join(name)).unwrap());
        header.iter().for_each(|&word| file.write_all(&(word as u32).to_be_bytes()).unwrap());
        let mut record = vec![0; len];
        for _ in 0..records {
            rng.fill_bytes(&mut record);
            if labelled {
                record[0] %= 10;
            }
            file.write_all(&record).unwrap();
        }
        file.into_inner().unwrap().sync_all().unwrap();
    };
    let digits = DIGITS * scale;
    write("train-images-idx3-ubyte", &[0x803, digits, 28, 28], digits, 784, false);
    write("train-labels-idx1-ubyte", &[0x801, digits], digits, 1, true);
    for batch in 1..=5 {
        write(&format!("data_batch_{batch}.bin"), &[], BACKGROUNDS / 5 * scale, 3073, true);
    }
    fs::rename(partial, &folder).unwrap();
    folder
}

/// `inverse`, σ = 0.1, NCHW, batch 256 and two workers.
pub fn main_case(folder: &Path) -> LoaderBuilder {
    Loader::builder(Digits::open(folder, Split::Train).unwrap())
        .backgrounds(Backgrounds::open(folder, Split::Train).unwrap())
        .noise(Noise::gaussian(0.1))
        .batch_size(BATCH)
        .workers(WORKERS)
}

/// The least that any loader must do: gather a digit and a background, and copy them into a batch.
pub struct Floor {
    digits: memmap2::Mmap,
    backgrounds: Vec<memmap2::Mmap>,
}

impl Floor {
    pub fn open(folder: &Path) -> Self {
        #[expect(unsafe_code)]
        // SAFETY: `data` writes these files once, and nothing changes them afterwards.
        let map =
            |name: &str| unsafe { memmap2::Mmap::map(&File::open(folder.join(name)).unwrap()) }.unwrap();
        let backgrounds = (1..=5).map(|batch| map(&format!("data_batch_{batch}.bin"))).collect();
        Self { digits: map("train-images-idx3-ubyte"), backgrounds }
    }

    /// Copies an epoch's worth on two threads, and returns the number of samples.
    pub fn epoch(&self, epoch: u64) -> usize {
        let batches = DIGITS / BATCH / WORKERS;
        std::thread::scope(|scope| {
            for thread in 0..WORKERS as u64 {
                scope.spawn(move || self.copy(batches, epoch * WORKERS as u64 + thread));
            }
        });
        batches * WORKERS * BATCH
    }

    fn copy(&self, batches: usize, seed: u64) {
        let mut rng = ChaCha8Rng::seed_from_u64(seed);
        let mut batch = vec![0; BATCH * (784 + 3072)];
        for _ in 0..batches {
            for sample in batch.chunks_exact_mut(784 + 3072) {
                let (digit, background) =
                    (rng.next_u32() as usize % DIGITS, rng.next_u32() as usize % BACKGROUNDS);
                sample[..784].copy_from_slice(&self.digits[16 + digit * 784..][..784]);
                sample[784..]
                    .copy_from_slice(&self.backgrounds[background % 5][background / 5 * 3073 + 1..][..3072]);
            }
            black_box(&batch);
        }
    }
}

/// Each call takes some more batches through the public iterator, and returns the number of samples.
pub fn batches<T: mnist_overlay::Element>(settings: LoaderBuilder, count: usize) -> impl FnMut() -> usize {
    let loader = settings.build::<T>().unwrap();
    let mut batches = (0..).flat_map(move |epoch| loader.epoch(epoch));
    move || batches.by_ref().take(count).map(|batch| black_box(&batch).len()).sum()
}
