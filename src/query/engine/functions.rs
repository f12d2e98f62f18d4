//! The exact functions that a rewritten query calls. Users cannot name them.

use super::error::{ExactFailure, mistake};
use super::{cell, number};
use crate::model::ColumnName;
use crate::support::{Error, Result};
use crate::value::{Amount, Kind, Round};
use rusqlite::Connection;
use rusqlite::functions::{Aggregate, Context, FunctionFlags, WindowAggregate};
use rusqlite::types::{Value, ValueRef};

/// None of its arguments is null.
type Scalar = fn(&Context<'_>) -> Result<Value>;

const ONE: Amount = Amount::new(1, 0);

const SCALARS: [(&str, i32, Scalar); 15] = [
    ("add", 2, |it| blob(arg(it, 0)?.checked_add(arg(it, 1)?).ok_or_else(number::too_long)?)),
    ("subtract", 2, |it| blob(arg(it, 0)?.checked_sub(arg(it, 1)?).ok_or_else(number::too_long)?)),
    ("multiply", 2, |it| blob(number::multiply(arg(it, 0)?, arg(it, 1)?)?)),
    ("divide", 2, |it| blob(number::exact_quotient(arg(it, 0)?, arg(it, 1)?)?)),
    ("remainder", 2, |it| blob(number::remainder(arg(it, 0)?, arg(it, 1)?)?)),
    ("round", 4, round),
    ("abs", 1, |it| blob(number::multiply(arg(it, 0)?, sign(arg(it, 0)?))?)),
    ("sign", 1, |it| blob(sign(arg(it, 0)?))),
    ("floor", 1, |it| blob(whole_towards(arg(it, 0)?, -1)?)),
    ("ceil", 1, |it| blob(whole_towards(arg(it, 0)?, 1)?)),
    ("number", 1, |it| blob(arg(it, 0)?)),
    ("integer", 1, |it| whole(arg(it, 0)?).map(Value::Integer)),
    ("truth", 1, |it| Ok((!arg(it, 0)?.is_zero()).into())),
    ("text", 2, text),
    ("timestamp", 1, timestamp),
];

pub fn register(connection: &Connection, failure: &ExactFailure) -> rusqlite::Result<()> {
    let flags = FunctionFlags::SQLITE_UTF8 | FunctionFlags::SQLITE_DETERMINISTIC;
    for (name, arguments, scalar) in SCALARS {
        let failure = failure.clone();
        connection.create_scalar_function(format!("exact_{name}").as_str(), arguments, flags, move |it| {
            match (0..it.len()).any(|at| it.get_raw(at) == ValueRef::Null) {
                true => Ok(Value::Null),
                false => scalar(it).map_err(|error| failure.raise(error)),
            }
        })?;
    }
    connection.create_collation("column_name", |a, b| ColumnName(a).cmp(&ColumnName(b)))?;
    connection.create_window_function("exact_sum", 1, flags, Sum(failure.clone()))
}

fn arg(context: &Context<'_>, at: usize) -> Result<Amount> {
    Ok(cell::amount(context.get_raw(at))?.unwrap_or_default())
}

fn blob(amount: Amount) -> Result<Value> {
    let mut bytes = Vec::with_capacity(24);
    number::encode(amount, &mut bytes);
    Ok(Value::Blob(bytes))
}

fn sign(amount: Amount) -> Amount {
    Amount::new(amount.mantissa.signum(), 0)
}

fn whole(amount: Amount) -> Result<i64> {
    let whole = amount.at_scale(0).and_then(|it| it.try_into().ok());
    whole.ok_or_else(|| Error::usage(format!("{amount} stands where a whole number belongs"), "write round(…, 0)"))
}

/// The nearest whole number on the side that `direction` points to.
fn whole_towards(amount: Amount, direction: i128) -> Result<Amount> {
    let cut = number::rounded_quotient(amount, ONE, 0, Round::Down)?;
    let is_short = cut != amount && amount.mantissa.signum() == direction;
    Ok(Amount::new(cut.mantissa + if is_short { direction } else { 0 }, 0))
}

/// The dividend, the divisor, the places and the way.
fn round(context: &Context<'_>) -> Result<Value> {
    let places = u8::try_from(whole(arg(context, 2)?)?).ok().filter(|places| *places <= number::MAX_PLACES);
    let way = cell::text(context.get_raw(3), None)?.and_then(|way| serde_json::from_value(way.into()).ok());
    let (places, way) = places.zip(way).ok_or_else(|| {
        let hint = "write round(x, 2), with 0 to 38 places, and then 'half-up', 'half-even' or 'down' if need be";
        Error::usage("round does not know these places, or this way to round", hint)
    })?;
    blob(number::rounded_quotient(arg(context, 0)?, arg(context, 1)?, places, way)?)
}

/// The value, and its kind as JSON.
fn text(context: &Context<'_>) -> Result<Value> {
    let kind =
        context.get_or_create_aux(1, |kind| serde_json::from_slice::<Option<Kind>>(kind.as_bytes().unwrap_or(b"")));
    Ok(cell::text(context.get_raw(0), *kind.map_err(mistake)?)?.into())
}

fn timestamp(context: &Context<'_>) -> Result<Value> {
    let mut padded = Vec::new();
    cell::write_timestamp(&cell::text(context.get_raw(0), None)?.unwrap_or_default(), &mut padded)?;
    Ok(Value::Text(String::from_utf8_lossy(&padded).into()))
}

struct Sum(ExactFailure);

/// The sum, and how many values are in it.
type Running = (Amount, i64);

impl Sum {
    /// `direction` is 1 for a value that enters the window, and -1 for one that leaves it.
    fn shift(&self, context: &Context<'_>, (sum, values): &mut Running, direction: i64) -> rusqlite::Result<()> {
        let Some(amount) = cell::amount(context.get_raw(0)).map_err(|error| self.0.raise(error))? else {
            return Ok(());
        };
        let shifted = if direction > 0 { sum.checked_add(amount) } else { sum.checked_sub(amount) };
        *sum = shifted.ok_or_else(|| self.0.raise(number::too_long()))?;
        *values += direction;
        Ok(())
    }
}

impl Aggregate<Running, Value> for Sum {
    fn init(&self, _: &mut Context<'_>) -> rusqlite::Result<Running> {
        Ok(Running::default())
    }

    fn step(&self, context: &mut Context<'_>, running: &mut Running) -> rusqlite::Result<()> {
        self.shift(context, running, 1)
    }

    fn finalize(&self, _: &mut Context<'_>, mut running: Option<Running>) -> rusqlite::Result<Value> {
        self.value(running.as_mut())
    }
}

impl WindowAggregate<Running, Value> for Sum {
    fn value(&self, running: Option<&mut Running>) -> rusqlite::Result<Value> {
        let sum = running.filter(|(_, values)| *values > 0);
        sum.map_or(Ok(Value::Null), |(sum, _)| blob(*sum)).map_err(|error| self.0.raise(error))
    }

    fn inverse(&self, context: &mut Context<'_>, running: &mut Running) -> rusqlite::Result<()> {
        self.shift(context, running, -1)
    }
}
