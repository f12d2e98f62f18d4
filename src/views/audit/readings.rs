//! The rows of two readings of the same bytes, side by side.

use crate::contract::{Contract, Field};
use crate::revision::{RevisionReader, Row, RowAt, RowCursor, pair_by_line, paired_columns};
use crate::support::Result;
use crate::value::Amount;

/// Hands on each row with its other reading, in the terms of the new contract. Either may be missing.
///
/// A column that comes, goes, is renamed or only gains zeros is a difference of the contracts, and not one of each row.
pub(super) fn each_pair(
    old: &RevisionReader,
    new: &RevisionReader,
    each: &mut dyn FnMut(Option<Row>, Option<Row>),
) -> Result<()> {
    let former = paired_columns(new, old).into_iter().map(|was| Some(old.contract.fields[was?].name.clone()));
    let former = Vec::from_iter(former);
    let view =
        |row: RowAt<'_>, of: &RevisionReader| row.map(|(decoded, index)| decoded.view_values(&of.contract, index));
    let [old_rows, new_rows] = [old, new].map(|reader| RowCursor::new(reader, reader.blocks()));
    pair_by_line(old_rows, new_rows, &Default::default(), |before, after| match (view(before, old), view(after, new)) {
        (Some(before), Some(after)) => each(Some(in_new_terms(before, &after, &new.contract, &former)), Some(after)),
        (before, after) => each(before, after),
    })
}

fn in_new_terms(before: Row, after: &Row, contract: &Contract, former: &[Option<String>]) -> Row {
    let cell = |(field, former): (&Field, &Option<String>)| {
        let now = after.shown(&field.name);
        let was = former.as_ref().map_or(now, |name| before.shown(name));
        let is_rescaled = was != now && field.kind.is_number() && {
            let was_read = former.as_ref().is_some_and(|name| before.values[name].is_some());
            was_read && was.parse::<Amount>().is_ok_and(|it| now.parse() == Ok(it))
        };
        (field.name.clone(), Some(if is_rescaled { now } else { was }.to_owned()))
    };
    let values = contract.columns().iter().zip(former).map(cell).collect();
    Row { values, ..before }
}
