//! Fixes by what they do, and in a line.

use crate::model::{Action, Fix};
use crate::support::{clip, list, plural};
use foldhash::HashSet;
use std::collections::BTreeMap;

/// Groups actions by what they do. Whatever their order, a record is replaced before a cell of it is set.
pub fn grouped(actions: impl IntoIterator<Item = (Option<u64>, Action)>) -> Vec<Fix> {
    let mut by_action = BTreeMap::<_, Vec<u64>>::new();
    let mut fixes = Vec::new();
    for (row, action) in actions {
        match row.filter(|_| action.needs_rows()) {
            Some(row) => by_action.entry((!matches!(action, Action::Replace(_)), action)).or_default().push(row),
            None => fixes.push(Fix { rows: Vec::new(), action }),
        }
    }
    by_action.into_iter().map(|((_, action), rows)| Fix { rows, action }).chain(fixes).collect()
}

/// `set qty=1 in 3 rows; exclude 1 row`.
pub fn in_a_line(fixes: &[Fix]) -> String {
    in_a_line_with(fixes, false)
}

/// As [`in_a_line`]. `repins` says that a recheck among them moves a lookup to another release.
pub fn in_a_line_with(fixes: &[Fix], repins: bool) -> String {
    let mut kinds: indexmap::IndexMap<String, (usize, &Fix)> = indexmap::IndexMap::new();
    let mut worked_out = HashSet::default();
    for fix in fixes {
        // A formula stands for the values that it gave.
        let columns = fix.action.columns();
        let cells = columns.iter().flat_map(|column| fix.rows.iter().map(|&row| (column.to_lowercase(), row)));
        let own_rows = match fix.action {
            Action::Set { .. } if !worked_out.is_empty() => cells.filter(|cell| !worked_out.remove(cell)).count(),
            Action::Formula(_) => {
                worked_out.extend(cells);
                fix.rows.len()
            }
            _ => fix.rows.len().max(1),
        };
        if own_rows == 0 {
            continue;
        }

        let kind = match &fix.action {
            Action::Set { column, .. } => format!("set {column}"),
            Action::Replace(_) => "replace".into(),
            Action::GiveUp(_) => "give up".into(),
            Action::ParkAbsent(_, terms) => format!("keep parked{terms}"),
            Action::Add(_) | Action::Insert { .. } => "add".into(),
            Action::Recheck if repins => format!("pin the present release and {}", fix.action),
            other => other.to_string(),
        };
        kinds.entry(kind).or_insert((0, fix)).0 += own_rows;
    }

    let describe = |(kind, (rows, first)): (String, (usize, &Fix))| match &first.action {
        Action::WaiveGate(_) | Action::Recheck | Action::Patch(_) => kind,
        Action::Set { .. } if rows == first.rows.len() => {
            format!("{} in {}", clip(&first.action.to_string(), 60), plural(rows as u64, "row"))
        }
        Action::Set { .. } | Action::Waive(_) | Action::Formula(_) => {
            format!("{kind} in {}", plural(rows as u64, "row"))
        }
        Action::Park(terms) => format!("park {}{terms}", plural(rows as u64, "row")),
        Action::GiveUp(_) | Action::ParkAbsent(..) => {
            let labels = fixes.iter().filter_map(|fix| match (&fix.action, &first.action) {
                (Action::GiveUp(row), Action::GiveUp(_)) => Some(&row.label),
                (Action::ParkAbsent(row, terms), Action::ParkAbsent(_, same)) if terms == same => Some(&row.label),
                _ => None,
            });
            format!("{kind} {} that the delivery lacks ({})", plural(rows as u64, "row"), list(labels))
        }
        _ => format!("{kind} {}", plural(rows as u64, "row")),
    };
    list(kinds.into_iter().map(describe))
}
