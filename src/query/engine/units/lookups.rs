//! Knows a table of rates by its join: it is looked up by a column of units, and otherwise only by time.

use crate::query::engine::scope::{ColumnPlace, NamedExpr, Rewriter};
use crate::query::engine::typed::{Rate, UnitColumns};
use crate::value::Kind;
use sqlparser::ast::{BinaryOperator, Expr, FunctionArg, FunctionArgExpr, FunctionArguments};

/// The sides of each equality that `condition` requires.
fn equalities(condition: &Expr) -> Vec<[&Expr; 2]> {
    match condition {
        Expr::Nested(inner) => equalities(inner),
        Expr::BinaryOp { left, op: BinaryOperator::And, right } => [equalities(left), equalities(right)].concat(),
        Expr::BinaryOp { left, op: BinaryOperator::Eq | BinaryOperator::Is, right }
        | Expr::IsNotDistinctFrom(left, right) => vec![[left, right]],
        _ => Vec::new(),
    }
}

fn is_time(column: &NamedExpr) -> bool {
    column.name == "_batch" || matches!(column.value.kind, Some(Kind::Date | Kind::Timestamp(_)))
}

impl Rewriter<'_> {
    /// Marks the numbers of each table of rates in the innermost scope. `pairs` are the columns that `USING` equates.
    pub fn find_rates(&mut self, conditions: &[&mut Expr], mut pairs: Vec<[ColumnPlace; 2]>) {
        for [left, right] in conditions.iter().flat_map(|it| equalities(it)) {
            let right = self.columns_in(right);
            pairs.extend(self.columns_in(left).into_iter().flat_map(|a| right.iter().map(move |b| [a, *b])));
        }

        let Some(scope) = self.scopes.len().checked_sub(1) else { return };
        for relation in 0..self.scopes[scope].relations.len() {
            let is_own = |place: &ColumnPlace| (place.scope, place.relation) == (scope, relation);
            let links = pairs.iter().flat_map(|[a, b]| [(a, b), (b, a)]).filter(|(a, b)| is_own(a) && !is_own(b));
            let keys = links.map(|(own, other)| (self.at(*own), self.at(*other)));
            let keys: Vec<_> =
                keys.filter(|(own, other)| !other.tells.is_empty() || !(is_time(own) || is_time(other))).collect();
            if keys.iter().any(|(_, other)| other.tells.is_empty()) {
                continue;
            }
            let mut chosen_by: UnitColumns = keys.iter().flat_map(|(_, other)| other.tells.iter().cloned()).collect();

            // A table that is joined to itself holds no rates for its own amounts.
            let columns = &mut self.scopes[scope].relations[relation].columns;
            for unit in columns.iter().filter_map(|it| it.value.measure.unit.per_row()) {
                chosen_by.retain(|it| !unit.columns.contains(it));
            }
            for column in columns.iter_mut().filter(|_| !chosen_by.is_empty()) {
                column.value.measure.rate = Some(Rate { chosen_by: chosen_by.clone(), is_looked_up: true });
            }
        }
    }

    /// The columns that one side of an equality reads, as in `upper(ccy) || 'USD'`.
    fn columns_in(&self, expr: &Expr) -> Vec<ColumnPlace> {
        match expr {
            Expr::Identifier(name) => Vec::from_iter(self.place(None, &name.value)),
            Expr::CompoundIdentifier(parts) => match parts.as_slice() {
                [table, name] => Vec::from_iter(self.place(Some(&table.value), &name.value)),
                _ => Vec::new(),
            },
            Expr::Nested(expr)
            | Expr::Cast { expr, .. }
            | Expr::Collate { expr, .. }
            | Expr::Trim { expr, .. }
            | Expr::Substring { expr, .. } => self.columns_in(expr),
            Expr::BinaryOp { left, right, .. } => [self.columns_in(left), self.columns_in(right)].concat(),
            Expr::Function(function) => {
                let FunctionArguments::List(list) = &function.args else { return Vec::new() };
                let columns = |argument: &FunctionArg| match argument {
                    FunctionArg::Unnamed(FunctionArgExpr::Expr(expr)) => self.columns_in(expr),
                    _ => Vec::new(),
                };
                list.args.iter().flat_map(columns).collect()
            }
            _ => Vec::new(),
        }
    }
}
