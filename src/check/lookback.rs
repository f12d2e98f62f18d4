//! What the previous release says of each key, for `previous` and `unchanged`.

use super::Ledger;
use super::keys::portable_key;
use crate::block::{Block, Column};
use crate::contract::{Contract, Origin};
use crate::model::Result;
use crate::value::{Amount, Kind, NULL};
use foldhash::HashMap;

#[derive(Debug, Default)]
pub struct Lookback {
    /// Each key's place in `columns`. Of several rows with one key the last counts.
    places: HashMap<String, usize>,
    /// For each hidden field: the earlier value, and for how many releases before that it had stood.
    columns: Vec<(Column, Vec<i128>)>,
}

impl Lookback {
    /// Columns are matched by name, since the previous release may have had another contract.
    pub fn of(contract: &Contract, previous: &Ledger) -> Result<Self> {
        let earlier = &previous.contract;
        let find = |name: &str| earlier.fields.iter().position(|field| field.name == name);
        let by: Option<Vec<usize>> = contract.previous_by.iter().map(|&at| find(&contract.fields[at].name)).collect();
        let Some(by) = by else { return Ok(Self::default()) };
        let hidden: Vec<_> = hidden(contract)
            .map(|(at, of)| {
                (
                    &contract.fields[of],
                    find(&contract.fields[of].name),
                    find(&contract.fields[at].name)
                        .filter(|_| matches!(contract.fields[at].origin, Origin::Unchanged(_))),
                )
            })
            .collect();
        let mut lookback = Self {
            places: HashMap::default(),
            columns: hidden.iter().map(|(field, ..)| (Column::new(field.kind), Vec::new())).collect(),
        };
        let mut rows = 0;
        previous.scan(previous.blocks(), Ok, |opened| {
            let block = &opened.block;
            for index in opened.accepted() {
                lookback.places.insert(portable_key(earlier, &by, block, index), rows);
                rows += 1;
                for ((values, streaks), (field, source, streak)) in lookback.columns.iter_mut().zip(&hidden) {
                    let source = source.filter(|&at| {
                        earlier.fields[at].kind.name() == field.kind.name()
                            || (field.kind.is_number() && earlier.fields[at].kind.is_number())
                    });
                    match values {
                        Column::Text(texts) => texts.push(source.map_or(&[], |at| block.columns[at].bytes(index))),
                        Column::Numbers(numbers) => {
                            let value = source.map(|at| {
                                Amount::new(block.columns[at].numbers()[index], earlier.fields[at].kind.scale())
                            });
                            numbers.push(
                                value
                                    .filter(|it| it.mantissa != NULL)
                                    .and_then(|it| it.at_scale(field.kind.scale()))
                                    .unwrap_or(NULL),
                            );
                        }
                    }
                    streaks.push(streak.map_or(0, |at| block.columns[at].numbers()[index].max(0)));
                }
            }
            Ok(())
        })?;
        Ok(lookback)
    }

    /// Fills the block's hidden fields.
    pub(super) fn fill(&self, contract: &Contract, block: &mut Block) {
        if self.places.is_empty() {
            return;
        }
        let places: Vec<_> = (0..block.len())
            .map(|index| self.places.get(&portable_key(contract, &contract.previous_by, block, index)).copied())
            .collect();
        for ((at, of), (values, streaks)) in hidden(contract).zip(&self.columns) {
            let (mut before, null) =
                (Column::new(contract.fields[of].kind), Column::nulls(contract.fields[of].kind, 1));
            places
                .iter()
                .for_each(|place| before.push_from(if place.is_some() { values } else { &null }, place.unwrap_or(0)));
            if matches!(contract.fields[at].origin, Origin::Unchanged(_)) {
                let now = &block.columns[of];
                let is_same =
                    |index| !now.is_null(index) && now.text(index, Kind::Integer) == before.text(index, Kind::Integer);
                let streak = |(index, place): (usize, &Option<usize>)| {
                    place.map_or(NULL, |place| if is_same(index) { streaks[place] + 1 } else { 0 })
                };
                before = Column::Numbers(places.iter().enumerate().map(streak).collect());
            }
            block.columns[at] = before;
        }
    }
}

/// Each hidden field, and the field that it looks back at.
fn hidden(contract: &Contract) -> impl Iterator<Item = (usize, usize)> + '_ {
    contract.fields.iter().enumerate().filter_map(|(at, field)| match field.origin {
        Origin::Previous(of) | Origin::Unchanged(of) => Some((at, of)),
        _ => None,
    })
}
