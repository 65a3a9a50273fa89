//! The folder that a job from a folder writes to, and the rules for each file there.

use std::path::{Path, PathBuf};
use std::{fs, io};

use super::FileId;
use super::output::{Output, Target};
use super::staged::{TEMP_PREFIX, folder_of};
use crate::{ErrorKind, Result};

pub(crate) struct Mirror {
    pub(crate) root: PathBuf,
    pub(crate) is_durable: bool,
    may_overwrite: bool,
    protected: Vec<FileId>,
}

impl Mirror {
    /// `output` as the copy of the folder `input`. None if nothing is to be written.
    pub(crate) fn new(output: &Output<'_>, input: &Path) -> Result<Option<Mirror>> {
        let refuse = |kind, cause| Err(output.name().error(kind, cause));
        let root = match &output.target {
            Target::Nowhere => return Ok(None),
            Target::Path(root) if root.is_dir() || root.symlink_metadata().is_err() => root.clone(),
            _ => return refuse(ErrorKind::InvalidSetting, "is not a directory, as the input is"),
        };
        if is_within(&root, input).map_err(|error| output.name().cannot("create", error))? {
            return refuse(ErrorKind::OutputProtected, "is the input directory, or is inside it");
        }
        let Output { is_durable, may_overwrite, .. } = *output;
        Ok(Some(Mirror { root, is_durable, may_overwrite, protected: output.protected.clone() }))
    }

    pub(crate) fn file<'a>(&self, path: &Path) -> Result<Output<'a>> {
        let mut output = Output::file(path).overwrite(self.may_overwrite).sync(self.is_durable);
        // Nobody named this path. A link there could lead to an input, or to another output.
        if path.symlink_metadata().is_ok_and(|found| !found.is_file() && !found.is_dir()) {
            let cause = "is a link or a special file, and is not written to";
            return Err(output.name().error(ErrorKind::OutputProtected, cause));
        }
        output.protected.clone_from(&self.protected);
        Ok(output)
    }
}

/// Whether `README` and `readme` would be one file beside `path`, as on exFAT.
pub(crate) fn folds_case(path: &Path) -> io::Result<bool> {
    let probe = tempfile::Builder::new().prefix(TEMP_PREFIX).tempfile_in(folder_of(path))?;
    let name = probe.path().file_name().unwrap_or_default().to_ascii_uppercase();
    path.with_file_name(name).try_exists()
}

/// Whether `path`, which need not exist, is `folder` or lies below it, under any names.
fn is_within(path: &Path, folder: &Path) -> io::Result<bool> {
    let folder = FileId::of(&fs::metadata(folder)?);
    let path = fs::canonicalize(path).or_else(|_| fs::canonicalize(folder_of(path)))?;
    Ok(path.ancestors().flat_map(fs::metadata).any(|above| FileId::of(&above) == folder))
}
