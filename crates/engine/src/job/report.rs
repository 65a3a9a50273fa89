//! What a job did.

use std::time::Duration;

use crate::Loss;
use crate::legacy::Match;

/// What a job did. Where it read one format and wrote another, this describes the output.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Report {
    /// The name of the [`Format`](crate::Format). For several files it may be `mixed`, and for none
    /// `none`; so may the cipher and the kernel.
    pub format: &'static str,
    /// The name of the suite, or of the format's cipher.
    pub cipher: &'static str,
    /// The kernel that this process uses for it: `portable`, `avx2`, `avx512`, or `aws-lc` or
    /// `rustcrypto` where that library chooses.
    pub kernel: &'static str,
    /// Plaintext bytes.
    pub bytes: u64,
    /// Whether each format in the job authenticates the data, and none of it was salvaged.
    pub authenticated: bool,
    /// From the first unit started to the last unit written.
    pub data_time: Duration,
    /// The whole job, with its keys and its commit.
    pub total_time: Duration,
    /// The workers that finished a unit.
    pub workers: usize,
    /// The work units.
    pub units: u64,
    /// The files, if the input is a folder or reports have been added up.
    pub files: Option<u64>,
    /// The links and special files that were passed over in a folder.
    pub skipped: u64,
    /// The legacy files about which there was a [doubt](crate::Notice::Doubt).
    pub doubtful: u64,
    /// What a job that [salvages](crate::Job::salvage) could not read, if anything.
    pub loss: Option<Loss>,
    /// The settings of one `openssl enc` file, if a search found them.
    pub matched: Option<Match>,
}

impl Report {
    pub(crate) const NO_FILES: Report = Report {
        format: "none",
        cipher: "none",
        kernel: "none",
        bytes: 0,
        authenticated: true,
        data_time: Duration::ZERO,
        total_time: Duration::ZERO,
        workers: 0,
        units: 0,
        files: Some(0),
        skipped: 0,
        doubtful: 0,
        loss: None,
        matched: None,
    };

    /// Counts in the files of a job that ran after this one. Its loss and match are not taken over.
    #[doc(hidden)]
    pub fn add(&mut self, other: &Report) {
        let [our_files, their_files] = [self.files, other.files].map(|files| files.unwrap_or(1));
        let common = |ours, theirs| match (our_files > 0, their_files > 0) {
            (false, _) => theirs,
            (true, true) if ours != theirs => "mixed",
            _ => ours,
        };
        self.format = common(self.format, other.format);
        self.cipher = common(self.cipher, other.cipher);
        self.kernel = common(self.kernel, other.kernel);
        self.bytes += other.bytes;
        self.authenticated &= other.authenticated;
        self.data_time += other.data_time;
        self.total_time += other.total_time;
        self.workers = self.workers.max(other.workers);
        self.units += other.units;
        self.skipped += other.skipped;
        self.doubtful += other.doubtful;
        self.files = Some(our_files + their_files);
    }
}
