//! The gate that keeps `previous()` and `unchanged()` from passing because they found nothing.

use super::inputs::{GateInputs, gate, none_of};
use crate::model::{BatchName, Figure, Gate, GateKind};
use crate::support::list;
use crate::validate::looked_at;

impl GateInputs<'_> {
    pub(super) fn previous(&self) -> Vec<Gate> {
        let mut gates: Vec<Gate> = looked_at(self.contract).into_iter().filter_map(|of| self.matched(of)).collect();
        gates.extend(self.history.unordered.as_ref().map(|other| self.unordered(other)));
        let broken = self.history.recompared.as_ref().map(|it| &it.broken).filter(|it| it.rows > 0);
        gates.extend(broken.map(|tally| none_of(GateKind::Previous, tally, Figure::RowsBreakingRuleNow)));
        gates
    }

    fn unordered(&self, other: &BatchName) -> Gate {
        let failure = format!(
            "the names do not tell whether {other} is the release before this batch; name batches as 2026-12-31, with \
             --batch or batch.from_file, or waive this if the rows were compared with the right release"
        );
        gate(GateKind::Previous, Figure::DatedName, Figure::Name(self.delivery.batch.name().into()), Some(failure))
    }

    /// Whether some row found an earlier value in a column. With no earlier release there is nothing to ask.
    fn matched(&self, of: usize) -> Option<Gate> {
        let pinned = self.delivery.earlier.as_ref().filter(|pinned| pinned.count > 0);
        let is_unmatched_now = self.history.recompared.as_ref().is_some_and(|it| it.unmatched.contains(&of));
        if (pinned.is_none() && !is_unmatched_now) || self.summary.counts.records() == 0 {
            return None;
        }

        let rows = if is_unmatched_now { 0 } else { self.summary.compared.get(&(of as u16)).copied().unwrap_or(0) };
        let was_always_empty = !is_unmatched_now && pinned.is_some_and(|it| it.columns_found_empty.contains(&of));
        let failure = (rows == 0 && !was_always_empty).then(|| self.why_unmatched(of));
        let expected = if rows == 0 && was_always_empty { Figure::Rows(0) } else { Figure::AtLeastOneRow };
        Some(self.on_column(of, gate(GateKind::Previous, expected, Figure::Rows(rows), failure)))
    }

    fn why_unmatched(&self, of: usize) -> String {
        let name = |&at: &usize| &self.contract.fields[at].name;
        let by = match self.contract.previous_by.as_slice() {
            [] => String::new(),
            columns => format!(" with its {}", list(columns.iter().map(name))),
        };
        format!(
            "no row finds an earlier {}{by} in any release, so the rules that look back did not run; \
             if a column was renamed, keep its old name and put the new header in `from`",
            name(&of)
        )
    }
}
