//! Reads what `previous` and `unchanged` need from the previous release.

use super::reader::RevisionReader;
use crate::block::Column;
use crate::contract::{Contract, Origin};
use crate::model::same_column;
use crate::support::Result;
use crate::validate::{Lookback, hidden_fields, portable_key};
use crate::value::{Amount, NULL};
use foldhash::HashMap;

/// Columns are matched by name, since the previous release may have had another contract.
pub fn read_lookback(contract: &Contract, previous: &RevisionReader) -> Result<Lookback> {
    let earlier = &previous.contract;
    let find = |name: &str| earlier.fields.iter().position(|field| same_column(&field.name, name));
    let by: Option<Vec<usize>> = contract.previous_by.iter().map(|&at| find(&contract.fields[at].name)).collect();
    let Some(by) = by else { return Ok(Lookback::default()) };
    let hidden: Vec<_> = hidden_fields(contract)
        .map(|(at, of)| {
            (
                &contract.fields[of],
                find(&contract.fields[of].name),
                find(&contract.fields[at].name).filter(|_| matches!(contract.fields[at].origin, Origin::Unchanged(_))),
            )
        })
        .collect();

    let mut lookback = Lookback {
        places: HashMap::default(),
        columns: hidden.iter().map(|(field, ..)| (Column::new(field.kind), Vec::new())).collect(),
    };
    let mut rows = 0;
    previous.scan(previous.blocks(), Ok, |decoded| {
        let block = &decoded.block;
        for index in decoded.accepted() {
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
                        let value = source
                            .map(|at| Amount::new(block.columns[at].numbers()[index], earlier.fields[at].kind.scale()));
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
