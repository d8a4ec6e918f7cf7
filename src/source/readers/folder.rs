//! A folder of PNG and JPEG files, or one such file.

use std::collections::BTreeSet;
use std::ffi::OsStr;
use std::fs;
use std::path::{MAIN_SEPARATOR, Path, PathBuf};
use std::rc::Rc;

use crate::error::{At, Error, ErrorKind, Result, ensure};
use crate::source::Job;
use crate::source::data::{Data, Pixels};
use crate::source::format::unread_by_ending;
use crate::source::names::{self, ending, is_hidden, is_picture, located, split_folders, walk};
use crate::source::pictures::{Album, Picture};

struct Folder {
    root: PathBuf,
    /// From the root, as there may be millions.
    files: Vec<Box<Path>>,
}

impl Album for Folder {
    fn len(&self) -> usize {
        self.files.len()
    }

    fn pictures(&self) -> Box<dyn Iterator<Item = Result<Picture>> + '_> {
        Box::new(self.files.iter().map(|file| Ok(Picture { path: self.root.join(file), cell: None })))
    }
}

pub fn read(path: &Path, _: Job) -> Result<Data> {
    let album = |root: &Path, files| Pixels::Encoded(Rc::new(Folder { root: root.to_owned(), files }));
    if !path.is_dir() {
        return Ok(Data::new(album(Path::new(""), vec![path.into()]), None));
    }
    let files = list(path)?;
    let is_split = names::is_split_name(&located(path)?);
    let parents: BTreeSet<_> = files.iter().filter_map(|file| file.parent()).collect();
    if let Some(split) = split_folders(&parents).first() {
        return Err(Error::data(format!(
            "this has splits, such as {split:?}, which are never joined; search it for one, or name that one's folder"
        )));
    }
    let (labels, class_names) = classes(path, &files, is_split)?.unzip();
    Ok(Data { class_names: class_names.unwrap_or_default(), ..Data::new(album(path, files), labels) })
}

/// In the order of their paths' bytes. No picture is left out silently.
fn list(root: &Path) -> Result<Vec<Box<Path>>> {
    let (mut files, mut unread) = (Vec::<Box<Path>>::new(), BTreeSet::new());
    let skipped = walk(root, |path| {
        if is_picture(path) {
            files.push(path.strip_prefix(root).unwrap_or(path).into());
        } else if let Some(advice) =
            unread_by_ending(&ending(path)).filter(|advice| advice.contains("picture"))
        {
            unread.insert((path.to_owned(), advice));
        }
        true
    })?;
    skipped.check_all_entered()?;
    if let Some((path, advice)) = unread.first() {
        return Err(Error::data(format!("this is {advice}"))).at(path);
    }
    ensure!(
        !files.is_empty(),
        NotFound,
        "there are no PNG or JPEG files here; name the files, or search the folder"
    );
    // Windows has another separator, which must sort as a slash does.
    fn bytes(path: &Path) -> impl Iterator<Item = u8> {
        let bytes = path.as_os_str().as_encoded_bytes().iter();
        bytes.map(|&byte| if char::from(byte) == MAIN_SEPARATOR { b'/' } else { byte })
    }
    files.sort_unstable_by(|a, b| bytes(a).cmp(bytes(b)));
    Ok(files)
}

/// The labels and the names of the classes, if every file lies in a class's folder. All splits number them alike.
fn classes(root: &Path, files: &[Box<Path>], is_split: bool) -> Result<Option<(Vec<u32>, Vec<String>)>> {
    fn class(file: &Path) -> Option<&OsStr> {
        file.parent()?.iter().next()
    }
    if files.iter().any(|file| class(file).is_none()) {
        return Ok(None);
    }
    let (mut names, root) = (BTreeSet::new(), located(root)?);
    let mut splits = root.parent().filter(|_| is_split).map(subfolders).transpose()?.unwrap_or_default();
    splits.retain(|folder| names::is_split_name(folder));
    for folder in splits.iter().chain([&root]) {
        names.extend(subfolders(folder)?.iter().filter_map(|folder| folder.file_name().map(OsStr::to_owned)));
    }
    let names = Vec::from_iter(names);
    let numbers: Option<Vec<u32>> = names.iter().map(|name| name.to_str()?.parse().ok()).collect();
    let label = |file: &Path| {
        let at = names.binary_search_by(|name| Some(&**name).cmp(&class(file))).ok()?;
        Some(numbers.as_ref().map_or(at as u32, |numbers| numbers[at]))
    };
    let labels = files.iter().map(|file| label(file)).collect::<Option<_>>();
    let labels = labels
        .ok_or_else(|| Error::new(ErrorKind::Io, "this changed while it was being read; open it again"))?;
    let names = names.iter().filter(|_| numbers.is_none()).map(|name| name.to_string_lossy().into_owned());
    Ok(Some((labels, names.collect())))
}

fn subfolders(folder: &Path) -> Result<Vec<PathBuf>> {
    let paths = fs::read_dir(folder).and_then(|entries| entries.map(|entry| Ok(entry?.path())).collect());
    let paths: Vec<_> = paths.at(folder)?;
    Ok(paths
        .into_iter()
        .filter(|path| !is_hidden(path) && path.is_dir() && !names::is_output(path))
        .collect())
}
