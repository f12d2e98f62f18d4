//! Tells from the start of a text whether it is a SWIFT message, and which.

use super::line::{bare, tagged};

const LINES_LOOKED_AT: usize = 200;

pub(super) const INTERIM_REPORT: &str = "an MT942 interim report";

fn first_lines(start: &[u8]) -> impl Iterator<Item = &[u8]> + Clone {
    start.split(|byte| matches!(byte, b'\n' | b'\r')).map(bare).filter(|line| !line.is_empty()).take(LINES_LOOKED_AT)
}

pub fn is_swift(start: &[u8]) -> bool {
    // A quoted field of a table may well hold a bank's message.
    let is_unquoted =
        |line: &&[u8]| tagged(line).is_some() || memchr::memchr_iter(b'"', line).count().is_multiple_of(2);
    let tags = first_lines(start).take_while(is_unquoted).filter_map(tagged).map(|field| field.tag);
    bare(start).starts_with(b"{1:")
        || (tags.clone().any(|tag| matches!(tag, b"20" | b"25"))
            && tags.clone().any(|tag| matches!(tag, b"60F" | b"60M" | b"61" | b"28C" | b"34F")))
}

/// The first message's name, unless it is a statement. MT950 is MT940 without its texts.
pub fn other_message(start: &[u8]) -> Option<String> {
    let tags = first_lines(start).filter_map(tagged).map(|field| field.tag);
    let has_floor_limit =
        tags.take_while(|tag| !tag.starts_with(b"60")).any(|tag| matches!(tag, b"34F" | b"90C" | b"90D"));
    match first_lines(start).take_while(|line| !line.starts_with(b":")).find_map(type_in_header) {
        Some("942") => Some(INTERIM_REPORT.into()),
        None | Some("940" | "950") => has_floor_limit.then(|| INTERIM_REPORT.into()),
        Some(other) => Some(format!("a SWIFT message of type MT{other}")),
    }
}

/// The 940 of `{2:O940…}`.
fn type_in_header(line: &[u8]) -> Option<&str> {
    let block = &line[memchr::memmem::find(line, b"{2:")?..];
    let digits = block.get(4..7).filter(|it| matches!(block[3], b'I' | b'O') && it.iter().all(u8::is_ascii_digit))?;
    std::str::from_utf8(digits).ok()
}
