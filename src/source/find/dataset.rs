//! A dataset's forms, and the files that one split has in each.
//!
//! A *form* is one archive, or the files of one format in one folder. A split never joins two.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use crate::error::{At, Error, ErrorKind, Result};
use crate::source::format::Cifar;
use crate::source::names::{
    Format, KnownFile, SPLITS, file_name, is_published_archive_of, numbers_in, relative, shard_count,
};
use crate::source::{Job, Kind, Split};

/// All files of one dataset, in whichever forms.
#[derive(Clone)]
pub struct Found {
    pub name: String,
    pub(super) files: Vec<KnownFile>,
    /// Where the search began.
    pub(super) root: PathBuf,
}

/// The files of one split in one form.
pub struct Files {
    /// The name that picks this form.
    pub name: String,
    pub format: Format,
    pub cifar: Option<Cifar>,
    pub paths: Vec<PathBuf>,
    has_both_splits: bool,
}

impl Files {
    /// With what the names add to it.
    pub fn job<'a>(&self, job: Job<'a>) -> Job<'a> {
        Job { must_name_split: self.has_both_splits, cifar: self.cifar, ..job }
    }

    /// Whether this is a published archive, and `other` lies in the folder that it unpacks to.
    pub fn unpacks_to(&self, other: &Self) -> bool {
        self.format == Format::Tar && is_published_archive_of(&self.paths[0], &other.paths[0])
    }
}

fn is_packed(path: &Path) -> bool {
    path.extension().is_some_and(|ending| ending == "gz" || ending == "tgz")
}

/// Whether there are files, and as many as their names say.
fn is_whole(shards: &[PathBuf]) -> bool {
    !shards.is_empty()
        && shards.iter().all(|path| shard_count(path).is_none_or(|count| count == shards.len()))
}

/// Shards have numbers of their own. Other files of one split, such as `test.csv` and `test.tsv`, may be copies.
fn check_numbered_apart(shards: &[PathBuf]) -> Result<()> {
    let mut seen = BTreeMap::new();
    for path in shards.iter().filter(|path| !path.is_dir()) {
        let (numbers, _) = numbers_in(&file_name(path));
        if let Some(other) = seen.insert(numbers, path) {
            let message = format!(
                "{} has this split too, and their names don't number them as shards; name the one that you want, or \
                 add -00, -01 and so on to their names to join them",
                other.display()
            );
            return Err(Error::data(message)).at(path);
        }
    }
    Ok(())
}

impl Found {
    /// `None` unless its files have published names.
    pub fn kind(&self) -> Option<Kind> {
        self.files[0].kind
    }

    /// Whether the user named this very dataset, and not just a folder that has it somewhere.
    pub(super) fn is_at_root(&self) -> bool {
        self.files.iter().any(|file| file.path == self.root || file.home() == self.root)
    }

    pub(super) fn has_images(&self) -> bool {
        self.files.iter().any(|file| file.cifar.is_some() || file.slot == 0)
    }

    fn of_split(&self, split: Split) -> impl Iterator<Item = &KnownFile> {
        self.files.iter().filter(move |file| file.split.is_none_or(|own| own == split))
    }

    pub fn has(&self, split: Split) -> bool {
        self.of_split(split).next().is_some()
    }

    /// Each form as a dataset of its own, with a name such as `mnist:MNIST/raw`.
    pub(super) fn forms(&self) -> Vec<Self> {
        let mut groups = BTreeMap::<_, Vec<_>>::new();
        for file in &self.files {
            groups.entry((file.format, file.home())).or_default().push(file.clone());
        }
        let form = |(&(format, home), files): (&(Format, &Path), &Vec<KnownFile>)| {
            let beside_binary =
                format == Format::CifarPickle && groups.contains_key(&(Format::CifarBinary, home));
            let ending = if beside_binary { ":pickled" } else { "" };
            let name = format!("{}:{}{ending}", self.name, relative(home, &self.root));
            Self { name, files: files.clone(), root: self.root.clone() }
        };
        groups.iter().map(form).collect()
    }

    /// The forms that have the whole split, best first. The error names what the best form lacks.
    pub fn complete_forms(&self, split: Split) -> Result<Vec<Files>> {
        let forms = self.forms();
        if self.kind().is_none() {
            forms.iter().try_for_each(|form| check_numbered_apart(&form.shards(split)))?;
        }
        let mut complete: Vec<_> = forms.iter().filter_map(|form| form.whole_split(split)).collect();
        complete.sort_by_key(|files| is_packed(&files.paths[0]));
        if complete.is_empty() {
            return Err(self.lacks(split, forms.iter().find(|form| form.has(split)).unwrap_or(&forms[0])));
        }
        Ok(complete)
    }

    /// Each group of IDX files that should hold the same: one form's copies of a file, packed or
    /// spelled otherwise, with any namesakes that lie in other folders without their partner.
    pub fn copies(&self) -> Vec<Vec<PathBuf>> {
        let mut forms = self.forms();
        forms.retain(|form| form.files[0].format == Format::Idx);
        let mut groups = Vec::new();
        for (split, slot) in SPLITS.into_iter().flat_map(|split| [(split, 0), (split, 1)]) {
            let (whole, partial): (Vec<_>, Vec<_>) =
                forms.iter().partition(|form| form.whole_split(split).is_some());
            let strays: Vec<_> = partial.iter().flat_map(|form| form.in_slot(split, slot)).collect();
            groups.extend(whole.iter().map(|form| [form.in_slot(split, slot), strays.clone()].concat()));
            groups.push(strays);
        }
        groups.retain(|group| group.len() > 1);
        groups
    }

    /// Those that map come first.
    fn in_slot(&self, split: Split, slot: usize) -> Vec<PathBuf> {
        let mut paths: Vec<_> =
            self.of_split(split).filter(|it| it.slot == slot).map(|it| &it.path).collect();
        paths.sort_by_key(|&path| (is_packed(path), path));
        paths.into_iter().cloned().collect()
    }

    /// The split's files, unless one is missing. `self` must be one of `forms`.
    fn whole_split(&self, split: Split) -> Option<Files> {
        let file = &self.files[0];
        let best = |slot| self.in_slot(split, slot).into_iter().next();
        let paths = match file.kind {
            Some(_) => (0..file.needed_for(split).len()).map(best).collect::<Option<_>>()?,
            None => [Some(self.shards(split)).filter(|it| is_whole(it))?, Vec::from_iter(best(1))].concat(),
        };
        let has_both_splits = file.split.is_none();
        Some(Files {
            name: self.name.clone(),
            format: file.format,
            cifar: file.cifar,
            paths,
            has_both_splits,
        })
    }

    /// All files of images, without packed copies of others.
    fn shards(&self, split: Split) -> Vec<PathBuf> {
        let mut paths = self.in_slot(split, 0);
        let names: BTreeSet<_> = paths.iter().map(|path| file_name(path)).collect();
        paths.retain(|path| !is_packed(path) || !names.contains(&file_name(&path.with_extension(""))));
        // So that `part-2` comes before `part-10`.
        paths.sort_by_key(|path| path.as_os_str().len());
        paths
    }

    fn lacks(&self, split: Split, form: &Self) -> Error {
        let needed = form.files[0].needed_for(split).into_iter().enumerate();
        let mut missing: Vec<_> =
            needed.filter(|&(slot, _)| form.in_slot(split, slot).is_empty()).map(|(_, name)| name).collect();
        if let Some(count) = form.shards(split).iter().find_map(|path| shard_count(path)) {
            missing.push(format!(
                "one whole set of {count} shards, as it has {} files",
                form.shards(split).len()
            ));
        }
        let message = format!(
            "the {split} split of {} lacks {}; put what is missing in this folder and open the folder, or name \
             the files that you have",
            self.name,
            missing.join(", ")
        );
        let folder = Some(form.files[0].home()).filter(|folder| *folder != Path::new(""));
        Error::new(ErrorKind::NotFound, message).with_path(folder.unwrap_or(Path::new(".")))
    }
}
