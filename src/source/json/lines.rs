//! JSON Lines: a record a line.

use crate::source::records::Span;

/// The lines that hold something, and how many do not.
pub fn filled_lines(text: &[u8]) -> (Vec<Span>, u64) {
    let mut spans = Vec::new();
    let mut blank = 0;
    let mut start = 0;
    let ends =
        memchr::memchr_iter(b'\n', text).chain((!text.is_empty() && !text.ends_with(b"\n")).then_some(text.len()));
    for (line, end) in (0..).zip(ends) {
        match text[start..end].trim_ascii_end().len() {
            0 => blank += 1,
            length => spans.push(Span { start: start as u32, end: (start + length) as u32, line }),
        }
        start = end + 1;
    }
    (spans, blank)
}
