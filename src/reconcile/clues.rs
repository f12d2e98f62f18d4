//! What can be read off one break, or off two.

use super::figures::{Figures, Group};
use super::near::{folded, is_one_slip};
use crate::contract::{Contract, ReconcileTerms};
use crate::support::Values;
use crate::value::{Kind, NULL};

#[derive(Clone, Copy)]
pub struct Clues<'a> {
    pub contract: &'a Contract,
    pub terms: &'a ReconcileTerms,
}

/// What one side's figure is of the other's. `more` is the side that has more.
#[derive(Clone, Copy)]
pub enum Ratio {
    FlippedSign,
    BookedTwice { more: usize },
    Factor { more: usize, factor: i128 },
}

impl Clues<'_> {
    /// The values of the `on` columns that are text.
    #[inline]
    pub fn texts<'k>(&self, key: &'k [u8]) -> impl Iterator<Item = &'k [u8]> {
        let columns = Values(key).zip(&self.contract.fields[..self.terms.on]);
        columns.filter(|(_, field)| field.kind == Kind::Text).map(|(value, _)| value)
    }

    #[inline]
    pub fn write_folded(&self, key: &[u8], out: &mut Vec<u8>) {
        for (value, field) in Values(key).zip(&self.contract.fields[..self.terms.on]) {
            if field.kind == Kind::Text {
                out.extend(folded(value))
            } else {
                out.extend_from_slice(value)
            }
            out.push(0);
        }
    }

    /// The first comparison that fails, by some amount.
    #[inline]
    pub fn first_failure(&self, group: Group<'_>) -> Option<(usize, Figures)> {
        let fails = |(at, it): &(usize, Figures)| it.difference() != 0 && !it.agrees(&self.terms.compared[*at]);
        group.figures.iter().copied().enumerate().find(fails)
    }

    /// Writes the size and unit of that difference, and says whether it is positive.
    #[inline]
    pub fn write_amount(&self, group: Group<'_>, out: &mut Vec<u8>) -> Option<bool> {
        let (at, figures) = self.first_failure(group)?;
        let unit = self.contract.fields[self.terms.compared[at].difference].unit.column();
        out.extend(at.to_le_bytes());
        out.extend(figures.difference().unsigned_abs().to_le_bytes());
        out.extend_from_slice(unit.and_then(|column| Values(group.key).nth(column)).unwrap_or_default());
        Some(figures.difference() > 0)
    }

    /// Whether the keys differ in one text, by one slip.
    pub fn is_slip(&self, one: &[u8], other: &[u8]) -> bool {
        let pairs = Values(one).zip(Values(other)).zip(&self.contract.fields);
        let mut unequal = pairs.filter(|((a, b), _)| a != b);
        unequal.next().is_some_and(|((a, b), field)| field.kind == Kind::Text && is_one_slip(a, b))
            && unequal.next().is_none()
    }

    /// The first comparison that fails, if its figures are in a telling ratio.
    #[inline]
    pub fn ratio(&self, group: Group<'_>) -> Option<(usize, Ratio)> {
        let (at, Figures { sums, .. }) = self.first_failure(group).filter(|(_, it)| !it.sums.contains(&NULL))?;
        if sums[0] == -sums[1] {
            return Some((at, Ratio::FlippedSign));
        }

        let ratio = [(0, 1), (1, 0)].into_iter().find_map(|(more, less)| {
            let is_times = |factor: i128| sums[more] == sums[less] * factor;
            if is_times(2) && group.rows[more] == 2 * group.rows[less] {
                return Some(Ratio::BookedTwice { more });
            }
            [10, 100, 1_000].into_iter().find(|&factor| is_times(factor)).map(|factor| Ratio::Factor { more, factor })
        })?;
        Some((at, ratio))
    }
}
