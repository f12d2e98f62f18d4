//! Compares two contracts as wholes.

use super::columns;
use super::compare::compare;
use super::found::ContractDifference;
use crate::contract::checked::Contract;
use crate::contract::identity::normal_spec;
use crate::contract::spec::{Days, Severity};
use crate::model::same_column;
use serde_json::{Value, json};
use std::cmp::Ordering;

/// Every way in which `new` differs from `old`, the gravest first.
///
/// Comments, layout, defaults written out and the order of settings are no difference. The order of the columns is
/// one, since releases follow it.
pub fn differences(old: &Contract, new: &Contract) -> Vec<ContractDifference> {
    let mut old_spec = settings(old);
    let mut new_spec = settings(new);
    let old_columns = columns::describe(old, &old_spec);
    let new_columns = columns::describe(new, &new_spec);
    let pairs = columns::pair(&old_columns, &new_columns);

    let mut found = Vec::new();
    columns::compare_all(&old_columns, &new_columns, &pairs, &mut found);
    for table in ["columns", "derived"] {
        old_spec[table] = Value::Null;
        new_spec[table] = Value::Null;
    }

    // A key that only follows a column to its new name is the same key.
    let names = pairs.iter().zip(&new_columns).filter_map(|(at, it)| Some((old_columns[(*at)?].field, it.field)));
    let renames: Vec<(&str, &str)> =
        names.map(|(old, new)| (old.name.as_str(), new.name.as_str())).filter(|(old, new)| old != new).collect();
    for setting in ["id", "key", "totals"] {
        rename(&mut old_spec[setting], &renames);
    }

    compare(&[], &old_spec, &new_spec, &|path| order(old, new, path), &mut found);
    found.sort_by_key(|difference| difference.kind);
    found
}

fn settings(contract: &Contract) -> Value {
    let mut spec = json!(normal_spec(&contract.spec, &contract.source, contract.columns(), contract.keep_raw));
    let name = |at: &usize| &contract.fields[*at].name;
    spec["id"] = json!(contract.id.as_ref().map(name));
    spec["key"] = contract.key.iter().map(name).cloned().collect();
    spec["totals"] = contract.totals.iter().map(name).cloned().collect();
    spec
}

fn rename(value: &mut Value, renames: &[(&str, &str)]) {
    match value {
        Value::Array(items) => items.iter_mut().for_each(|item| rename(item, renames)),
        Value::String(name) => {
            if let Some((_, new)) = renames.iter().find(|(old, _)| same_column(old, name)) {
                *name = (*new).into();
            }
        }
        _ => {}
    }
}

/// How a limit has moved that is not written as a plain number.
fn order(old: &Contract, new: &Contract, path: &[&str]) -> Option<Ordering> {
    fn by<T: Ord>(old: &Contract, new: &Contract, limit: impl Fn(&Contract) -> Option<T>) -> Option<Ordering> {
        Some(limit(new)?.cmp(&limit(old)?))
    }

    match path {
        ["batch", "calendar"] => by(old, new, |it| Some(it.spec.batch.calendar? == Days::Daily)),
        ["rules", name, "severity"] => by(old, new, |it| Some(it.spec.rules.get(*name)?.severity == Severity::Error)),
        ["gates", "volume", "tolerance"] => by(old, new, |it| Some(it.gates.volume.as_ref()?.tolerance)),
        ["gates", "reject_rate"] => by(old, new, |it| it.gates.reject_rate),
        ["gates", "release_size"] => by(old, new, |it| it.gates.release_bytes),
        ["gates", "max_gap", "gap"] => by(old, new, |it| Some(it.gates.max_gap?.1)),
        ["join", "max_age"] => by(old, new, |it| Some(it.join.as_ref()?.max_age)),
        _ => None,
    }
}
