//! Where a column stands in its file, and a contract that reads such columns as text.

use super::draft::Section;
use crate::contract::Contract;
use crate::support::Result;
use toml::Value;

#[derive(Clone)]
pub(super) enum Origin {
    /// A header, a JSON pointer or a position.
    From(Value),
    Join(Vec<String>),
    Heading(String),
    /// The first and last character, from 1.
    At([usize; 2]),
}

#[derive(Clone)]
pub(super) struct ColumnPlace {
    /// Empty if the column has none.
    pub header: String,
    pub origin: Origin,
    /// Whether it gets no column: it is nested, or another reads it with `join`.
    pub is_left_out: bool,
}

impl ColumnPlace {
    pub fn new(header: impl Into<String>, origin: Origin) -> Self {
        Self { header: header.into(), origin, is_left_out: false }
    }

    /// The header by which a contract can name it.
    pub fn named(&self) -> Option<&str> {
        match &self.origin {
            Origin::From(from) => from.as_str(),
            _ => None,
        }
    }

    pub fn declare(&self, section: &mut Section) {
        match &self.origin {
            Origin::From(from) => section.set("from", from.clone()),
            Origin::Join(headers) => section.set("join", headers.clone()),
            Origin::Heading(pattern) => section.set("from_heading", pattern.as_str()),
            Origin::At(span) => section.set("at", span.map(|at| at as i64).to_vec()),
        };
    }
}

/// A contract that reads each of `places` as optional text.
pub(super) fn probe(source: &Section, places: &[ColumnPlace]) -> Result<Contract> {
    let mut text = format!("name = \"table\"\n[source]\nother_columns = \"ignore\"\n{}", source.text);
    for (at, place) in places.iter().enumerate() {
        let mut section = Section::default();
        place.declare(section.set("type", "text").set("required", false));
        text += &format!("[columns.c{at}]\n{}", section.text);
    }
    Contract::parse_draft(&text)
}
