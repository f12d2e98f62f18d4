//! Units as text, as they are while a query runs. A sum of parts in several units has all their names.

use crate::value::{agrees, is_unit};
use std::collections::BTreeSet;

/// Of an amount whose cell in the column of units is empty. It may be in any, so it goes only with its like.
pub const MISSING: &str = "no unit";
/// Of an amount divided by another in the same unit.
const RATIO: &str = "a ratio";
const SEPARATOR: &str = "\u{1f}";

pub fn split(units: &str) -> impl Iterator<Item = &str> {
    units.split(SEPARATOR).filter(|name| !name.is_empty())
}

pub fn join<'a>(units: impl IntoIterator<Item = &'a str>) -> String {
    Vec::from_iter(BTreeSet::from_iter(units.into_iter().flat_map(split))).join(SEPARATOR)
}

/// `GBX` is `GBp`, but a `$` need not be `USD`.
pub fn is_same(a: &str, b: &str) -> bool {
    a == b || (agrees(a, b) && agrees(b, a))
}

pub fn is_mixed(units: &str) -> bool {
    let mut names = split(units);
    names.next().is_some_and(|first| names.any(|other| !is_same(first, other)))
}

pub fn is_money(unit: &str) -> bool {
    unit != "%" && (is_unit(unit) || is_unit(&unit.to_ascii_uppercase()))
}

/// As in a contract, money times a quantity is money. What is mixed stays so.
pub fn product(a: &str, b: &str) -> String {
    match (a, b) {
        _ if is_mixed(a) || is_mixed(b) => join([a, b]),
        ("", unit) | (unit, "") => unit.into(),
        (RATIO, unit) | (unit, RATIO) => unit.into(),
        _ if is_money(a) != is_money(b) && a != MISSING && b != MISSING => if is_money(a) { a } else { b }.into(),
        _ => format!("{}*{}", a.min(b), a.max(b)),
    }
}

pub fn quotient(a: &str, b: &str) -> String {
    match (a, b) {
        _ if is_mixed(a) || is_mixed(b) => join([a, b]),
        (_, "" | RATIO) => a.into(),
        ("", _) => format!("1/{b}"),
        _ if is_same(a, b) => RATIO.into(),
        _ if is_money(a) && !is_money(b) && b != MISSING => a.into(),
        _ => format!("{a}/{b}"),
    }
}
