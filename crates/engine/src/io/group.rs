//! Commits many small files for the price of two syncs.

use std::fs::File;
use std::io;
use std::os::unix::fs::MetadataExt;
use std::path::Path;

use super::StagedFile;
use super::file_system::FileSystem;
use super::staged::sync_folder;
use crate::Result;
use crate::name::Name;

/// Complete files on one device that have no names yet, each with a `T` to hand back.
///
/// The order is that of a single commit: all data is on disk before any file has its name.
pub(crate) struct Group<T> {
    files: Vec<(StagedFile, T)>,
    device: Option<u64>,
    most: usize,
}

impl<T> Group<T> {
    /// One of `groups`, which together hold a fair part of the files that the process may open.
    pub(crate) fn one_of(groups: usize) -> Group<T> {
        let limit = rustix::process::getrlimit(rustix::process::Resource::Nofile).current;
        let open_files = (limit.unwrap_or(u64::MAX) / 2).min(2048) as usize;
        Group { files: Vec::new(), device: None, most: (open_files / groups).saturating_sub(2) }
    }

    /// Commits `file` now or later, and tells `done` of each file whose commit has ended.
    pub(crate) fn add(&mut self, file: StagedFile, tag: T, done: &impl Fn(T, Result<()>)) {
        let device = file.file().file.metadata().ok().map(|metadata| metadata.dev());
        if device.is_none() || device != self.device {
            self.commit(done);
            self.device = device.filter(|_| FileSystem::at(file.folder()).syncs_as_a_whole());
        }
        if self.device.is_none() || !file.is_durable() {
            return done(tag, file.commit());
        }
        self.files.push((file, tag));
        if self.files.len() >= self.most {
            self.commit(done);
        }
    }

    pub(crate) fn commit(&mut self, done: &impl Fn(T, Result<()>)) {
        // A sync reports the write errors since its descriptor was opened, so it takes the oldest.
        let sync = |files: &[(StagedFile, T)]| {
            files.first().map_or(Ok(()), |(oldest, _)| sync_file_system(&oldest.file().file))
        };
        // A sync of the whole would also wait for what other programs have written.
        if self.files.len() < MIN_FILES || sync(&self.files).is_err() {
            // If it failed, each file's own sync tells whether the fault was that file's.
            return self.files.drain(..).for_each(|(file, tag)| done(tag, file.commit()));
        }
        let named: Vec<_> = self.files.iter_mut().map(|(file, _)| file.give_name()).collect();
        let are_names_synced = sync(&self.files).is_ok();
        for ((file, tag), named) in self.files.drain(..).zip(named) {
            done(
                tag,
                named.and_then(|()| if are_names_synced { Ok(()) } else { file.sync_name() }),
            );
        }
    }
}

const MIN_FILES: usize = 16;

/// Puts the entries and times of `folders` on disk.
pub(crate) fn sync_folders<'p>(folders: impl ExactSizeIterator<Item = &'p Path>) -> Result<()> {
    let (is_many, mut synced_device) = (folders.len() >= MIN_FILES, None);
    for folder in folders {
        let mut sync = || {
            let device = Some(folder.metadata()?.dev());
            if device == synced_device {
                Ok(())
            } else if is_many && FileSystem::at(folder).syncs_as_a_whole() {
                synced_device = device;
                sync_file_system(&File::open(folder)?)
            } else {
                sync_folder(folder)
            }
        };
        sync().map_err(|error| Name::of_path(folder).cannot("sync", error))?;
    }
    Ok(())
}

#[cfg(target_os = "linux")]
fn sync_file_system(file: &File) -> io::Result<()> {
    Ok(rustix::fs::syncfs(file)?)
}

#[cfg(not(target_os = "linux"))]
fn sync_file_system(_file: &File) -> io::Result<()> {
    Err(io::ErrorKind::Unsupported.into())
}
