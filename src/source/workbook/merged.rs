//! Merged cells. A text or date stands in each of its rows. A number stands once, since it may be their total.

use super::address::{Address, Area};
use super::notation::{Unreadable, bare_kind};
use super::package::Package;
use super::xml::{Xml, attribute};
use crate::source::layout::Edition;
use crate::source::stream::{StreamError, StreamResult, pump_while};
use crate::support::{Error, count};
use std::collections::BTreeMap;

const TAG: &str = "mergeCell";
const MAX_AREAS: usize = 4_000_000;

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
    /// A sheet lists them after its cells, so this takes a pass of its own.
    pub fn read(package: &mut Package, path: &str) -> StreamResult<Self> {
        let mut ahead = Vec::new();
        if may_have_any(package, path)? {
            let too_many = format!("{} has more than {} merged cells", package.label, count(MAX_AREAS as u64));
            Xml::new(package.bytes(path)?).each_tag(|name, tag| {
                if name == TAG {
                    let text = attribute(tag, "ref")?.unwrap_or_default();
                    let area = Area::parse(&text);
                    ahead.push(area.ok_or_else(|| StreamError::damaged(format!("it merges the cells {text:?}")))?);
                }
                if ahead.len() > MAX_AREAS {
                    return Err(Error::unfit(too_many.clone(), "unmerge them, or save the sheet as CSV").into());
                }
                Ok(())
            })?;
        }
        ahead.sort_unstable_by(|one, other| other.cmp(one));
        Ok(Self { ahead, open: BTreeMap::new() })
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

/// Searching the bytes is far quicker than parsing them, and most sheets merge nothing.
fn may_have_any(package: &mut Package, path: &str) -> StreamResult<bool> {
    let mut window = Vec::new();
    let mut is_found = false;
    pump_while(&mut package.bytes(path)?, |chunk| {
        window.drain(..window.len().saturating_sub(TAG.len()));
        window.extend_from_slice(chunk);
        is_found = memchr::memmem::find(&window, TAG.as_bytes()).is_some();
        Ok(!is_found)
    })?;
    Ok(is_found)
}
