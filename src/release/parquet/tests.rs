//! What is written reads back, and what cannot be written exactly is refused.

use super::read::read_parquet;
use super::schema::BATCH_ROWS;
use super::write::write_parquet;
use crate::block::Column;
use crate::release::frame::{ColumnInfo, Frame};
use crate::support::Result;
use crate::value::{Kind, MAX_DIGITS, NULL};
use parquet::file::metadata::ParquetMetaDataReader;
use parquet::file::reader::SerializedFileReader;
use parquet::record::RowAccessor;
use std::path::Path;

const WIDEST: i128 = 10_i128.pow(MAX_DIGITS as u32) - 1;

/// From two's complement, with the highest byte first.
fn decimal_of(bytes: &[u8]) -> i128 {
    bytes[1..].iter().fold((bytes[0] as i8).into(), |number, &byte| number << 8 | i128::from(byte))
}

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
fn a_reader_that_goes_by_the_schema_finds_the_same_decimals() {
    let mut random = fastrand::Rng::with_seed(1);
    let numbers: Vec<i128> = (0..3_000).map(|_| random.i128(-WIDEST..=WIDEST) >> random.u32(..96)).collect();
    let file = write(&ColumnInfo::plain("price", Kind::Decimal(2)), vec![Column::Numbers(numbers.clone())]).unwrap();

    let rows = SerializedFileReader::new(file.reopen().unwrap()).unwrap().into_iter();
    let found: Vec<i128> = rows.map(|row| decimal_of(row.unwrap().get_decimal(0).unwrap().data())).collect();
    assert_eq!(found, numbers);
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

#[test]
fn texts_read_back_whether_or_not_they_outgrow_their_dictionary() {
    let info = ColumnInfo::plain("note", Kind::Text);
    let mut random = fastrand::Rng::with_seed(2);
    for distinct in [1, 300, 1_000_000] {
        let mut text = || if random.u8(..9) == 0 { String::new() } else { format!("é{:030}", random.u32(..distinct)) };
        let texts = Vec::from_iter((0..30_000).map(|_| text()));
        let file = tempfile::NamedTempFile::new().unwrap();
        let fill = |(), write: &mut dyn FnMut(Frame) -> Result<()>| {
            let frame = |it: &[String]| Frame { columns: vec![Column::Text(it.iter().collect())], rows: it.len() };
            texts.chunks(7_000).map(frame).try_for_each(write)
        };
        write_parquet(file.as_file(), std::slice::from_ref(&info), vec![()], fill, Ok).unwrap();

        assert_eq!(read(file.path(), &info).unwrap(), [Column::Text(texts.iter().collect())]);
        let rows = SerializedFileReader::new(file.reopen().unwrap()).unwrap().into_iter();
        assert!(rows.map(|row| row.unwrap().get_string(0).cloned().unwrap_or_default()).eq(texts));
    }
}
