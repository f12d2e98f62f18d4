//! Holds the looked-up amounts and rates of an expression to the unit of its result.
//!
//! The other dataset's rows are not in sight when a contract is written, so a declared unit must not relabel them.

use super::compiler::Compiler;
use super::functions::arguments;
use super::operand::{Compiled, Operand, is_money};
use super::result_unit::{Carrier, ResultUnit};
use crate::contract::expr::{Binary, Comparison, Expr};
use crate::contract::field::{Field, Origin, Unit};
use sqlparser::ast::{BinaryOperator as Op, Expr as Sql, UnaryOperator};

/// What the value of a part of an expression is made of. Conditions are no part of it.
#[derive(Default)]
struct Makings {
    carriers: Vec<Carrier>,
    /// The looked-up numbers, with or without a unit.
    numbers: Vec<usize>,
}

impl Makings {
    fn and(mut self, other: Self) -> Self {
        self.carriers.extend(other.carriers);
        self.numbers.extend(other.numbers);
        self
    }
}

/// The columns by which a field was looked up.
fn key_of(fields: &[Field], at: usize) -> &[usize] {
    fields[at].reads().first().map_or(&[], |&matched| fields[matched].reads())
}

/// Whether it was looked up by this column, or by one that is derived from it.
fn is_found_by(fields: &[Field], at: usize, column: usize) -> bool {
    key_of(fields, at).iter().any(|&key| key == column || fields[key].reads().contains(&column))
}

/// Whether `number` is a rate from the unit of `amount`, or into that of the result.
fn converts(fields: &[Field], number: usize, amount: usize, result: &Unit) -> bool {
    let is_by = |unit: &Unit| unit.column().is_some_and(|column| is_found_by(fields, number, column));
    let is_of_other_lookup = fields[number].reads() != fields[amount].reads();
    let is_into_result = fields[number].unit == Unit::None && fields[amount].unit.fixed().is_some() && is_by(result);
    is_of_other_lookup && (is_by(&fields[amount].unit) || is_into_result)
}

impl Compiler<'_> {
    /// Finds the numbers that must be in the result's unit. It fails if one cannot be.
    pub(super) fn find_carriers(&mut self, tree: &Sql) -> Compiled<()> {
        let result = self.result_unit.unit.clone();
        if result == Unit::None || !self.fields.iter().any(|it| matches!(it.origin, Origin::LookedUp(_))) {
            return Ok(());
        }

        let mut carriers = self.makings(tree)?.carriers;
        carriers.retain(|it| self.fields[it.field].unit != result);
        for carrier in &carriers {
            let field = &self.fields[carrier.field];
            let Some(theirs) = field.unit.fixed() else { continue };
            let own = match &result {
                Unit::Fixed(own) => own.clone(),
                Unit::From(column)
                    if self.formula_style.is_none() && key_of(self.fields, carrier.field).contains(column) =>
                {
                    format!("each row's {}", self.fields[*column].name)
                }
                _ => continue,
            };
            self.context.ensure(false, format!("{} is in {theirs}, and this column in {own}", field.name))?;
        }
        self.carriers = carriers;
        Ok(())
    }

    /// The field that `node` names. If the result takes its unit, it fails on the rows where the two differ.
    pub(super) fn mention(&self, node: &Sql, at: usize) -> Operand {
        let operand = self.field(at);
        let Some(carrier) = self.carriers.iter().find(|it| std::ptr::eq(it.node, node)) else { return operand };
        let theirs = ResultUnit::of(&self.fields[at].unit).text;
        let mut wanted = self.result_unit.text.clone();
        if let Some(column) = carrier.divides {
            let is_in_amount_unit = theirs.clone().binary(Binary::Compare(Comparison::Equal), Expr::Field(column));
            wanted = is_in_amount_unit.choose(Expr::Field(column), wanted);
        }
        let operands = Box::new([Expr::Field(at), Expr::Number(1)]);
        Operand { expr: Expr::InOneUnit(Binary::Multiply, operands, Box::new([theirs, wanted])), ..operand }
    }

    fn makings(&mut self, sql: &Sql) -> Compiled<Makings> {
        let parts: Vec<&Sql> = match sql {
            Sql::Identifier(name) => return Ok(self.of_field(sql, self.column(&name.value)?)),
            Sql::BinaryOp { left, op: Op::Multiply, right } => return self.of_product(left, right),
            Sql::BinaryOp { left, op: Op::Divide, right } => return self.of_quotient(left, right),
            Sql::BinaryOp { left, op: Op::Plus | Op::Minus, right } => vec![&**left, &**right],
            Sql::BinaryOp { left, op: Op::Modulo, .. } => vec![&**left],
            Sql::Nested(inner) => vec![&**inner],
            Sql::UnaryOp { op: UnaryOperator::Plus | UnaryOperator::Minus, expr } => vec![&**expr],
            Sql::Case { conditions, else_result, .. } => {
                conditions.iter().map(|arm| &arm.result).chain(else_result.as_deref()).collect()
            }
            Sql::Function(call) => match call.name.to_string().to_lowercase().as_str() {
                "abs" | "round" | "least" | "greatest" | "coalesce" => arguments(call).unwrap_or_default(),
                _ => Vec::new(),
            },
            _ => Vec::new(),
        };
        let mut all = Makings::default();
        for part in parts {
            all = all.and(self.makings(part)?);
        }
        Ok(all)
    }

    fn of_field(&self, node: &Sql, at: usize) -> Makings {
        let field = &self.fields[at];
        if !matches!(field.origin, Origin::LookedUp(_)) || !field.kind.is_number() {
            return Makings::default();
        }
        let is_carrier = field.unit.column().is_some() || (is_money(&field.unit) && is_money(&self.result_unit.unit));
        let carrier = Carrier { node: std::ptr::from_ref(node), field: at, divides: None };
        Makings { carriers: Vec::from_iter(is_carrier.then_some(carrier)), numbers: vec![at] }
    }

    fn drop_converted(&self, amounts: &mut Makings, numbers: &[usize]) {
        let result = &self.result_unit.unit;
        amounts.carriers.retain(|it| !numbers.iter().any(|&number| converts(self.fields, number, it.field, result)));
    }

    fn of_product(&mut self, left: &Sql, right: &Sql) -> Compiled<Makings> {
        let mut a = self.makings(left)?;
        let mut b = self.makings(right)?;
        self.drop_converted(&mut a, &b.numbers);
        self.drop_converted(&mut b, &a.numbers);
        Ok(a.and(b))
    }

    fn of_quotient(&mut self, left: &Sql, right: &Sql) -> Compiled<Makings> {
        let mut a = self.makings(left)?;
        let mut b = self.makings(right)?;
        self.drop_converted(&mut a, &b.numbers);
        // Money over money is a ratio, or a cross rate.
        if self.compile(right)?.unit.is_ok_and(|unit| is_money(&unit)) {
            a.carriers.clear();
        }

        let divides = self.compile(left)?.unit.ok().and_then(|unit| unit.column());
        b.carriers.retain(|it| divides.is_some_and(|column| is_found_by(self.fields, it.field, column)));
        b.carriers.iter_mut().for_each(|it| it.divides = divides);
        Ok(a.and(b))
    }
}
