//! Names, as a query writes them and as SQLite is given them.

use super::error::unsupported;
use crate::support::Result;
use sqlparser::ast::{Ident, ObjectName};

pub fn quoted_name(name: &str) -> String {
    format!("\"{}\"", name.replace('"', "\"\""))
}

/// A name that has one part.
pub fn plain_name(name: &ObjectName) -> Result<&str> {
    match name.0.as_slice() {
        [part] => part.as_ident().map(|it| it.value.as_str()),
        _ => None,
    }
    .ok_or_else(|| unsupported(format!("the name {name}, without double quotes around all of it,")))
}

/// Writes a name so that SQLite reads what the parser read.
pub(super) fn requote(name: &mut Ident) -> String {
    std::mem::replace(name, Ident::new(quoted_name(&name.value))).value
}
