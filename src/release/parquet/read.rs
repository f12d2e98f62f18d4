//! Parquet to frames.

use super::decimal::{column_for_pages, from_int96};
use super::schema::{BATCH_ROWS, DECIMAL_BYTES, PRESENT, another_type, column_type, unsound};
use crate::block::{Column, Texts};
use crate::release::frame::{ColumnInfo, Frame};
use crate::support::{Result, in_order};
use crate::value::{Kind, NULL};
use parquet::column::reader::{ColumnReader, ColumnReaderImpl, get_column_reader};
use parquet::data_type::{ByteArray, DataType};
use parquet::file::metadata::{ParquetMetaDataReader, RowGroupMetaData};
use parquet::file::serialized_reader::SerializedPageReader;
use parquet::schema::types::SchemaDescriptor;
use std::fs::File;
use std::path::Path;
use std::sync::Arc;

/// Room for this much text a row spares most columns from growing as they are read.
const TYPICAL_TEXT_BYTES: usize = 40;

/// Reads some columns of a file, folding each row group's frames into a `T`. The results are in order.
pub fn read_parquet<T: Send>(
    path: &Path,
    columns: &[ColumnInfo],
    start: impl Fn() -> T + Sync,
    add: impl Fn(&mut T, &Frame) + Sync,
) -> Result<Vec<T>> {
    let metadata = ParquetMetaDataReader::new().parse_and_finish(&File::open(path)?)?;
    let schema = metadata.file_metadata().schema_descr();
    let positions = columns.iter().map(|column| position_of(column, schema)).collect::<Result<Vec<_>>>()?;

    let of_group = |group| {
        let mut folded = start();
        read_group(path, group, &positions, &mut |frame| add(&mut folded, frame))?;
        Ok(folded)
    };

    let mut results = Vec::new();
    in_order(metadata.row_groups().iter().map(Ok), of_group, |folded| {
        results.push(folded);
        Ok(())
    })?;
    Ok(results)
}

/// Where a file has this column, which must be of the type that lazaret would write.
fn position_of(column: &ColumnInfo, schema: &SchemaDescriptor) -> Result<usize> {
    let position = schema.columns().iter().position(|it| it.path().parts() == std::slice::from_ref(&column.name));
    let position = position.ok_or_else(|| unsound(format!("it has no column {}", column.name)))?;

    let found = schema.column(position);
    let wanted = column_type(column)?;
    let is_decimal = matches!(column.kind, Kind::Decimal(_));
    let is_as_wanted = found.physical_type() == wanted.get_physical_type()
        && found.logical_type_ref() == wanted.get_basic_info().logical_type_ref()
        && (!is_decimal || found.type_length() == DECIMAL_BYTES as i32)
        && found.max_rep_level() == 0;
    if is_as_wanted { Ok(position) } else { Err(another_type()) }
}

fn read_group(path: &Path, group: &RowGroupMetaData, positions: &[usize], add: &mut dyn FnMut(&Frame)) -> Result<()> {
    // Threads cannot share an open file, which has one position.
    let file = Arc::new(File::open(path)?);
    let mut rows_left = usize::try_from(group.num_rows()).map_err(unsound)?;

    let mut readers = Vec::new();
    for &position in positions {
        let chunk = group.columns().get(position).ok_or_else(|| unsound("a row group lacks a column"))?;
        let pages = SerializedPageReader::new(file.clone(), chunk, rows_left, None)?;
        readers.push(get_column_reader(column_for_pages(&chunk.column_descr_ptr())?, Box::new(pages)));
    }

    while rows_left > 0 {
        let rows = rows_left.min(BATCH_ROWS);
        let columns = readers.iter_mut().map(|reader| read_column(reader, rows)).collect::<Result<_>>()?;
        add(&Frame { columns, rows });
        rows_left -= rows;
    }
    Ok(())
}

/// The next `rows` rows of a column.
fn read_column(reader: &mut ColumnReader, rows: usize) -> Result<Column> {
    let mut numbers = Vec::with_capacity(rows);

    match reader {
        ColumnReader::BoolColumnReader(reader) => {
            read_rows(reader, rows, |value| numbers.push(value.map_or(NULL, |&it| it.into())))
        }
        ColumnReader::Int32ColumnReader(reader) => {
            read_rows(reader, rows, |value| numbers.push(value.map_or(NULL, |&it| it.into())))
        }
        ColumnReader::Int64ColumnReader(reader) => {
            read_rows(reader, rows, |value| numbers.push(value.map_or(NULL, |&it| it.into())))
        }
        ColumnReader::Int96ColumnReader(reader) => {
            read_rows(reader, rows, |value| numbers.push(value.map_or(NULL, from_int96)))
        }
        ColumnReader::ByteArrayColumnReader(reader) => {
            let mut texts =
                Texts { bytes: Vec::with_capacity(rows * TYPICAL_TEXT_BYTES), ends: Vec::with_capacity(rows) };
            read_rows(reader, rows, |value| texts.push(value.map(ByteArray::data).unwrap_or_default()))?;
            simdutf8::basic::from_utf8(&texts.bytes).map_err(unsound)?;
            return Ok(Column::Text(texts));
        }
        _ => Err(another_type()),
    }?;
    Ok(Column::Numbers(numbers))
}

/// Hands `each` the value of the next `rows` rows; `None` for null.
fn read_rows<T: DataType>(
    reader: &mut ColumnReaderImpl<T>,
    rows: usize,
    mut each: impl FnMut(Option<&T::T>),
) -> Result<()> {
    let mut levels = Vec::with_capacity(rows);
    let mut values = Vec::with_capacity(rows);
    let (rows_read, ..) = reader.read_records(rows, Some(&mut levels), None, &mut values)?;
    if rows_read < rows {
        return Err(unsound("a column has fewer rows than its row group"));
    }

    // A column that cannot be null has no levels.
    levels.resize(rows, PRESENT);
    let mut values = values.iter();
    levels.into_iter().for_each(|level| each(if level == PRESENT { values.next() } else { None }));
    Ok(())
}
