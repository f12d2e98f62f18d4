//! The functions and casts that a query may use.

use super::error::{mistake, unsupported};
use super::expr::{TypedExpr, agree, join};
use super::names::plain_name;
use super::number;
use super::scope::Rewriter;
use crate::support::{Error, Result, nearest};
use crate::value::{Amount, Kind};
use sqlparser::ast::{
    BinaryOperator, CeilFloorKind, DataType, DateTimeField, ExactNumberInfo, Expr, Function, FunctionArg,
    FunctionArgExpr, FunctionArgumentClause, FunctionArguments, WindowType,
};

/// How a function takes its arguments, and what it gives.
#[derive(Clone, Copy, PartialEq)]
enum FunctionSignature {
    /// Gives one of its arguments, as it is.
    Picks,
    /// As `Picks`, but the second argument counts rows.
    Steps,
    /// Takes anything and gives a whole number.
    Counts,
    /// Takes text, with whole numbers from this position on, and gives the kind.
    Native(usize, Kind),
    /// Is done by our own functions.
    Own,
}

const ONLY_TEXT: usize = usize::MAX;

const FUNCTIONS: [(&str, FunctionSignature); 9] = [
    ("coalesce ifnull nullif min max first_value last_value", FunctionSignature::Picks),
    ("lag lead nth_value", FunctionSignature::Steps),
    ("count row_number rank dense_rank", FunctionSignature::Counts),
    (
        "length octet_length instr unicode unixepoch json_array_length",
        FunctionSignature::Native(ONLY_TEXT, Kind::Integer),
    ),
    (
        "lower upper trim ltrim rtrim replace concat concat_ws group_concat string_agg hex date time datetime strftime \
         json_extract",
        FunctionSignature::Native(ONLY_TEXT, Kind::Text),
    ),
    ("substr substring", FunctionSignature::Native(1, Kind::Text)),
    ("char", FunctionSignature::Native(0, Kind::Text)),
    ("ntile", FunctionSignature::Native(0, Kind::Integer)),
    ("sum avg round abs sign floor ceil iif", FunctionSignature::Own),
];

fn signature(name: &str) -> Result<FunctionSignature> {
    let all = || FUNCTIONS.iter().flat_map(|(names, it)| names.split_whitespace().map(|name| (name, *it)));
    all().find(|(it, _)| *it == name).map(|(_, signature)| signature).ok_or_else(|| {
        let hint = match (name, nearest(name, all().map(|(name, _)| name))) {
            ("total", _) => "write coalesce(sum(x), 0)".into(),
            ("printf" | "format", _) => "write round(x, 2), and join texts with ||".into(),
            (_, Some(near)) => format!("did you mean {near}?"),
            _ => format!("these are: {}", all().map(|(name, _)| name).collect::<Vec<_>>().join(", ")),
        };
        Error::usage(format!("in the query: {name} is not one of the functions that are known to be exact"), hint)
    })
}

/// A call with its parts written again.
struct Call {
    name: String,
    arguments: Vec<TypedExpr>,
    /// `DISTINCT`, or `*`.
    before: String,
    /// The end of the brackets, with any `ORDER BY` before it, and `FILTER` and `OVER` after.
    after: String,
}

impl Call {
    fn plain(name: &str, arguments: Vec<TypedExpr>) -> Self {
        Self { name: name.into(), arguments, before: String::new(), after: ")".into() }
    }

    fn sql(&self, name: &str) -> String {
        format!("{name}({}{}{}", self.before, join(&self.arguments), self.after)
    }

    fn only_number(&self) -> Result<TypedExpr> {
        match self.arguments.as_slice() {
            [only] => only.clone().number(),
            _ => Err(mistake(format!("{} takes one argument", self.name))),
        }
    }

    fn sum_and_count(&self) -> Result<[TypedExpr; 2]> {
        let sum = TypedExpr::new(self.sql("exact_sum"), Kind::Decimal(self.only_number()?.scale()));
        Ok([sum, TypedExpr::new(self.sql("count"), Kind::Integer)])
    }

    fn typed(mut self) -> Result<TypedExpr> {
        let signature = signature(&self.name)?;
        let name = self.name.clone();
        let is_whole = |at: usize| match signature {
            FunctionSignature::Native(from, _) => at >= from,
            _ => at == 1 && signature == FunctionSignature::Steps,
        };

        for (at, it) in self.arguments.iter_mut().enumerate() {
            match signature {
                _ if is_whole(at) => *it = it.clone().integer()?,
                FunctionSignature::Native(..) => *it = it.clone().text(),
                _ => {}
            }
        }

        let native = |call: &Self| TypedExpr { sql: call.sql(&name), kind: None };
        Ok(match signature {
            FunctionSignature::Picks | FunctionSignature::Steps => {
                let values = self.arguments.iter_mut().enumerate().filter(|(at, _)| !is_whole(*at));
                TypedExpr { kind: agree(values.map(|(_, it)| it), &name)?, sql: self.sql(&name) }
            }
            FunctionSignature::Native(_, Kind::Text) => native(&self).text(),
            FunctionSignature::Counts | FunctionSignature::Native(..) => {
                TypedExpr::exact("number", &[native(&self)], Kind::Integer)
            }
            FunctionSignature::Own => self.own()?,
        })
    }

    fn own(mut self) -> Result<TypedExpr> {
        match (self.name.as_str(), self.arguments.as_mut_slice()) {
            ("sum", _) => self.sum_and_count().map(|[sum, _]| sum),
            ("avg", _) => self.sum_and_count().and_then(|[sum, count]| sum.arithmetic("divide", count)),
            ("iif", [condition, yes, no]) => {
                *condition = condition.clone().condition()?;
                Ok(TypedExpr { kind: agree([yes, no], "iif")?, sql: self.sql("iif") })
            }
            ("iif", _) => Err(mistake("iif takes a condition and two values")),
            (name, _) => {
                let scale = Some(self.only_number()?.scale()).filter(|_| name == "abs").unwrap_or(0);
                Ok(TypedExpr::new(self.sql(&format!("exact_{name}")), Kind::Decimal(scale)))
            }
        }
    }
}

fn whole(number: u8) -> TypedExpr {
    TypedExpr::literal(Amount::new(number.into(), 0))
}

fn rounded([dividend, divisor]: [TypedExpr; 2], places: TypedExpr, way: TypedExpr) -> Result<TypedExpr> {
    let scale = (0..=number::MAX_PLACES).find(|&it| whole(it).sql == places.sql).unwrap_or(0);
    Ok(TypedExpr::exact("round", &[dividend.number()?, divisor.number()?, places.number()?, way], Kind::Decimal(scale)))
}

fn cast(value: TypedExpr, to: &DataType) -> Result<TypedExpr> {
    let number = |value: TypedExpr| {
        let kind = Kind::Decimal(value.kind.filter(|kind| kind.is_number()).map_or(0, Kind::scale));
        TypedExpr::exact("number", &[value], kind)
    };
    Ok(match to {
        DataType::Text | DataType::Varchar(None) => value.text(),
        DataType::Timestamp(None, _) => value.timestamp(),
        DataType::Date => TypedExpr::new(format!("substr({}, 1, 10)", value.timestamp().sql), Kind::Date),
        DataType::Int(_) | DataType::Integer(_) | DataType::BigInt(_) => {
            rounded([number(value), whole(1)], whole(0), TypedExpr::quote("down"))?
        }
        DataType::Decimal(ExactNumberInfo::None) | DataType::Numeric(ExactNumberInfo::None) => number(value),
        _ => {
            return Err(Error::usage(
                format!("in the query: a cast to {to} is not exact"),
                "numbers are exact as they are; cast to decimal, integer, text, date or timestamp, and set places with round(x, 2)",
            ));
        }
    })
}

/// The arguments of a call, or `None` for `*`.
fn arguments(function: &mut Function) -> Result<Option<Vec<&mut Expr>>> {
    let FunctionArguments::List(list) = &mut function.args else { return Err(unsupported(&function.name)) };
    if matches!(list.args.as_slice(), [FunctionArg::Unnamed(FunctionArgExpr::Wildcard)]) {
        return Ok(None);
    }
    let all = list.args.iter_mut().map(|argument| match argument {
        FunctionArg::Unnamed(FunctionArgExpr::Expr(expr)) => Ok(expr),
        _ => Err(unsupported(argument)),
    });
    all.collect::<Result<_>>().map(Some)
}

fn is_named(function: &Function, name: &str) -> bool {
    plain_name(&function.name).is_ok_and(|it| it.eq_ignore_ascii_case(name))
}

impl Rewriter<'_> {
    /// A call or a cast, in any of the forms that the parser gives them.
    pub fn call_like(&mut self, expr: &mut Expr) -> Result<TypedExpr> {
        const WHOLE: CeilFloorKind = CeilFloorKind::DateTimeField(DateTimeField::NoDateTime);
        let (name, arguments) = match expr {
            Expr::Function(function) if is_named(function, "round") => return self.round(function),
            Expr::Function(function) => return self.call(function)?.typed(),
            Expr::Cast { expr, data_type, .. } => return cast(self.expr(expr)?, data_type),
            Expr::TypedString(it) => return cast(self.expr(&mut Expr::Value(it.value.clone()))?, &it.data_type),
            Expr::Floor { expr, field } if *field == WHOLE => ("floor", self.each([&mut **expr])?),
            Expr::Ceil { expr, field } if *field == WHOLE => ("ceil", self.each([&mut **expr])?),
            Expr::Substring { expr, substring_from: Some(from), substring_for, .. } => {
                ("substr", self.each([&mut **expr, from].into_iter().chain(substring_for.as_deref_mut()))?)
            }
            Expr::Trim { expr, trim_where: None, trim_what: None, trim_characters } => {
                ("trim", self.each([&mut **expr].into_iter().chain(trim_characters.iter_mut().flatten()))?)
            }
            _ => return Err(unsupported(expr)),
        };
        Call::plain(name, arguments).typed()
    }

    fn call(&mut self, function: &mut Function) -> Result<Call> {
        if !function.within_group.is_empty()
            || function.null_treatment.is_some()
            || function.parameters != FunctionArguments::None
        {
            return Err(unsupported(function));
        }

        let name = plain_name(&function.name)?.to_lowercase();
        let mut call = match arguments(function)? {
            Some(arguments) => Call::plain(&name, self.each(arguments)?),
            None => Call { before: "*".into(), ..Call::plain(&name, Vec::new()) },
        };
        if let FunctionArguments::List(list) = &mut function.args {
            call.before.extend(list.duplicate_treatment.map(|it| format!("{it} ")));
            for clause in &mut list.clauses {
                let FunctionArgumentClause::OrderBy(terms) = clause else { return Err(unsupported(clause)) };
                terms.iter_mut().try_for_each(|term| self.replace(&mut term.expr, Ok).map(drop))?;
                call.after = format!(" {clause})");
            }
        }

        if let Some(filter) = &mut function.filter {
            call.after += &format!(" FILTER (WHERE {})", self.expr(filter)?.condition()?.sql);
        }
        if let Some(WindowType::WindowSpec(window)) = &mut function.over {
            self.window(window)?;
        }
        call.after.extend(function.over.as_ref().map(|window| format!(" OVER {window}")));
        Ok(call)
    }

    /// A division or an average directly within it is rounded once, and need not end.
    fn round(&mut self, function: &mut Function) -> Result<TypedExpr> {
        let is_plain = function.filter.is_none() && function.over.is_none();
        let mut arguments = arguments(function)?.unwrap_or_default().into_iter();
        let Some(value) = arguments.next().filter(|_| is_plain && arguments.len() <= 2) else {
            return Err(mistake("round takes a number, its places, and a way to round"));
        };
        let fraction = self.fraction(value)?;
        let mut rest = self.each(arguments)?.into_iter();
        rounded(fraction, rest.next().unwrap_or(whole(0)), rest.next().unwrap_or(TypedExpr::quote("half-up")))
    }

    fn fraction(&mut self, expr: &mut Expr) -> Result<[TypedExpr; 2]> {
        match expr {
            Expr::Nested(inner) => self.fraction(inner),
            Expr::BinaryOp { left, op: BinaryOperator::Divide, right } => Ok([self.expr(left)?, self.expr(right)?]),
            Expr::Function(function) if is_named(function, "avg") => self.call(function)?.sum_and_count(),
            _ => Ok([self.expr(expr)?, whole(1)]),
        }
    }
}
