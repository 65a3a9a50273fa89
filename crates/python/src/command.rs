//! The command line, with the package's MPI executor plugged in.

use std::ffi::OsString;

use pyo3::prelude::*;
use shoal::{Error, ErrorKind, Threads};
use shoal_cli::{Leader, Mpi, Role};

use crate::caller::Caller;
use crate::cluster::PythonExecutor;
use crate::worker::Cancel;

#[pyfunction]
pub(crate) fn main(py: Python<'_>, argv: Vec<OsString>) -> u8 {
    py.detach(|| shoal_cli::main(&argv, Some(&Mpi4py)))
}

#[pyfunction]
pub(crate) fn launched_ranks() -> Option<usize> {
    shoal_cli::launched_ranks()
}

struct Mpi4py;

#[derive(FromPyObject)]
enum Joined {
    ExitCode(u8),
    Leader(Py<PyAny>),
}

impl Mpi for Mpi4py {
    fn join(&self, threads: Option<Threads>, cancel: &shoal::Cancel) -> shoal::Result<Role> {
        let arguments = (threads.map(Threads::count), Cancel(cancel.clone()));
        let joined = Caller::Here.call(|py| {
            py.import("shoalcrypt.cluster.mpi")?.call_method1("join_command", arguments)?.extract()
        })?;
        Ok(match joined {
            Joined::ExitCode(code) => Role::Finished(code),
            Joined::Leader(object) => {
                Role::Leader(Box::new(PythonExecutor::new(object, Caller::Here)?))
            }
        })
    }
}

impl Leader for PythonExecutor {
    fn ranks(&self) -> shoal::Result<serde_json::Value> {
        let text: String = self.call(|leader| {
            let ranks = leader.call_method0("ranks")?;
            leader.py().import("json")?.call_method1("dumps", (ranks,))?.extract()
        })?;
        serde_json::from_str(&text)
            .map_err(|error| Error::new(ErrorKind::Executor, error.to_string()))
    }

    fn dismiss(&self, code: u8) -> shoal::Result<()> {
        self.call(move |leader| leader.call_method1("dismiss", (code,)).map(drop))
    }
}
