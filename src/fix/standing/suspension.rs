//! Whether another contract still means by a standing fix what was approved.

use super::terms::StandingFix;
use crate::contract::{Contract, Origin};
use crate::model::{Action, same_column};
use crate::value::Kind;
use serde_json::{Value, json};
use std::collections::BTreeSet;

impl StandingFix {
    /// The first of its columns or rules that `now` has otherwise than `then`, the contract that it was made under.
    pub fn changed_by(&self, then: &Contract, now: &Contract) -> Option<String> {
        if !then.compares_as(now) {
            return Some("what is compared".into());
        }
        let key = |contract: &Contract| {
            let columns = if contract.key.is_empty() { contract.id.as_slice() } else { &contract.key };
            BTreeSet::from_iter(columns.iter().map(|&at| contract.fields[at].name.to_lowercase()))
        };
        if self.steps.iter().any(|step| step.keys.is_some()) && key(then) != key(now) {
            return Some("the key".into());
        }

        let columns = self.columns_behind(then);
        let mut names = columns.iter().filter(|&&at| at < then.visible).map(|&at| &then.fields[at].name);
        let column = names.find(|name| settings_of(then, name) != settings_of(now, name));
        let rule =
            || self.rules.iter().find(|name| json!(then.spec.rules.get(*name)) != json!(now.spec.rules.get(*name)));
        column.map(|name| format!("the column {name}")).or_else(|| rule().map(|name| format!("the rule {name}")))
    }

    /// Whether another fix sets a column that decides which rows this one reaches, or what it gives them.
    pub fn reads_what_is_set_by(&self, other: &Self, contract: &Contract) -> bool {
        let sets = |fix: &Self, name: &str| {
            let actions = fix.steps.iter().flat_map(|step| &step.actions);
            actions.flat_map(Action::columns).any(|column| same_column(column, name))
        };
        let mut names = self.columns_behind(contract).into_iter().map(|at| &contract.fields[at].name);
        names.any(|name| sets(other, name) && !sets(self, name))
    }

    /// Its columns, and those that they are worked out from.
    fn columns_behind(&self, contract: &Contract) -> Vec<usize> {
        let named = contract.fields.iter().enumerate().filter(|(_, field)| self.columns.contains(&field.name));
        let mut columns: Vec<usize> = named.map(|(at, _)| at).collect();
        let mut next = 0;
        while let Some(field) = columns.get(next).map(|&at| &contract.fields[at]) {
            let earlier = if let Origin::Previous(of) = field.origin { Some(of) } else { None };
            let behind = field.reads().iter().copied().chain(field.unit.column()).chain(earlier);
            columns.extend(Vec::from_iter(behind.filter(|at| !columns.contains(at))));
            next += 1;
        }

        columns
    }
}

/// All that says how a column is read and checked, but for the contents of its reference list.
fn settings_of(contract: &Contract, name: &str) -> Value {
    let Some(field) = contract.columns().iter().find(|field| same_column(&field.name, name)) else {
        return Value::Null;
    };
    let source = &contract.spec.source;
    let of_source = match field.kind {
        kind if kind.is_number() => json!(field.input().map(|input| input.style.mark)),
        Kind::Date | Kind::Timestamp(_) => json!([source.timezone, source.locale]),
        _ => Value::Null,
    };
    let missing = field.input().map(|input| &input.missing);
    json!([contract.spec.columns.get(&field.name), contract.spec.derived.get(&field.name), of_source, missing])
}
