//! Gates on how much a delivery holds.

use super::inputs::{GateInputs, gate};
use crate::contract::Volume;
use crate::model::{Figure, Gate, GateKind};
use crate::support::{count, plural};
use crate::value::{Amount, Round, divide, pow10};

/// `percent` of `rows`, rounded down.
fn share(rows: u64, percent: Amount) -> u64 {
    (i128::from(rows) * percent.mantissa / (100 * pow10(percent.scale).unwrap_or(1))) as u64
}

impl GateInputs<'_> {
    pub(super) fn volume(&self) -> Vec<Gate> {
        let gates = &self.contract.gates;
        let fixed = gates.rows.map(|band| self.band(GateKind::Rows, band.min, band.max, ""));
        let size = gates.release_bytes.map(|budget| {
            let bytes = self.summary.bytes;
            let failure = (bytes > budget).then(|| {
                format!("the accepted values weigh {} bytes, over the budget of {}", count(bytes), count(budget))
            });
            gate(GateKind::ReleaseSize, Figure::Count(budget), Figure::Count(bytes), failure)
        });
        let relative = gates.volume.as_ref().filter(|_| !self.lacks_history()).map(|volume| self.around_median(volume));
        [fixed, relative, gates.reject_rate.map(|limit| self.reject_rate(limit)), size].into_iter().flatten().collect()
    }

    /// Whether the `volume` gate has too few earlier batches to run. That holds no batch, or none could be the first.
    pub(super) fn lacks_history(&self) -> bool {
        let volume = self.contract.gates.volume.as_ref();
        volume.is_some_and(|volume| self.history.earlier_rows.len() < volume.at_least.max(1))
    }

    fn band(&self, kind: GateKind, least: Option<u64>, most: Option<u64>, explanation: &str) -> Gate {
        let rows = self.summary.counts.records();
        let expected = Figure::Band { least, most };
        let is_inside = (least.unwrap_or(0)..=most.unwrap_or(u64::MAX)).contains(&rows);
        let failure = (!is_inside).then(|| format!("{}, and not {expected}{explanation}", plural(rows, "row")));
        gate(kind, expected, Figure::Count(rows), failure)
    }

    fn around_median(&self, volume: &Volume) -> Gate {
        let mut earlier = self.history.earlier_rows.clone();
        earlier.sort_unstable();
        let median = earlier[(earlier.len() - 1) / 2].midpoint(earlier[earlier.len() / 2]);
        let slack = share(median, volume.tolerance);
        let explanation = format!(
            ": {}% around {}, the median of {}",
            volume.tolerance,
            count(median),
            plural(earlier.len() as u64, "earlier batch")
        );
        self.band(GateKind::Volume, Some(median.saturating_sub(slack)), Some(median + slack), &explanation)
    }

    fn reject_rate(&self, limit: Amount) -> Gate {
        let all = self.summary.counts.all();
        let refused = all - self.summary.counts.accepted - self.summary.counts.elsewhere;
        let rate =
            Amount::new(divide(i128::from(refused) * 1_000_000, all.into(), Round::HalfUp).unwrap_or(0), 4).trimmed();
        let failure = (refused > share(all, limit))
            .then(|| format!("{} of {} are not accepted", count(refused), plural(all, "row")));
        gate(GateKind::RejectRate, Figure::AtMostPercent(limit), Figure::Percent(rate), failure)
    }
}
