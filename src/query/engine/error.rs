//! The errors of a query, in our own words.

use crate::support::{Error, clip};
use parking_lot::Mutex;
use std::sync::Arc;

const SEE_DOCS: &str = "write one SELECT in SQLite's dialect, with a batch's name in double quotes; `lazaret sql --tables` lists the tables";

/// Carries our own error past SQLite, which passes on only a message.
#[derive(Clone, Default)]
pub(super) struct ExactFailure(Arc<Mutex<Option<Error>>>);

impl ExactFailure {
    pub fn raise(&self, error: Error) -> rusqlite::Error {
        let message = error.message.clone();
        self.0.lock().get_or_insert(error);
        rusqlite::Error::ModuleError(message)
    }

    pub fn explain(&self, error: rusqlite::Error) -> Error {
        self.0.lock().take().unwrap_or_else(|| match error {
            _ if error.sqlite_error_code() == Some(rusqlite::ErrorCode::OperationInterrupted) => Error::cancelled(),
            // Its own text would quote the query as it was written again.
            rusqlite::Error::SqlInputError { msg, .. } => mistake(msg),
            error => mistake(error),
        })
    }
}

pub(super) fn mistake(cause: impl std::fmt::Display) -> Error {
    Error::usage(format!("in the query: {}", cause.to_string().trim_start_matches("sql parser error: ")), SEE_DOCS)
}

pub(super) fn unsupported(what: impl std::fmt::Display) -> Error {
    mistake(format!("{} is not supported", clip(&what.to_string(), 80)))
}

pub(super) fn read_only() -> Error {
    Error::usage("`lazaret sql` only reads, with one SELECT", "rows change through `lazaret propose` and its approval")
}
