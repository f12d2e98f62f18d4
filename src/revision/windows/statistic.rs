//! The exact arithmetic of a window that slides over the rows of a group.

use super::points::Point;
use crate::contract::spec::Stat;
use crate::contract::{Contract, Trailing};
use crate::model::ArithmeticFault;
use crate::value::{NULL, Round, pow10};
use arrow_buffer::i256;

/// In place of the z-score of a value that differs from a window whose values are all the same.
pub(super) const UNBOUNDED: i128 = ArithmeticFault::ByZero.value();

/// Works out the statistic in `column` for the points of one group, which must be in order.
///
/// It goes into `results` for each row to which `place_of` gives a place there.
pub(super) fn slide(
    contract: &Contract,
    (column, window): (usize, &Trailing),
    group: &[Point],
    place_of: impl Fn(u64) -> Option<usize>,
    results: &mut [i128],
) {
    let scale = contract.fields[column].kind.scale();
    let scales = (contract.fields[window.of].kind.scale(), scale);
    let mut sums = Sums::default();
    for (at, point) in group.iter().enumerate() {
        let before = sums;
        let leaving = at.checked_sub(window.rows).map(|back| group[back].value);
        sums.slide(point.value, leaving.unwrap_or(0));
        let Some(place) = place_of(point.row) else { continue };
        results[place] = match (window.stat, leaving) {
            (Stat::Previous, Some(value)) => value,
            (Stat::Mean, _) if at + 1 >= window.rows => sums.mean(window, scales).unwrap_or(i128::MAX),
            (Stat::Zscore, Some(_)) => before.z_score(point.value, window, scale).unwrap_or(i128::MAX),
            _ => NULL,
        };
    }
}

/// The sums of a window's values and of their squares. A million squares of 28 digits fit 256 bits.
#[derive(Clone, Copy, Default)]
struct Sums {
    values: i256,
    squares: i256,
}

fn wide(value: i128) -> i256 {
    i256::from_i128(value)
}

impl Sums {
    fn slide(&mut self, entering: i128, leaving: i128) {
        self.values += wide(entering) - wide(leaving);
        self.squares += wide(entering) * wide(entering) - wide(leaving) * wide(leaving);
    }

    /// `None` on overflow.
    fn mean(self, window: &Trailing, (from, to): (u8, u8)) -> Option<i128> {
        let dividend = self.values.wrapping_abs() * wide(pow10(to)?);
        let divisor = wide(window.rows as i128) * wide(pow10(from)?);
        let kept = (dividend / divisor).to_i128()?;
        let rest = dividend % divisor;
        Some(signed(kept, rest.cmp(&(divisor - rest)), self.values, window.round))
    }

    /// Null where the value and all of the window's are the same; `None` on overflow.
    fn z_score(self, value: i128, window: &Trailing, scale: u8) -> Option<i128> {
        let rows = wide(window.rows as i128);
        let distance = rows * wide(value) - self.values;
        let spread = rows * self.squares - self.values * self.values;
        if spread == i256::ZERO {
            return Some(if distance == i256::ZERO { NULL } else { UNBOUNDED });
        }
        // z² = distance² (n − 1) / (n × spread), compared in whole numbers so that rounding is exact.
        let scaled = distance.checked_mul(wide(pow10(scale)?))?;
        let dividend = scaled.checked_mul(scaled)?.checked_mul(rows - i256::ONE)?;
        let divisor = rows.checked_mul(spread)?;
        let kept = (dividend / divisor).to_i128()?.isqrt();
        let halfway = wide(2 * kept + 1).checked_pow(2)?.checked_mul(divisor)?;
        Some(signed(kept, dividend.checked_mul(wide(4))?.cmp(&halfway), distance, window.round))
    }
}

/// A magnitude rounded, with the sign of `of`.
fn signed(kept: i128, dropped: std::cmp::Ordering, of: i256, round: Round) -> i128 {
    let magnitude = kept.saturating_add(round.goes_up(dropped, kept & 1 == 1).into());
    if of.is_negative() { -magnitude } else { magnitude }
}
