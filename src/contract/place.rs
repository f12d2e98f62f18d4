//! Where a delivered column stands in its file.

use super::mistake::{At, Checked};
use super::pattern::Pattern;
use super::source::SourceOptions;
use super::spec::{ColumnSpec, HeaderOrPosition};

/// The most columns that a contract or a file may have: a spreadsheet's own limit.
pub const MAX_COLUMNS: usize = 16_384;

/// Where a delivered column stands.
#[derive(Debug, Clone)]
pub enum Place {
    /// Under one of these headers or keys.
    Named(Vec<String>),
    /// At this position, from 0.
    Position(usize),
    FileName(Pattern),
    Title(Pattern),
}

/// `position` is its place among the columns of a file with no header.
pub(super) fn place(at: &At, name: &str, spec: &ColumnSpec, source: &SourceOptions, position: usize) -> Checked<Place> {
    Ok(match (&spec.from, &spec.from_file, &spec.from_title) {
        (None, None, None) if source.no_header => Place::Position(position),
        (None, None, None) => Place::Named(vec![name.into()]),
        (Some(HeaderOrPosition::Position(position @ 1..=MAX_COLUMNS)), None, None) => Place::Position(position - 1),
        (Some(HeaderOrPosition::Position(_)), None, None) => {
            return at.key("from").fail(format!("positions run from 1 to {MAX_COLUMNS}"));
        }
        (Some(HeaderOrPosition::Headers(headers)), None, None) => {
            let at = at.key("from");
            let unnamed = "name a header; a column with none is taken by its position";
            at.ensure(!source.no_header, "with header = false, `from` must be a position")?;
            at.require(!headers.all().is_empty(), unnamed)?;
            at.ensure(headers.all().iter().all(|header| !header.trim().is_empty()), unnamed)?;
            Place::Named(headers.all().to_vec())
        }
        (None, Some(pattern), None) => Place::FileName(at.key("from_file").regex_with_group(pattern)?),
        (None, None, Some(pattern)) => Place::Title(at.key("from_title").regex_with_group(pattern)?),
        _ => return at.fail("give only one of `from`, `from_file` and `from_title`"),
    })
}
