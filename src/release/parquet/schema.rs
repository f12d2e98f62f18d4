//! How each type of column stands in a Parquet file, and what to say of a file that is otherwise.

use crate::release::frame::ColumnInfo;
use crate::support::{Error, Result};
use crate::value::{Kind, MAX_DIGITS};
use parquet::basic::{LogicalType, Repetition, TimeUnit, Type as PhysicalType};
use parquet::errors::ParquetError;
use parquet::schema::types::Type;
use std::io;

/// The fewest bytes that hold a signed number of [`MAX_DIGITS`] digits.
pub(super) const DECIMAL_BYTES: usize = 12;

/// Values pass to and from the library this many rows at a time, so that they stay in the processor's cache.
pub(super) const BATCH_ROWS: usize = 1_024;

/// Parquet leaves nulls out of a column's values, and gives each row a "definition level": this, or 0 for null.
pub(super) const PRESENT: i16 = 1;

impl From<ParquetError> for Error {
    fn from(error: ParquetError) -> Self {
        match error {
            ParquetError::External(cause) => {
                cause.downcast::<io::Error>().map_or_else(unsound, |cause| (*cause).into())
            }
            _ => unsound(error),
        }
    }
}

pub(super) fn unsound(cause: impl std::fmt::Display) -> Error {
    Error::failure(format!("the Parquet data is not sound: {cause}"), "run `lazaret verify`")
}

pub(super) fn another_type() -> Error {
    unsound("a column has another type")
}

pub(super) fn column_type(column: &ColumnInfo) -> Result<Type> {
    let stored_as = |physical| Type::primitive_type_builder(&column.name, physical);
    let timestamp = |unit| stored_as(PhysicalType::INT64).with_logical_type(Some(LogicalType::timestamp(true, unit)));

    let builder = match column.kind {
        Kind::Text => stored_as(PhysicalType::BYTE_ARRAY).with_logical_type(Some(LogicalType::String)),
        Kind::Integer => stored_as(PhysicalType::INT64),
        // One precision for every batch keeps a folder of them one table.
        Kind::Decimal(scale) => stored_as(PhysicalType::FIXED_LEN_BYTE_ARRAY)
            .with_logical_type(Some(LogicalType::decimal(scale.into(), MAX_DIGITS.into())))
            .with_length(DECIMAL_BYTES as i32)
            .with_precision(MAX_DIGITS.into())
            .with_scale(scale.into()),
        Kind::Date => stored_as(PhysicalType::INT32).with_logical_type(Some(LogicalType::Date)),
        Kind::Timestamp(9) => timestamp(TimeUnit::NANOS),
        Kind::Timestamp(_) => timestamp(TimeUnit::MICROS),
        Kind::Boolean => stored_as(PhysicalType::BOOLEAN),
    };
    Ok(builder.with_repetition(Repetition::OPTIONAL).build()?)
}
