//! Finds subtotal lines among the rows, and drafts a rule that holds them, so that nothing is added up twice.

use super::column::DraftedColumn;
use super::draft::Section;
use super::sum_labels::{LIKELY, SURE, is_sure_label};
use crate::value::{Kind, Mark, NumberStyle, Round};
use regex::Regex;

fn cell(row: &[String], column: usize) -> &str {
    row.get(column).map_or("", |cell| cell.trim())
}

/// Each row's number in a column, at four places.
fn amounts(rows: &[Vec<String>], column: usize, mark: Option<Mark>) -> Vec<i128> {
    let style = NumberStyle { scale: 4, mark, round: Some(Round::HalfEven) };
    let is_syntax = |c: char| c.is_ascii_digit() || ".,()-".contains(c);
    let amount = |row: &Vec<String>| style.read(&cell(row, column).replace(|c| !is_syntax(c), ""), None).ok();
    rows.iter().map(|row| amount(row).map_or(0, |number| number.mantissa)).collect()
}

/// The marked rows whose amount is the sum of the unmarked ones just above or below: of at least `least` of them.
fn summing_rows(amounts: &[i128], is_marked: &[bool], least: usize) -> usize {
    let is_sum = |at: usize, neighbours: &mut dyn Iterator<Item = usize>| {
        let unmarked = neighbours.take_while(|&row| !is_marked[row]);
        let parts: Vec<i128> = unmarked.map(|row| amounts[row]).filter(|&part| part != 0).collect();
        // Each part may have been rounded to a cent, which proves nothing where the sum is itself a few cents.
        let slack = (50 * parts.len() as i128).min(amounts[at].abs() / 1_000);
        parts.len() >= least && amounts[at] != 0 && (parts.iter().sum::<i128>() - amounts[at]).abs() <= slack
    };
    let marked = (0..amounts.len()).filter(|&at| is_marked[at]);
    marked.filter(|&at| is_sum(at, &mut (0..at).rev()) || is_sum(at, &mut (at + 1..amounts.len()))).count()
}

/// `rows` are the file's first.
pub(super) fn rule(columns: &[DraftedColumn<'_>], rows: &[Vec<String>], mark: Option<Mark>) -> Section {
    let numbers = columns.iter().filter(|column| column.kind.is_number());
    let amounts: Vec<Vec<i128>> = numbers.map(|column| amounts(rows, column.position, mark)).collect();
    let are_sums = |column: &DraftedColumn<'_>, least: usize, marks: &dyn Fn(&str) -> bool| {
        let is_marked: Vec<bool> = rows.iter().map(|row| marks(cell(row, column.position))).collect();
        let marked = is_marked.iter().filter(|&&it| it).count();
        // Among many marked rows, a few are sums by chance.
        (1..=rows.len() / 2).contains(&marked)
            && amounts.iter().any(|amounts| summing_rows(amounts, &is_marked, least) * 2 >= marked)
    };

    let mut checks = Vec::new();
    for column in columns {
        let name = format!("\"{}\"", column.name);
        if column.kind == Kind::Text {
            let has_sure_labels = (1..=column.profile.all().div_ceil(2)).contains(&column.profile.sum_labels);
            let is_borne_out = |pattern: &&str| {
                Regex::new(pattern)
                    .is_ok_and(|label| are_sums(column, 1, &|it| label.is_match(it) && !is_sure_label(it)))
            };
            let patterns = has_sure_labels.then_some(SURE).into_iter().chain(LIKELY.into_iter().filter(is_borne_out));
            checks.extend(patterns.map(|pattern| format!("not matches({name}, '{pattern}')")));
        }
    }

    // A line of sums may have no label, but then it lacks what every record has.
    if checks.is_empty() {
        let telling = columns.iter().find(|column| !column.kind.is_number() && are_sums(column, 2, &str::is_empty));
        checks.extend(telling.map(|column| format!("\"{}\" is not null", column.name)));
    }

    let mut section = Section::default();
    if !checks.is_empty() {
        section.note("Some lines add up others. This holds them, to be dismissed, so that nothing is counted twice.");
        section.set("check", checks.join(" and "));
    }
    section
}
