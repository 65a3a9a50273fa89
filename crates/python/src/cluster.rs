//! An executor that is written in Python: `shoalcrypt.cluster.Executor`.

use std::sync::Arc;

use pyo3::prelude::*;
use shoal::{Error, ErrorKind, Executor, Plan, Threads};

use crate::caller::Caller;
use crate::errors::{from_python, is_ours};
use crate::plan::lend;

/// What happened, to which unit, on which worker.
type UnitEvent = (String, u64, usize);

pub(crate) struct PythonExecutor {
    object: Arc<Py<PyAny>>,
    caller: Caller,
    units_wanted: usize,
    describes_plan: bool,
    local_threads: Threads,
}

impl PythonExecutor {
    pub(crate) fn new(object: Py<PyAny>, caller: Caller) -> shoal::Result<PythonExecutor> {
        let (object, local_threads) = (Arc::new(object), Threads::default());
        let executor =
            PythonExecutor { object, caller, units_wanted: 1, describes_plan: true, local_threads };
        let (units_wanted, describes_plan, threads) = executor.call(|object| {
            let ask = |name| object.call_method0(name);
            let threads: Option<usize> = ask("local_threads")?.extract()?;
            Ok((ask("units_wanted")?.extract()?, ask("describes_plan")?.extract()?, threads))
        })?;
        let local_threads = threads.map_or(Ok(local_threads), Threads::new)?;
        Ok(PythonExecutor { units_wanted, describes_plan, local_threads, ..executor })
    }

    pub(crate) fn call<T: Send + 'static>(
        &self,
        code: impl FnOnce(&Bound<'_, PyAny>) -> PyResult<T> + Send + 'static,
    ) -> shoal::Result<T> {
        let object = Arc::clone(&self.object);
        // Shoal's own errors fail only the file, so that the rest of a directory goes on.
        self.caller.call(move |py| match code(object.bind(py)) {
            Err(exception) if is_ours(py, &exception) => Ok(Err(from_python(py, &exception))),
            outcome => outcome.map(Ok),
        })?
    }
}

impl Executor for PythonExecutor {
    fn units_wanted(&self) -> usize {
        self.units_wanted
    }

    fn describes_plan(&self) -> bool {
        self.describes_plan
    }

    fn local_threads(&self) -> Threads {
        self.local_threads
    }

    fn execute(&self, plan: &Plan<'_>) -> shoal::Result<()> {
        lend(plan, |lent| {
            self.call(|object| object.call_method1("start", (lent,)).map(drop))?;
            self.follow(plan)
        })
    }
}

impl PythonExecutor {
    fn follow(&self, plan: &Plan<'_>) -> shoal::Result<()> {
        let poll =
            || self.call(|object| object.call_method0("poll")?.extract::<Option<Vec<UnitEvent>>>());
        while let Some(events) = poll()? {
            for (what, unit, worker) in events {
                match what.as_str() {
                    "started" => plan.unit_started(unit, worker),
                    "writing" => plan.unit_writing(unit, worker),
                    "finished" => plan.unit_finished(unit, worker),
                    _ => plan.unit_failed(unit, worker),
                }
            }
            if plan.cancel().is_cancelled() {
                return Err(Error::new(ErrorKind::Cancelled, "cancelled"));
            }
        }
        Ok(())
    }
}
