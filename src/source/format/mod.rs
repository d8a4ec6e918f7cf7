//! One file's bytes to images, labels or names. Errors here get their path from the caller.

mod archive;
mod array;
pub(super) mod cifar;
mod class_names;
mod file;
mod gzip;
mod header;
mod link;
mod pickle;
mod pickle_shape;
mod sniff;
mod watch;

pub use archive::{npz_members, tar_members};
pub use array::Array;
pub(crate) use cifar::{Cifar, CifarBatch};
pub use class_names::{cifar_names, emnist_names};
pub use file::Blob;
pub use gzip::{array_start, gunzip};
pub use header::Header;
pub use link::{RESTORE_TARGET, metadata};
pub use watch::MappedFile;
