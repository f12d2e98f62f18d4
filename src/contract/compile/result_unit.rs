//! The unit of a result, and the looked-up numbers that must be in it.

use crate::contract::expr::Expr;
use crate::contract::field::Unit;
use sqlparser::ast::Expr as Sql;

/// The unit that a result is said to have.
#[derive(Clone)]
pub struct ResultUnit {
    pub unit: Unit,
    /// What gives it for each row.
    pub text: Expr,
}

impl ResultUnit {
    pub fn of(unit: &Unit) -> Self {
        let text = match unit {
            Unit::None => Expr::NullText,
            Unit::Fixed(code) => Expr::Text(code.clone()),
            Unit::From(column) => Expr::Field(*column),
        };
        Self { unit: unit.clone(), text }
    }
}

/// One mention of a looked-up number, whose unit the result takes.
pub(super) struct Carrier {
    /// Its node in the tree. It is only compared.
    pub node: *const Sql,
    pub field: usize,
    /// Of a rate that divides: the column with the amount's unit, in which it may be as well.
    pub divides: Option<usize>,
}
