//! Decimals as Parquet has them: twelve bytes in two's complement, with the highest byte first.
//!
//! The library keeps a reference count for each value of a byte array. An INT96 is the same twelve bytes on a page and
//! has none, so decimals pass through the library as that. The file's schema and footer say DECIMAL.

use super::schema::{DECIMAL_BYTES, column_as, metadata_as, unsound};
use crate::support::Result;
use crate::value::{MAX_DIGITS, NULL, fits};
use parquet::basic::Type as PhysicalType;
use parquet::data_type::{FixedLenByteArray, Int96};
use parquet::file::metadata::ColumnChunkMetaData;
use parquet::file::statistics::{Statistics, ValueStatistics};
use parquet::schema::types::ColumnDescPtr;

/// The bits of an `i128` that a stored decimal does not have.
const SPARE_BITS: usize = 8 * (size_of::<i128>() - DECIMAL_BYTES);

/// A column as the library's page writers are to see it.
pub(super) fn column_for_pages(column: &ColumnDescPtr) -> Result<ColumnDescPtr> {
    if column.physical_type() != PhysicalType::FIXED_LEN_BYTE_ARRAY {
        return Ok(column.clone());
    }
    column_as(column, PhysicalType::INT96)
}

/// Only for a number that [`DecimalChunk::add`] has passed. The words of an INT96 have their lowest byte first.
pub(super) fn to_int96(number: i128) -> Int96 {
    let word = |shift: u32| ((number >> shift) as u32).swap_bytes();
    let mut value = Int96::new();
    value.set_data(word(64), word(32), word(0));
    value
}

/// What the footer says of one row group's decimals. Readers skip a chunk by its range.
pub(super) struct DecimalChunk {
    column: ColumnDescPtr,
    least: i128,
    greatest: i128,
    nulls: u64,
}

impl DecimalChunk {
    /// `None` for a column of another type.
    pub(super) fn of(column: &ColumnDescPtr) -> Option<Self> {
        let is_decimal = column.physical_type() == PhysicalType::FIXED_LEN_BYTE_ARRAY;
        is_decimal.then(|| Self { column: column.clone(), least: i128::MAX, greatest: i128::MIN, nulls: 0 })
    }

    pub(super) fn add(&mut self, numbers: &[i128]) -> Result<()> {
        for &number in numbers {
            if number == NULL {
                self.nulls += 1;
            } else {
                self.least = self.least.min(number);
                self.greatest = self.greatest.max(number);
            }
        }

        // A longer value would be cut short without a word.
        if self.has_values() && !(fits(self.least) && fits(self.greatest)) {
            return Err(unsound(format!("a decimal has more than {MAX_DIGITS} digits")));
        }
        Ok(())
    }

    /// The footer's entry for the chunk that `written` describes as INT96.
    pub(super) fn metadata(&self, written: &ColumnChunkMetaData) -> Result<ColumnChunkMetaData> {
        Ok(metadata_as(&self.column, written).set_statistics(self.statistics()).build()?)
    }

    fn has_values(&self) -> bool {
        self.least <= self.greatest
    }

    fn statistics(&self) -> Statistics {
        let bound = |number: i128| {
            let bytes = number.to_be_bytes()[SPARE_BITS / 8..].to_vec();
            self.has_values().then(|| FixedLenByteArray::from(bytes))
        };
        let statistics = ValueStatistics::new(bound(self.least), bound(self.greatest), None, Some(self.nulls), false);
        statistics.with_backwards_compatible_min_max(true).into()
    }
}
