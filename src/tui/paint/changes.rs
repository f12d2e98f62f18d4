//! Rows and cells, before and after.

use crate::fix::Change;
use crate::model::RowState;
use crate::revision::CellChange;
use crate::support::{clip, count, plural};
use crate::views::ChangedRows;
use ratatui::style::{Style, Stylize};
use ratatui::text::{Line, Span};

/// A text with the part underlined in which it differs from a similar one, since `2O0` looks like `200`.
fn contrasted(text: &str, other: &str, style: Style) -> [Span<'static>; 3] {
    let start: usize = text.chars().zip(other.chars()).take_while(|(a, b)| a == b).map(|(c, _)| c.len_utf8()).sum();
    let backwards = text[start..].chars().rev().zip(other[start..].chars().rev());
    let end = text.len() - backwards.take_while(|(a, b)| a == b).map(|(c, _)| c.len_utf8()).sum::<usize>();
    let middle = if text.is_empty() { "∅" } else { &text[start..end] };
    let parts = [
        (&text[..start], style),
        (middle, if end - start < text.len() { style.underlined() } else { style }),
        (&text[end..], style),
    ];
    parts.map(|(part, style)| Span::styled(part.to_owned(), style))
}

/// `qty bad → 1  value ∅ → 50.00`.
pub fn cell_changes<'a>(cells: impl IntoIterator<Item = &'a CellChange>) -> Vec<Span<'static>> {
    let mut spans = Vec::new();
    for CellChange { column, before, after } in cells {
        spans.push(format!("{column} ").dim());
        spans.extend(contrasted(before, after, Style::new().red()));
        spans.push(" → ".dim());
        spans.extend(contrasted(after, before, Style::new().green()));
        spans.push("  ".into());
    }
    spans
}

fn what(change: &Change) -> Vec<Span<'static>> {
    let mut spans = match (change.before, change.after) {
        (None, _) => vec!["added  ".magenta()],
        _ if change.is_parked => vec!["parked  ".magenta()],
        (_, RowState::Excluded) if change.was_parked => vec!["given up  ".magenta()],
        (Some(RowState::Quarantined), RowState::Accepted) if !change.cells.is_empty() => Vec::new(),
        (Some(RowState::Quarantined), RowState::Quarantined) => vec!["still a reject  ".red()],
        (Some(before), after) if before == after => Vec::new(),
        (_, RowState::Accepted) => vec!["accepted  ".green()],
        (_, after) => vec![format!("{after}  ").magenta()],
    };

    // A derived cell that only now has a value says no more than the amount beside it.
    let is_told =
        |cell: &&CellChange| cell.before.is_empty() && change.amount.is_some_and(|it| it.to_string() == cell.after);
    let untold: Vec<_> = change.cells.iter().filter(|cell| change.cells.len() == 1 || !is_told(cell)).collect();
    spans.extend(cell_changes(untold));
    spans.extend(change.waives.iter().map(|finding| format!("waives {finding}  ").magenta()));
    spans.extend(change.gains.iter().map(|finding| format!("{finding}  ").red()));
    spans.extend(change.unnamed_cause().map(|cause| cause.dim()));
    spans
}

/// Every changed row under a heading, the most money first.
pub fn changed_rows(rows: &ChangedRows) -> Vec<Line<'static>> {
    let mut lines = Vec::new();
    if rows.count() > 0 {
        let has_money = rows.listed().iter().any(|change| shown_money(change).is_some());
        let order = if rows.count() > 1 && has_money { ", the most money first" } else { "" };
        lines.extend([Line::default(), spans![plural(rows.count(), "row").bold(), order.dim()]]);
    }

    lines.extend(change_lines(rows));
    if rows.unlisted() > 0 {
        lines.push(spans![format!("and {} that move no more money than these", count(rows.unlisted())).dim()]);
    }
    lines
}

/// A line for each listed row, with their places, ids, keys and amounts in columns.
pub fn change_lines(rows: &ChangedRows) -> Vec<Line<'static>> {
    let leads: Vec<[String; 4]> = rows.listed().iter().map(lead_cells).collect();
    let widest = |column: usize| leads.iter().map(|lead| lead[column].chars().count()).max().unwrap_or(0);
    let [line_width, id_width, key_width, amount_width] = [0, 1, 2, 3].map(widest);

    let line = |(change, [line, id, key, amount]): (&Change, &[String; 4])| {
        let parts = [
            format!("line {line:>line_width$}"),
            format!("{id:<id_width$}"),
            format!("{key:<key_width$}"),
            format!("{amount:>amount_width$}"),
        ];
        let lead: String = parts.iter().filter(|part| !part.is_empty()).map(|part| format!("{part}  ")).collect();
        let record = rows.left_out(change).map(|record| clip(record, 1_000).into_owned().into());
        std::iter::once(lead.into()).chain(what(change)).chain(record).collect()
    };
    rows.listed().iter().zip(&leads).map(line).collect()
}

fn shown_money(change: &Change) -> Option<String> {
    change.money().filter(|_| !change.amount.is_some_and(|it| it.is_zero()))
}

/// A changed row's line, its id, its key and the money that it moves.
fn lead_cells(change: &Change) -> [String; 4] {
    let clipped = |text: &Option<String>, chars| clip(text.as_deref().unwrap_or_default(), chars).into_owned();
    let line = change.line.map_or("new".into(), count);
    [line, clipped(&change.id, 24), clipped(&change.key, 48), shown_money(change).unwrap_or_default()]
}
