//! Binds a chain of operators as SQLite does. The parser does not: to it `||` is no stronger than `*`.

use crate::support::{Error, Result, clip};
use sqlparser::ast::{BinaryOperator, Expr, Value};

/// The strength of `=`, which `IS`, `IN`, `BETWEEN`, `LIKE` and `GLOB` share.
const EQUALITY: u8 = 3;

/// From <https://sqlite.org/lang_expr.html#operators_and_parse_affecting_attributes>. A higher one binds first.
fn strength(op: &BinaryOperator) -> u8 {
    use BinaryOperator::*;
    match op {
        Or => 1,
        And => 2,
        Lt | LtEq | Gt | GtEq => 4,
        Plus | Minus => 5,
        Multiply | Divide | Modulo => 6,
        StringConcat | Arrow | LongArrow => 7,
        _ => EQUALITY,
    }
}

/// Whether an operator has one below it, without brackets, that should not have bound first.
fn is_misbound(expr: &Expr) -> bool {
    let Expr::BinaryOp { left, op, right } = expr else { return false };
    let strength_of = |side: &Expr| if let Expr::BinaryOp { op, .. } = side { strength(op) } else { u8::MAX };
    strength_of(left) < strength(op) || strength_of(right) <= strength(op) || is_misbound(left) || is_misbound(right)
}

/// The operands and operators of a chain, in the order written.
fn flatten(expr: Expr, operands: &mut Vec<Expr>, operators: &mut Vec<BinaryOperator>) {
    let Expr::BinaryOp { left, op, right } = expr else { return operands.push(expr) };
    flatten(*left, operands, operators);
    operators.push(op);
    flatten(*right, operands, operators);
}

/// Rebuilds the chain of operators that `expr` heads.
pub fn rebind(expr: &mut Expr) {
    if !is_misbound(expr) {
        return;
    }
    let mut operands = Vec::new();
    let mut operators = Vec::new();
    flatten(std::mem::replace(expr, Expr::value(Value::Null)), &mut operands, &mut operators);

    // Each waiting operand has the operator that follows it, and those only get stronger towards the end.
    let mut waiting: Vec<(Expr, BinaryOperator)> = Vec::new();
    let mut operators = operators.into_iter();
    for mut operand in operands {
        let next = operators.next();
        let binds_first =
            |(_, op): &mut (Expr, BinaryOperator)| next.as_ref().is_none_or(|next| strength(op) >= strength(next));
        while let Some((left, op)) = waiting.pop_if(binds_first) {
            operand = Expr::BinaryOp { left: Box::new(left), op, right: Box::new(operand) };
        }
        match next {
            Some(next) => waiting.push((operand, next)),
            None => *expr = operand,
        }
    }
}

/// Whether it is a test such as `x IS NULL`. To SQLite that word only begins the right side of `IS`.
fn ends_in_word(expr: &Expr) -> bool {
    use Expr::*;
    matches!(expr, IsNull(_) | IsNotNull(_) | IsTrue(_) | IsNotTrue(_) | IsFalse(_) | IsNotFalse(_))
}

fn is_like_equality(expr: &Expr) -> bool {
    match expr {
        Expr::BinaryOp { op, .. } => strength(op) == EQUALITY,
        _ => matches!(expr, Expr::In { .. } | Expr::Between { .. } | Expr::Like { .. }),
    }
}

/// Refuses the forms that are no plain chain of operators, and that the parser binds unlike SQLite.
pub fn require_brackets(expr: &Expr) -> Result<()> {
    let is_unclear = match expr {
        Expr::BinaryOp { left, op, .. } if strength(op) > EQUALITY => ends_in_word(left),
        Expr::BinaryOp { right, op, .. } if strength(op) == EQUALITY => is_like_equality(right),
        Expr::Like { pattern: right, .. } | Expr::IsDistinctFrom(_, right) | Expr::IsNotDistinctFrom(_, right) => {
            is_like_equality(right)
        }
        _ => false,
    };
    if !is_unclear {
        return Ok(());
    }
    Err(Error::usage(
        format!("in the query: {} can be read in two ways", clip(&expr.to_string(), 80)),
        "put brackets around the part that goes first, as in (x IS NULL) + 1",
    ))
}
