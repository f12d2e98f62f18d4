//! The rows of two readings of the same bytes, side by side.

use crate::contract::{Contract, Field, differences};
use crate::revision::{RevisionReader, Row};
use crate::support::Result;
use crate::value::Amount;
use std::cmp::Ordering;

/// Hands on each row with its other reading, in the terms of the new contract. Either may be missing.
///
/// A column that comes, goes, is renamed or only gains zeros is a difference of the contracts, and not one of each row.
pub(super) fn each_pair(
    old: &RevisionReader,
    new: &RevisionReader,
    each: &mut dyn FnMut(Option<Row>, Option<Row>),
) -> Result<()> {
    let former = former_names(&old.contract, &new.contract);
    let mut old_rows = Rows::of(old);
    let mut new_rows = Rows::of(new);
    loop {
        // The rows that fixes added have no line, and come last.
        let line = |row: &Row| row.line.unwrap_or(u64::MAX);
        let order = match (old_rows.peek()?, new_rows.peek()?) {
            (None, None) => return Ok(()),
            (Some(before), Some(after)) => line(before).cmp(&line(after)),
            (Some(_), None) => Ordering::Less,
            (None, Some(_)) => Ordering::Greater,
        };
        let before = if order.is_le() { old_rows.ahead.pop() } else { None };
        let after = if order.is_ge() { new_rows.ahead.pop() } else { None };
        match (before, after) {
            (Some(before), Some(after)) => {
                each(Some(in_new_terms(before, &after, &new.contract, &former)), Some(after))
            }
            (before, after) => each(before, after),
        }
    }
}

/// For each column of `new`, its name in `old`.
fn former_names(old: &Contract, new: &Contract) -> Vec<Option<String>> {
    let changes = differences(old, new);
    let former = |name: &String| {
        let renamed = changes.iter().find(|it| {
            it.after.as_ref() == Some(name) && it.setting.split_once('.').is_some_and(|(_, rest)| rest == name)
        });
        let name = renamed.and_then(|it| it.before.as_ref()).unwrap_or(name);
        old.column(name).ok().map(|at| old.fields[at].name.clone())
    };
    new.columns().iter().map(|field| former(&field.name)).collect()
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

struct Rows<'a> {
    reader: &'a RevisionReader,
    blocks: std::vec::IntoIter<u32>,
    /// What is left of a block, last row first.
    ahead: Vec<Row>,
}

impl<'a> Rows<'a> {
    fn of(reader: &'a RevisionReader) -> Self {
        Self { reader, blocks: reader.blocks().into_iter(), ahead: Vec::new() }
    }

    fn peek(&mut self) -> Result<Option<&Row>> {
        while self.ahead.is_empty()
            && let Some(number) = self.blocks.next()
        {
            self.reader.progress.advance(0)?;
            let decoded = self.reader.open(number)?;
            self.ahead
                .extend((0..decoded.block.len()).rev().map(|index| decoded.view_values(&self.reader.contract, index)));
        }
        Ok(self.ahead.last())
    }
}
