//! Long work that Ctrl-C can stop.
//!
//! Python sees a signal only when its own thread asks. So the work gets another thread, while the
//! caller's waits in short turns, without the GIL.

use std::panic::resume_unwind;
use std::sync::Arc;
use std::sync::mpsc::{self, RecvTimeoutError, SyncSender};
use std::thread;
use std::time::Duration;

use pyo3::call::PyCallArgs;
use pyo3::prelude::*;

use crate::error::Result;

/// The longest wait between two looks at the signals.
pub const TURN: Duration = Duration::from_millis(20);

type Call = Box<dyn FnOnce(Python) -> PyResult<()> + Send>;

/// The work's way back to the thread that waits for it.
pub struct Caller(SyncSender<Call>);

impl Caller {
    /// Has the waiting thread call `function`. Once that thread has left, a call ends the work instead,
    /// by unwinding, which removes its unfinished files.
    pub fn callback<A>(&self, function: Option<Py<PyAny>>) -> impl Fn(A) + Send + Sync + use<A>
    where
        A: for<'py> PyCallArgs<'py> + Send + 'static,
    {
        let (function, calls) = (function.map(Arc::new), self.0.clone());
        move |arguments| {
            let function = function.clone();
            let call = move |py: Python| function.map_or(Ok(()), |it| it.call1(py, arguments).map(drop));
            if calls.send(Box::new(call)).is_err() {
                resume_unwind(Box::new("the caller has left"));
            }
        }
    }
}

/// Returns what `work` does, or the exception of a signal or a callback. Work that is left behind goes
/// on until its next callback, or its end. Its result must not hold a callback, as the wait ends with them.
pub fn interruptibly<T: Send + 'static>(
    py: Python,
    work: impl FnOnce(&Caller) -> mnist_overlay::Result<T> + Send + 'static,
) -> Result<T> {
    // The bound keeps the work from running far ahead of a callback that will raise.
    let (sender, mut calls) = mpsc::sync_channel(16);
    let worker = thread::Builder::new().spawn(move || work(&Caller(sender))).map_err(PyErr::from)?;
    loop {
        let calls = &mut calls;
        match py.detach(move || calls.recv_timeout(TURN)) {
            Ok(call) => call(py)?,
            Err(RecvTimeoutError::Timeout) => {}
            Err(RecvTimeoutError::Disconnected) => break,
        }
        py.check_signals()?;
    }
    Ok(worker.join().unwrap_or_else(|panic| resume_unwind(panic))?)
}
