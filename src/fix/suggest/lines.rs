//! What a broken line may have been meant to say.

use super::cells::Candidates;
use crate::model::{Finding, Malformed, Reason};
use crate::source::Layout;
use crate::value::Code;

/// Every way to mend a line is tried, which is only sensible for lines of a usual length.
const MAX_LINE_BYTES: usize = 4_096;
const MAX_EXTRA_FIELDS: usize = 3;

pub(super) fn candidates(raw: &[u8], layout: &Layout, finding: &Finding) -> Candidates {
    if raw.len() > MAX_LINE_BYTES {
        return Vec::new();
    }

    if finding.cause.code == Code::Encoding {
        let text = encoding_rs::WINDOWS_1252.decode_without_bom_handling(raw).0;
        return Vec::from_iter(layout.is_verbatim.then(|| (text.into(), "the reading as windows-1252".into())));
    }

    let Some(dialect) = layout.dialect() else { return Vec::new() };
    let Ok(line) = std::str::from_utf8(raw) else { return Vec::new() };
    let delimiter = char::from(dialect.delimiter);
    let quote = char::from(dialect.quote);
    if matches!(finding.reason, Reason::Malformed(Malformed::TextAfterQuote | Malformed::UnclosedQuote)) {
        return vec![
            (line.replace(quote, ""), "without its quotes".into()),
            (format!("{line}{quote}"), "with its quote closed".into()),
        ];
    }

    let mut in_quotes = false;
    let is_break = |c: char| {
        in_quotes ^= c == quote;
        c == delimiter && !in_quotes
    };
    let fields: Vec<&str> = line.split(is_break).collect();
    let join = |parts: &[&[&str]]| parts.concat().join(&delimiter.to_string());
    let mut found = vec![(line.to_owned(), "as it stands".to_owned())];

    if let Some(extra @ 1..=MAX_EXTRA_FIELDS) = fields.len().checked_sub(layout.width) {
        for at in 0..layout.width.min(200) {
            let before = &fields[..at];
            let run = &fields[at..=at + extra];
            let after = &fields[at + extra + 1..];
            let filled: Vec<&str> = run.iter().copied().filter(|field| !field.trim().is_empty()).collect();
            match filled.as_slice() {
                [] | [_] => found.push((
                    join(&[before, &[filled.first().unwrap_or(&"")], after]),
                    "without its extra empty field".into(),
                )),
                _ if filled.len() < run.len() || run.iter().any(|field| field.contains(quote)) => {}
                _ => {
                    let whole = join(&[run]);
                    found.push((
                        join(&[before, &[&format!("{quote}{whole}{quote}")], after]),
                        format!("{whole} as one field, split for want of quotes"),
                    ));
                }
            }
        }
    }

    if fields.len() + 1 == layout.width {
        found.extend(
            (0..=fields.len().min(200))
                .map(|at| (join(&[&fields[..at], &[""], &fields[at..]]), format!("with field {} empty", at + 1))),
        );
    }
    found
}
