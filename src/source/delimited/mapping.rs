//! Holds a header against the contract: which field each column is read from.

use crate::contract::{Contract, Place};
use crate::source::drift::describe_drift;
use crate::source::heading::{HeaderNames, fold};
use crate::source::layout::{Layout, Slot};
use crate::support::list;
use crate::value::is_hundredth;

/// Fills the slots, width and drift of a layout that has its header.
pub fn map_header(layout: &mut Layout, contract: &Contract) {
    let found = positions_of_cells(&layout.header, contract);
    let mut is_claimed = vec![false; layout.header.len()];
    found.iter().flatten().for_each(|&position| is_claimed[position] = true);
    let unclaimed = (0..layout.header.len()).filter(|&position| !is_claimed[position]);
    let (unnamed, others): (Vec<_>, Vec<_>) = unclaimed.partition(|&position| layout.header[position].is_empty());
    let others: Vec<&str> = others.into_iter().map(|position| layout.header[position].as_str()).collect();

    let mut found = found.into_iter();
    let mut lost = Vec::new();
    layout.slots.clear();
    for (_, field, input) in contract.inputs() {
        let cells = input.place.cells();
        let mut positions = Vec::new();
        let mut absent = Vec::new();
        for (cell, all) in cells.iter().zip(found.by_ref()) {
            match (all.as_slice(), cell) {
                ([position], Place::Named(names)) if field.kind.is_number() => {
                    layout.drift.extend(change_of_unit(names, &layout.header[*position]));
                    positions.push(*position);
                }
                ([position], _) => positions.push(*position),
                ([], Place::Named(headers)) => absent.push(headers[0].as_str()),
                ([], _) => absent.push(field.name.as_str()),
                _ => {
                    let fields = list(all.iter().map(|at| at + 1));
                    layout.drift.push(format!("the header names {} twice, in fields {fields}", field.name));
                }
            }
        }

        let is_renamed =
            absent.iter().any(|name| others.iter().any(|other| looks_renamed(name, other, field.kind.is_number())));
        if !input.may_be_absent || absent.len() < cells.len() || is_renamed {
            lost.extend(absent);
        }
        positions.truncate(if positions.len() == cells.len() { cells.len() } else { 0 });
        layout.slots.push(Slot::of(&input.place, positions));
    }

    layout.drift.extend(describe_drift(&lost, &others, contract));
    layout.width = layout.header.len();
    if !contract.source.ignores_other_columns {
        layout.spare = unnamed;
    }
}

/// Fills the slots of a file with no header.
pub(super) fn map_positions(layout: &mut Layout, contract: &Contract) {
    let position = |cell: &Place| if let Place::Position(position) = cell { Some(*position) } else { None };
    let slot = |place: &Place| Slot::of(place, place.cells().iter().filter_map(position).collect());
    layout.slots = contract.inputs().map(|(_, _, input)| slot(&input.place)).collect();
}

/// For each of [`Contract::cells`], the fields that answer to it.
fn positions_of_cells(header: &[String], contract: &Contract) -> Vec<Vec<usize>> {
    let by_position = |(_, place): (usize, &Place)| match *place {
        Place::Position(position) if position < header.len() => vec![position],
        _ => Vec::new(),
    };
    let mut found: Vec<Vec<usize>> = contract.cells().map(by_position).collect();
    let names = HeaderNames::of(contract);
    for (position, name) in header.iter().enumerate() {
        names.columns_under(name).for_each(|cell| found[cell].push(position));
    }
    found
}

/// Letter case does not count in a header, but `Price (GBp)` is a hundredth of `Price (GBP)`.
fn change_of_unit(declared: &[String], header: &str) -> Option<String> {
    let has_word = |text: &str, test: &dyn Fn(&str) -> bool| text.split(|c: char| !c.is_ascii_alphabetic()).any(test);
    let is_changed = |from: &str, to: &str| {
        has_word(from, &|code| {
            let whole = code.to_ascii_uppercase();
            is_hundredth(code) && whole != code && has_word(to, &|word| word == whole)
        })
    };
    let mut alike = declared.iter().filter(|name| fold(name) == fold(header));
    let name = alike.clone().next()?;
    alike.all(|name| is_changed(name, header) || is_changed(header, name)).then(|| {
        format!("the header {header:?} names another unit than {name:?}; mend `from` and `unit`, or add it to `from`")
    })
}

/// Whether a column that may be absent is rather there as `Fees` or `Fee (EUR)`, where its values would be lost.
fn looks_renamed(wanted: &str, other: &str, is_number: bool) -> bool {
    let wanted = fold(wanted);
    let other = fold(other);
    let is_slip = wanted.len() > 3
        && !wanted.ends_with(|c: char| c.is_ascii_digit())
        && strsim::damerau_levenshtein(&wanted, &other) == 1;
    let has_its_words = is_number && format!(" {other} ").contains(&format!(" {wanted} "));
    is_slip
        || has_its_words
        || other.strip_prefix(&wanted).is_some_and(|rest| rest == "s" || rest.trim_start().starts_with('('))
}
