//! Keeping the store safe: a consistent copy of it, and no output written over it.

use crate::model::Role;
use crate::ops::desk::Desk;
use crate::release::{Folder, write_file};
use crate::store::Store;
use crate::support::{Error, Result};
use std::path::{Path, PathBuf};

impl Desk {
    /// Copies the store, as it is at one moment, to a new private file. Others may go on working.
    pub fn backup(&self, to: &Path) -> Result<()> {
        self.require(Role::Admin)?;
        if to.symlink_metadata().is_ok() {
            return Err(Error::usage(
                format!("{} already exists", to.display()),
                "name a new file; a backup never replaces one",
            ));
        }
        self.check_output(to)?;
        write_file(to, false, |_, draft| self.store()?.copy_into(draft, &self.progress))
    }

    /// Fails if writing a command's output to `path` would overwrite the store or put a file among its releases.
    pub fn check_output(&self, path: &Path) -> Result<()> {
        let folder = std::path::absolute(path)?.parent().and_then(|folder| folder.canonicalize().ok());
        let target =
            path.canonicalize().ok().or(folder.map(|folder| folder.join(path.file_name().unwrap_or_default())));
        let is_ours = |(store, target): (PathBuf, PathBuf)| {
            Store::file_names(&store).contains(&target)
                || Folder::root(&store).canonicalize().is_ok_and(|releases| target.starts_with(releases))
        };
        if self.path.canonicalize().ok().zip(target).is_some_and(is_ours) {
            return Err(Error::usage(
                format!("{} belongs to the store or its releases", path.display()),
                "write the output somewhere else",
            ));
        }
        Ok(())
    }
}
