//! Reads what `previous` and `unchanged` need from one earlier release.

use super::reader::{DecodedBlock, RevisionReader};
use crate::block::{Column, Texts};
use crate::contract::{Contract, Field, Origin};
use crate::model::same_column;
use crate::support::Result;
use crate::validate::{PastColumn, portable_key, unit_of};
use crate::value::{Amount, Kind, NULL, Round, divide, pow10};
use foldhash::HashMap;

/// How an earlier release is read.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum PastReading {
    /// As a delivery of store format 1 read it: the last row of a key counts, and units do not.
    Format1,
    /// `knows_streaks` if the release looked back at the same releases that now stand before it.
    Present { knows_streaks: bool },
}

/// Where an earlier contract has what is wanted.
struct Sources<'a> {
    earlier: &'a Contract,
    by: Vec<usize>,
    value: usize,
    streak: Option<usize>,
}

/// The column `of` in some blocks of a release. It is empty if the release lacks that column or one of the key.
pub fn read_past_column(
    contract: &Contract,
    of: usize,
    release: &RevisionReader,
    blocks: Vec<u32>,
    reading: PastReading,
) -> Result<PastColumn> {
    let kind = contract.fields[of].kind;
    let mut past = PastColumn {
        places: HashMap::default(),
        values: Column::new(kind),
        units: Texts::default(),
        streaks: Vec::new(),
        blocks: Vec::new(),
        observed: Vec::new(),
    };
    let Some(sources) = Sources::find(contract, of, &release.contract) else { return Ok(past) };
    let with_keys = |decoded: DecodedBlock| {
        let key = |index| (index, portable_key(sources.earlier, &sources.by, &decoded.block, index));
        Ok((decoded.accepted().map(key).collect::<Vec<_>>(), decoded))
    };

    release.scan(blocks, with_keys, |(keys, decoded)| {
        for (index, key) in keys {
            let place = past.blocks.len();
            sources.push_row(&mut past, kind, &decoded, index, reading);
            let outranks = |other: usize| reading == PastReading::Format1 || past.rank(place) >= past.rank(other);
            if past.places.get(&key).is_none_or(|&other| outranks(other)) {
                past.places.insert(key, place);
            }
        }
        Ok(())
    })?;
    Ok(past)
}

impl<'a> Sources<'a> {
    /// Columns are matched by name, since the release may have had another contract.
    fn find(contract: &Contract, of: usize, earlier: &'a Contract) -> Option<Self> {
        let position = |field: &Field| earlier.fields.iter().position(|it| same_column(&it.name, &field.name));
        let field = &contract.fields[of];
        let is_comparable =
            |kind: Kind| kind.name() == field.kind.name() || (kind.is_number() && field.kind.is_number());
        let value = position(field).filter(|&at| is_comparable(earlier.fields[at].kind))?;
        Some(Self {
            earlier,
            by: contract.previous_by.iter().map(|&at| position(&contract.fields[at])).collect::<Option<_>>()?,
            value,
            streak: earlier.fields.iter().position(|it| matches!(it.origin, Origin::Unchanged(at) if at == value)),
        })
    }

    fn push_row(&self, past: &mut PastColumn, kind: Kind, decoded: &DecodedBlock, index: usize, reading: PastReading) {
        let block = &decoded.block;
        let field = &self.earlier.fields[self.value];
        let is_format1 = reading == PastReading::Format1;
        match &mut past.values {
            Column::Text(texts) => texts.push(block.columns[self.value].bytes(index)),
            Column::Numbers(numbers) => {
                let value = Amount::new(block.columns[self.value].numbers()[index], field.kind.scale());
                let at_scale = match value.mantissa {
                    NULL => None,
                    _ if is_format1 => value.at_scale(kind.scale()),
                    _ => value.at_scale(kind.scale()).or_else(|| rounded(value, kind.scale())),
                };
                numbers.push(at_scale.unwrap_or(NULL));
            }
        }

        let streak = self.streak.map(|at| u32::try_from(block.columns[at].numbers()[index]).unwrap_or(0));
        past.streaks.push(match reading {
            PastReading::Format1 => streak.or(Some(0)),
            PastReading::Present { knows_streaks } => streak.filter(|_| knows_streaks),
        });
        past.units.push(unit_of(field, block, index).filter(|_| !is_format1).unwrap_or_default().as_bytes());
        past.blocks.push(decoded.number);
        past.observed.extend(self.earlier.time.observed.map(|at| block.columns[at].numbers()[index]));
    }
}

/// A value that had more places than its column has now is still worth comparing with.
fn rounded(value: Amount, scale: u8) -> Option<i128> {
    divide(value.mantissa, pow10(value.scale.checked_sub(scale)?)?, Round::HalfEven)
}
