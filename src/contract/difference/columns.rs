//! Pairs the columns of two contracts, and compares each pair.

use super::compare::{compare, shown};
use super::found::{ContractDifference, DifferenceKind};
use crate::contract::checked::Contract;
use crate::contract::field::Field;
use crate::contract::place::Place;
use crate::model::ColumnName;
use crate::support::list;
use crate::value::{Amount, Kind};
use serde_json::{Value, json};
use std::cmp::Ordering;
use std::collections::HashMap;

/// A column with what its settings come to.
pub(super) struct Described<'a> {
    pub field: &'a Field,
    table: &'static str,
    settings: Value,
}

/// `spec` is the contract's normal form.
pub(super) fn describe<'a>(contract: &'a Contract, spec: &Value) -> Vec<Described<'a>> {
    let describe = |field: &'a Field| {
        let table = if field.input().is_some() { "columns" } else { "derived" };
        let mut settings = spec[table][&field.name].clone();

        // These can change with no change to the column's own lines: by a default, a formula or the order of columns.
        settings["type"] = json!(field.kind.name());
        settings["scale"] = match field.kind {
            Kind::Decimal(scale) | Kind::Timestamp(scale) => json!(scale),
            _ => Value::Null,
        };
        settings["unit"] = json!(field.unit.fixed());
        settings["unit_from"] = json!(field.unit.column().map(|at| &contract.fields[at].name));
        if let Some(input) = field.input() {
            settings["required"] = json!(input.required);
            let own = if let Place::Signed(parts) = &input.place { &parts[0] } else { &input.place };
            match own {
                Place::Named(headers) => settings["from"] = json!(headers),
                Place::Position(position) => settings["from"] = json!(position + 1),
                _ => {}
            }
        }
        Described { field, table, settings }
    };
    contract.columns().iter().map(describe).collect()
}

/// For each new column, the old one of its name, or else one that is gone and had its values from the same place.
pub(super) fn pair(old: &[Described<'_>], new: &[Described<'_>]) -> Vec<Option<usize>> {
    let mut unpaired: HashMap<ColumnName<'_>, usize> =
        old.iter().enumerate().map(|(at, column)| (ColumnName(&column.field.name), at)).collect();
    let mut pairs: Vec<Option<usize>> = new.iter().map(|it| unpaired.remove(&ColumnName(&it.field.name))).collect();

    let mut gone: Vec<usize> = unpaired.into_values().collect();
    gone.sort_unstable();
    let mut by_origin: HashMap<String, usize> = gone.into_iter().rev().map(|at| (origin(&old[at]), at)).collect();
    for (pair, column) in pairs.iter_mut().zip(new).filter(|(pair, _)| pair.is_none()) {
        *pair = by_origin.remove(&origin(column));
    }
    pairs
}

fn origin(column: &Described<'_>) -> String {
    let keys = ["from", "from_file", "from_title", "from_heading", "join", "at", "extract", "expr", "trailing"];
    json!(keys.map(|key| &column.settings[key])).to_string().to_lowercase()
}

pub(super) fn compare_all(
    old: &[Described<'_>],
    new: &[Described<'_>],
    pairs: &[Option<usize>],
    out: &mut Vec<ContractDifference>,
) {
    let mut is_kept = vec![false; old.len()];
    for (column, pair) in new.iter().zip(pairs) {
        match *pair {
            Some(at) => {
                is_kept[at] = true;
                compare_pair(&old[at], column, out);
            }
            None => out.push(added(column)),
        }
    }
    for (column, _) in old.iter().zip(is_kept).filter(|(_, is_kept)| !is_kept) {
        let text = format!("the column {} is gone", column.field.name);
        out.push(whole(DifferenceKind::Breaking, column, shown(&column.settings), None, text));
    }

    // Releases have their columns in the contract's order.
    if !pairs.iter().flatten().is_sorted() {
        let names = |columns: &[Described<'_>]| list(columns.iter().map(|it| &it.field.name));
        out.push(ContractDifference {
            kind: DifferenceKind::Other,
            setting: "columns".into(),
            column: None,
            before: Some(names(old)),
            after: Some(names(new)),
            text: format!("releases have their columns in another order: {}", names(new)),
        });
    }
}

fn whole(
    kind: DifferenceKind,
    column: &Described<'_>,
    before: Option<String>,
    after: Option<String>,
    text: String,
) -> ContractDifference {
    let name = &column.field.name;
    ContractDifference {
        kind,
        setting: format!("{}.{name}", column.table),
        column: Some(name.clone()),
        before,
        after,
        text,
    }
}

fn added(column: &Described<'_>) -> ContractDifference {
    let is_needed = column.field.input().is_some_and(|input| !input.may_be_absent);
    let kind = if is_needed { DifferenceKind::Stricter } else { DifferenceKind::Other };
    let settings = shown(&column.settings);
    let text = format!("the column {} is new: {}", column.field.name, settings.as_deref().unwrap_or_default());
    whole(kind, column, None, settings, text)
}

fn compare_pair(old: &Described<'_>, new: &Described<'_>, out: &mut Vec<ContractDifference>) {
    let name = &new.field.name;
    if old.field.name != *name {
        let text = format!("the column {} is renamed to {name}", old.field.name);
        out.push(whole(DifferenceKind::Breaking, new, Some(old.field.name.clone()), Some(name.clone()), text));
    }

    let measure = |path: &[&str]| bound_order(old.field, new.field, path[2]);
    if old.table == new.table {
        return compare(&[new.table, name], &old.settings, &new.settings, &measure, out);
    }

    let how = if new.field.input().is_some() { "delivered; it was derived" } else { "derived; it was delivered" };
    let after = shown(&new.settings);
    let text = format!("the column {name} is now {how}. It has {}", after.as_deref().unwrap_or_default());
    out.push(whole(DifferenceKind::Reading, new, shown(&old.settings), after, text));
    for key in ["type", "scale", "unit", "unit_from"] {
        compare(&[new.table, name, key], &old.settings[key], &new.settings[key], &measure, out);
    }
}

/// How a bound has moved. Dates and times have no other order than that of their values.
fn bound_order(old: &Field, new: &Field, key: &str) -> Option<Ordering> {
    let limit = |field: &Field| {
        let bound = match key {
            "min" | "gt" => field.input()?.least.as_ref(),
            "max" | "lt" => field.input()?.greatest.as_ref(),
            _ => None,
        };
        Some(Amount::new(bound?.limit, field.kind.scale()))
    };
    let is_alike = old.kind == new.kind;
    if is_alike { Some(limit(new)?.cmp(&limit(old)?)) } else { None }
}
