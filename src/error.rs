//! The crate's one error type.

use std::fmt::{self, Display};
use std::panic::AssertUnwindSafe;
use std::path::{Path, PathBuf};
use std::sync::Arc;

/// A result whose error is this crate's [`Error`].
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// What went wrong, where, and what to do about it.
///
/// `Debug` prints the same sentence as `Display`, so `?` in `main` reads well. If the system or
/// another library reported the fault, [`source`](std::error::Error::source) has that error.
#[derive(Clone)]
pub struct Error {
    kind: ErrorKind,
    path: Option<PathBuf>,
    message: String,
    cause: Option<Cause>,
}

/// Shared, so that an error can be cloned. It is only ever read, so a panic can't leave it half changed.
type Cause = Arc<AssertUnwindSafe<Box<dyn std::error::Error + Send + Sync>>>;

/// The broad cause of an [`Error`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ErrorKind {
    /// A setting is out of range, or doesn't fit the others or the data.
    Settings,
    /// A file or a dataset isn't there.
    NotFound,
    /// Data is damaged, ambiguous, past a limit, or in a form that isn't read.
    Data,
    /// The operating system refused a read or a write.
    Io,
    /// A checkpoint is damaged, or belongs to another stream.
    Checkpoint,
    /// An export's folder is in use, or holds something else.
    Export,
    /// No mirror delivered a file.
    Download,
}

impl Error {
    /// The broad cause.
    pub fn kind(&self) -> ErrorKind {
        self.kind
    }

    /// The file or folder at fault, if there is one.
    pub fn path(&self) -> Option<&Path> {
        self.path.as_deref()
    }

    pub(crate) fn new(kind: ErrorKind, message: impl Display) -> Self {
        Self { kind, path: None, message: message.to_string(), cause: None }
    }

    /// Keeps the error that led to this one, for `source`.
    pub(crate) fn caused_by(self, cause: impl std::error::Error + Send + Sync + 'static) -> Self {
        Self { cause: Some(Arc::new(AssertUnwindSafe(Box::new(cause)))), ..self }
    }

    /// Keeps a path that is already there, since the innermost is the most exact.
    pub(crate) fn with_path(mut self, path: &Path) -> Self {
        self.path.get_or_insert_with(|| path.to_owned());
        self
    }

    pub(crate) fn settings(message: impl Display) -> Self {
        Self::new(ErrorKind::Settings, message)
    }

    pub(crate) fn data(message: impl Display) -> Self {
        Self::new(ErrorKind::Data, message)
    }
}

impl From<std::io::Error> for Error {
    fn from(error: std::io::Error) -> Self {
        let missing = error.kind() == std::io::ErrorKind::NotFound;
        Self::new(if missing { ErrorKind::NotFound } else { ErrorKind::Io }, &error).caused_by(error)
    }
}

impl Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(path) = &self.path {
            write!(f, "{}: ", path.display())?;
        }
        f.write_str(&self.message)
    }
}

impl fmt::Debug for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        Display::fmt(self, f)
    }
}

impl std::error::Error for Error {
    fn source(&self) -> Option<&(dyn std::error::Error + 'static)> {
        Some(&*self.cause.as_ref()?.0)
    }
}

/// Names the file in an error from code that saw only its bytes.
pub(crate) trait At<T> {
    fn at(self, path: &Path) -> Result<T>;
}

impl<T, E: Into<Error>> At<T> for Result<T, E> {
    fn at(self, path: &Path) -> Result<T> {
        self.map_err(|error| error.into().with_path(path))
    }
}

/// Returns an error of the given kind unless the condition holds.
macro_rules! ensure {
    ($condition:expr, $kind:ident, $($message:tt)+) => {
        let holds: bool = $condition;
        if !holds {
            return Err($crate::error::Error::new($crate::error::ErrorKind::$kind, format_args!($($message)+)));
        }
    };
}
pub(crate) use ensure;
