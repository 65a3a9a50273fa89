//! Lists the files of a folder, and makes the folders of its mirror on the way.

use std::collections::HashSet;
use std::ffi::{OsStr, OsString};
use std::fs::{DirBuilder, File};
use std::io;
use std::os::unix::fs::DirBuilderExt;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use walkdir::{DirEntry, WalkDir};

use crate::io::{FileId, Mirror, folds_case, sync_folders};
use crate::job::{Recipe, Task};
use crate::name::Name;
use crate::{ErrorKind, Format, Notice, Result};

/// A file to process, and where its output goes.
pub(super) struct Pair {
    pub(super) input: PathBuf,
    pub(super) output: Option<PathBuf>,
}

pub(super) struct Walk<'w> {
    root: &'w Path,
    entries: walkdir::IntoIter,
    mirror: Option<&'w Mirror>,
    recipe: &'w Recipe<'w>,
    /// For each folder that is being listed, the names that its mirror has been given.
    taken: Vec<Names>,
    /// Each folder of the mirror, and the time that it is to have.
    made: Vec<(PathBuf, SystemTime)>,
}

#[derive(Default)]
struct Names {
    exact: HashSet<OsString>,
    in_lower_case: HashSet<String>,
}

impl<'w> Walk<'w> {
    pub(super) fn new(root: &'w Path, mirror: Option<&'w Mirror>, recipe: &'w Recipe) -> Self {
        let entries = WalkDir::new(root).into_iter();
        Walk { root, entries, mirror, recipe, taken: Vec::new(), made: Vec::new() }
    }

    /// The next file, or what there is to say about the next thing that is not one.
    pub(super) fn next(&mut self) -> Option<std::result::Result<Pair, Notice>> {
        loop {
            let entry = match self.entries.next()? {
                Ok(entry) => entry,
                Err(error) => {
                    let name = Name::of_path(error.path().unwrap_or(self.root));
                    let error = error.into_io_error().unwrap_or(io::ErrorKind::Other.into());
                    return Some(Err(Notice::Failed(name.cannot("read", error))));
                }
            };
            let kind = entry.file_type();
            if kind.is_file() {
                return Some(self.pair(entry).map_err(Notice::Failed));
            } else if !kind.is_dir() && entry.depth() > 0 {
                let what = if kind.is_symlink() { "a symbolic link" } else { "not a regular file" };
                let name = Name::of_path(entry.path());
                return Some(Err(Notice::Skipped(format!("{}: skipped: {what}", name.as_str()))));
            } else if let Err(error) = self.enter(&entry) {
                self.entries.skip_current_dir();
                return Some(Err(Notice::Failed(error)));
            }
        }
    }

    fn mirrored(&self, entry: &DirEntry) -> Option<PathBuf> {
        let below = entry.path().strip_prefix(self.root).expect("the walk starts at the root");
        Some(self.mirror?.root.join(below))
    }

    fn enter(&mut self, entry: &DirEntry) -> Result<()> {
        let Some(path) = self.mirrored(entry) else { return Ok(()) };
        self.taken.truncate(entry.depth());
        self.taken.push(Names::default());
        if entry.depth() > 0 {
            self.take_name(entry, &path)?;
        }
        let name = Name::of_path(&path);
        let mode = if matches!(self.recipe.task, Task::Decrypt(_)) { 0o700 } else { 0o777 };
        match DirBuilder::new().mode(mode).create(&path) {
            Ok(()) => {}
            Err(error) if !path.is_dir() => return Err(name.cannot("create", error)),
            Err(_) if entry.depth() > 0 && path.is_symlink() => {
                return Err(
                    name.error(ErrorKind::OutputProtected, "is a link, and is not followed")
                );
            }
            // The input may lie inside the output, and have a folder of its own name.
            Err(_) if is_same(&path, self.root) => {
                return Err(name.error(ErrorKind::OutputProtected, "is the input directory"));
            }
            // A folder that was there keeps its own time.
            Err(_) => return Ok(()),
        }
        let time = entry.path().metadata().and_then(|metadata| metadata.modified());
        let time = time.map_err(|error| Name::of_path(entry.path()).cannot("read", error))?;
        self.made.push((path, time));
        Ok(())
    }

    fn pair(&mut self, entry: DirEntry) -> Result<Pair> {
        let name = output_name(entry.file_name(), self.recipe);
        let output = self.mirrored(&entry).map(|path| path.with_file_name(&name));
        output.as_ref().map_or(Ok(()), |output| self.take_name(&entry, output))?;
        Ok(Pair { input: entry.into_path(), output })
    }

    /// `a.shoal` and `a.age` both decrypt to `a`, and neither may replace the other.
    fn take_name(&mut self, entry: &DirEntry, output: &Path) -> Result<()> {
        let (names, name) = (&mut self.taken[entry.depth() - 1], output.file_name());
        let name = name.expect("the output lies below the root");
        let is_new_in_any_case = names.in_lower_case.insert(name.to_string_lossy().to_lowercase());
        let cannot_tell = |error| Name::of_path(output).cannot("create", error);
        if !names.exact.insert(name.into())
            || (!is_new_in_any_case && folds_case(output).map_err(cannot_tell)?)
        {
            let cause = "another file in its directory has an output of the same name";
            return Err(Name::of_path(entry.path()).error(ErrorKind::OutputProtected, cause));
        }
        Ok(())
    }

    /// Gives the new folders their times, which each file that was put in them has changed.
    pub(super) fn finish(self) -> Result<()> {
        for (path, time) in &self.made {
            let set = File::open(path).and_then(|folder| folder.set_modified(*time));
            set.map_err(|error| Name::of_path(path).cannot("set its time", error))?;
        }
        if !self.mirror.is_some_and(|mirror| mirror.is_durable) {
            return Ok(());
        }
        // A new folder's own entry is in the one above it.
        let folders = self.made.iter().flat_map(|(path, _)| [path.clone(), path.join("..")]);
        sync_folders(folders.collect::<Vec<_>>().iter().map(PathBuf::as_path))
    }
}

fn is_same(one: &Path, other: &Path) -> bool {
    let id = |path: &Path| path.metadata().ok().map(|metadata| FileId::of(&metadata));
    id(one) == id(other)
}

fn output_name(name: &OsStr, recipe: &Recipe<'_>) -> OsString {
    let bare = Format::without_ending(name.as_ref()).map_or(name.into(), PathBuf::into_os_string);
    let format = recipe.format.unwrap_or_default();
    match recipe.task {
        Task::Encrypt(_) => format.with_ending(name.as_ref()).into(),
        Task::Convert(..) => format.with_ending(bare.as_ref()).into(),
        Task::Decrypt(_) => bare,
        Task::Verify(_) | Task::Rekey(..) => name.into(),
    }
}
