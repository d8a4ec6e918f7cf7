//! The library's errors as Python's own exceptions.

use mnist_overlay::{Error, ErrorKind};
use pyo3::PyErr;
use pyo3::exceptions::{PyConnectionError, PyFileNotFoundError, PyOSError, PyValueError};

pub type Result<T> = std::result::Result<T, Exception>;

/// Lets `?` take the errors of both sides.
pub struct Exception(PyErr);

impl From<Error> for Exception {
    fn from(error: Error) -> Self {
        let message = error.to_string();
        Self(match error.kind() {
            ErrorKind::NotFound => PyFileNotFoundError::new_err(message),
            ErrorKind::Download => PyConnectionError::new_err(message),
            ErrorKind::Io | ErrorKind::Export => PyOSError::new_err(message),
            _ => PyValueError::new_err(message),
        })
    }
}

impl From<PyErr> for Exception {
    fn from(error: PyErr) -> Self {
        Self(error)
    }
}

impl From<Exception> for PyErr {
    fn from(exception: Exception) -> Self {
        exception.0
    }
}
