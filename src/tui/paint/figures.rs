//! Money and rows, before and after; and small charts.

use super::words::labelled;
use crate::fix::{Change, Changes};
use crate::gates::Blocker;
use crate::model::{Gate, Impact, RowState, State, Status, money, signed_money};
use crate::revision::CellChange;
use crate::support::{clip, count, list, plural};
use crate::value::Amount;
use crate::views::Records;
use ratatui::style::{Style, Stylize};
use ratatui::text::{Line, Span};

/// Parts of a whole in `room` columns. Every part that is there gets one.
pub fn bar(parts: &[(u64, Span<'static>)], room: usize) -> Vec<Span<'static>> {
    let whole: u128 = parts.iter().map(|(part, _)| u128::from(*part)).sum();
    let share = |part: u64| if part == 0 { 0 } else { (u128::from(part) * room as u128 / whole).max(1) as usize };
    let mut widths: Vec<usize> = parts.iter().map(|(part, _)| share(*part)).collect();
    let used: usize = widths.iter().sum();
    if let Some(widest) = widths.iter_mut().max().filter(|_| whole > 0) {
        *widest = (*widest + room).saturating_sub(used);
    }
    parts.iter().zip(widths).map(|((_, glyph), width)| Span::styled(glyph.content.repeat(width), glyph.style)).collect()
}

pub fn sparkline(values: &[u64]) -> String {
    let most = values.iter().copied().max().unwrap_or(0).max(1);
    values.iter().map(|value| ['_', '▁', '▂', '▃', '▄', '▅', '▆', '▇'][(value * 7).div_ceil(most) as usize]).collect()
}

/// Where a gate stands: `short by USD 50.00`.
pub fn gap(gate: &Gate) -> Span<'static> {
    let text = match gate.difference {
        _ if gate.passed => return if gate.is_control() { "matches ✓" } else { "passes ✓" }.green(),
        Some(Amount { mantissa, scale }) => {
            let size = money(gate.unit.as_deref(), Amount::new(mantissa.saturating_abs(), scale));
            format!("{} by {size}", if mantissa < 0 { "short" } else { "over" })
        }
        None => format!("{}, not {}", gate.actual, gate.expected),
    };
    if gate.waived { format!("{text}, waived").magenta() } else { text.red() }
}

/// Each total that moves.
pub fn impacts(all: &[Impact]) -> Vec<Line<'static>> {
    let line = |it: &Impact| {
        let ends = format!("  {} → {}", it.before.grouped(), it.after.grouped());
        labelled(&it.column, spans![signed_money(it.unit.as_deref(), it.change).bold(), ends.dim()])
    };
    let lines: Vec<_> = all.iter().filter(|it| !it.change.is_zero()).map(line).collect();
    if lines.is_empty() && !all.is_empty() { vec![labelled("totals", "do not move")] } else { lines }
}

/// What a step does to each total, to each control total and gate, and to the batch.
pub fn outcome(before: &Status, after: &Status) -> Vec<Line<'static>> {
    let mut lines = impacts(&Impact::between(&before.totals, &after.totals));
    for gate in &after.gates {
        let earlier = before.gates.iter().find(|it| it.full_name() == gate.full_name());
        let earlier = earlier.map(gap).filter(|earlier| *earlier != gap(gate));
        if earlier.is_some() || (gate.is_control() && !gate.passed) {
            let mut line: Line<'_> = earlier.into_iter().flat_map(|it| [it.content.dim(), " → ".dim()]).collect();
            line.push_span(gap(gate));
            lines.push(labelled(if gate.is_control() { "control" } else { &gate.gate }, line));
        }
    }

    let brief = |blocker: Blocker| match blocker {
        Blocker::Gate(gate) => format!("the gate {}", gate.gate),
        other => other.to_string(),
    };
    let then = match after.state {
        State::Held => spans!["still held by ", list(Blocker::all(after).into_iter().map(brief))],
        _ if after.complete => spans!["ready to publish".green()],
        _ => spans!["ready to publish, ", "but not complete".magenta()],
    };
    lines.push(labelled("then", then));
    lines
}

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
    spans.extend((!change.is_named).then(|| "through another row".dim()));
    spans
}

/// Every changed row under a heading, the most money first.
pub fn changes(changes: &Changes, records: &Records) -> Vec<Line<'static>> {
    let amount = |it: &Change| it.amount.filter(|it| !it.is_zero()).map(|sum| signed_money(it.unit.as_deref(), sum));
    let cells = |it: &Change| {
        let id = it.id.as_deref().map(|id| clip(id, 24).into_owned());
        [it.line.map_or("new".into(), count), id.unwrap_or_default(), amount(it).unwrap_or_default()]
    };
    let rows: Vec<[String; 3]> = changes.largest.iter().map(cells).collect();
    let [lines, ids, amounts] = [0, 1, 2].map(|at| rows.iter().map(|row| row[at].chars().count()).max().unwrap_or(0));
    let all = changes.named + changes.others;
    let mut out = Vec::new();
    if all > 0 {
        let order = if all > 1 && amounts > 0 { ", the most money first" } else { "" };
        out.extend([Line::default(), spans![plural(all, "row").bold(), order.dim()]]);
    }

    for (change, [line, id, amount]) in changes.largest.iter().zip(&rows) {
        let parts = [format!("line {line:>lines$}"), format!("{id:<ids$}"), format!("{amount:>amounts$}")];
        let lead: String = parts.iter().filter(|part| !part.is_empty()).map(|part| format!("{part}  ")).collect();
        let record = records.get(&change.row).map(|record| clip(record, 1_000).into_owned().into());
        out.push(std::iter::once(lead.into()).chain(what(change)).chain(record).collect());
    }

    let more = all.saturating_sub(rows.len() as u64);
    out.extend((more > 0).then(|| spans![format!("and {} that move no more money than these", count(more)).dim()]));
    out
}
