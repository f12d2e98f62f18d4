//! A contract's regexes, in which a digit is 0 to 9.

use regex::{Regex, RegexBuilder, bytes};
use std::fmt;
use std::ops::{Deref, Range};

/// `\w` holds the letters of every script, so that `\w{1,255}` is beyond the usual limit.
const MAX_COMPILED_BYTES: usize = 128 << 20;

/// A regex that is shown as it was written.
#[derive(Debug, Clone)]
pub struct Pattern {
    regex: Regex,
    written: String,
}

impl Pattern {
    pub(super) fn new(written: &str) -> Result<Self, regex::Error> {
        let regex = RegexBuilder::new(&with_plain_digits(written)).size_limit(MAX_COMPILED_BYTES).build()?;
        Ok(Self { regex, written: written.into() })
    }

    /// Whether it matches a line as it is, or as saved with every cell quoted.
    pub fn matches_line(&self, line: &str) -> bool {
        self.is_match(line) || line.strip_prefix('"').is_some_and(|bare| self.is_match(bare))
    }

    /// Where its group stands in a line that it [matches](Self::matches_line).
    pub fn group_in_line(&self, line: &str) -> Option<Range<usize>> {
        let from = |start: usize| {
            let groups = self.captures(&line[start..])?;
            Some(groups.get(1).map_or(0..0, |group| start + group.start()..start + group.end()))
        };
        from(0).or_else(|| line.starts_with('"').then(|| from(1))?)
    }
}

impl Deref for Pattern {
    type Target = Regex;

    fn deref(&self) -> &Regex {
        &self.regex
    }
}

impl fmt::Display for Pattern {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.written)
    }
}

/// The same, for text that need not be UTF-8.
pub(super) fn byte_pattern(written: &str) -> Result<bytes::Regex, regex::Error> {
    bytes::RegexBuilder::new(&with_plain_digits(written)).size_limit(MAX_COMPILED_BYTES).build()
}

/// Takes the digits of other scripts out of `\d` and `\w`. Letters stay, or `(\w+)` would cut `Müller` to `M`.
fn with_plain_digits(written: &str) -> String {
    let mut plain = String::new();
    let mut chars = written.chars();
    while let Some(c) = chars.next() {
        match if c == '\\' { chars.next() } else { None } {
            Some('d') => plain.push_str("[0-9]"),
            Some('D') => plain.push_str("[^0-9]"),
            Some('w') => plain.push_str(r"[[\w--\d]0-9]"),
            Some('W') => plain.push_str(r"[^[\w--\d]0-9]"),
            escaped => plain.extend([c].into_iter().chain(escaped)),
        }
    }
    plain
}
