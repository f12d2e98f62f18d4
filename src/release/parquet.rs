//! Frames to Parquet and back. Row groups are encoded side by side.
//!
//! This uses the library's column writers and readers. Its Arrow layer would add a quarter to the build.

use super::frame::{ColumnInfo, Frame};
use crate::block::{Column, Texts};
use crate::support::{Error, Result, in_order};
use crate::value::{Kind, MAX_DIGITS, NULL, fits};
use bytes::Bytes;
use parquet::basic::{Compression, Encoding, LogicalType, Repetition, TimeUnit, Type as PhysicalType};
use parquet::column::reader::{ColumnReader, ColumnReaderImpl, get_column_reader};
use parquet::column::writer::{ColumnCloseResult, ColumnWriter, get_column_writer};
use parquet::data_type::{ByteArray, DataType, FixedLenByteArray};
use parquet::errors::ParquetError;
use parquet::file::metadata::{ParquetMetaDataReader, RowGroupMetaData};
use parquet::file::properties::{EnabledStatistics, WriterProperties};
use parquet::file::serialized_reader::SerializedPageReader;
use parquet::file::statistics::{Statistics, ValueStatistics};
use parquet::file::writer::{SerializedFileWriter, SerializedPageWriter, TrackedWrite};
use parquet::schema::types::{SchemaDescriptor, Type};
use std::fs::File;
use std::io::{self, Write};
use std::path::Path;
use std::sync::Arc;

/// The fewest bytes that hold a signed number of [`MAX_DIGITS`] digits.
const DECIMAL_BYTES: usize = 12;
/// Values pass to and from the library this many rows at a time, so that they stay in the processor's cache.
const BATCH_ROWS: usize = 1_024;
/// Parquet leaves nulls out of a column's values, and gives each row a "definition level": this, or 0 for null.
const PRESENT: i16 = 1;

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

fn another_type() -> Error {
    unsound("a column has another type")
}

fn column_type(column: &ColumnInfo) -> Result<Type> {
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

fn properties(columns: &[ColumnInfo]) -> WriterProperties {
    let mut properties = WriterProperties::builder()
        .set_compression(Compression::SNAPPY)
        .set_statistics_enabled(EnabledStatistics::Chunk)
        .set_write_batch_size(BATCH_ROWS)
        .set_dictionary_page_size_limit(64 << 10);
    for column in columns {
        let path = || column.name.as_str().into();
        properties = properties.set_column_dictionary_enabled(path(), column.kind == Kind::Text);
        properties = match column.kind {
            // The encoding is for text that outgrows its dictionary, such as ids.
            Kind::Text => properties
                .set_column_encoding(path(), Encoding::DELTA_BYTE_ARRAY)
                .set_column_statistics_enabled(path(), EnabledStatistics::None),
            // A `DecimalRange` stands in for these statistics.
            Kind::Decimal(_) => properties.set_column_statistics_enabled(path(), EnabledStatistics::None),
            Kind::Boolean => properties,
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
    let fields = columns.iter().map(|column| column_type(column).map(Arc::new)).collect::<Result<_>>()?;
    // The root has the same name in every release.
    let root = Arc::new(Type::group_type_builder("arrow_schema").with_fields(fields).build()?);
    let schema = SchemaDescriptor::new(root.clone());
    let properties = Arc::new(properties(columns));
    let out: Box<dyn Write + Send> = Box::new(out);
    let mut file = SerializedFileWriter::new(out, root, properties.clone())?;

    let encode = |group| {
        let mut buffers: Vec<_> = columns.iter().map(|_| TrackedWrite::new(Vec::new())).collect();
        let mut writers = Vec::new();
        for (column, buffer) in schema.columns().iter().zip(&mut buffers) {
            let pages = Box::new(SerializedPageWriter::new(buffer));
            let writer = get_column_writer(column.clone(), properties.clone(), pages);
            writers.push(ChunkWriter { writer, range: None });
        }

        let result = fill(group, &mut |frame| {
            writers.iter_mut().zip(frame.columns).try_for_each(|(writer, column)| writer.write(column))
        })?;

        let chunks = writers.into_iter().map(ChunkWriter::close).collect::<Result<Vec<_>>>()?;
        Ok((buffers, chunks, result))
    };

    in_order(groups.into_iter().map(Ok), encode, |(buffers, chunks, result)| {
        append_group(&mut file, buffers, chunks)?;
        done(result)
    })?;
    Ok(file.into_inner()?.flush()?)
}

/// Copies a group's encoded columns into the file, unless it has no rows.
fn append_group(
    file: &mut SerializedFileWriter<Box<dyn Write + Send + '_>>,
    buffers: Vec<TrackedWrite<Vec<u8>>>,
    chunks: Vec<ColumnCloseResult>,
) -> Result<()> {
    if chunks.iter().all(|chunk| chunk.rows_written == 0) {
        return Ok(());
    }

    let mut group = file.next_row_group()?;
    for (buffer, chunk) in buffers.into_iter().zip(chunks) {
        group.append_column(&Bytes::from(buffer.into_inner()?), chunk)?;
    }
    group.close()?;
    Ok(())
}

/// Encodes one column of one row group, which Parquet calls a chunk.
struct ChunkWriter<'a> {
    writer: ColumnWriter<'a>,
    /// Only for decimals.
    range: Option<DecimalRange>,
}

impl ChunkWriter<'_> {
    fn write(&mut self, column: Column) -> Result<()> {
        let numbers = match column {
            Column::Text(texts) => return write_texts(&mut self.writer, texts),
            Column::Numbers(numbers) => numbers,
        };

        for batch in numbers.chunks(BATCH_ROWS) {
            if let ColumnWriter::FixedLenByteArrayColumnWriter(_) = self.writer {
                self.range.get_or_insert(DecimalRange::EMPTY).add(batch);
            }
            write_numbers(&mut self.writer, batch)?;
        }
        Ok(())
    }

    fn close(self) -> Result<ColumnCloseResult> {
        let mut chunk = self.writer.close()?;
        if let Some(range) = self.range {
            chunk.metadata = chunk.metadata.into_builder().set_statistics(range.statistics()?).build()?;
        }
        Ok(chunk)
    }
}

/// The statistics by which readers skip a chunk. The library would compare decimals as bytes, which is far slower.
struct DecimalRange {
    least: i128,
    greatest: i128,
    nulls: u64,
}

impl DecimalRange {
    const EMPTY: Self = Self { least: i128::MAX, greatest: i128::MIN, nulls: 0 };

    fn add(&mut self, numbers: &[i128]) {
        for &number in numbers {
            if number == NULL {
                self.nulls += 1;
            } else {
                self.least = self.least.min(number);
                self.greatest = self.greatest.max(number);
            }
        }
    }

    fn statistics(self) -> Result<Statistics> {
        let has_values = self.least <= self.greatest;
        let bounds = if has_values { decimals(&[self.least, self.greatest])? } else { Vec::new() };
        let least = bounds.first().cloned();
        let greatest = bounds.last().cloned();

        let statistics = ValueStatistics::new(least, greatest, None, Some(self.nulls), false);
        Ok(statistics.with_backwards_compatible_min_max(true).into())
    }
}

fn write_texts(writer: &mut ColumnWriter<'_>, texts: Texts) -> Result<()> {
    let ColumnWriter::ByteArrayColumnWriter(writer) = writer else { return Err(another_type()) };
    simdutf8::basic::from_utf8(&texts.bytes).map_err(unsound)?;

    let bytes = Bytes::from(texts.bytes);
    let mut start = 0;
    for ends in texts.ends.chunks(BATCH_ROWS) {
        let mut values = Vec::with_capacity(ends.len());
        let mut levels = vec![0; ends.len()];
        for (&end, level) in ends.iter().zip(&mut levels) {
            let end = end as usize;
            if start < end {
                values.push(ByteArray::from(bytes.slice(start..end)));
                *level = PRESENT;
            }
            start = end;
        }
        writer.write_batch(&values, Some(&levels), None)?;
    }
    Ok(())
}

fn write_numbers(writer: &mut ColumnWriter<'_>, numbers: &[i128]) -> Result<()> {
    let levels: Vec<i16> = numbers.iter().map(|&number| if number == NULL { 0 } else { PRESENT }).collect();
    let levels = Some(levels.as_slice());

    match writer {
        ColumnWriter::BoolColumnWriter(writer) => writer.write_batch(&present(numbers, |it| it != 0), levels, None),
        ColumnWriter::Int32ColumnWriter(writer) => writer.write_batch(&present(numbers, |it| it as i32), levels, None),
        ColumnWriter::Int64ColumnWriter(writer) => writer.write_batch(&present(numbers, |it| it as i64), levels, None),
        ColumnWriter::FixedLenByteArrayColumnWriter(writer) => writer.write_batch(&decimals(numbers)?, levels, None),
        _ => return Err(another_type()),
    }?;
    Ok(())
}

/// The numbers that are not null, converted.
fn present<T>(numbers: &[i128], convert: impl Fn(i128) -> T) -> Vec<T> {
    let mut values = Vec::with_capacity(numbers.len());
    values.extend(numbers.iter().filter(|&&number| number != NULL).map(|&number| convert(number)));
    values
}

/// The numbers that are not null, as Parquet has decimals: in two's complement, with the highest byte first.
fn decimals(numbers: &[i128]) -> Result<Vec<FixedLenByteArray>> {
    let mut bytes = Vec::with_capacity(numbers.len() * DECIMAL_BYTES);
    for &number in numbers.iter().filter(|&&number| number != NULL) {
        // A longer value would be cut short without a word.
        if !fits(number) {
            return Err(unsound(format!("a decimal has more than {MAX_DIGITS} digits")));
        }
        bytes.extend_from_slice(&number.to_be_bytes()[size_of::<i128>() - DECIMAL_BYTES..]);
    }

    let bytes = Bytes::from(bytes);
    let value = |index: usize| ByteArray::from(bytes.slice(index * DECIMAL_BYTES..(index + 1) * DECIMAL_BYTES)).into();
    Ok((0..bytes.len() / DECIMAL_BYTES).map(value).collect())
}

/// Reads some columns of a file, folding each row group's frames into a `T`. The results are in order.
pub(super) fn read_parquet<T: Send>(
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
        readers.push(get_column_reader(chunk.column_descr_ptr(), Box::new(pages)));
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
    let mut texts = Texts::default();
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
        ColumnReader::FixedLenByteArrayColumnReader(reader) => {
            read_rows(reader, rows, |value| numbers.push(value.map_or(NULL, |it| decimal_of(it.data()))))
        }
        ColumnReader::ByteArrayColumnReader(reader) => {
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

/// The reverse of [`decimals`], for one value. [`position_of`] has checked its length.
fn decimal_of(bytes: &[u8]) -> i128 {
    let Some(bytes) = bytes.first_chunk::<DECIMAL_BYTES>() else { return NULL };
    let mut padded = [0; size_of::<i128>()];
    padded[..DECIMAL_BYTES].copy_from_slice(bytes);

    // Shifting the padding out again carries the sign along.
    i128::from_be_bytes(padded) >> (8 * (padded.len() - DECIMAL_BYTES))
}

#[cfg(test)]
mod tests {
    use super::*;

    const WIDEST: i128 = 10_i128.pow(MAX_DIGITS as u32) - 1;

    /// Writes one column, with a row group for each of `groups`.
    fn write(info: &ColumnInfo, groups: Vec<Column>) -> Result<tempfile::NamedTempFile> {
        let file = tempfile::NamedTempFile::new()?;
        let fill = |column: Column, write: &mut dyn FnMut(Frame) -> Result<()>| {
            let rows = if let Column::Text(texts) = &column { texts.ends.len() } else { column.numbers().len() };
            write(Frame { columns: vec![column], rows })
        };
        write_parquet(file.as_file(), std::slice::from_ref(info), groups, fill, Ok)?;
        Ok(file)
    }

    fn read(path: &Path, info: &ColumnInfo) -> Result<Vec<Column>> {
        let add = |all: &mut Column, frame: &Frame| (0..frame.rows).for_each(|at| all.push_from(&frame.columns[0], at));
        read_parquet(path, std::slice::from_ref(info), || Column::new(info.kind), add)
    }

    #[test]
    fn every_type_reads_back_with_its_nulls_and_extremes() {
        let numbers = |values: [i128; 3]| Column::Numbers([&values[..], &[NULL]].concat().repeat(BATCH_ROWS));
        let ids = (0..20_000).map(|id| if id % 7 == 0 { String::new() } else { format!("東京-{id}") });
        let cases = [
            (Kind::Text, Column::Text(ids.collect())),
            (Kind::Integer, numbers([i64::MIN.into(), 0, i64::MAX.into()])),
            (Kind::Decimal(4), numbers([-WIDEST, -1, WIDEST])),
            (Kind::Date, numbers([-719_162, 0, 2_932_896])),
            (Kind::Timestamp(6), numbers([-1, 0, 1 << 55])),
            (Kind::Timestamp(9), numbers([-1, 0, i64::MAX.into()])),
            (Kind::Boolean, numbers([1, 0, 1])),
        ];

        for (kind, column) in cases {
            let info = ColumnInfo::plain("a.b", kind);
            let nulls = Column::nulls(kind, 3);
            let file = write(&info, vec![column.clone(), Column::new(kind), nulls.clone()]).unwrap();
            assert_eq!(read(file.path(), &info).unwrap(), [column, nulls], "{kind:?}");
        }
    }

    #[test]
    fn a_decimal_chunk_states_its_range() {
        let info = ColumnInfo::plain("price", Kind::Decimal(2));
        let groups = vec![Column::Numbers(vec![5, NULL, -WIDEST, 256, -1]), Column::nulls(info.kind, 2)];
        let file = write(&info, groups).unwrap();

        let metadata = ParquetMetaDataReader::new().parse_and_finish(file.as_file()).unwrap();
        let stated = |group: usize| {
            let it = metadata.row_group(group).column(0).statistics().unwrap();
            (it.min_bytes_opt().map(decimal_of), it.max_bytes_opt().map(decimal_of), it.null_count_opt())
        };
        assert_eq!(stated(0), (Some(-WIDEST), Some(256), Some(1)));
        assert_eq!(stated(1), (None, None, Some(2)));
    }

    #[test]
    fn a_decimal_is_never_cut_short_or_read_at_another_scale() {
        let info = ColumnInfo::plain("price", Kind::Decimal(2));
        assert!(write(&info, vec![Column::Numbers(vec![WIDEST + 1])]).is_err());

        let file = write(&info, vec![Column::Numbers(vec![1])]).unwrap();
        assert!(read(file.path(), &ColumnInfo::plain("price", Kind::Decimal(3))).is_err());
        assert!(read(file.path(), &ColumnInfo::plain("cost", Kind::Decimal(2))).is_err());
    }
}
