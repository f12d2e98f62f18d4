//! The rows of some fixes, grouped by what is done to them.

use crate::model::{Action, Fix, same_column};
use crate::support::{Error, Result};
use indexmap::IndexMap;
use std::collections::BTreeMap;

/// By the actions that they get. A formula stands for the values that follow it.
pub type Groups = IndexMap<Vec<Action>, Vec<u64>>;

pub(super) fn cannot_stand(why: impl std::fmt::Display, hint: &str) -> Error {
    Error::usage(format!("this fix cannot stand: {why}"), hint)
}

fn check_sort(action: &Action) -> Result<()> {
    match action {
        Action::Set { .. } | Action::Formula(_) | Action::Waive(_) | Action::Dismiss => Ok(()),
        Action::WaiveGate(name) => Err(cannot_stand(
            format!("the waiver of the gate {name} is for one delivery's figures"),
            "mend the gate in the contract, or waive it each time",
        )),
        other => Err(cannot_stand(
            format!("\"{other}\" is for one delivery"),
            "only a set, a formula, a waiver or a dismissal stands; propose the rest apart",
        )),
    }
}

/// Each row's actions, or why they cannot stand.
fn by_row(fixes: &[Fix]) -> impl Iterator<Item = (u64, Result<Vec<Action>>)> {
    let mut rows: BTreeMap<u64, Vec<&Action>> = BTreeMap::new();
    for fix in fixes {
        fix.rows.iter().for_each(|&row| rows.entry(row).or_default().push(&fix.action));
    }
    rows.into_iter().map(|(row, actions)| (row, as_one_step(row, &actions)))
}

/// Fails unless every fix is of a sort that can stand.
pub(super) fn all_rows(fixes: &[Fix]) -> Result<Groups> {
    fixes.iter().try_for_each(|fix| check_sort(&fix.action))?;
    let mut groups = Groups::new();
    for (row, actions) in by_row(fixes) {
        groups.entry(actions?).or_default().push(row);
    }
    Ok(groups)
}

/// Leaves out the rows that get something which is for one delivery.
pub fn rows_that_can_stand(fixes: &[Fix]) -> Groups {
    let mut groups = Groups::new();
    for (row, actions) in by_row(fixes).filter_map(|(row, actions)| Some((row, actions.ok()?))) {
        groups.entry(actions).or_default().push(row);
    }
    groups
}

fn as_one_step(row: u64, actions: &[&Action]) -> Result<Vec<Action>> {
    let mut kept: Vec<Action> = Vec::new();
    let mut awaited: Vec<&str> = Vec::new();
    for &action in actions {
        check_sort(action)?;
        let columns = action.columns();
        let value =
            awaited.iter().position(|column| matches!(action, Action::Set { .. }) && same_column(column, columns[0]));
        if let Some(at) = value {
            awaited.swap_remove(at);
            continue;
        }

        let earlier = Vec::from_iter(kept.iter().flat_map(Action::columns));
        let is_formula = matches!(action, Action::Formula(_));
        if (is_formula && !earlier.is_empty())
            || columns.iter().any(|new| earlier.iter().any(|old| same_column(old, new)))
        {
            return Err(cannot_stand(format!("row {row} is changed in several steps"), "make one step of them"));
        }
        if is_formula {
            awaited = columns;
        }
        kept.push(action.clone());
    }
    Ok(if kept.last() == Some(&Action::Dismiss) { vec![Action::Dismiss] } else { kept })
}
