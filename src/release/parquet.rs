//! Frames to Parquet and back. Row groups are encoded side by side.

use super::frame::{ColumnInfo, Frame};
use crate::block::Column;
use crate::support::{Error, Result, in_order};
use crate::value::{Kind, MAX_DIGITS, NULL};
use arrow_array::cast::AsArray;
use arrow_array::types::{Date32Type, Decimal128Type, Int64Type, TimestampMicrosecondType, TimestampNanosecondType};
use arrow_array::{Array, ArrayRef, ArrowPrimitiveType, BooleanArray, PrimitiveArray, StringArray};
use arrow_buffer::{BooleanBuffer, NullBuffer, OffsetBuffer};
use arrow_schema::{DataType, Field, Schema, TimeUnit};
use parquet::arrow::arrow_reader::{ArrowReaderMetadata, ParquetRecordBatchReaderBuilder};
use parquet::arrow::arrow_writer::compute_leaves;
use parquet::arrow::{ArrowWriter, ProjectionMask};
use parquet::basic::{Compression, Encoding};
use parquet::errors::ParquetError;
use parquet::file::properties::{EnabledStatistics, WriterProperties};
use std::fs::File;
use std::io::{self, Write};
use std::path::Path;
use std::sync::Arc;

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

fn unsound(cause: impl std::fmt::Display) -> Error {
    Error::failure(format!("the Parquet data is not sound: {cause}"), "run `lazaret verify`")
}

fn data_type(kind: Kind) -> DataType {
    match kind {
        Kind::Text => DataType::Utf8,
        Kind::Integer => DataType::Int64,
        // One precision for every batch keeps a folder of them one table.
        Kind::Decimal(scale) => DataType::Decimal128(MAX_DIGITS, scale as i8),
        Kind::Date => DataType::Date32,
        Kind::Timestamp(scale) => DataType::Timestamp(
            if scale == 9 { TimeUnit::Nanosecond } else { TimeUnit::Microsecond },
            Some("UTC".into()),
        ),
        Kind::Boolean => DataType::Boolean,
    }
}

fn nulls(rows: usize, is_valid: impl Fn(usize) -> bool) -> Option<NullBuffer> {
    Some(NullBuffer::new(BooleanBuffer::collect_bool(rows, is_valid))).filter(|nulls| nulls.null_count() > 0)
}

fn primitive<T: ArrowPrimitiveType>(
    values: &[i128],
    kind: Kind,
    narrow: impl Fn(i128) -> T::Native,
) -> PrimitiveArray<T> {
    let narrowed = values.iter().map(|&value| narrow(if value == NULL { 0 } else { value })).collect();
    PrimitiveArray::new(narrowed, nulls(values.len(), |at| values[at] != NULL)).with_data_type(data_type(kind))
}

fn to_array(column: Column, kind: Kind) -> Result<ArrayRef> {
    let values = match column {
        Column::Numbers(values) => values,
        Column::Text(texts) => {
            let nulls = nulls(texts.ends.len(), |at| !texts.get(at).is_empty());
            let offsets =
                OffsetBuffer::new(std::iter::once(0).chain(texts.ends.iter().map(|&end| end as i32)).collect());
            return Ok(Arc::new(StringArray::try_new(offsets, texts.bytes.into(), nulls).map_err(unsound)?));
        }
    };

    Ok(match kind {
        Kind::Decimal(_) => {
            let array = primitive::<Decimal128Type>(&values, kind, |value| value);
            // The writer would cut a longer value short without a word.
            array.validate_decimal_precision(MAX_DIGITS).map_err(unsound)?;
            Arc::new(array)
        }
        Kind::Date => Arc::new(primitive::<Date32Type>(&values, kind, |value| value as i32)),
        Kind::Timestamp(9) => Arc::new(primitive::<TimestampNanosecondType>(&values, kind, |value| value as i64)),
        Kind::Timestamp(_) => Arc::new(primitive::<TimestampMicrosecondType>(&values, kind, |value| value as i64)),
        Kind::Boolean => {
            Arc::new(values.iter().map(|&value| (value != NULL).then_some(value != 0)).collect::<BooleanArray>())
        }
        Kind::Integer | Kind::Text => Arc::new(primitive::<Int64Type>(&values, kind, |value| value as i64)),
    })
}

fn from_array(array: &dyn Array, kind: Kind) -> Option<Column> {
    fn numbers<T: ArrowPrimitiveType<Native: Into<i128>>>(array: &dyn Array) -> Option<Vec<i128>> {
        Some(array.as_primitive_opt::<T>()?.iter().map(|value| value.map_or(NULL, Into::into)).collect())
    }

    Some(Column::Numbers(match kind {
        _ if *array.data_type() != data_type(kind) => return None,
        Kind::Text => {
            return Some(Column::Text(array.as_string_opt::<i32>()?.iter().map(Option::unwrap_or_default).collect()));
        }
        Kind::Integer => numbers::<Int64Type>(array)?,
        Kind::Decimal(_) => numbers::<Decimal128Type>(array)?,
        Kind::Date => numbers::<Date32Type>(array)?,
        Kind::Timestamp(9) => numbers::<TimestampNanosecondType>(array)?,
        Kind::Timestamp(_) => numbers::<TimestampMicrosecondType>(array)?,
        Kind::Boolean => array.as_boolean_opt()?.iter().map(|value| value.map_or(NULL, i128::from)).collect(),
    }))
}

fn properties(columns: &[ColumnInfo]) -> WriterProperties {
    let mut properties = WriterProperties::builder()
        .set_compression(Compression::SNAPPY)
        .set_statistics_enabled(EnabledStatistics::Chunk)
        .set_write_batch_size(8_192)
        .set_dictionary_page_size_limit(64 << 10);
    for column in columns {
        let path = || column.name.as_str().into();
        properties = properties.set_column_dictionary_enabled(path(), column.kind == Kind::Text);
        properties = match column.kind {
            // The encoding is for text that outgrows its dictionary, such as ids.
            Kind::Text => properties
                .set_column_encoding(path(), Encoding::DELTA_BYTE_ARRAY)
                .set_column_statistics_enabled(path(), EnabledStatistics::None),
            Kind::Decimal(_) | Kind::Boolean => properties,
            _ => properties
                .set_column_encoding(path(), Encoding::DELTA_BINARY_PACKED)
                .set_column_compression(path(), Compression::UNCOMPRESSED),
        };
    }
    properties.build()
}

/// Writes one row group for each of `groups`. `fill` hands a group's frames to the writer, and its results go to `done` in order.
pub fn write_parquet<G: Send, T: Send>(
    out: impl Write + Send,
    columns: &[ColumnInfo],
    groups: Vec<G>,
    fill: impl Fn(G, &mut dyn FnMut(Frame) -> Result<()>) -> Result<T> + Sync,
    mut done: impl FnMut(T) -> Result<()>,
) -> Result<()> {
    let schema = Arc::new(Schema::new(
        columns.iter().map(|column| Field::new(&column.name, data_type(column.kind), true)).collect::<Vec<_>>(),
    ));
    let (mut file, factory) =
        ArrowWriter::try_new(out, schema.clone(), Some(properties(columns)))?.into_serialized_writer()?;
    let encode = |(index, group)| {
        let mut writers = factory.create_column_writers(index)?;
        let mut rows = 0;
        let result = fill(group, &mut |frame| {
            rows += frame.rows;
            for (((column, info), field), writer) in
                frame.columns.into_iter().zip(columns).zip(schema.fields()).zip(&mut writers)
            {
                compute_leaves(field, &to_array(column, info.kind)?)?.iter().try_for_each(|leaf| writer.write(leaf))?;
            }
            Ok(())
        })?;
        Ok((
            writers.into_iter().filter(|_| rows > 0).map(|writer| writer.close()).collect::<Result<Vec<_>, _>>()?,
            result,
        ))
    };

    in_order(groups.into_iter().enumerate().map(Ok), encode, |(chunks, result)| {
        if !chunks.is_empty() {
            let mut group = file.next_row_group()?;
            chunks.into_iter().try_for_each(|chunk| chunk.append_to_row_group(&mut group))?;
            group.close()?;
        }
        done(result)
    })?;
    Ok(file.into_inner()?.flush()?)
}

/// Reads some columns of a file, folding each row group's frames into a `T`. The results are in order.
pub(super) fn read_parquet<T: Send>(
    path: &Path,
    columns: &[ColumnInfo],
    start: impl Fn() -> T + Sync,
    add: impl Fn(&mut T, &Frame) + Sync,
) -> Result<Vec<T>> {
    let metadata = ArrowReaderMetadata::load(&File::open(path)?, Default::default())?;
    let positions = columns
        .iter()
        .map(|column| metadata.schema().index_of(&column.name))
        .collect::<Result<Vec<_>, _>>()
        .map_err(unsound)?;

    let of_group = |group: usize| {
        let builder = ParquetRecordBatchReaderBuilder::new_with_metadata(File::open(path)?, metadata.clone());
        let projection = ProjectionMask::roots(builder.parquet_schema(), positions.iter().copied());
        let mut folded = start();
        for batch in builder.with_row_groups(vec![group]).with_projection(projection).with_batch_size(8_192).build()? {
            let batch = batch.map_err(unsound)?;
            let read = |info: &ColumnInfo| from_array(batch.column_by_name(&info.name)?, info.kind);
            let columns =
                columns.iter().map(read).collect::<Option<_>>().ok_or_else(|| unsound("a column has another type"))?;
            add(&mut folded, &Frame { columns, rows: batch.num_rows() });
        }
        Ok(folded)
    };

    let mut results = Vec::new();
    in_order((0..metadata.metadata().num_row_groups()).map(Ok), of_group, |folded| {
        results.push(folded);
        Ok(())
    })?;
    Ok(results)
}
