//! SQLite's errors in the user's terms.

use crate::support::{Error, ErrorKind};
use rusqlite::ErrorCode;
use std::path::Path;

pub(super) fn explain(error: rusqlite::Error, path: Option<&Path>) -> Error {
    let store = path.map_or("the temporary store".into(), |path| format!("the store {}", path.display()));
    let failure = |what: &str, hint: &str| Error::failure(format!("{store} {what}"), hint);

    match error.sqlite_error_code() {
        Some(ErrorCode::DatabaseBusy | ErrorCode::DatabaseLocked) => Error::new(
            ErrorKind::Busy,
            format!("{store} stayed busy for {BUSY_SECONDS} seconds"),
            "try again; nothing is half done",
        ),
        Some(ErrorCode::NotADatabase) => path.map_or_else(|| cut_short(&store), not_ours),
        Some(ErrorCode::DatabaseCorrupt) => cut_short(&store),
        Some(ErrorCode::DiskFull) => {
            failure("cannot grow: the disk is full", "free some space and run it again; nothing is half done")
        }
        Some(ErrorCode::ReadOnly) => read_only(&store),
        Some(ErrorCode::CannotOpen | ErrorCode::PermissionDenied) => {
            failure("cannot be opened", "check that your account may read and write the file and its folder")
        }
        Some(ErrorCode::SystemIoFailure) => {
            failure(&format!("met an error: {error}"), "check the disk and its free space, and run it again")
        }
        Some(ErrorCode::OperationInterrupted) => Error::cancelled(),
        _ => Error::damaged(error),
    }
}

pub(super) fn not_ours(path: &Path) -> Error {
    Error::failure(
        format!("{} is not a lazaret store", path.display()),
        "name another file with --store; this one was left as it is",
    )
}

pub(super) fn cut_short(store: &str) -> Error {
    Error::failure(format!("{store} is damaged or cut short"), "restore a backup; keep this file as it is")
}

pub(super) fn read_only(store: &str) -> Error {
    Error::failure(format!("{store} is read-only"), "make the file and its folder writable, or work on a copy")
}

pub(super) const BUSY_SECONDS: i32 = 15;
