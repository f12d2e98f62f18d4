//! Parquet to frames.

use super::schema::{BATCH_ROWS, DECIMAL_BYTES, another_type, unsound};
use crate::block::{Column, Texts};
use crate::release::frame::{ColumnInfo, Frame};
use crate::source::parquet::{self, ColumnReader, Footer, HeldBytes, Meaning, RowGroup, Storage, big_endian, signed};
use crate::source::{Delivered, StreamError};
use crate::support::{Error, ErrorKind, Result, in_order};
use crate::value::{Kind, NULL};
use std::fs::File;
use std::path::Path;

/// Room for this much text a row spares most columns from growing as they are read.
const TYPICAL_TEXT_BYTES: usize = 40;

/// Reads some columns of a file, folding each row group's frames into a `T`. The results are in order.
pub fn read_parquet<T: Send>(
    path: &Path,
    columns: &[ColumnInfo],
    start: impl Fn() -> T + Sync,
    add: impl Fn(&mut T, &Frame) + Sync,
) -> Result<Vec<T>> {
    let file = Delivered::of(File::open(path)?, "the file")?;
    let footer = Footer::read(&file).map_err(of_release)?;
    let found = columns.iter().map(|column| find_column(column, &footer)).collect::<Result<Vec<_>>>()?;

    let of_group = |group| {
        let mut folded = start();
        read_group(&file, group, &found, &mut |frame| add(&mut folded, frame)).map_err(of_release)?;
        Ok(folded)
    };

    let mut results = Vec::new();
    in_order(footer.groups.iter().map(Ok), of_group, |folded| {
        results.push(folded);
        Ok(())
    })?;
    Ok(results)
}

/// lazaret writes nothing that it would refuse as a delivery, so that is damage too.
fn of_release(error: StreamError) -> Error {
    match error {
        StreamError::Damaged(why) => unsound(why),
        StreamError::Failed(error) if error.kind == ErrorKind::Unfit => unsound(error),
        StreamError::Failed(error) => error,
    }
}

/// The file's column of this name, which must be of the type that lazaret would write.
fn find_column<'a>(column: &ColumnInfo, footer: &'a Footer) -> Result<&'a parquet::Column> {
    let found = footer.columns.iter().find(|it| it.name == column.name);
    let found = found.ok_or_else(|| unsound(format!("it has no column {}", column.name)))?;

    let wanted = match column.kind {
        Kind::Text => (Storage::Varying, Meaning::Text),
        Kind::Integer => (Storage::Integer(8), Meaning::Signed),
        Kind::Decimal(scale) => (Storage::Bytes(DECIMAL_BYTES), Meaning::Decimal { scale }),
        Kind::Date => (Storage::Integer(4), Meaning::Date),
        Kind::Timestamp(9) => (Storage::Integer(8), Meaning::Timestamp { places: 9, is_utc: true }),
        Kind::Timestamp(_) => (Storage::Integer(8), Meaning::Timestamp { places: 6, is_utc: true }),
        Kind::Boolean => (Storage::Bit, Meaning::Boolean),
    };
    if (found.storage, found.meaning) == wanted { Ok(found) } else { Err(another_type()) }
}

fn read_group(
    file: &Delivered,
    group: &RowGroup,
    columns: &[&parquet::Column],
    add: &mut dyn FnMut(&Frame),
) -> Result<(), StreamError> {
    let held = HeldBytes::default();
    let readers = columns.iter().map(|column| ColumnReader::new(file, group, column, &held));
    let mut readers = readers.collect::<Result<Vec<_>, _>>()?;

    let mut rows_left = group.rows as usize;
    while rows_left > 0 {
        let rows = rows_left.min(BATCH_ROWS);
        let read = readers.iter_mut().zip(columns).map(|(reader, column)| read_column(reader, column.storage, rows));
        add(&Frame { columns: read.collect::<Result<_, _>>()?, rows });
        rows_left -= rows;
    }
    readers.into_iter().try_for_each(ColumnReader::finish)
}

/// The next `rows` rows of a column.
fn read_column(reader: &mut ColumnReader<'_>, storage: Storage, rows: usize) -> Result<Column, StreamError> {
    if storage == Storage::Varying {
        let mut texts = Texts { bytes: Vec::with_capacity(rows * TYPICAL_TEXT_BYTES), ends: Vec::with_capacity(rows) };
        reader.read(rows, |bytes| texts.push(bytes.unwrap_or_default()))?;
        simdutf8::basic::from_utf8(&texts.bytes).map_err(StreamError::damaged)?;
        return Ok(Column::Text(texts));
    }

    let mut numbers = Vec::with_capacity(rows);
    if storage == Storage::Bytes(DECIMAL_BYTES) {
        let decimal = |bytes: &[u8]| bytes.first_chunk::<DECIMAL_BYTES>().map(|bytes| big_endian(bytes));
        reader.read(rows, |bytes| numbers.push(bytes.and_then(decimal).unwrap_or(NULL)))?;
    } else {
        reader.read(rows, |bytes| numbers.push(bytes.map_or(NULL, |bytes| signed(bytes).into())))?;
    }
    Ok(Column::Numbers(numbers))
}
