//! The records of a format that has one on each line.

use super::records::Span;

/// What DOS and some mainframes put after the last line.
const END_OF_FILE: u8 = 0x1a;

/// The lines that hold something, without their ends, and how many do not.
pub(super) fn filled_lines(text: &[u8], newline: u8) -> (Vec<Span>, u64) {
    let mut spans = Vec::new();
    let mut blank = 0;
    let mut start = 0;
    let unended = text.last().is_some_and(|&last| last != newline).then_some(text.len());
    for (line, end) in (0..).zip(memchr::memchr_iter(newline, text).chain(unended)) {
        let whole = &text[start..end];
        if whole.iter().all(|byte| byte.is_ascii_whitespace() || *byte == END_OF_FILE) {
            blank += 1;
        } else {
            spans.push(Span { start: start as u32, end: (end - usize::from(whole.ends_with(b"\r"))) as u32, line });
        }
        start = end + 1;
    }
    (spans, blank)
}
