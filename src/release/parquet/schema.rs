//! How each type of column stands in a Parquet file, and what to say of a file that is otherwise.

use crate::release::frame::ColumnInfo;
use crate::support::{Error, Result};
use crate::value::{Kind, MAX_DIGITS};
use parquet::basic::{LogicalType, Repetition, TimeUnit, Type as PhysicalType};
use parquet::errors::ParquetError;
use parquet::file::metadata::{ColumnChunkMetaData, ColumnChunkMetaDataBuilder};
use parquet::schema::types::{ColumnDescPtr, ColumnDescriptor, Type};
use std::io;
use std::sync::Arc;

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

/// A column whose values pass through the library as another type, which is quicker and gives the same pages.
pub(super) fn column_as(column: &ColumnDescPtr, physical: PhysicalType) -> Result<ColumnDescPtr> {
    let other = Arc::new(Type::primitive_type_builder(column.name(), physical).build()?);
    Ok(Arc::new(ColumnDescriptor::new(other, column.max_def_level(), column.max_rep_level(), column.path().clone())))
}

/// The footer's entry for a chunk of `column` that was `written` as another type.
pub(super) fn metadata_as(column: &ColumnDescPtr, written: &ColumnChunkMetaData) -> ColumnChunkMetaDataBuilder {
    ColumnChunkMetaData::builder(column.clone())
        .set_compression_codec(written.compression_codec())
        .set_encodings_mask(*written.encodings_mask())
        .set_page_encoding_stats(written.page_encoding_stats().cloned().unwrap_or_default())
        .set_total_compressed_size(written.compressed_size())
        .set_total_uncompressed_size(written.uncompressed_size())
        .set_num_values(written.num_values())
        .set_data_page_offset(written.data_page_offset())
        .set_dictionary_page_offset(written.dictionary_page_offset())
}
