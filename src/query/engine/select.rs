//! The clauses of a query. Each expression in them is written again; a clause that SQLite lacks is left for it
//! to refuse.

use super::error::{mistake, read_only, unsupported};
use super::expr::{TypedExpr, verbatim};
use super::names::{plain_name, quoted_name, requote};
use super::scope::{Columns, NameScope, Relation, Rewriter, find, unite, unite_columns};
use crate::support::{Error, Result};
use sqlparser::ast::{
    Expr, GroupByExpr, Ident, JoinConstraint, JoinOperator, LimitClause, NamedWindowExpr, OrderByKind, Query, Select,
    SelectItem, SelectItemQualifiedWildcardKind, SetExpr, TableAlias, TableFactor, TableWithJoins, WindowFrameBound,
    WindowFrameUnits, WindowSpec,
};

fn renamed(mut columns: Columns, names: &[String]) -> Columns {
    columns.iter_mut().zip(names).for_each(|((name, _), new)| name.clone_from(new));
    columns
}

fn constraint_of(operator: &mut JoinOperator) -> Result<&mut JoinConstraint> {
    use JoinOperator::*;
    match operator {
        Join(it) | Inner(it) | CrossJoin(it) | FullOuter(it) => Ok(it),
        Left(it) | LeftOuter(it) | Right(it) | RightOuter(it) => Ok(it),
        _ => Err(unsupported("this kind of join")),
    }
}

/// The columns of `joined` that a join on the names `shared` merges into those of an earlier relation.
fn merged_columns(joined: &Relation, earlier: &[Relation], shared: &[&str]) -> Result<Vec<String>> {
    let mut merged = Vec::new();
    for (name, kind) in &joined.columns {
        let is_shared = shared.iter().any(|it| it.eq_ignore_ascii_case(name));
        if is_shared && let Some(earlier_kind) = earlier.iter().find_map(|it| find(&it.columns, name)) {
            unite(earlier_kind, *kind, &format!("the join on {name}"))?;
            merged.push(name.clone());
        }
    }
    Ok(merged)
}

/// A `WITH` table's name, and those that it gives its columns.
type ColumnNaming<'a> = Option<(&'a str, &'a [String])>;

impl Rewriter<'_> {
    /// The columns of the result. `naming` is for a `WITH` table, which may read itself.
    pub fn query(&mut self, query: &mut Query, naming: ColumnNaming<'_>) -> Result<Columns> {
        let named = self.named.len();
        let scopes = self.scopes.len();
        for table in query.with.iter_mut().flat_map(|with| &mut with.cte_tables) {
            let name = requote(&mut table.alias.name);
            let names: Vec<String> = table.alias.columns.iter_mut().map(|it| requote(&mut it.name)).collect();
            let columns = self.query(&mut table.query, Some((&name, &names)))?;
            self.named.push((name, renamed(columns, &names)));
        }

        let columns = self.body(&mut query.body, naming)?;
        match query.order_by.as_mut().map(|it| &mut it.kind) {
            Some(OrderByKind::Expressions(terms)) => terms.iter_mut().try_for_each(|it| self.term(&mut it.expr))?,
            Some(OrderByKind::All(_)) => return Err(unsupported("ORDER BY ALL")),
            None => {}
        }

        let limits = match &mut query.limit_clause {
            Some(LimitClause::LimitOffset { limit, offset, .. }) => {
                [limit.as_mut(), offset.as_mut().map(|it| &mut it.value)]
            }
            Some(LimitClause::OffsetCommaLimit { offset, limit }) => [Some(offset), Some(limit)],
            None => [None, None],
        };
        limits.into_iter().flatten().try_for_each(|limit| self.replace(limit, TypedExpr::integer).map(drop))?;
        self.named.truncate(named);
        self.scopes.truncate(scopes);
        Ok(columns)
    }

    /// Leaves the scope of its first `SELECT` open, for `ORDER BY`.
    fn body(&mut self, body: &mut SetExpr, naming: ColumnNaming<'_>) -> Result<Columns> {
        match body {
            SetExpr::Select(select) => self.select(select),
            SetExpr::Query(query) => self.query(query, None),
            SetExpr::SetOperation { left, right, op, .. } => {
                let scopes = self.scopes.len();
                let columns = self.body(left, naming)?;
                let first = self.scopes.split_off(scopes);
                self.named.extend(naming.map(|(name, names)| (name.into(), renamed(columns.clone(), names))));
                let others = self.body(right, None)?;
                self.scopes.splice(scopes.., first);
                unite_columns(columns, &others, &op.to_string())
            }
            SetExpr::Values(values) => values.rows.iter_mut().try_fold(Columns::new(), |earlier, row| {
                let cell = |(at, cell)| Ok((format!("column{}", at + 1), self.replace(cell, Ok)?));
                unite_columns(row.iter_mut().enumerate().map(cell).collect::<Result<_>>()?, &earlier, "VALUES")
            }),
            _ => Err(read_only()),
        }
    }

    fn select(&mut self, select: &mut Select) -> Result<Columns> {
        if select.into.is_some() {
            return Err(read_only());
        }

        let mut relations = Vec::new();
        let mut conditions = Vec::new();
        for from in &mut select.from {
            self.joined(from, &mut relations, &mut conditions)?;
        }

        self.scopes.push(NameScope { relations, results: Columns::new() });
        let mut columns = Columns::new();
        let mut results = Columns::new();
        for item in &mut select.projection {
            let more = self.result(item)?;
            if matches!(item, SelectItem::ExprWithAlias { .. }) {
                results.extend(more.clone());
            }
            columns.extend(more);
        }

        self.scopes.last_mut().into_iter().for_each(|scope| scope.results = std::mem::take(&mut results));
        for condition in conditions.into_iter().chain(&mut select.selection).chain(&mut select.having) {
            self.replace(condition, TypedExpr::condition)?;
        }

        match &mut select.group_by {
            GroupByExpr::Expressions(terms, _) => terms.iter_mut().try_for_each(|term| self.term(term))?,
            GroupByExpr::All(_) => return Err(unsupported("GROUP BY ALL")),
        }

        for window in &mut select.named_window {
            if let NamedWindowExpr::WindowSpec(spec) = &mut window.1 {
                self.window(spec)?;
            }
        }
        Ok(columns)
    }

    fn result(&mut self, item: &mut SelectItem) -> Result<Columns> {
        let relations = self.scopes.last().map_or(&[][..], |scope| &scope.relations);
        let (name, expr) = match item {
            SelectItem::Wildcard(_) => {
                let shown = |it: &Relation| -> Columns {
                    it.columns.iter().filter(|(name, _)| !it.merged.contains(name)).cloned().collect()
                };
                return Ok(relations.iter().flat_map(shown).collect());
            }
            SelectItem::QualifiedWildcard(SelectItemQualifiedWildcardKind::ObjectName(name), _) => {
                let name = plain_name(name)?;
                let named = relations.iter().filter(|it| it.name.eq_ignore_ascii_case(name));
                return Ok(named.flat_map(|it| it.columns.clone()).collect());
            }
            SelectItem::ExprWithAlias { expr, alias } => (alias.value.clone(), expr),
            SelectItem::UnnamedExpr(expr) => match &*expr {
                Expr::Identifier(name) => return Ok(vec![(name.value.clone(), self.replace(expr, Ok)?)]),
                Expr::CompoundIdentifier(parts) => {
                    let name = parts.last().map(|it| it.value.clone()).unwrap_or_default();
                    return Ok(vec![(name, self.replace(expr, Ok)?)]);
                }
                _ => (expr.to_string(), expr),
            },
            _ => return Err(unsupported(item)),
        };

        let TypedExpr { sql, kind } = self.expr(expr)?;
        *item = SelectItem::ExprWithAlias { expr: verbatim(sql), alias: Ident::new(quoted_name(&name)) };
        Ok(vec![(name, kind)])
    }

    /// In `ORDER BY` and `GROUP BY`, a bare number is the position of a column.
    fn term(&mut self, term: &mut Expr) -> Result<()> {
        match term {
            Expr::Value(value) if matches!(value.value, sqlparser::ast::Value::Number(..)) => Ok(()),
            Expr::Collate { expr, .. } | Expr::Nested(expr) => self.term(expr),
            _ => self.replace(term, Ok).map(drop),
        }
    }

    pub fn window(&mut self, window: &mut WindowSpec) -> Result<()> {
        for term in window.partition_by.iter_mut().chain(window.order_by.iter_mut().map(|it| &mut it.expr)) {
            self.replace(term, Ok)?;
        }

        let Some(frame) = &mut window.window_frame else { return Ok(()) };
        for bound in [&mut frame.start_bound].into_iter().chain(&mut frame.end_bound) {
            let (WindowFrameBound::Preceding(Some(offset)) | WindowFrameBound::Following(Some(offset))) = bound else {
                continue;
            };
            if frame.units == WindowFrameUnits::Range {
                return Err(Error::usage(
                    "in the query: a RANGE frame with a distance is not exact",
                    "count with ROWS or GROUPS, or join on BETWEEN",
                ));
            }
            if !matches!(**offset, Expr::Value(_)) {
                return Err(unsupported(format!("the frame distance {offset}")));
            }
        }
        Ok(())
    }

    /// Adds the relations of a `FROM` item. Its conditions wait until all are in sight.
    fn joined<'q>(
        &mut self,
        from: &'q mut TableWithJoins,
        relations: &mut Vec<Relation>,
        conditions: &mut Vec<&'q mut Expr>,
    ) -> Result<()> {
        relations.push(self.relation(&mut from.relation)?);
        for join in &mut from.joins {
            let mut relation = self.relation(&mut join.relation)?;
            let shared: Vec<&str> = match constraint_of(&mut join.join_operator)? {
                JoinConstraint::On(condition) => {
                    conditions.push(condition);
                    Vec::new()
                }
                JoinConstraint::Using(names) => names.iter().map(plain_name).collect::<Result<_>>()?,
                JoinConstraint::Natural => relation.columns.iter().map(|(name, _)| name.as_str()).collect(),
                _ => Vec::new(),
            };
            relation.merged = merged_columns(&relation, relations, &shared)?;
            relations.push(relation);
        }
        Ok(())
    }

    fn relation(&mut self, factor: &mut TableFactor) -> Result<Relation> {
        let (own_name, columns, alias) = match factor {
            TableFactor::Derived { subquery, alias, .. } => (String::new(), self.query(subquery, None)?, alias),
            TableFactor::Table { name, alias, args: None, .. } => {
                let own_name = plain_name(name)?.to_owned();
                let (known_as, columns) = self.table(&own_name)?;
                *name = Ident::new(quoted_name(&known_as)).into();
                let name = Ident::new(&own_name);
                alias.get_or_insert(TableAlias { explicit: true, name, columns: Vec::new(), at: None });
                (own_name, columns, alias)
            }
            _ => return Err(unsupported(format!("{factor} in FROM"))),
        };
        if alias.as_ref().is_some_and(|alias| !alias.columns.is_empty()) {
            return Err(mistake("only a WITH table can name its columns in brackets"));
        }
        let name = alias.as_mut().map_or(own_name, |alias| requote(&mut alias.name));
        Ok(Relation { name, columns, merged: Vec::new() })
    }

    /// The name by which SQLite knows a table, and its columns.
    fn table(&mut self, name: &str) -> Result<(String, Columns)> {
        if let Some(named) = self.named.iter().rfind(|(it, _)| it.eq_ignore_ascii_case(name)) {
            return Ok(named.clone());
        }
        let known_as = format!("\u{1}table {}", self.tables.len());
        let table = (self.catalog)(name)?;
        let columns = table.columns.iter().map(|(name, kind)| (name.clone(), Some(*kind))).collect();
        self.tables.push((known_as.clone(), table));
        Ok((known_as, columns))
    }
}
