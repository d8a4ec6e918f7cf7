//! Sorts the files that a search found into datasets, and gives each a name of its own.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use super::dataset::Found;
use crate::source::names::{KnownFile, dataset_in, file_name, well_known};
use crate::source::readers::Reader;

/// `real_root` is `root` with the folders above it, which may name a dataset.
pub fn into_datasets(files: Vec<KnownFile>, root: &Path, real_root: &Path) -> Vec<Found> {
    // Published files of one name are one dataset in several forms. Of others, each format is a dataset.
    let mut groups = BTreeMap::<(Option<&str>, String, PathBuf), Vec<KnownFile>>::new();
    for file in files {
        let path = real_root.join(file.path.strip_prefix(root).unwrap_or(&file.path));
        let real = KnownFile { path, ..file.clone() };
        let (format, folder, own_name) = match (file.kind, file.split) {
            (Some(_), _) => (None, real.path.parent(), None),
            (_, None) => (Some(Reader::of(file.format).name), real.path.parent(), None),
            _ => (Some(Reader::of(file.format).name), Some(real.home()), hub_name(&real.path)),
        };
        let (name, place) = dataset_in(folder.unwrap_or(&real.path), file.dataset.clone().or(own_name));
        groups.entry((format, name, place.to_owned())).or_default().push(file);
    }
    let mut namesakes = BTreeMap::<(Option<&str>, String), usize>::new();
    groups.keys().for_each(|(format, name, _)| *namesakes.entry((*format, name.clone())).or_default() += 1);
    let dataset = |((format, name, place), files): ((Option<&str>, String, PathBuf), _)| {
        let in_other_format = namesakes.keys().any(|(other, namesake)| *other != format && *namesake == name);
        let ending =
            format.filter(|_| in_other_format).map(|it| format!(":{}", it.to_lowercase().replace(' ', "-")));
        let place = place.strip_prefix(real_root).unwrap_or(Path::new(".."));
        let name = if namesakes[&(format, name.clone())] > 1 {
            place.join(name).display().to_string()
        } else {
            name
        };
        Found { name: name + &ending.unwrap_or_default(), files, root: root.to_owned() }
    };
    groups.into_iter().map(dataset).collect()
}

/// Hugging Face's cache keeps a dataset below a folder such as `datasets--ylecun--mnist`.
fn hub_name(path: &Path) -> Option<String> {
    let folder = path.ancestors().map(file_name).find(|name| name.starts_with("datasets--"))?;
    let name = folder.rsplit("--").next()?;
    Some(well_known(name).unwrap_or(name).into())
}
