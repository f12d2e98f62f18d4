//! Advice on a header whose names are not the contract's.

use crate::contract::{Contract, Place};
use crate::revision::Delivery;
use crate::source::{Slot, fold};
use crate::support::{MAX_LISTED, clip, list, nearest};

/// A column that the delivery lacks, with the headers that the contract knows it by.
struct LostColumn<'a> {
    name: &'a str,
    headers: &'a [String],
    may_be_absent: bool,
}

/// The lines that would read renamed columns, and let new ones pass.
pub(super) fn for_other_names(contract: &Contract, delivery: &Delivery) -> Vec<String> {
    let mut lost = lost_columns(contract, delivery);
    let mut others = unread_headers(contract, delivery);
    let mut advice = Vec::new();

    lost.truncate(MAX_LISTED);
    lost.retain(|column| match nearest(&column.headers[0], others.iter().copied()) {
        Some(header) => {
            others.retain(|other| *other != header);
            advice.extend(renamed(column, header));
            false
        }
        None => !column.may_be_absent,
    });

    match (lost.as_slice(), others.as_slice()) {
        // One name gone and one new is a renaming, however unlike they are.
        ([column], [header]) => advice.extend(renamed(column, header)),
        ([column, ..], [_, ..]) => advice.push(format!(
            "if {} is now one of {}, the contract needs that header in columns.{}.from",
            column.name,
            list(others.iter().map(|header| clip(header, 60))),
            column.name
        )),
        ([], [_, ..]) if !contract.source.ignores_other_columns => advice.push(format!(
            "if {} can be left unread, the contract needs source.other_columns = \"ignore\"",
            list(others.iter().map(|header| clip(header, 60)))
        )),
        _ => {}
    }
    advice
}

/// A header that was decoded wrongly needs another encoding instead, as the gate says.
fn renamed(column: &LostColumn<'_>, header: &str) -> Option<String> {
    let headers = column.headers.iter().map(String::as_str).chain([header]);
    let quoted = Vec::from_iter(headers.map(|it| serde_json::Value::from(it).to_string()));
    (!header.contains('\u{fffd}') && header.len() <= 200).then(|| {
        format!(
            "if {header} is {} under a new name, in the same unit, the contract needs columns.{}.from = [{}]",
            column.name,
            column.name,
            quoted.join(", ")
        )
    })
}

fn lost_columns<'a>(contract: &'a Contract, delivery: &Delivery) -> Vec<LostColumn<'a>> {
    let layout = &delivery.layout;
    let delivered = foldhash::HashSet::from_iter(layout.header.iter().map(|header| fold(header)));
    let mut lost = Vec::new();
    for (at, field, input) in contract.inputs() {
        if let (Place::Named(headers), Some(Slot::Fixed(_))) = (&input.place, layout.slots.get(at))
            && !headers.iter().any(|header| delivered.contains(&fold(header)))
        {
            lost.push(LostColumn { name: &field.name, headers, may_be_absent: input.may_be_absent });
        }
    }
    lost
}

fn unread_headers<'a>(contract: &Contract, delivery: &'a Delivery) -> Vec<&'a str> {
    let layout = &delivery.layout;
    let read = foldhash::HashSet::from_iter(layout.slots.iter().flat_map(Slot::positions).copied());
    let names = contract.cells().filter_map(|(_, place)| if let Place::Named(it) = place { Some(it) } else { None });
    let known = foldhash::HashSet::from_iter(names.flatten().map(|name| fold(name)));

    let is_unread = |(at, header): &(usize, &String)| !read.contains(at) && !known.contains(&fold(header));
    let unread = layout.header.iter().enumerate().filter(is_unread);
    unread.map(|(_, header)| header.as_str()).filter(|header| !header.is_empty()).collect()
}
