//! A dataset's history as bars, laid out in whole numbers.

use crate::model::{State, Status, Total, same_column};
use crate::ops::BatchLine;
use crate::value::Amount;

const MAX_BATCHES: usize = 60;
/// Of those, how many may come after the batch that the page is about.
const MAX_LATER: usize = 10;
const MAX_TOTALS: usize = 3;
const MAX_SLOT: i128 = 60;
pub const WIDTH: i128 = 720;
pub const HEIGHT: i128 = 70;

pub struct Chart {
    pub title: String,
    /// The values at the top and bottom edges.
    pub greatest: String,
    pub least: String,
    /// How far below the top zero lies.
    pub zero: i128,
    pub bars: Vec<Bar>,
    /// The first and last batch.
    pub span: String,
}

pub struct Bar {
    pub x: i128,
    pub y: i128,
    pub width: i128,
    pub height: i128,
    pub state: State,
    pub is_this: bool,
    pub label: String,
}

impl Bar {
    /// As attributes, since some printers apply no style sheet to a drawing.
    pub fn paint(&self) -> &'static str {
        match self.state {
            State::Published => r##"fill="#35618f""##,
            State::Ready => r##"fill="#c5d6e8" stroke="#35618f""##,
            State::Held | State::Retracted => r##"fill="none" stroke="#b3261e" stroke-dasharray="3 2""##,
        }
    }
}

/// Accepted rows, and the first few totals. Other batches stand at their latest revisions.
pub fn history(status: &Status, mut batches: Vec<BatchLine>) -> Vec<Chart> {
    batches.retain(|it| it.state != State::Retracted || it.batch == status.batch);
    let at = batches.iter().position(|it| it.batch == status.batch).unwrap_or(0);
    if let Some(this) = batches.get_mut(at) {
        this.state = status.state;
        this.rows = status.rows;
        this.totals = status.totals.clone();
    }

    batches.truncate(at + 1 + MAX_LATER);
    batches.drain(..batches.len().saturating_sub(MAX_BATCHES));
    let of_total = |total: &Total| {
        let title = total.unit.as_ref().map_or(total.column.clone(), |unit| format!("{}, {unit}", total.column));
        let is_same = |it: &&Total| same_column(&it.column, &total.column) && it.unit == total.unit;
        chart(title, status, &batches, |batch| batch.totals.iter().find(is_same).map(|it| it.sum))
    };
    let rows = chart("accepted rows".into(), status, &batches, |it| Some(Amount::new(it.rows.accepted.into(), 0)));
    status.totals.iter().take(MAX_TOTALS).map(of_total).chain([rows]).collect()
}

fn chart(title: String, status: &Status, batches: &[BatchLine], value: impl Fn(&BatchLine) -> Option<Amount>) -> Chart {
    let values = || batches.iter().filter_map(&value).chain([Amount::default()]);
    let least = values().min().unwrap_or_default();
    let greatest = values().max().unwrap_or_default();
    let scale = values().map(|it| it.scale).max().unwrap_or(0);
    let units = |it: Amount| it.at_scale(scale).unwrap_or(i128::MAX * it.mantissa.signum());
    // Coarser units keep the products below within range.
    let step = units(greatest).max(units(least).saturating_neg()) / 1_000_000 + 1;
    let top = units(greatest) / step;
    let bottom = units(least) / step;
    let depth = |it: Amount| if top == bottom { HEIGHT } else { (top - units(it) / step) * HEIGHT / (top - bottom) };
    let zero = depth(Amount::default());
    let slot = (WIDTH / batches.len().max(1) as i128).min(MAX_SLOT);

    let bar = |(at, batch): (i128, &BatchLine)| {
        let value = value(batch)?;
        let caveat = if batch.state == State::Held { " so far" } else { "" };
        Some(Bar {
            x: at * slot + slot / 6,
            y: depth(value).min(zero),
            width: slot - slot / 6 * 2,
            height: (depth(value) - zero).abs().max(1),
            state: batch.state,
            is_this: batch.batch == status.batch,
            label: format!("{}, {}: {}{caveat}", batch.batch.name(), batch.state, value.grouped()),
        })
    };

    let span = match batches {
        [first, .., last] => format!("{} to {}", first.batch.name(), last.batch.name()),
        _ => status.batch.name().into(),
    };
    let bars = (0..).zip(batches).filter_map(bar).collect();
    Chart { title, greatest: greatest.grouped(), least: least.grouped(), zero, bars, span }
}
