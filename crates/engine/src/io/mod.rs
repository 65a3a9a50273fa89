//! Every system call that touches a job's data.
//!
//! An [`Input`] becomes a [`Source`], and an [`Output`] a [`Sink`]. Each is either a file, which
//! any thread reads or writes at offsets, or a stream, which is used in order.

mod buffer;
mod file_system;
mod group;
mod input;
mod input_file;
mod mirror;
mod output;
mod output_file;
mod sink;
mod source;
mod staged;
mod stream;
mod terminal;
mod write_back;

use std::fs::Metadata;
use std::os::unix::fs::MetadataExt;

use crate::name::Name;
use crate::{Error, ErrorKind};

pub(crate) use buffer::Buffer;
pub(crate) use group::{Group, sync_folders};
pub use input::Input;
pub(crate) use input_file::{InputFile, Stamp};
pub(crate) use mirror::{Mirror, folds_case};
pub use output::Output;
pub(crate) use output_file::OutputFile;
pub(crate) use sink::{Content, Sink, Staging};
pub(crate) use source::Source;
pub(crate) use staged::StagedFile;
pub(crate) use stream::{InputStream, POLL_INTERVAL, fill};

/// What makes two names the same file.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct FileId {
    device: u64,
    inode: u64,
}

impl FileId {
    pub(crate) fn of(metadata: &Metadata) -> FileId {
        FileId { device: metadata.dev(), inode: metadata.ino() }
    }
}

fn not_shareable(name: &Name) -> Error {
    let cause = "only a regular file, given by name, can be shared between processes";
    name.error(ErrorKind::InvalidSetting, cause)
}
