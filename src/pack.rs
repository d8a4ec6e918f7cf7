//! Turns any source into `.npy` files that map, without holding it in memory.

use std::fs::{self, File};
use std::path::{Path, PathBuf};

use crate::error::{At, Result, ensure};
use crate::export::{npy_header, refusal};
use crate::image::Form;
use crate::source::{
    Backgrounds, Data, Digits, Job, Kind, MAX_SIDE, PACKED_FILES, Reading, Room, Split, metadata, owned,
    typed,
};
use crate::staging::{Staging, sync};

macro_rules! pack_method {
    ($source:ident) => {
        impl $source {
            /// Writes what [`from_paths_with`](Self::from_paths_with) would open into the folder `out`, as
            /// [files that map](crate::guide::formats#packing), and returns the number of images. There is no limit
            /// on their size. With a `size` of `[height, width]`, each image is resized to cover that, and its
            /// middle is kept.
            ///
            /// # Errors
            ///
            /// As for opening, and if `out` has such files already, or the images differ in size and none is given.
            pub fn pack(
                paths: impl IntoIterator<Item = impl AsRef<Path>>,
                name: Option<&str>,
                split: Option<Split>,
                reading: &Reading,
                size: Option<[usize; 2]>,
                out: impl AsRef<Path>,
            ) -> Result<usize> {
                pack(&owned(paths), name, Job::new(Kind::$source, split, reading), size, out.as_ref())
            }
        }
    };
}

pack_method!(Digits);
pack_method!(Backgrounds);

fn pack(
    paths: &[PathBuf],
    name: Option<&str>,
    job: Job,
    size: Option<[usize; 2]>,
    out: &Path,
) -> Result<usize> {
    let sides = 1..=MAX_SIDE as usize;
    ensure!(
        size.iter().flatten().all(|side| sides.contains(side)),
        Settings,
        "size must have sides from 1 to {MAX_SIDE}"
    );
    // A mistyped path shouldn't leave a new folder behind.
    paths.iter().try_for_each(|path| metadata(path).map(drop).at(path))?;
    let staging = claim(out)?;
    // Whatever must be unpacked or converted first goes to the disk too.
    let room = Room::Disk(staging.path(""), 0.into());
    let job = Job { room: &room, ..job };
    let data = typed(paths, name, job)?;

    let [images, labels, classes] = PACKED_FILES;
    let mut output = room.output_to(&staging.path(images))?;
    data.write(job, size, |form| header(data.len(), form), &mut output)?;
    drop(output.finish()?);
    File::options().append(true).open(staging.path(images)).and_then(|file| sync(&file)).at(out)?;

    // The images come last, so a folder that has them is whole.
    let small = [(labels, label_file(&data)), (classes, class_file(&data))];
    let mut is_new = true;
    for (name, bytes) in small.iter().filter_map(|(name, bytes)| Some((name, bytes.as_ref()?))) {
        is_new = is_new && staging.add(name, bytes)?;
    }
    ensure!(
        is_new && staging.publish(images)?,
        Export,
        "another run has packed into {}; name a new folder",
        out.display()
    );
    Ok(data.len())
}

fn claim(out: &Path) -> Result<Staging> {
    let staging = Staging::try_lock(out)?;
    if let Some(name) = PACKED_FILES.into_iter().find(|name| fs::symlink_metadata(out.join(name)).is_ok()) {
        return Err(refusal(out, format!("this has {name} already; name a new folder, or delete it")));
    }
    staging.ok_or_else(|| refusal(out, "another run is writing here; wait for it, or name another folder"))
}

fn header(len: usize, form: Form) -> Vec<u8> {
    let shape = [len, form.height, form.width, 3];
    npy_header("|u1", &shape[..if form.channels() == 1 { 3 } else { 4 }])
}

fn label_file(data: &Data) -> Option<Vec<u8>> {
    let labels = data.labels.as_ref()?;
    let values = labels.iter().flat_map(|label| label.to_le_bytes());
    Some(npy_header("<u4", &[labels.len()]).into_iter().chain(values).collect())
}

fn class_file(data: &Data) -> Option<Vec<u8>> {
    serde_json::to_vec(&data.class_names).ok().filter(|_| !data.class_names.is_empty())
}
