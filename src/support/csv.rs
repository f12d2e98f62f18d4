//! The quoting of one field of delimited text.

/// Whether a reader that splits on any of `delimiters` would misread `text` without quotes.
#[inline]
pub fn needs_quotes<const N: usize>(text: &str, delimiters: [u8; N]) -> bool {
    text.bytes().any(|byte| matches!(byte, b'"' | b'\n' | b'\r') || delimiters.iter().any(|&it| it == byte))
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
