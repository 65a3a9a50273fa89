//! Lets a job's threads run Python code on the thread that started the job.
//!
//! Only that thread sees Ctrl-C, and neither file objects nor MPI need be safe to use from others.

use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::thread;
use std::time::Duration;

use pyo3::prelude::*;
use shoal::{Cancel, Error, ErrorKind};

use crate::errors;

const SIGNAL_INTERVAL: Duration = Duration::from_millis(50);

/// How long a cancelled job is waited for. One that is stuck in a system call is left to end by
/// itself: it can no longer commit.
const GRACE: Duration = Duration::from_millis(250);

type Request = Box<dyn FnOnce(Python<'_>) -> PyResult<()> + Send>;

#[derive(Clone)]
pub(crate) enum Caller {
    /// The job runs on the calling thread itself, as in the command line.
    Here,
    Waiting(Sender<Request>),
}

impl Caller {
    /// Runs `code` and waits for its value. An exception in it ends the job.
    pub(crate) fn call<T: Send + 'static>(
        &self,
        code: impl FnOnce(Python<'_>) -> PyResult<T> + Send + 'static,
    ) -> shoal::Result<T> {
        let Caller::Waiting(requests) = self else {
            return Python::attach(|py| code(py).map_err(|error| errors::from_python(py, &error)));
        };
        let (reply, value) = mpsc::channel();
        let _ = requests.send(Box::new(move |py| {
            let value = code(py)?;
            // Ctrl-C may be why a read found the end of its pipe.
            py.check_signals()?;
            let _ = reply.send(value);
            Ok(())
        }));
        value.recv().map_err(|_| Error::new(ErrorKind::Cancelled, "the caller has left"))
    }
}

/// Runs `job` on a new thread, while this one serves its calls and otherwise leaves the GIL free.
pub(crate) fn serve<T: Send + 'static>(
    py: Python<'_>,
    job: impl FnOnce(Caller, Cancel) -> shoal::Result<T> + Send + 'static,
) -> PyResult<T> {
    let cancel = Cancel::new();
    let (requests, inbox) = mpsc::channel();
    let (reply, outcome) = mpsc::channel();
    let job_cancel = cancel.clone();
    thread::Builder::new()
        .spawn(move || reply.send(job(Caller::Waiting(requests), job_cancel)).ok())?;

    py.detach(move || {
        if let Err(exception) = serve_until_done(inbox) {
            cancel.cancel();
            let _ = outcome.recv_timeout(GRACE);
            return Err(exception);
        }
        outcome.recv().expect("the job's thread panicked").map_err(errors::to_python)
    })
}

fn serve_until_done(inbox: Receiver<Request>) -> PyResult<()> {
    loop {
        match inbox.recv_timeout(SIGNAL_INTERVAL) {
            Ok(request) => Python::attach(request)?,
            Err(RecvTimeoutError::Timeout) => Python::attach(|py| py.check_signals())?,
            Err(RecvTimeoutError::Disconnected) => return Ok(()),
        }
    }
}
