//! The tables and subqueries of a `FROM`, and the joins between them.

use super::error::{mistake, unsupported};
use super::names::{plain_name, quoted_name, requote};
use super::scope::{ColumnPlace, Columns, NamedExpr, Relation, Rewriter, position, unite};
use super::table::UsedTable;
use super::typed::{ExprUnit, TypedExpr};
use super::units;
use crate::support::Result;
use sqlparser::ast::{Expr, Ident, JoinConstraint, JoinOperator, TableAlias, TableFactor, TableWithJoins};
use std::collections::HashMap;

/// What a `FROM` brings in. Its conditions wait until all its relations are in sight.
#[derive(Default)]
pub struct FromClause<'q> {
    pub relations: Vec<Relation>,
    pub conditions: Vec<&'q mut Expr>,
    /// The columns that `USING` and `NATURAL` equate.
    pub pairs: Vec<[ColumnPlace; 2]>,
}

/// A join's constraint, and whether it keeps rows that have no match on its left.
fn constraint_of(operator: &mut JoinOperator) -> Result<(&mut JoinConstraint, bool)> {
    use JoinOperator::*;
    match operator {
        Join(it) | Inner(it) | CrossJoin(it) | Left(it) | LeftOuter(it) => Ok((it, false)),
        FullOuter(it) | Right(it) | RightOuter(it) => Ok((it, true)),
        _ => Err(unsupported("this kind of join")),
    }
}

/// The results of a subquery, as columns of the relation `alias`.
fn qualified(mut columns: Columns, alias: &str) -> Columns {
    let alias = quoted_name(alias);
    let mut repeats = HashMap::new();
    for NamedExpr { name, value, .. } in &mut columns {
        // SQLite calls a second x `x:1`.
        let repeat = *repeats.entry(name.to_ascii_lowercase()).and_modify(|it| *it += 1).or_insert(0);
        let name = if repeat == 0 { name.clone() } else { format!("{name}:{repeat}") };
        value.sql = format!("{alias}.{}", quoted_name(&name));
        if let ExprUnit::PerRow(unit) = &mut value.measure.unit {
            unit.sql = format!("{alias}.{}", unit.sql);
        }
    }
    columns
}

/// Gives the name that a relation goes by, which is `name` if it has no other.
fn alias_or(alias: &mut Option<TableAlias>, name: &str) -> Result<String> {
    let alias =
        alias.get_or_insert(TableAlias { explicit: true, name: Ident::new(name), columns: Vec::new(), at: None });
    if !alias.columns.is_empty() {
        return Err(mistake("only a WITH table can name its columns in brackets"));
    }
    Ok(requote(&mut alias.name))
}

impl FromClause<'_> {
    /// Adds `joined`, whose columns with the names `shared` merge into those of earlier relations.
    fn merge(&mut self, scope: usize, mut joined: Relation, shared: &[String], keeps_unmatched: bool) -> Result<()> {
        let is_shared = |(_, own): &(usize, &NamedExpr)| shared.iter().any(|it| it.eq_ignore_ascii_case(&own.name));
        for (column, own) in joined.columns.iter().enumerate().filter(is_shared) {
            let name = &own.name;
            let earlier =
                self.relations.iter().enumerate().find_map(|(at, it)| Some((at, position(&it.columns, name)?)));
            let Some((relation, at)) = earlier else { continue };
            let place = ColumnPlace { scope, relation: self.relations.len(), column };
            self.pairs.push([ColumnPlace { scope, relation, column: at }, place]);

            let earlier = &mut self.relations[relation];
            let first = earlier.unqualified(at);
            let kind = unite(first.value.kind, own.value.kind, &format!("the join on {name}"))?;
            joined.merged.push(name.clone());
            if keeps_unmatched {
                let measure = units::first_known(&[&first.value, &own.value]);
                let value = TypedExpr::new(quoted_name(name), kind).with(measure);
                let either = NamedExpr { value, tells: &first.tells | &own.tells, ..first.clone() };
                earlier.coalesced.insert(at, either);
            }
        }
        self.relations.push(joined);
        Ok(())
    }
}

impl Rewriter<'_> {
    /// Adds the relations of a `FROM` item.
    pub fn joined<'q>(&mut self, item: &'q mut TableWithJoins, from: &mut FromClause<'q>) -> Result<()> {
        from.relations.push(self.relation(&mut item.relation)?);
        for join in &mut item.joins {
            let relation = self.relation(&mut join.relation)?;
            let (constraint, keeps_unmatched) = constraint_of(&mut join.join_operator)?;
            let shared: Vec<String> = match constraint {
                JoinConstraint::On(condition) => {
                    from.conditions.push(condition);
                    Vec::new()
                }
                JoinConstraint::Using(names) => {
                    let shared: Vec<String> =
                        names.iter().map(|it| plain_name(it).map(String::from)).collect::<Result<_>>()?;
                    *names = shared.iter().map(|name| Ident::new(quoted_name(name)).into()).collect();
                    shared
                }
                JoinConstraint::Natural => {
                    let tables = from.relations.iter().chain([&relation]).filter_map(|it| it.table);
                    tables.for_each(|number| self.tables[number].is_used_whole = true);
                    relation.columns.iter().map(|it| it.name.clone()).collect()
                }
                _ => Vec::new(),
            };
            from.merge(self.scopes.len(), relation, &shared, keeps_unmatched)?;
        }
        Ok(())
    }

    fn relation(&mut self, factor: &mut TableFactor) -> Result<Relation> {
        let (name, table, columns) = match factor {
            TableFactor::Derived { subquery, alias, .. } => {
                let alias = alias_or(alias, &format!("\u{1}query {}", self.queries_met))?;
                let columns = qualified(self.query(subquery)?, &alias);
                (alias, None, columns)
            }
            TableFactor::Table { name, alias, args: None, .. } => {
                let own_name = plain_name(name)?;
                let alias = alias_or(alias, own_name)?;
                let (known_as, table, columns) = self.table(own_name, &alias)?;
                *name = Ident::new(quoted_name(&known_as)).into();
                (alias, table, columns)
            }
            _ => return Err(unsupported(format!("{factor} in FROM"))),
        };
        Ok(Relation { name, table, columns, ..Relation::default() })
    }

    /// The name by which SQLite knows a table, its number unless it is a `WITH` table, and its columns.
    fn table(&mut self, name: &str, alias: &str) -> Result<(String, Option<usize>, Columns)> {
        if let Some((name, columns)) = self.named.iter().rfind(|(it, _)| it.eq_ignore_ascii_case(name)) {
            return Ok((name.clone(), None, qualified(columns.clone(), alias)));
        }
        let number = self.tables_met;
        self.tables_met += 1;
        if number == self.tables.len() {
            self.tables.push(UsedTable::new(format!("\u{1}table {number}"), (self.catalog)(name)?));
        }
        let UsedTable { known_as, table, .. } = &self.tables[number];
        Ok((known_as.clone(), Some(number), units::table_columns(table, number, alias)))
    }
}
