//! Format 1 kept gates' figures as words: in each status, in each waiver, and within the digest of a proposal.

use super::lines::known_line;
use crate::model::{Figure, Gate, GateKind};
use crate::support::sha256_hex;
use crate::value::{Amount, duration_text, read_duration};

/// A gate's expected and actual figure. Words that it never had are shown as they are, and equal no real figure.
pub fn read_figures(kind: GateKind, expected: &str, actual: &str) -> (Figure, Figure) {
    let or_words = |figure: Option<Figure>, words: &str| figure.unwrap_or_else(|| Figure::Name(words.into()));
    (or_words(read_expected(kind, expected), expected), or_words(read_actual(kind, actual), actual))
}

fn read_expected(kind: GateKind, words: &str) -> Option<Figure> {
    Some(match kind {
        GateKind::Empty => Figure::AtLeastOneRow,
        GateKind::Intact => Figure::WholeFile,
        GateKind::WithinBatch if number_in(words).is_none() => Figure::DatedName,
        GateKind::MaxGap => Figure::Duration(read_duration(words).ok()?),
        GateKind::Rows | GateKind::Volume => match words.split(' ').collect::<Vec<_>>()[..] {
            ["at", "least", least] => Figure::Band { least: number_in(least), most: None },
            ["at", "most", most] => Figure::Band { least: None, most: number_in(most) },
            [least, _, most] => Figure::Band { least: number_in(least), most: number_in(most) },
            _ => Figure::AnyUntil { batches: number_in(words)? },
        },
        GateKind::RejectRate => Figure::AtMostPercent(percent(last_word(words))?),
        _ => return read_actual(kind, words),
    })
}

fn read_actual(kind: GateKind, words: &str) -> Option<Figure> {
    let rows = || number_in(words);
    Some(match kind {
        _ if words == "not given" && kind != GateKind::Columns => Figure::NotGiven,
        GateKind::Columns if words == "none" => Figure::Names { first: Vec::new(), more: 0 },
        GateKind::Columns => {
            let (first, more) = read_list(words);
            Figure::Names { first: first.map(String::from).collect(), more }
        }
        GateKind::Empty | GateKind::Footer => Figure::Rows(rows()?),
        GateKind::Repeat => last_word(words).parse().map_or(Figure::NewBytes, Figure::BytesOf),
        GateKind::Intact => Figure::Damage(words.into()),
        GateKind::DecimalMark if words == "a certain mark" => Figure::CertainMark,
        GateKind::DecimalMark => {
            rows().map_or(Figure::NoProofOfPoint, |line| Figure::DecimalComma { line: known_line(line) })
        }
        GateKind::ExpectSha256 => Figure::Sha256(words.into()),
        GateKind::ExpectRows | GateKind::TrailerRows | GateKind::Rows | GateKind::Volume | GateKind::ReleaseSize => {
            Figure::Count(rows()?)
        }
        GateKind::ExpectTotal | GateKind::TrailerTotals | GateKind::Balance => {
            words.parse().map_or_else(|_| read_units(words), Figure::Amount)
        }
        GateKind::TimeUnit => Figure::RowsInOtherTimeUnit(rows()?),
        GateKind::Ordered => Figure::RowsOutOfOrder(rows()?),
        GateKind::NotAfterReceipt => Figure::RowsAfterReceipt(rows()?),
        GateKind::Unique => Figure::RowsInOtherBatch(rows()?),
        // A batch's name has no space.
        GateKind::WithinBatch if !words.contains(' ') => Figure::Name(words.into()),
        GateKind::WithinBatch => Figure::RowsOutside { rows: rows()?, batch: last_word(words).into() },
        GateKind::MaxGap if rows().is_none() => Figure::NoLongerGap,
        GateKind::MaxGap => {
            let (longest, count) = words.split_once(',').unwrap_or((words, "1"));
            Figure::Gaps { longest: read_duration(longest).ok()?, count: number_in(count)? }
        }
        GateKind::RejectRate => Figure::Percent(percent(words)?),
        // Format 1 had no such gates.
        GateKind::Previous | GateKind::Skipped | GateKind::Subtotals | GateKind::Statement | GateKind::Lookups => {
            return None;
        }
    })
}

/// The first whole number, which may be grouped by commas.
fn number_in(words: &str) -> Option<u64> {
    let from_digits = words.trim_start_matches(|c: char| !c.is_ascii_digit());
    from_digits.split(|c: char| !c.is_ascii_digit() && c != ',').next()?.replace(',', "").parse().ok()
}

fn last_word(words: &str) -> &str {
    words.rsplit(' ').next().unwrap_or(words)
}

fn percent(word: &str) -> Option<Amount> {
    word.strip_suffix('%')?.parse().ok()
}

/// `a, b, c and 2 more`.
fn read_list(words: &str) -> (impl Iterator<Item = &str>, u64) {
    let cut = words.strip_suffix(" more").and_then(|rest| rest.rsplit_once(" and "));
    let (first, more) =
        cut.and_then(|(first, more)| Some((first, more.replace(',', "").parse().ok()?))).unwrap_or((words, 0));
    (first.split(", "), more)
}

fn read_units(words: &str) -> Figure {
    let (first, more) = read_list(words);
    Figure::Units { first: first.map(|unit| (unit != "no unit").then(|| unit.into())).collect(), more }
}

/// The digest that format 1 gave a proposal whose rows have the digest `rows`, and that waives these gates.
pub fn format1_digest(rows: &str, waived: &[Gate]) -> String {
    waived.iter().fold(rows.into(), |digest, gate| {
        let line = gate.line.map_or("None".into(), |line| format!("Some({line})"));
        sha256_hex(format!("{digest} {} {} {line}", words_of(&gate.expected), words_of(&gate.actual)))
    })
}

/// Only the figures of a gate that has failed, and can be waived, are in a digest.
fn words_of(figure: &Figure) -> String {
    let grouped = |count: u64| Amount::new(count.into(), 0).grouped();
    let rows = |count: u64| format!("{} {}", grouped(count), if count == 1 { "row" } else { "rows" });
    match figure {
        Figure::NotGiven => "not given".into(),
        Figure::Count(count) => count.to_string(),
        Figure::Amount(amount) => amount.to_string(),
        Figure::Units { first, more } => {
            let units = first.iter().map(|unit| unit.as_deref().unwrap_or("no unit")).collect::<Vec<_>>().join(", ");
            if *more == 0 { units } else { format!("{units} and {} more", grouped(*more)) }
        }
        Figure::Band { least: Some(least), most: Some(most) } => format!("{least} to {most}"),
        Figure::Band { least: Some(least), most: None } => format!("at least {least}"),
        Figure::Band { least: None, most: Some(most) } => format!("at most {most}"),
        Figure::Percent(share) => format!("{share}%"),
        Figure::AtMostPercent(share) => format!("at most {share}%"),
        Figure::Rows(count) => rows(*count),
        Figure::AtLeastOneRow => "at least 1 row".into(),
        Figure::RowsInOtherTimeUnit(count) => format!("{} in another unit of time", rows(*count)),
        Figure::RowsOutOfOrder(count) => format!("{} out of order", rows(*count)),
        Figure::RowsAfterReceipt(count) => format!("{} later than the delivery", rows(*count)),
        Figure::RowsOutside { rows: count, batch } => format!("{} outside {batch}", rows(*count)),
        Figure::RowsInOtherBatch(count) => format!("{} also in another batch", rows(*count)),
        Figure::NewBytes => "new bytes".into(),
        Figure::BytesOf(batch) => format!("the bytes of {batch}"),
        Figure::DatedName => "a batch named by date".into(),
        Figure::Name(name) => name.clone(),
        Figure::Duration(length) | Figure::Gaps { longest: length, count: 1 } => duration_text(*length),
        Figure::Gaps { longest, count } => {
            format!("{}, the longest of {} gaps", duration_text(*longest), grouped(*count))
        }
        _ => String::new(),
    }
}
