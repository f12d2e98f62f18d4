//! Advice on lines that may be no rows, and on other quotes.

use crate::contract::Contract;
use crate::model::{Cause, Malformed, Reason, Standing};
use crate::revision::{CauseTally, Delivery, Summary};
use crate::support::count;
use crate::value::Code;

const SUM_WORDS: [&str; 9] =
    ["total", "totals", "subtotal", "totale", "totaal", "summe", "zwischensumme", "summa", "delsumma"];
const SINGLE_QUOTE: &str = "source.quote = \"'\"";

/// A header in single quotes is not found, or has other names than the contract's.
pub(super) fn for_header(delivery: &Delivery) -> Option<String> {
    let layout = &delivery.layout;
    // Where no header is found, only the gate's own words quote the first line.
    let shows_quotes = |drift: &String| ["','", "';'", "'|'", "'\\t'"].iter().any(|between| drift.contains(between));
    let is_quoted = layout.header.iter().any(|cell| is_in_single_quotes(cell)) || layout.drift.iter().any(shows_quotes);
    is_quoted.then(|| format!("the header stands in single quotes: the contract may need {SINGLE_QUOTE}"))
}

fn is_in_single_quotes(text: &str) -> bool {
    text.len() > 1 && text.starts_with('\'') && text.ends_with('\'')
}

/// For a cell that is no value of its column because of the line that it stands in.
pub(super) fn for_cell(delivery: &Delivery, tally: &CauseTally) -> Option<String> {
    let text = tally.first.value.as_str();
    if is_in_single_quotes(text) && delivery.layout.dialect().is_some_and(|dialect| !dialect.is_sheet) {
        return Some(SINGLE_QUOTE.into());
    }

    let mut words = text.split(|c: char| !c.is_alphabetic());
    let label = words.find(|word| SUM_WORDS.iter().any(|sum| sum.eq_ignore_ascii_case(word)))?;
    (tally.first.cause.code == Code::Type).then(|| {
        format!("source.skip = ['{label}'], or gates.subtotals with that `line`, if these lines add up others")
    })
}

pub(super) fn for_malformed(delivery: &Delivery, tally: &CauseTally) -> Option<String> {
    match tally.first.reason {
        Reason::Malformed(Malformed::RepeatsHeader) => {
            let header = &delivery.layout.header_text;
            // A TOML literal cannot hold a single quote.
            let start = header.split(['\'', '\t']).next()?;
            let start = &start[..start.floor_char_boundary(40)];
            (!start.is_empty()).then(|| format!("source.skip = ['^{}']", regex::escape(start)))
        }
        Reason::Malformed(Malformed::TextAfterQuote) if tally.rows > 1 => {
            Some(r#"source.escape = '\', if a quote within a cell is written \""#.into())
        }
        // One short line is more likely cut short.
        Reason::Malformed(Malformed::FieldCount { found, wanted }) if found * 2 <= wanted && tally.rows > 1 => {
            Some(not_rows(tally.first_line?))
        }
        _ => None,
    }
}

fn not_rows(line: u64) -> String {
    format!("source.skip or source.only, if lines such as line {line} are headings or subtotals")
}

/// A heading or subtotal of full width lacks several values at once, and so do the others like it.
pub(super) fn for_sparse_lines(contract: &Contract, summary: &Summary) -> Option<String> {
    let missing = summary.causes.iter().filter(|((standing, cause), tally)| {
        *standing == Standing::Open
            && cause.code == Code::Missing
            && tally.rows > 1
            && tally.rows * 2 < summary.counts.all()
    });
    let mut missing = missing.filter_map(|((_, cause), tally)| Some((&contract.fields[cause.column()?].name, tally)));
    let (first, tally) = missing.next()?;
    let (second, _) = missing.find(|(_, other)| (other.rows, other.first_line) == (tally.rows, tally.first_line))?;
    Some(format!(
        "{} rows lack both {first} and {second}: the contract may need {}",
        count(tally.rows),
        not_rows(tally.first_line?)
    ))
}

/// A total or a trailer that nobody declared is a lone bad row at the very end.
pub(super) fn for_last_line(contract: &Contract, delivery: &Delivery, summary: &Summary) -> Option<String> {
    let framing = &delivery.framing;
    let last = framing.title_lines + framing.header_lines + summary.counts.received;
    let is_last = |((standing, cause), tally): (&(Standing, Cause), &CauseTally)| {
        let is_unlike_a_row = matches!(cause.code, Code::Malformed | Code::Missing);
        *standing == Standing::Open
            && is_unlike_a_row
            && tally.rows == 1
            && tally.first_line >= Some(last + framing.blank_lines.saturating_sub(1))
    };
    let may_have_footer = contract.source.footer.is_none() && delivery.layout.dialect().is_some();
    (may_have_footer && summary.counts.accepted > 1 && summary.causes.iter().any(is_last)).then(|| {
        "the last line is no whole row: the file is cut short, or the contract needs source.footer, as in '^Total'"
            .into()
    })
}
