//! Merged cells. A text or date stands in each of its rows. A number stands once, since it may be their total.

use super::address::{Address, Area};
use super::notation::{Unreadable, bare_kind};
use crate::source::layout::Edition;
use std::collections::BTreeMap;

/// A row's fields that are not empty, by column.
pub(super) type Fields = Vec<(u32, String)>;

pub(super) struct MergedCells {
    /// The areas that no row has reached yet, the next one last.
    ahead: Vec<Area>,
    /// Those that reach the current row, by their first column.
    open: BTreeMap<u32, OpenArea>,
}

struct OpenArea {
    area: Area,
    /// The field of its first cell, which is all that the sheet shows. Empty if there is none.
    shown: String,
}

impl MergedCells {
    pub fn new(mut ahead: Vec<Area>) -> Self {
        ahead.sort_unstable_by(|one, other| other.cmp(one));
        Self { ahead, open: BTreeMap::new() }
    }

    /// Gives a row what merged cells put there. Rows come in order; one with no cell of its own is left blank.
    pub fn fill(&mut self, row: u32, fields: &mut Fields) {
        self.open.retain(|_, open| open.area.last.row >= row);
        while let Some(area) = self.ahead.pop_if(|area| area.first.row <= row) {
            if area.last.row >= row {
                let own = field_at(fields, area.first.column).filter(|_| area.first.row == row);
                self.open.insert(area.first.column, OpenArea { area, shown: own.unwrap_or_default().into() });
            }
        }
        if self.open.is_empty() {
            return;
        }

        // A value that the merge hides counts only if it repeats the text that is shown.
        for (column, field) in fields.iter_mut() {
            let at = Address { row, column: *column };
            let Some((_, open)) = self.open.range(..=*column).next_back() else { continue };
            if open.area.contains(at) && at != open.area.first && field != open.in_other_cells() {
                *field = Unreadable::Merged.marker().into();
            }
        }

        let is_gap = |open: &&OpenArea| !open.shown.is_empty() && field_at(fields, open.area.first.column).is_none();
        let gaps = self.open.values().filter(is_gap);
        let filled: Fields = gaps.map(|open| (open.area.first.column, open.in_other_cells().into())).collect();
        fields.extend(filled);
        fields.sort_by_key(|(column, _)| *column);
    }
}

impl OpenArea {
    fn in_other_cells(&self) -> &str {
        let is_number = bare_kind(self.shown.as_bytes(), Edition::Second).is_number();
        if is_number { Unreadable::Merged.marker() } else { &self.shown }
    }
}

fn field_at(fields: &Fields, column: u32) -> Option<&str> {
    fields.binary_search_by_key(&column, |(column, _)| *column).ok().map(|at| fields[at].1.as_str())
}
