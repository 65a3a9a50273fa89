//! `shoalcrypt._native`: bindings, and nothing else. Its types are in `_native.pyi`.

mod caller;
mod cluster;
mod command;
mod errors;
mod files;
mod job;
mod keys;
mod legacy;
mod plan;
mod reader;
mod request;
mod stamp;
mod watch;
mod worker;

#[pyo3::pymodule]
mod _native {
    #[pymodule_export]
    use crate::command::{launched_ranks, main};
    #[pymodule_export]
    use crate::job::{inspect, keygen, run};
    #[pymodule_export]
    use crate::plan::Plan;
    #[pymodule_export]
    use crate::reader::Reader;
    #[pymodule_export]
    use crate::request::{formats, suites};
    #[pymodule_export]
    use crate::watch::Watch;
    #[pymodule_export]
    use crate::worker::{Cancel, Worker, WorkerKey, usable_cpus};

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");
}
