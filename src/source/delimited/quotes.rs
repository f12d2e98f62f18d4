//! Quotes that stand inside fields, where they are text unless a delimiter was lost.

use crate::source::records::Cell;

/// The field in which a quoted one seems to start, as in `Hat"warm, soft"`: a quote opens within it, and closes at the
/// end of a later field. Inches, as in `24" screen,27"`, open nothing.
pub(super) fn field_with_lost_delimiter(text: &[u8], cells: &[Cell]) -> Option<usize> {
    let has_lone_quote = |field: &[u8]| memchr::memchr_iter(b'"', field).count() % 2 == 1;
    let bare = cells.iter().enumerate().filter(|(_, cell)| !cell.is_quoted);
    let mut fields = bare.map(|(at, cell)| (at, &text[cell.range()])).filter(|(_, field)| has_lone_quote(field));

    let (opening, _) = fields.find(|(_, field)| !is_inches(field))?;
    fields.any(|(_, field)| field.trim_ascii_end().ends_with(b"\"")).then_some(opening)
}

/// Whether the field's first quote follows a digit, and no word starts at it.
fn is_inches(field: &[u8]) -> bool {
    let Some(quote) = memchr::memchr(b'"', field) else { return false };
    field[..quote].last().is_some_and(u8::is_ascii_digit)
        && field.get(quote + 1).is_none_or(|next| next.is_ascii_whitespace() || *next == b')')
}
