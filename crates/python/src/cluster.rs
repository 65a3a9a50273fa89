//! An executor that is written in Python: `shoalcrypt.cluster.Executor`.

use std::sync::Arc;

use pyo3::prelude::*;
use shoal::{Error, ErrorKind, Executor, Plan};

use crate::caller::Caller;

/// What happened, to which unit, on which worker.
type UnitEvent = (String, u64, usize);

pub(crate) struct PythonExecutor {
    object: Arc<Py<PyAny>>,
    caller: Caller,
    units_wanted: usize,
}

impl PythonExecutor {
    pub(crate) fn new(object: Py<PyAny>, caller: Caller) -> shoal::Result<PythonExecutor> {
        let mut executor = PythonExecutor { object: Arc::new(object), caller, units_wanted: 1 };
        executor.units_wanted =
            executor.call(|object| object.call_method0("units_wanted")?.extract())?;
        Ok(executor)
    }

    pub(crate) fn call<T: Send + 'static>(
        &self,
        code: impl FnOnce(&Bound<'_, PyAny>) -> PyResult<T> + Send + 'static,
    ) -> shoal::Result<T> {
        let object = Arc::clone(&self.object);
        self.caller.call(move |py| code(object.bind(py)))
    }
}

impl Executor for PythonExecutor {
    fn units_wanted(&self) -> usize {
        self.units_wanted
    }

    fn execute(&self, plan: &Plan<'_>) -> shoal::Result<()> {
        let recipients: Vec<String> =
            self.call(|object| object.call_method0("recipients")?.extract())?;
        let descriptions = recipients.iter().map(|recipient| plan.describe(recipient));
        let arguments = (plan.units(), descriptions.collect::<shoal::Result<Vec<_>>>()?);
        self.call(|object| object.call_method1("start", arguments).map(drop))?;

        let poll =
            || self.call(|object| object.call_method0("poll")?.extract::<Option<Vec<UnitEvent>>>());
        while let Some(events) = poll()? {
            for (what, unit, worker) in events {
                match what.as_str() {
                    "started" => plan.unit_started(unit, worker),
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
