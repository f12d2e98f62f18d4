//! The rows that a table hands over at one time.

use super::cell;
use crate::block::Column;
use crate::support::Result;
use crate::value::Kind;
use rusqlite::types::ValueRef;

pub type Chunks = Box<dyn Iterator<Item = Result<Chunk>>>;

/// Some rows, by column of the table. Each column has its own scale; one that is `None` reads as null.
#[derive(Default)]
pub struct Chunk {
    pub columns: Vec<Option<(Kind, Column)>>,
    pub rows: usize,
}

impl Chunk {
    pub(super) fn value<'a>(&'a self, column: usize, row: usize, buffer: &'a mut Vec<u8>) -> Result<ValueRef<'a>> {
        let column = self.columns.get(column).and_then(Option::as_ref);
        column.map_or(Ok(ValueRef::Null), |(kind, column)| cell::value(*kind, column, row, buffer))
    }
}

#[derive(Default)]
pub struct Numbered {
    pub first_rowid: i64,
    pub chunk: Chunk,
}
