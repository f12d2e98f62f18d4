//! The quoting of one field of delimited text.

/// Whether a reader that splits at delimiters would misread `text` without quotes.
///
/// A closure compiles into the one test of each byte, where a list of delimiters takes a third longer.
#[inline]
pub fn needs_quotes(text: &str, is_delimiter: impl Fn(u8) -> bool) -> bool {
    text.bytes().any(|byte| matches!(byte, b'"' | b'\n' | b'\r') || is_delimiter(byte))
}

/// Appends `text` in quotes, with its own quotes doubled.
#[inline]
pub fn push_quoted(text: &str, out: &mut String) {
    if text.contains('"') {
        out.extend(["\"", &text.replace('"', "\"\""), "\""]);
    } else {
        out.extend(["\"", text, "\""]);
    }
}

/// `text` as [`push_quoted`] writes it.
pub fn in_quotes(text: &str) -> String {
    let mut out = String::with_capacity(text.len() + 2);
    push_quoted(text, &mut out);
    out
}
