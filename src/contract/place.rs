//! Where a delivered column stands in its file.

use super::mistake::{At, Checked};
use super::pattern::Pattern;
use super::source::SourceOptions;
use super::spec::{ColumnSpec, Format, HeaderOrPosition};
use std::ops::Range;

/// The most columns that a contract or a file may have: a spreadsheet's own limit.
pub const MAX_COLUMNS: usize = 16_384;

/// Where a delivered column stands.
#[derive(Debug, Clone)]
pub enum Place {
    /// Under one of these headers or keys.
    Named(Vec<String>),
    /// At this position, from 0.
    Position(usize),
    /// In these characters of a fixed-width line, from 0.
    Characters(Range<usize>),
    /// In several cells, which are read as one.
    Joined(Vec<Place>),
    /// An amount, and the cell that has its sign.
    Signed(Box<[Place; 2]>),
    FileName(Pattern),
    Title(Pattern),
    Heading(Pattern),
}

impl Place {
    /// The cells of a record that it is read from.
    pub fn cells(&self) -> &[Self] {
        match self {
            Self::Named(_) | Self::Position(_) | Self::Characters(_) => std::slice::from_ref(self),
            Self::Joined(parts) => parts,
            Self::Signed(parts) => &parts[..],
            Self::FileName(_) | Self::Title(_) | Self::Heading(_) => &[],
        }
    }

    /// What a line says of the rows below it, if it is this column's heading.
    pub fn heading_in<'l>(&self, line: &'l str) -> Option<&'l str> {
        let Self::Heading(pattern) = self else { return None };
        pattern.group_in_line(line).map(|group| &line[group])
    }

    pub fn is_same_cell(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Named(a), Self::Named(b)) => a.iter().any(|name| b.contains(name)),
            (Self::Position(a), Self::Position(b)) => a == b,
            (Self::Characters(a), Self::Characters(b)) => a == b,
            _ => false,
        }
    }

    pub fn is_in_record(&self) -> bool {
        !self.cells().is_empty()
    }

    /// In a file with no header, `join` and `sign_from` name declared columns. `find` gives the place of one.
    pub(super) fn resolved(&self, find: &dyn Fn(&str) -> Checked<Self>) -> Checked<Self> {
        let resolve = |part: &Self| match part {
            Self::Named(names) => find(&names[0]),
            other => Ok(other.clone()),
        };
        Ok(match self {
            Self::Joined(parts) => Self::Joined(parts.iter().map(resolve).collect::<Checked<_>>()?),
            Self::Signed(parts) => Self::Signed(Box::new([parts[0].clone(), resolve(&parts[1])?])),
            other => other.clone(),
        })
    }
}

/// `position` is its place among the columns of a file with no header.
pub(super) fn place(at: &At, name: &str, spec: &ColumnSpec, source: &SourceOptions, position: usize) -> Checked<Place> {
    let own = own_place(at, name, spec, source, position)?;
    let is_named = own.cells().iter().any(|cell| matches!(cell, Place::Named(_))) && !source.no_header;
    at.key("may_be_absent").ensure(!spec.may_be_absent || is_named, "only a column under a header can be absent")?;
    at.key("required").ensure(!spec.may_be_absent || spec.required != Some(true), "an absent column is empty")?;

    let Some(sign) = &spec.sign_from else { return Ok(own) };
    at.key("sign_from").require(own.cells().len() == 1, "`sign_from` is for an amount in one cell of the row")?;
    Ok(Place::Signed(Box::new([own, named(&at.key("sign_from"), std::slice::from_ref(sign))?])))
}

fn own_place(at: &At, name: &str, spec: &ColumnSpec, source: &SourceOptions, position: usize) -> Checked<Place> {
    let mut given = Vec::new();
    if let Some(from) = &spec.from {
        given.push(from_place(&at.key("from"), from, source)?);
    }
    if let Some(pattern) = &spec.from_file {
        given.push(Place::FileName(at.key("from_file").regex_with_group(pattern)?));
    }
    if let Some(pattern) = &spec.from_title {
        given.push(Place::Title(at.key("from_title").regex_with_group(pattern)?));
    }
    if let Some(pattern) = &spec.from_heading {
        given.push(Place::Heading(at.key("from_heading").regex_with_group(pattern)?));
    }
    if let Some(span) = spec.at {
        given.push(characters(&at.key("at"), span, source)?);
    }
    if !spec.join.is_empty() {
        at.key("join").require(spec.join.len() > 1, "name two headers or more; for one, write `from`")?;
        let parts = spec.join.chunks(1).map(|header| named(&at.key("join"), header));
        given.push(Place::Joined(parts.collect::<Checked<_>>()?));
    }

    let keys = "`from`, `from_file`, `from_title`, `from_heading`, `join` and `at`";
    at.require(given.len() <= 1, format!("give only one of {keys}"))?;
    match given.pop() {
        Some(place) => Ok(place),
        None if source.format == Some(Format::Fixed) => at.fail("give its first and last character, as in at = [1, 8]"),
        None if source.no_header => Ok(Place::Position(position)),
        None => Ok(Place::Named(vec![name.into()])),
    }
}

fn from_place(at: &At, from: &HeaderOrPosition, source: &SourceOptions) -> Checked<Place> {
    at.require(source.format != Some(Format::Fixed), "fixed-width text has no fields; write at = [first, last]")?;
    match from {
        HeaderOrPosition::Position(position @ 1..=MAX_COLUMNS) => Ok(Place::Position(position - 1)),
        HeaderOrPosition::Position(_) => at.fail(format!("positions run from 1 to {MAX_COLUMNS}")),
        HeaderOrPosition::Headers(headers) => {
            at.ensure(!source.no_header, "with header = false, `from` must be a position")?;
            named(at, headers.all())
        }
    }
}

fn named(at: &At, headers: &[String]) -> Checked<Place> {
    let unnamed = "name a header; a column with none is taken by its position";
    at.require(!headers.is_empty(), unnamed)?;
    at.ensure(headers.iter().all(|header| !header.trim().is_empty()), unnamed)?;
    Ok(Place::Named(headers.to_vec()))
}

fn characters(at: &At, [first, last]: [usize; 2], source: &SourceOptions) -> Checked<Place> {
    at.require(source.format == Some(Format::Fixed), "`at` needs source.format = \"fixed\"")?;
    let is_sound = 1 <= first && first <= last && u32::try_from(last).is_ok();
    at.require(is_sound, "give the first character and then the last, counted from 1")?;
    Ok(Place::Characters(first - 1..last))
}
