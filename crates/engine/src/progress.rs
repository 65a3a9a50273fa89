//! What a job tells those who watch it.

use crate::Error;

/// Something that happened in a job. Every executor reports the same events.
///
/// Units are numbered from 0 in the order of their bytes. They finish in any order, and an
/// executor may run one more than once. A folder has one `Planned`, with no sizes, and then each
/// of its files numbers its units afresh.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Event {
    /// The keys are settled and the output is open.
    #[non_exhaustive]
    Planned {
        /// Plaintext bytes in the job, unless the input is a stream.
        bytes: Option<u64>,
        /// Units in the job, unless the input is a stream.
        units: Option<u64>,
    },
    /// A worker began a unit.
    #[non_exhaustive]
    UnitStarted {
        /// The unit's number.
        unit: u64,
        /// The worker's number.
        worker: usize,
    },
    /// The output of a shipped unit has arrived, and is being written.
    #[non_exhaustive]
    UnitWriting {
        /// The unit's number.
        unit: u64,
        /// The worker's number.
        worker: usize,
    },
    /// A unit's output has been written.
    #[non_exhaustive]
    UnitFinished {
        /// The unit's number.
        unit: u64,
        /// The worker's number.
        worker: usize,
        /// The plaintext bytes that this adds to the job's total: none if the unit is a repeat.
        bytes: u64,
    },
    /// A unit failed, or was given up because the job is ending.
    #[non_exhaustive]
    UnitFailed {
        /// The unit's number.
        unit: u64,
        /// The worker's number.
        worker: usize,
    },
    /// Every unit has finished. The output is being synced and given its name.
    Committing,
}

/// Something that a user should be told of, and that does not end the job. Each is one line.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Notice {
    /// The result may not be what was expected.
    Warning(String),
    /// The output is probably not the data that was encrypted, and the format cannot tell.
    Doubt(String),
    /// A link or special file in a folder was passed over.
    Skipped(String),
    /// A search found the settings of an `openssl enc` file.
    Matched(String),
    /// A file in a folder failed. The job goes on, and fails at its end.
    Failed(Error),
}
