//! The units of a table's columns, as the contracts of its batches declare them.

use super::names::MISSING;
use crate::contract::Unit;
use crate::query::engine::names::quoted_name;
use crate::query::engine::scope::{Columns, NamedExpr};
use crate::query::engine::table::QueryTable;
use crate::query::engine::typed::{ExprUnit, RowUnit, TypedExpr, UnitColumn};
use std::collections::BTreeSet;

/// The columns of the query's table with this `number`, which goes by `alias`.
pub fn table_columns(table: &QueryTable, number: usize, alias: &str) -> Columns {
    let cell = |at: usize| format!("{}.{}", quoted_name(alias), quoted_name(&table.columns[at].0));
    let unit_column = |at: usize| UnitColumn { table: number, name: table.columns[at].0.clone() };
    let sql = |unit: &Unit| match unit {
        Unit::None => ExprUnit::None.sql(),
        Unit::Fixed(name) => TypedExpr::quote(name).sql,
        Unit::From(at) => format!("coalesce({}, '{MISSING}')", cell(*at)),
    };

    let mut telling = BTreeSet::new();
    let mut columns = Columns::new();
    for (at, (name, kind)) in table.columns.iter().enumerate() {
        let declared = batches_by_unit(table, at);
        let mut told_by = BTreeSet::from_iter(declared.iter().filter_map(|(unit, _)| unit.column()));
        let fixed: Vec<&str> = declared.iter().filter_map(|(unit, _)| unit.fixed()).collect();
        let unit = match (fixed.as_slice(), told_by.is_empty()) {
            ([], true) => ExprUnit::None,
            ([only], true) => ExprUnit::Fixed((*only).into()),
            _ => {
                let batch_column = table.batch_column.filter(|_| declared.len() > 1);
                told_by.extend(batch_column);
                let arms = |batch: usize| {
                    let arm = |(unit, batches): &(&Unit, Vec<&str>)| {
                        let batches = Vec::from_iter(batches.iter().map(|it| TypedExpr::quote(it).sql)).join(", ");
                        format!(" WHEN {} IN ({batches}) THEN {}", cell(batch), sql(unit))
                    };
                    format!("(CASE{} END)", String::from_iter(declared.iter().map(arm)))
                };
                let sql = batch_column.map_or_else(|| sql(declared[0].0), arms);
                let columns = told_by.iter().map(|at| unit_column(*at)).collect();
                ExprUnit::PerRow(RowUnit { sql, columns, ..RowUnit::default() })
            }
        };
        telling.extend(told_by);
        columns.push(NamedExpr::new(name.clone(), TypedExpr::new(cell(at), *kind).with(unit)));
    }
    telling.into_iter().for_each(|at| _ = columns[at].tells.insert(unit_column(at)));
    columns
}

/// Leaves out the batches that lack the column.
fn batches_by_unit(table: &QueryTable, column: usize) -> Vec<(&Unit, Vec<&str>)> {
    let mut all: Vec<(&Unit, Vec<&str>)> = Vec::new();
    for source in &table.sources {
        let Some(unit) = source.units.get(column).and_then(Option::as_ref) else { continue };
        match all.iter_mut().find(|(it, _)| *it == unit) {
            Some((_, batches)) => batches.push(&source.batch),
            None => all.push((unit, vec![&source.batch])),
        }
    }
    all
}
