//! The bounds of a number, which its options, its format and its precision may each give.

use super::yaml::{Mapping, Node};
use crate::contract::expr::number;
use crate::value::{Amount, MAX_DIGITS, pow10};
use toml::Value;

/// Each bound's own key, the one that makes it exclusive, and our keys for both.
pub(super) const SIDES: [[&str; 4]; 2] =
    [["minimum", "exclusiveMinimum", "min", "gt"], ["maximum", "exclusiveMaximum", "max", "lt"]];

pub(super) fn amount(node: &Node) -> Option<Amount> {
    number(node.text()?).ok()
}

/// A fraction goes as its text, so that no reader of the contract takes it for a float.
pub(super) fn literal(amount: Amount) -> Value {
    let text = amount.to_string();
    text.parse().map_or_else(|_| text.into(), Value::Integer)
}

/// Before 3.1, `exclusiveMinimum: true` made `minimum` exclusive.
pub(super) fn update_exclusive_flags(options: &mut Mapping) {
    for [inclusive, exclusive, ..] in SIDES {
        if options.take(exclusive, Node::flag) == Some(true) {
            let bound = options.0.shift_remove(inclusive).unwrap_or(Node::Text("true".into()));
            options.0.insert(exclusive.into(), bound);
        }
    }
}

/// The least and greatest value of `i32` and its like. `i64` is the range of every integer column.
fn range_of(format: &str) -> Option<[Option<i128>; 2]> {
    let (sign, bits) = format.split_at_checked(1)?;
    match (sign, bits.parse().ok()?) {
        ("i", bits @ (8 | 16 | 32)) => Some([Some(-(1 << (bits - 1))), Some((1 << (bits - 1)) - 1)]),
        ("u", bits @ (8 | 16 | 32)) => Some([Some(0), Some((1 << bits) - 1)]),
        ("i", 64) => Some([None, None]),
        _ => None,
    }
}

/// The tightest bound on each side, under our key for it. `digits` are those before the point and after.
pub(super) fn take_bounds(options: &mut Mapping, digits: Option<(u8, u8)>) -> Vec<(&'static str, Amount)> {
    let range = options.take("format", |node| range_of(node.text()?)).unwrap_or_default();
    let within_reach = digits.filter(|(whole, places)| whole.saturating_add(*places) < MAX_DIGITS);
    let beyond = within_reach.and_then(|(whole, _)| pow10(whole));

    let mut bounds = Vec::new();
    for (([inclusive, exclusive, closed, open], limit), sign) in SIDES.into_iter().zip(range).zip([-1, 1]) {
        // Of equal bounds the first is kept, so the exclusive ones come first.
        let candidates = [
            (open, options.take(exclusive, amount)),
            (open, beyond.map(|it| Amount::new(it * sign, 0))),
            (closed, options.take(inclusive, amount)),
            (closed, limit.map(|it| Amount::new(it, 0))),
        ];
        let given = candidates.into_iter().filter_map(|(key, bound)| Some((key, bound?)));
        bounds.extend(given.min_by_key(|(_, it)| Amount::new(it.mantissa * sign, it.scale)));
    }
    bounds
}
