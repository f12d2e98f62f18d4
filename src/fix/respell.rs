//! A row's approved fixes as actions on another delivery.

use crate::block::{Edit, Removal};
use crate::contract::Place;
use crate::model::Action;
use crate::revision::{RevisionReader, Row};
use crate::source::Slot;
use crate::support::{in_quotes, needs_quotes};
use crate::validate::waiver_name;

/// A row's values as a record of another delivery, whose columns may be in another order or format.
fn respelled(row: &Row, to: &RevisionReader) -> String {
    let layout = &to.delivery.layout;
    let texts = to.contract.inputs().map(|(at, field, input)| {
        let text = row.shown(&field.name);
        let number = text.parse().ok().filter(|_| field.kind.is_number());
        (at, input, number.map_or_else(|| text.to_owned(), |amount| input.style.spell(amount)))
    });

    let Some(dialect) = layout.dialect() else {
        let named =
            texts.filter_map(
                |(_, input, text)| {
                    if let Place::Named(keys) = &input.place { Some((keys[0].clone(), text)) } else { None }
                },
            );
        return named.collect::<serde_json::Value>().to_string();
    };

    let mut fields = vec![String::new(); layout.width];

    for (at, _, text) in texts {
        let is_quoted = dialect.is_sheet || needs_quotes(&text, |byte| byte == dialect.delimiter);
        if let Slot::At(position) = layout.slots[at] {
            fields[position] = if is_quoted { in_quotes(&text) } else { text };
        }
    }
    fields.join(&char::from(dialect.delimiter).to_string())
}

/// What a row's fixes did, as actions on the delivery `to`.
pub(super) fn actions(from: &RevisionReader, row: &Row, edit: &Edit, to: &RevisionReader) -> Vec<Action> {
    let contract = &from.contract;
    match edit.removal {
        Some(Removal::Excluded) => return vec![Action::Exclude],
        Some(Removal::Dismissed { .. }) => return vec![Action::Dismiss],
        None => {}
    }

    let [old, new] =
        [from, to].map(|it| (it.delivery.layout.syntax, &it.delivery.layout.slots, it.delivery.layout.width));
    let is_as_written = old == new && contract.source.mark == to.contract.source.mark && edit.sets.is_empty();
    let record = edit.record.as_ref().map(|record| if is_as_written { record.clone() } else { respelled(row, to) });
    if row.line.is_none() {
        return Vec::from_iter(record.map(Action::Add));
    }

    let record = record.map(Action::Replace);
    let sets = edit.sets.iter().map(|(column, text)| Action::Set {
        column: contract.fields[usize::from(*column)].name.clone(),
        text: text.clone(),
    });
    record
        .into_iter()
        .chain(sets)
        .chain(edit.waivers.iter().map(|(cause, _)| Action::Waive(waiver_name(contract, *cause))))
        .collect()
}
