//! Rows in columns, on their way out.

use crate::block::{Column, runs_of};
use crate::contract::{Contract, Field, Unit};
use crate::model::same_column;
use crate::stored;
use crate::support::{Error, Result};
use crate::value::{Amount, Kind, NULL, fits};
use serde::Serialize;

/// A column of a release.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct ColumnInfo {
    pub name: String,
    #[serde(rename = "type")]
    pub kind: Kind,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub unit: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub unit_from: Option<String>,
}
stored_as!(struct ColumnInfo => stored::ColumnInfo { name, kind, unit, unit_from });

impl ColumnInfo {
    pub fn plain(name: &str, kind: Kind) -> Self {
        Self { name: name.into(), kind, unit: None, unit_from: None }
    }

    pub fn is_named(&self, name: &str) -> bool {
        same_column(&self.name, name)
    }

    pub fn of(contract: &Contract) -> Vec<Self> {
        let info = |field: &Field| match &field.unit {
            Unit::None => Self::plain(&field.name, field.kind),
            Unit::Fixed(unit) => Self { unit: Some(unit.clone()), ..Self::plain(&field.name, field.kind) },
            Unit::From(at) => {
                Self { unit_from: Some(contract.fields[*at].name.clone()), ..Self::plain(&field.name, field.kind) }
            }
        };
        contract.columns().iter().map(info).collect()
    }

    /// Adds `more` to `columns`, so that one table holds both. Scales widen; types and units must agree.
    pub fn unite(columns: &mut Vec<Self>, more: Vec<Self>) -> Result<(), String> {
        for new in more {
            let Some(old) = columns.iter_mut().find(|old| old.is_named(&new.name)) else {
                columns.push(new);
                continue;
            };
            old.kind = match (old.kind, new.kind) {
                (a, b) if a == b => a,
                (a, b) if a.is_number() && b.is_number() => Kind::Decimal(a.scale().max(b.scale())),
                (Kind::Timestamp(a), Kind::Timestamp(b)) => Kind::Timestamp(a.max(b)),
                (a, b) => {
                    return Err(format!("{} is of type {} in one and {} in another", new.name, a.name(), b.name()));
                }
            };
            if let Some((a, b)) = old.unit.as_ref().zip(new.unit.as_ref()).filter(|(a, b)| a != b) {
                return Err(format!("{} is in {a} in one and in {b} in another", new.name));
            }
        }
        Ok(())
    }
}

#[derive(Debug, Clone, Default)]
pub struct Frame {
    pub columns: Vec<Column>,
    pub rows: usize,
}

impl Frame {
    pub fn filter(mut self, mask: &[bool]) -> Self {
        let runs = runs_of(mask);
        let rows = runs.iter().map(ExactSizeIterator::len).sum();
        if rows != self.rows {
            self.columns.iter_mut().for_each(|column| column.keep(&runs));
        }
        Self { rows, ..self }
    }

    /// The frame in the columns `to`, which [`ColumnInfo::unite`] made of `from` and others.
    pub fn conform(mut self, from: &[ColumnInfo], to: &[ColumnInfo]) -> Result<Self> {
        let mut column = |wanted: &ColumnInfo| {
            let Some(at) = from.iter().position(|it| it.is_named(&wanted.name)) else {
                return Ok(Column::nulls(wanted.kind, self.rows));
            };
            let mut column = std::mem::replace(&mut self.columns[at], Column::new(wanted.kind));
            if let (Column::Numbers(values), true) = (&mut column, from[at].kind.scale() != wanted.kind.scale()) {
                for value in values.iter_mut().filter(|value| **value != NULL) {
                    let widened = Amount::new(*value, from[at].kind.scale()).at_scale(wanted.kind.scale());
                    *value = widened
                        .filter(|&it| fits(it) && (!wanted.kind.is_time() || wanted.kind.can_write(it)))
                        .ok_or_else(|| {
                            Error::unfit(
                                format!("a value of {} does not fit the largest scale in this range", wanted.name),
                                "export fewer batches at a time",
                            )
                        })?;
                }
            }
            Ok(column)
        };
        Ok(Self { columns: to.iter().map(&mut column).collect::<Result<_>>()?, rows: self.rows })
    }
}
