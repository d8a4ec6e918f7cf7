//! Mapped files that change while they are in use.

use std::fs::{self, File};
use std::io::{Seek, SeekFrom, Write};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::{Path, PathBuf};
use std::thread::sleep;
use std::time::{Duration, SystemTime};

use mnist_overlay::{Backgrounds, Digits, ErrorKind, Loader, LoaderBuilder};
use tempfile::TempDir;

use crate::common::files::*;
use crate::common::*;

/// `clean(40)` from files, and the paths of its digits and its backgrounds.
fn from_files() -> (TempDir, LoaderBuilder, [PathBuf; 2]) {
    let root = folder(&[]);
    let images = put(&root, "x.npy", npy("|u1", "40, 28, 28", &digit_pixels(40)));
    let labels = put(&root, "y.npy", npy("|u1", "40,", &label_bytes(40, 10)));
    let photos = put(&root, "photos.bin", cifar_binary(&[&label_bytes(30, 10)], &background_pixels(30)));
    // Some file systems' clocks tick only every few milliseconds.
    sleep(Duration::from_millis(15));
    let settings = Loader::builder(Digits::from_files(&images, labels).unwrap())
        .backgrounds(Backgrounds::from_files([&photos]).unwrap());
    (root, settings.batch_size(10).workers(0), [images, photos])
}

fn writable(path: &Path) -> File {
    File::options().write(true).open(path).unwrap()
}

fn overwrite_the_end(path: &Path) {
    let mut file = writable(path);
    file.seek(SeekFrom::End(-4)).and_then(|_| file.write_all(b"edit")).unwrap();
}

fn touch(path: &Path) {
    writable(path).set_modified(SystemTime::now() + Duration::from_secs(60)).unwrap();
}

/// Touches the files once their hashes are there, which only a touch can tell.
fn touched() -> (TempDir, LoaderBuilder, [PathBuf; 2]) {
    let attempt = |patience: u32| {
        let (root, settings, paths) = from_files();
        sleep(Duration::from_millis(1 << patience));
        paths.iter().for_each(|path| touch(path));
        settings.clone().build::<u8>().ok()?.epoch(0).try_next().ok().map(|_| (root, settings, paths))
    };
    (2..14).find_map(attempt).expect("a touched file goes on working")
}

#[test]
fn nothing_is_made_from_a_file_that_changed() {
    let changes: [fn(&Path); 4] = [
        overwrite_the_end,
        |path| writable(path).set_len(200).unwrap(),
        |path| {
            let modified = path.metadata().unwrap().modified().unwrap();
            overwrite_the_end(path);
            writable(path).set_modified(modified).unwrap();
        },
        |path| {
            fs::rename(path, path.with_extension("moved")).unwrap();
            overwrite_the_end(&path.with_extension("moved"));
        },
    ];
    for (change, start) in
        changes.into_iter().flat_map(|change| [(change, from_files as fn() -> _), (change, touched)])
    {
        for (which, workers) in [(0, 0), (1, 2)] {
            let (root, settings, paths) = start();
            let loader = settings.workers(workers).build::<u8>().unwrap();
            let batch = loader.batch(0, 0).unwrap();
            let checkpoint = clean(40).build::<u8>().unwrap().sample(0, 0).unwrap().checkpoint();
            change(&paths[which]);

            let name = paths[which].to_str().unwrap();
            let mut batches = loader.epoch(1);
            for _ in 0..2 {
                let error = batches.try_next().unwrap_err();
                assert_eq!((error.kind(), error.path()), (ErrorKind::Data, Some(&*paths[which])));
            }
            let panics: [&dyn Fn(); 4] = [
                &|| drop(loader.epoch(1).next()),
                &|| drop(loader.batch(1, 1)),
                &|| drop(loader.sample(1, 1)),
                &|| drop(batch.checkpoint()),
            ];
            for run in panics {
                let payload = catch_unwind(AssertUnwindSafe(run)).unwrap_err();
                assert!(payload.downcast_ref::<String>().unwrap().contains(name));
            }
            assert_refused(loader.resume(&checkpoint), &[name, "in use"]);
            assert_refused(loader.export(root.path().join("sets"), 0..1, |_| ()), &[name]);
        }
    }
}

/// Linux moves a file's times for such a write only if the page was saved since the last one.
#[cfg(target_os = "linux")]
#[test]
fn a_write_through_a_map_from_before_the_opening_is_noticed() {
    let root = tempfile::tempdir_in(env!("CARGO_TARGET_TMPDIR")).unwrap();
    let path = put(&root, "x.npy", npy("|u1", "3, 32, 32, 3", &background_pixels(3)));
    let file = File::options().read(true).write(true).open(&path).unwrap();
    #[expect(unsafe_code)]
    // SAFETY: Only this test has the file, and it reads the other map only between its writes.
    let mut map = unsafe { memmap2::MmapMut::map_mut(&file) }.unwrap();
    let mut write = || {
        // Some file systems' clocks tick only every few milliseconds.
        sleep(Duration::from_millis(15));
        map[1000] = map[1000].wrapping_add(1);
    };
    let modified = || file.metadata().unwrap().modified().unwrap();

    write();
    file.sync_data().unwrap();
    let before = modified();
    write();
    if modified() == before {
        return eprintln!("skipped: this file system, like tmpfs, never reports such a write");
    }

    // The page is unsaved at each opening. Nothing tells when the source's thread has saved it.
    let attempt = |patience: u32| {
        let backgrounds = Backgrounds::from_files([&path]).unwrap();
        sleep(Duration::from_millis(1 << patience));
        write();
        backgrounds.image(0).err()
    };
    let error = (2..13).find_map(attempt).expect("the write is noticed");
    assert_eq!((error.kind(), error.path()), (ErrorKind::Data, Some(&*path)));
}

#[test]
fn a_change_during_a_job_spoils_no_batch() {
    for workers in [0, 1] {
        let (_root, settings, [images, _]) = from_files();
        let settings =
            settings.workers(workers).digit_transform("edit", move |_, _| overwrite_the_end(&images));
        assert_refused(settings.build::<u8>().unwrap().epoch(0).try_next(), &["x.npy"]);
    }
}

#[test]
fn a_file_that_was_touched_renamed_deleted_or_replaced_goes_on_working() {
    let harmless: [fn(&Path); 3] = [
        |path| fs::rename(path, path.with_extension("moved")).unwrap(),
        |path| fs::remove_file(path).unwrap(),
        |path| fs::rename(put(path.parent().unwrap(), "new", "other data"), path).unwrap(),
    ];
    for (action, start) in
        harmless.into_iter().flat_map(|action| [(action, from_files as fn() -> _), (action, touched)])
    {
        let (_root, settings, paths) = start();
        paths.iter().for_each(|path| action(path));
        assert!(epoch(settings.clone().workers(2), 1) == epoch(clean(40), 1));
        let checkpoint =
            |settings: LoaderBuilder| settings.build::<u8>().unwrap().sample(0, 0).unwrap().checkpoint();
        assert_eq!(checkpoint(settings), checkpoint(clean(40)));
    }
}

#[test]
fn a_change_during_an_export_leaves_only_the_sets_from_before() {
    let (root, settings, [images, _]) = from_files();
    let sets = root.path().join("sets");
    let edit = |done| {
        if done == 60 {
            overwrite_the_end(&images)
        }
    };
    assert_refused(settings.build::<u8>().unwrap().export(&sets, 0..3, edit), &["x.npy", "in use"]);
    assert!(sets.join("000").exists() && !sets.join("001").exists());
}
