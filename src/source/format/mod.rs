//! One file's bytes to arrays, batches or names. Errors here get their path from the caller.

mod archive;
mod array;
pub(super) mod cifar;
mod class_names;
mod file;
mod gzip;
mod header;
mod link;
mod numbers;
mod pickle;
mod pickle_machine;
mod room;
pub mod rows;
mod sniff;
mod watch;

pub use archive::{Npz, tar_members};
pub use array::Array;
pub(crate) use cifar::{Cifar, CifarBatch};
pub use class_names::{cifar_names, emnist_names, packed_names};
pub use file::Blob;
pub use gzip::{array_start, content, damaged, gunzip, head, is_gzip};
pub use header::Header;
pub use link::{RESTORE_TARGET, metadata};
pub use numbers::{Item, Misfit, Scale, label};
pub use pickle::Pickle;
pub use room::{Output, PIECE, Room};
pub use sniff::{explain, is_pickle, unread_by_ending};
pub use watch::MappedFile;
