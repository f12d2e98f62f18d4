//! The lines of the list: batches, and the missing days between them.

use crate::model::{BatchName, State};
use crate::ops::BatchLine;
use crate::support::{count, list, plural};
use crate::tui::paint::{TableColumn, age, state_badge, totals_within};
use crate::views::Overview;
use jiff::Timestamp;
use jiff::civil::Date;
use ratatui::style::Stylize;
use ratatui::text::Line;

/// What the other columns usually take.
const WIDTH_BESIDE_TOTALS: usize = 97;

#[derive(Clone, PartialEq, Eq)]
pub(super) enum BatchItem {
    /// A position in the overview.
    Batch(usize),
    /// A run of due days with no batch, which share their excuse or have none.
    Missing { dataset: String, first: Date, last: Date, days: usize, is_excused: bool },
}

/// Those that have every word of a search.
pub(super) fn items(overview: &Overview, search: &str) -> Vec<BatchItem> {
    let search = search.to_lowercase();
    let fits = |text: String| search.split_whitespace().all(|word| text.to_lowercase().contains(word));

    let mut items = Vec::new();
    for (at, line) in overview.batches.iter().enumerate() {
        if fits(format!("{} {}", line.batch, line.state)) {
            items.push(BatchItem::Batch(at));
        }

        let dataset = line.batch.dataset();
        if let Some(earlier) = overview.batches.get(at + 1).filter(|it| it.batch.dataset() == dataset)
            && let Some(days) = missing_between(overview, &earlier.batch, &line.batch)
        {
            let excuse = |day: &Date| overview.excuse_for(dataset, *day);
            for run in days.chunk_by(|a, b| excuse(a) == excuse(b)).rev() {
                let first = run[0];
                let last = run[run.len() - 1];
                let is_excused = excuse(&first).is_some();
                if fits(format!("{dataset}/{first} {}", if is_excused { "excused" } else { "missing" })) {
                    items.push(BatchItem::Missing {
                        dataset: dataset.into(),
                        first,
                        last,
                        days: run.len(),
                        is_excused,
                    });
                }
            }
        }
    }
    items
}

fn missing_between<'a>(overview: &'a Overview, earlier: &BatchName, later: &BatchName) -> Option<&'a [Date]> {
    let missing = overview.missing.get(later.dataset()).filter(|days| !days.is_empty())?;
    let from = earlier.date()?;
    let to = later.date()?;
    missing.get(missing.partition_point(|&day| day <= from)..missing.partition_point(|&day| day < to))
}

pub(super) fn batch_columns() -> [TableColumn; 9] {
    [
        TableColumn::text("batch", 0).at_least(22),
        TableColumn::text("state", 1).at_least(11),
        TableColumn::number("rows", 4).at_least(5),
        TableColumn::number("rejects", 2),
        TableColumn::text("to do", 3).at_least(18),
        TableColumn::number("total", 6),
        TableColumn::number("rev", 7),
        TableColumn::number("release", 8),
        TableColumn::number("age", 5),
    ]
}

pub(super) fn missing_cells(dataset: &str, first: Date, days: usize, is_excused: bool) -> Vec<Line<'static>> {
    let state = if is_excused { "– excused".dim() } else { "○ missing".red() };
    let run = if days > 1 { format!("{} from here on", plural(days as u64, "day")) } else { String::new() };
    vec![spans![format!("{dataset}/{first}").dim()], spans![state], "".into(), "".into(), run.into()]
}

/// `width` is that of the table.
pub(super) fn batch_cells(line: &BatchLine, now: Timestamp, width: usize) -> Vec<Line<'static>> {
    let rejects = if line.rows.quarantined > 0 { count(line.rows.quarantined) } else { String::new() };
    let total = match line.state {
        State::Held if !line.totals.is_empty() => spans!["not final".dim()],
        _ => totals_within(&line.totals, width.saturating_sub(WIDTH_BESIDE_TOTALS)).into(),
    };
    // Once nothing holds a batch, its rows are those that readers get.
    let rows = if line.state == State::Held { line.rows.all() } else { line.rows.accepted };

    vec![
        spans![format!("{}/", line.batch.dataset()).dim(), line.batch.name().to_owned()],
        state_badge(line.state).into(),
        count(rows).into(),
        spans![rejects.red()],
        to_do(line),
        total,
        spans![format!("@{}", line.revision).dim()],
        spans![line.last_release.map(|number| format!("v{number}")).unwrap_or_default().dim()],
        spans![age(line.changed_at, now).dim()],
    ]
}

pub(super) fn needs_work(line: &BatchLine) -> bool {
    matches!(line.state, State::Held | State::Ready) || line.open_proposals > 0 || line.missing_rows > 0
}

pub(super) fn is_misread(line: &BatchLine) -> bool {
    line.failed_gates.iter().any(|gate| !gate.can_be_waived())
}

/// What stands between a batch and its release.
fn to_do(line: &BatchLine) -> Line<'static> {
    let gates = (!line.failed_gates.is_empty()).then(|| format!("gate {}", list(&line.failed_gates)));
    match line.state {
        _ if line.open_proposals > 0 => {
            spans![format!("{} waiting", plural(line.open_proposals, "proposal")).magenta()]
        }
        State::Held if line.rows.quarantined > 0 && !is_misread(line) => spans!["triage"],
        State::Held => spans![gates.unwrap_or_default().red()],
        State::Ready if line.is_partial() => spans!["publish; ", "not complete".magenta()],
        State::Ready => spans!["publish"],
        State::Published if line.missing_rows > 0 => {
            spans![format!("lacks {}", plural(line.missing_rows, "row")).red()]
        }
        State::Published if line.is_partial() => spans!["not complete".magenta()],
        State::Published | State::Retracted => Line::default(),
    }
}
