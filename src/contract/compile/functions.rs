//! The functions that an expression may call.

use super::compiler::Compiler;
use super::operand::{Compiled, Operand};
use crate::contract::expr::{Binary, Comparison, Expr, Unary};
use crate::contract::field;
use crate::contract::field::{Field, Origin, Unit};
use crate::support::nearest;
use crate::value::{Kind, MAX_DIGITS, Round};
use jiff::tz::TimeZone;
use sqlparser::ast::{Expr as Sql, Function, FunctionArg, FunctionArgExpr, FunctionArguments};

const SIGNATURES: [&str; 12] = [
    "abs(number)",
    "round(number, places)",
    "least(a, b)",
    "greatest(a, b)",
    "coalesce(a, b)",
    "length(text)",
    "upper(text)",
    "lower(text)",
    "matches(text, 'regex')",
    "date(timestamp)",
    "previous(column)",
    "unchanged(column)",
];

fn name_of(signature: &str) -> &str {
    signature.split('(').next().unwrap_or(signature)
}

fn arguments(call: &Function) -> Option<Vec<&Sql>> {
    let FunctionArguments::List(list) = &call.args else { return None };
    let is_plain =
        call.over.is_none() && call.filter.is_none() && list.duplicate_treatment.is_none() && list.clauses.is_empty();
    let plain = list.args.iter().map(|argument| match argument {
        FunctionArg::Unnamed(FunctionArgExpr::Expr(sql)) => Some(sql),
        _ => None,
    });
    plain.collect::<Option<_>>().filter(|_| is_plain)
}

impl Compiler<'_> {
    pub(super) fn call(&mut self, call: &Function) -> Compiled {
        let name = call.name.to_string().to_lowercase();
        match (name.as_str(), arguments(call).unwrap_or_default().as_slice()) {
            ("abs", [value]) => {
                self.compile(value)?.numeric().map(|it| Operand { expr: it.expr.unary(Unary::Abs), ..it })
            }
            ("round", [value]) => self.compile(value)?.at_scale(0, Some(Round::HalfUp)),
            ("round", [value, places]) => match places.to_string().parse() {
                Ok(places @ 0..=MAX_DIGITS) => self.compile(value)?.at_scale(places, Some(Round::HalfUp)),
                _ => Err(format!("round takes 0 to {MAX_DIGITS} places")),
            },
            ("least" | "greatest" | "coalesce", [first, rest @ ..]) if (1..=4).contains(&rest.len()) => {
                rest.iter().try_fold(self.compile(first)?, |kept, next| self.pick(&name, kept, next))
            }
            ("length", [text]) => Ok(Operand::new(self.compile(text)?.text()?.unary(Unary::Length), Kind::Integer)),
            ("upper", [text]) => Ok(Operand::new(self.compile(text)?.text()?.unary(Unary::Upper), Kind::Text)),
            ("lower", [text]) => Ok(Operand::new(self.compile(text)?.text()?.unary(Unary::Lower), Kind::Text)),
            ("matches", [text, pattern]) => match self.compile(pattern)?.expr {
                Expr::Text(pattern) => self.matches(text, &pattern).map(Operand::boolean),
                _ => Err("matches needs a quoted regex".into()),
            },
            ("date", [time]) => {
                let time = self.compile(time)?.expect(|kind| matches!(kind, Kind::Timestamp(_)), "a timestamp")?;
                let zone = self.context.time_reader.zone.clone().unwrap_or(TimeZone::UTC);
                Ok(Operand::new(time.expr.unary(Unary::DayOf(time.kind.scale(), zone)), Kind::Date))
            }
            ("previous" | "unchanged", [Sql::Identifier(column)]) => self.look_back(&name, &column.value),
            _ => Err(match nearest(&name, SIGNATURES.map(name_of)) {
                Some(near) => {
                    format!("did you mean `{}`?", SIGNATURES.iter().find(|it| name_of(it) == near).unwrap_or(&near))
                }
                None => format!("there is no function `{name}`; there are {}", SIGNATURES.map(name_of).join(", ")),
            }),
        }
    }

    /// One of two values. A null loses to any value.
    fn pick(&mut self, function: &str, kept: Operand, next: &Sql) -> Compiled {
        let next = self.compile(next)?;
        let mut takes_next = kept.is_null();
        if function != "coalesce" {
            let comparison = if function == "least" { Comparison::Less } else { Comparison::Greater };
            takes_next = takes_next.binary(Binary::Or, next.clone().compare(comparison, kept.clone(), &self.context)?);
        }
        next.if_else(takes_next, kept, &self.context)
    }

    /// The hidden field that holds what the previous release says of a column.
    fn look_back(&mut self, function: &str, column: &str) -> Compiled {
        let of = self.column(column)?;
        let source = &self.fields[of];
        let name = format!("{function}({})", source.name);
        if let Some(known) = field::position(self.fields, &name) {
            return Ok(self.field(known));
        }

        if !self.looks_back {
            return Err(format!("{function}() is for rules; a derived column looks back with `trailing`"));
        }
        if source.is_windowed() || matches!(source.origin, Origin::Previous(_) | Origin::Unchanged(_)) {
            return Err(format!("{column} already looks back"));
        }

        let field = match function {
            "previous" => Field { name, kind: source.kind, unit: source.unit.clone(), origin: Origin::Previous(of) },
            _ => Field { name, kind: Kind::Integer, unit: Unit::None, origin: Origin::Unchanged(of) },
        };
        self.fields.push(field);
        Ok(self.field(self.fields.len() - 1))
    }
}
