//! Writing a mended contract to a file.

use crate::contract::Contract;
use crate::release::write_file;
use crate::support::{Error, IoContext, Result};
use crate::validate::load_contract;
use std::fs::{self, Permissions};
use std::io::Write;
use std::os::unix::fs::PermissionsExt;
use std::path::Path;

/// Writes a contract's text, whole or not at all. Returns whether it reads back as the same contract, which it does
/// not where its reference lists are missing or have changed.
///
/// With `may_replace` it takes the place of another contract, but of no other file.
pub fn write_contract(contract: &Contract, path: &Path, may_replace: bool) -> Result<bool> {
    let existing = path.metadata().ok();
    let is_toml = || fs::read_to_string(path).is_ok_and(|text| text.parse::<toml::Table>().is_ok());
    if existing.as_ref().is_some_and(|it| !it.is_file() || !is_toml()) {
        return Err(Error::usage(format!("{} is there, and is no contract", path.display()), "name another file"));
    }

    // A scheduler under another account must be able to read it.
    let permissions = existing.map_or_else(|| Permissions::from_mode(0o644), |it| it.permissions());
    write_file(path, may_replace, |file, _| {
        file.write_all(contract.text.toml.as_bytes())
            .and_then(|()| file.set_permissions(permissions))
            .context("write", path)
    })?;
    Ok(load_contract(path).is_ok_and(|it| it.hash == contract.hash))
}
