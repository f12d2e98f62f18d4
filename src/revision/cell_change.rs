//! How one cell differs between two versions of a row.

use super::row::Row;
use crate::model::ColumnName;
use crate::stored;
use serde::Serialize;

/// One cell, before and after.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize)]
#[allow(missing_docs)]
pub struct CellChange {
    pub column: String,
    pub before: String,
    pub after: String,
}
stored_as!(struct CellChange => stored::CellChange { column, before, after });

impl std::fmt::Display for CellChange {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.words().into_iter().try_for_each(|word| f.write_str(word))
    }
}

impl CellChange {
    /// `qty ∅ → 1`, in pieces.
    pub(crate) fn words(&self) -> [&str; 5] {
        let [before, after] = [&self.before, &self.after].map(|text| if text.is_empty() { "∅" } else { text });
        [&self.column, " ", before, " → ", after]
    }

    /// The cells in which two versions of a row differ. Columns are matched by name.
    pub(crate) fn between(before: Option<&Row>, after: Option<&Row>) -> Vec<Self> {
        let names = after.into_iter().chain(before).flat_map(|row| row.values.keys());
        let columns: indexmap::IndexSet<_> = names.map(|name| ColumnName(name)).collect();
        let change = |ColumnName(column)| {
            let [before, after] = [before, after].map(|row| row.map_or("", |row| row.shown(column)).to_owned());
            (before != after).then(|| Self { column: column.into(), before, after })
        };
        columns.into_iter().filter_map(change).collect()
    }
}
