//! What both sides say of one key, and whether that is a break.

use crate::contract::{Compared, ReconcileTerms};
use crate::model::BreakKind;
use crate::support::Values;
use crate::value::NULL;

/// One comparison under one key. The left comes first.
#[derive(Debug, Clone, Copy)]
pub struct Figures {
    /// Of the rows that have a value; [`NULL`] if none has.
    pub sums: [i128; 2],
    /// Whether any row has none.
    pub lacks: [bool; 2],
}

impl Figures {
    pub const NONE: Self = Self { sums: [NULL; 2], lacks: [false; 2] };

    #[inline]
    pub fn add(&mut self, side: usize, value: i128) {
        match (self.sums[side], value) {
            (_, NULL) => self.lacks[side] = true,
            (NULL, _) => self.sums[side] = value,
            (sum, _) => self.sums[side] = sum.saturating_add(value),
        }
    }

    /// Left less right. A side with no value adds nothing, as in its own total, so the differences add up to that of the totals.
    #[inline]
    pub fn difference(self) -> i128 {
        match self.sums {
            [left, NULL] => left,
            [NULL, right] => -right,
            [left, right] => left - right,
        }
    }

    /// Whether an empty cell stands beside a value, so that nothing can be said of the sum.
    #[inline]
    pub fn is_in_doubt(self) -> bool {
        self.lacks != [false; 2] && self.sums != [NULL; 2]
    }

    #[inline]
    pub fn agrees(self, compared: &Compared) -> bool {
        match self.sums {
            [NULL, NULL] => true,
            [NULL, _] | [_, NULL] => false,
            [left, right] => compared.tolerance.allows(left, right),
        }
    }
}

/// One row of a reconciliation.
#[derive(Clone, Copy)]
pub struct Group<'a> {
    pub key: &'a [u8],
    /// How many rows each side has.
    pub rows: [u64; 2],
    /// By comparison.
    pub figures: &'a [Figures],
}

impl Group<'_> {
    /// `None` for a match.
    #[inline]
    pub fn verdict(self, terms: &ReconcileTerms) -> Option<BreakKind> {
        match self.rows {
            [_, 0] => Some(BreakKind::OnlyLeft),
            [0, _] => Some(BreakKind::OnlyRight),
            _ if Values(self.key).any(<[u8]>::is_empty) => Some(BreakKind::EmptyKey),
            _ if self.figures.iter().any(|it| it.is_in_doubt()) => Some(BreakKind::LacksValue),
            _ if self.figures.iter().zip(&terms.compared).all(|(it, compared)| it.agrees(compared)) => None,
            _ => Some(BreakKind::Differs),
        }
    }
}
