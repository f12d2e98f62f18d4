//! Checks `[source]`, which says how deliveries are written.

use super::mistake::{At, Checked};
use super::pattern::{Pattern, byte_pattern};
use super::spec::{Format, OtherColumns, SourceSpec};
use crate::value::Mark;
use encoding_rs::Encoding;
use jiff::tz::{TimeZone, TimeZoneDatabase};

/// How deliveries are written.
#[derive(Debug, Clone, Default)]
pub struct SourceOptions {
    pub format: Option<Format>,
    pub delimiter: Option<u8>,
    pub quote: Option<u8>,
    pub escape: Option<u8>,
    pub no_header: bool,
    pub encoding: Option<TextEncoding>,
    pub mark: Option<Mark>,
    pub zone: Option<TimeZone>,
    pub title: Option<Pattern>,
    pub footer: Option<regex::bytes::Regex>,
    pub ignores_other_columns: bool,
    pub sheet: Option<String>,
    pub records: Option<String>,
    pub multiline: bool,
    pub trusts_formulas: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum TextEncoding {
    /// To the library its labels mean windows-1252, which accepts every byte.
    Ascii,
    Other(&'static Encoding),
}

impl TextEncoding {
    pub const UTF_8: Self = Self::Other(encoding_rs::UTF_8);

    pub(super) fn name(self) -> &'static str {
        match self {
            Self::Ascii => "US-ASCII",
            Self::Other(encoding) => encoding.name(),
        }
    }
}

impl SourceOptions {
    /// The zone in which an instant has a date.
    pub(super) fn zone_or_utc(&self) -> TimeZone {
        self.zone.clone().unwrap_or(TimeZone::UTC)
    }

    /// Whether the footer's pattern matches a line, as it is or as saved with every cell quoted.
    pub fn starts_footer(&self, line: &[u8]) -> bool {
        self.footer_match_end(line).is_some()
    }

    /// How much of such a line it matches.
    pub fn footer_match_end(&self, line: &[u8]) -> Option<usize> {
        let line = line.strip_suffix(b"\r").unwrap_or(line);
        let footer = self.footer.as_ref()?;
        footer.find(line).map(|it| it.end()).or_else(|| Some(footer.find(line.strip_prefix(b"\"")?)?.end() + 1))
    }
}

pub(super) fn build(at: &At, spec: &SourceSpec) -> Checked<SourceOptions> {
    let is_pointer = spec.records.as_ref().is_none_or(|pointer| pointer.is_empty() || pointer.starts_with('/'));
    at.key("records").ensure(is_pointer, "a JSON pointer starts with a slash, as in \"/data/rows\"")?;

    let is_fixed = spec.format == Some(Format::Fixed);
    let has_no_header = "fixed-width text has no header; set such lines aside with `title` or `skip`";
    at.key("header").ensure(!is_fixed || spec.header != Some(true), has_no_header)?;

    let delimiter = spec.delimiter.as_ref().map(|text| delimiter(&at.key("delimiter"), text)).transpose()?;
    let quote = spec.quote.as_ref().map(|text| sign(&at.key("quote"), text, delimiter)).transpose()?;
    let escape = spec.escape.as_ref().map(|text| sign(&at.key("escape"), text, delimiter)).transpose()?;

    Ok(SourceOptions {
        format: spec.format,
        delimiter,
        quote,
        // A quote that escapes a quote is the usual doubling.
        escape: escape.filter(|&escape| escape != quote.unwrap_or(b'"')),
        no_header: spec.header == Some(false) || is_fixed,
        encoding: spec.encoding.as_ref().map(|label| encoding(&at.key("encoding"), label)).transpose()?,
        mark: spec.decimal,
        zone: spec.timezone.as_ref().map(|name| zone(&at.key("timezone"), name)).transpose()?,
        title: spec.title.as_ref().map(|pattern| at.key("title").regex(pattern)).transpose()?,
        footer: spec.footer.as_ref().map(|pattern| footer(&at.key("footer"), pattern)).transpose()?,
        ignores_other_columns: spec.other_columns == Some(OtherColumns::Ignore),
        sheet: spec.sheet.clone(),
        records: spec.records.clone(),
        multiline: spec.multiline,
        trusts_formulas: spec.trust_formulas,
    })
}

fn delimiter(at: &At, text: &str) -> Checked<u8> {
    match text.as_bytes() {
        b"tab" | b"\\t" => Ok(b'\t'),
        &[byte] if !matches!(byte, b'"' | b'\n' | b'\r') && !byte.is_ascii_alphanumeric() => Ok(byte),
        _ => at.fail("a delimiter is one ASCII sign other than a quote, such as \";\" or \"\\t\""),
    }
}

/// A quote or escape character.
fn sign(at: &At, text: &str, delimiter: Option<u8>) -> Checked<u8> {
    match text.as_bytes() {
        &[byte] if byte.is_ascii_punctuation() && Some(byte) != delimiter => Ok(byte),
        _ => at.fail("give one ASCII sign other than the delimiter, as in quote = \"'\" or escape = '\\'"),
    }
}

fn encoding(at: &At, label: &str) -> Checked<TextEncoding> {
    if ["ascii", "us-ascii", "ansi_x3.4-1968"].iter().any(|ascii| label.trim().eq_ignore_ascii_case(ascii)) {
        return Ok(TextEncoding::Ascii);
    }
    let common = ["utf-8", "windows-1252", "windows-1250", "iso-8859-15", "utf-16le", "shift_jis", "gbk"];
    Encoding::for_label_no_replacement(label.as_bytes())
        .map(TextEncoding::Other)
        .ok_or_else(|| at.unknown("encoding", label, common.into_iter()))
}

fn zone(at: &At, name: &str) -> Checked<TimeZone> {
    // Bundled zones give the same instant on every machine.
    let zones = TimeZoneDatabase::bundled();
    zones.get(name).map_err(|_| {
        let known: Vec<String> = zones.available().map(|name| name.to_string()).collect();
        at.unknown("time zone", name, known.iter().map(String::as_str))
    })
}

fn footer(at: &At, pattern: &str) -> Checked<regex::bytes::Regex> {
    at.regex(pattern)?;
    byte_pattern(pattern).map_err(|error| at.mistake(error.to_string()))
}
