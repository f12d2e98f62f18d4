//! Walks the settings of two contracts side by side.

use super::found::{ContractDifference, DifferenceKind};
use super::settings::{self, Sense, Setting};
use crate::support::list;
use crate::value::Amount;
use serde_json::Value;
use std::cmp::Ordering;
use std::collections::BTreeSet;

/// Says whether the new contract's limit at a path is lower or higher than the old one's, if it can tell.
pub(super) type Measure<'a> = &'a dyn Fn(&[&str]) -> Option<Ordering>;

/// Adds a difference for each setting at or below `path`.
pub(super) fn compare(
    path: &[&str],
    old: &Value,
    new: &Value,
    measure: Measure<'_>,
    out: &mut Vec<ContractDifference>,
) {
    if let (Value::Object(old_table), Value::Object(new_table)) = (old, new) {
        for key in new_table.keys().chain(old_table.keys().filter(|key| !new_table.contains_key(*key))) {
            compare(&[path, &[key]].concat(), &old[key], &new[key], measure, out);
        }
        return;
    }

    let is_set = settings::is_set(path);
    if old == new || (is_set && items(old) == items(new)) {
        return;
    }

    let unknown = || Setting { sense: Sense::Neutral, noun: format!("`{}`", path.join(".")), owner: None };
    let Setting { sense, noun, owner } = settings::find(path).unwrap_or_else(unknown);
    let before = shown(old);
    let after = shown(new);
    let change = match (&before, &after) {
        _ if new == true => "now applies".into(),
        _ if old == true => "no longer applies".into(),
        (Some(_), Some(_)) if is_set && path != ["key"] => gains_and_losses(old, new),
        (Some(before), Some(after)) => format!("is now {after}; it was {before}"),
        (None, Some(after)) if new.is_object() => format!("is new: {after}"),
        (None, Some(after)) => format!("is now {after}; it was not set"),
        (Some(before), None) if old.is_object() => format!("is gone; it had {before}"),
        (Some(before), None) => format!("is no longer set; it was {before}"),
        (None, None) => format!("is now {new}; it was {old}"),
    };
    let change = match (&owner, path) {
        (Some(name), ["rules" | "purposes", _]) => format!("{noun} {name} {change}"),
        (Some(name), ["rules", ..]) => format!("rule {name}: {noun} {change}"),
        (Some(name), ["purposes", ..]) => format!("purpose {name}: {noun} {change}"),
        (Some(name), _) => format!("{name}: {noun} {change}"),
        (None, _) => format!("{noun} {change}"),
    };

    let order = || measure(path).or_else(|| Some(number(new)?.cmp(&number(old)?)));
    out.push(ContractDifference {
        kind: kind(sense, old, new, &order),
        setting: path.join("."),
        column: owner.filter(|_| matches!(path[0], "columns" | "derived")),
        before,
        after,
        text: change,
    });
}

fn kind(sense: Sense, old: &Value, new: &Value, order: &dyn Fn() -> Option<Ordering>) -> DifferenceKind {
    use DifferenceKind::{Breaking, Looser, Other, Reading, Stricter};
    let by_members = |more, fewer| match (items(old), items(new)) {
        (old, new) if old.is_subset(&new) => more,
        (old, new) if new.is_subset(&old) => fewer,
        _ => Other,
    };
    let by_order = |higher, lower| match order() {
        Some(Ordering::Greater) => higher,
        Some(Ordering::Less) => lower,
        _ => Other,
    };

    match (sense, is_given(old), is_given(new)) {
        (Sense::Breaking, ..) => Breaking,
        (Sense::Reading, ..) => Reading,
        (Sense::Neutral, ..) | (_, false, false) | (Sense::Check | Sense::Leeway, true, true) => Other,
        (Sense::Leeway | Sense::Exceptions, false, true) => Looser,
        (Sense::Leeway | Sense::Exceptions, true, false) => Stricter,
        (_, false, true) => Stricter,
        (_, true, false) => Looser,
        (Sense::Ceiling, ..) => by_order(Looser, Stricter),
        (Sense::Floor, ..) => by_order(Stricter, Looser),
        (Sense::Only | Sense::Exceptions | Sense::Unique, ..) => by_members(Looser, Stricter),
    }
}

fn is_given(value: &Value) -> bool {
    !(value.is_null() || value == false || value.as_array().is_some_and(Vec::is_empty))
}

fn number(value: &Value) -> Option<Amount> {
    value.as_str().map_or_else(|| value.to_string().parse().ok(), |text| text.parse().ok())
}

fn items(value: &Value) -> BTreeSet<String> {
    match value {
        Value::Array(items) => items.iter().filter_map(shown).collect(),
        other => shown(other).into_iter().collect(),
    }
}

fn gains_and_losses(old: &Value, new: &Value) -> String {
    let old = items(old);
    let new = items(new);
    let part = |verb, of: &BTreeSet<String>, other| {
        (!of.is_subset(other)).then(|| format!("{verb} {}", list(of.difference(other))))
    };
    let parts: Vec<String> = [part("gains", &new, &old), part("loses", &old, &new)].into_iter().flatten().collect();
    parts.join(", and ")
}

/// A value as a sentence has it. `None` if it is not set.
pub(super) fn shown(value: &Value) -> Option<String> {
    match value {
        Value::Null => None,
        Value::Bool(_) | Value::Number(_) => Some(value.to_string()),
        Value::String(text) => {
            let is_word =
                text.contains(char::is_alphanumeric) && text.chars().all(|c| c.is_alphanumeric() || "_-.".contains(c));
            Some(if is_word { text.clone() } else { format!("\"{text}\"") })
        }
        Value::Array(items) => (!items.is_empty()).then(|| list(items.iter().filter_map(shown))),
        Value::Object(table) => {
            let given = table.iter().filter(|(_, value)| is_given(value));
            let pairs: Vec<String> = given.filter_map(|(key, it)| Some(format!("{key} = {}", shown(it)?))).collect();
            Some(if pairs.is_empty() { "no settings".into() } else { pairs.join(", ") })
        }
    }
}
