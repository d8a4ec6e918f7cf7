//! How a command fails, and the exit code for each way.

use std::io::{self, Write};

use mnist_overlay::{Error, ErrorKind};

pub type Result<T = ()> = std::result::Result<T, Failure>;

pub enum Failure {
    /// The command line is wrong.
    Usage(String),
    /// The command was right, but couldn't be carried out.
    Other(String),
    /// Nobody reads the output any more.
    ClosedPipe,
}

impl Failure {
    pub fn report(self) -> u8 {
        let (message, code) = match self {
            Self::Usage(message) => (message, 2),
            Self::Other(message) => (message, 1),
            Self::ClosedPipe => return 0,
        };
        // There is nowhere to say that standard error is closed too.
        let _ = writeln!(io::stderr(), "error: {message}");
        code
    }
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        if error.kind() == ErrorKind::Settings {
            Self::Usage(error.to_string())
        } else {
            Self::Other(error.to_string())
        }
    }
}

/// The commands' only direct I/O is to standard output.
impl From<io::Error> for Failure {
    fn from(error: io::Error) -> Self {
        match error.kind() {
            io::ErrorKind::BrokenPipe => Self::ClosedPipe,
            _ => Self::Other(format!("can't write to standard output: {error}")),
        }
    }
}
