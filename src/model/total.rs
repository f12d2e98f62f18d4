//! Totals, how they move, and how both are written.

use super::column_name::ColumnName;
use crate::support::list;
use crate::value::Amount;
use serde::Serialize;
use std::fmt;

/// The sum of a column over the accepted rows in one unit.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[allow(missing_docs)]
pub struct Total {
    pub column: String,
    pub unit: Option<String>,
    pub sum: Amount,
}

impl Total {
    /// `USD 1,234.50`.
    pub fn money(&self) -> String {
        money(self.unit.as_deref(), self.sum)
    }
}

/// `USD 1,234.50`.
pub fn money(unit: Option<&str>, amount: Amount) -> String {
    unit.map_or_else(|| amount.grouped(), |unit| format!("{unit} {}", amount.grouped()))
}

/// `USD +1,234.50`.
pub fn signed_money(unit: Option<&str>, amount: Amount) -> String {
    let mut text = String::new();
    amount.write_signed(unit, &mut text);
    text
}

/// How a total moves.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[allow(missing_docs)]
pub struct Impact {
    pub column: String,
    pub unit: Option<String>,
    pub change: Amount,
    pub before: Amount,
    pub after: Amount,
}

impl fmt::Display for Impact {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let change = signed_money(self.unit.as_deref(), self.change);
        write!(f, "{} {change} ({} → {})", self.column, self.before.grouped(), self.after.grouped())
    }
}

impl Impact {
    /// `value USD +50.00`, for each total that moves.
    pub fn brief(all: &[Self]) -> String {
        list(
            all.iter()
                .filter(|it| !it.change.is_zero())
                .map(|it| format!("{} {}", it.column, signed_money(it.unit.as_deref(), it.change))),
        )
    }

    /// The move of every total that stands on either side.
    pub fn between(before: &[Total], after: &[Total]) -> Vec<Self> {
        let mut sums = indexmap::IndexMap::new();
        for (side, total) in after.iter().map(|total| (1, total)).chain(before.iter().map(|total| (0, total))) {
            let zero = Amount::new(0, total.sum.scale);
            sums.entry((ColumnName(&total.column), &total.unit)).or_insert([zero; 2])[side] = total.sum;
        }
        let impact = |((column, unit), [before, after]): ((ColumnName<'_>, &Option<String>), [Amount; 2])| {
            Some(Self {
                column: column.0.into(),
                unit: unit.clone(),
                change: after.checked_sub(before)?,
                before,
                after,
            })
        };
        sums.into_iter().filter_map(impact).collect()
    }
}
