//! How a dataset's deliveries have been going.

use crate::model::{BatchName, Counts};
use crate::ops::BatchLine;
use crate::support::{count, list, plural};
use crate::tui::paint::{Canvas, labelled, sparkline};
use crate::value::Amount;
use crate::views::Overview;
use ratatui::layout::Rect;
use ratatui::style::Stylize;

const TREND_BATCHES: usize = 30;

/// A batch and those before it in its dataset, oldest first.
pub(super) fn trend_batches(batches: &[BatchLine], last: &BatchName) -> Vec<BatchName> {
    let from_last = batches.iter().map(|line| &line.batch).skip_while(|&name| name != last);
    let own = from_last.take_while(|name| name.dataset() == last.dataset());
    let mut names: Vec<BatchName> = own.take(TREND_BATCHES).cloned().collect();
    names.reverse();
    names
}

fn rejects_per_10_000(rows: &Counts) -> u64 {
    (rows.quarantined * 10_000).div_ceil(rows.all().max(1))
}

/// `arrivals` are the first counts of the batches in `names`.
pub(super) fn draw_trend(
    canvas: &mut Canvas<'_>,
    area: Rect,
    overview: &Overview,
    names: &[BatchName],
    arrivals: &[Counts],
) {
    let Some((name, last)) = names.last().zip(arrivals.last()) else { return };
    let batches = plural(names.len() as u64, "batch");
    let title = format!("{} · {batches} up to {}, as first delivered", name.dataset(), name.name());

    let volumes = sparkline(&Vec::from_iter(arrivals.iter().map(Counts::all)));
    let rates = sparkline(&Vec::from_iter(arrivals.iter().map(rejects_per_10_000)));
    let percent = Amount::new(rejects_per_10_000(last).into(), 2);
    let day_in_words = |day: &jiff::civil::Date| match overview.excuse_for(name.dataset(), *day) {
        Some(_) => format!("{day} (excused)"),
        None => day.to_string(),
    };
    let missing = match overview.missing.get(name.dataset()) {
        Some(days) if !days.is_empty() => list(days.iter().rev().map(day_in_words)).red(),
        _ => "no day".into(),
    };
    let lines = [
        labelled("rows", spans![volumes.cyan(), "  ", count(last.all())]),
        labelled("rejected", spans![rates.red(), format!("  {percent}%")]),
        labelled("missing", missing),
    ];

    let inner = canvas.pane(area, None, title.into());
    for (row, line) in inner.rows().zip(&lines) {
        canvas.line(row, line);
    }
}
