//! The unit that a value is in.

use crate::block::Block;
use crate::contract::{Field, Unit};

/// The unit of one row's value.
pub fn unit_of<'a>(field: &'a Field, block: &'a Block, index: usize) -> Option<&'a str> {
    match &field.unit {
        Unit::None => None,
        Unit::Fixed(unit) => Some(unit),
        Unit::From(column) => {
            std::str::from_utf8(block.columns[*column].bytes(index)).ok().filter(|unit| !unit.is_empty())
        }
    }
}
