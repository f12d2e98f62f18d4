//! What the previous release says of each key, for `previous` and `unchanged`.

use super::keys::portable_key;
use crate::block::{Block, Column};
use crate::contract::{Contract, Origin};
use crate::value::{Kind, NULL};
use foldhash::HashMap;

#[derive(Debug, Default)]
pub struct Lookback {
    /// Each key's place in `columns`. Of several rows with one key the last counts.
    pub places: HashMap<String, usize>,
    /// For each hidden field: the earlier value, and for how many releases before that it had stood.
    pub columns: Vec<(Column, Vec<i128>)>,
}

impl Lookback {
    /// Fills the block's hidden fields.
    pub fn fill(&self, contract: &Contract, block: &mut Block) {
        if self.places.is_empty() {
            return;
        }

        let places: Vec<_> = (0..block.len())
            .map(|index| self.places.get(&portable_key(contract, &contract.previous_by, block, index)).copied())
            .collect();
        for ((at, of), (values, streaks)) in hidden_fields(contract).zip(&self.columns) {
            let mut before = Column::new(contract.fields[of].kind);
            let null = Column::nulls(contract.fields[of].kind, 1);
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
pub fn hidden_fields(contract: &Contract) -> impl Iterator<Item = (usize, usize)> + '_ {
    contract.fields.iter().enumerate().filter_map(|(at, field)| match field.origin {
        Origin::Previous(of) | Origin::Unchanged(of) => Some((at, of)),
        _ => None,
    })
}
