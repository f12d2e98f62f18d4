//! Thrift's compact protocol. `None` means that the bytes are cut short or unsound.

use super::integers::{varint, zigzag};

const TRUE: u8 = 1;
const FALSE: u8 = 2;
const BYTE: u8 = 3;
const I16: u8 = 4;
const I64: u8 = 6;
const DOUBLE: u8 = 7;
const BINARY: u8 = 8;
const LIST: u8 = 9;
const SET: u8 = 10;
const STRUCT: u8 = 12;

/// Parquet's own structs nest less than half as deep.
const MAX_DEPTH: u8 = 24;

/// The next value. Each must be read or skipped.
pub(super) struct Item<'r, 'a> {
    rest: &'r mut &'a [u8],
    kind: u8,
    depth: u8,
}

impl<'r, 'a> Item<'r, 'a> {
    /// The struct at the start of `rest`, which moves on as it is read.
    pub fn root(rest: &'r mut &'a [u8]) -> Self {
        Self { rest, kind: STRUCT, depth: 0 }
    }

    /// Any integer that fits a `T`. A boolean is 0 or 1.
    pub fn number<T: TryFrom<i64>>(self) -> Option<T> {
        let number = match self.kind {
            TRUE | FALSE => (self.kind == TRUE).into(),
            BYTE => self.rest.split_off_first()?.cast_signed().into(),
            I16..=I64 => zigzag(varint(self.rest)?),
            _ => return None,
        };
        number.try_into().ok()
    }

    pub fn flag(self) -> Option<bool> {
        self.number::<u8>().map(|number| number == 1)
    }

    pub fn bytes(self) -> Option<&'a [u8]> {
        let length = varint(self.rest).filter(|_| self.kind == BINARY)?;
        self.rest.split_off(..length.try_into().ok()?)
    }

    /// Hands on a struct's fields, with their ids.
    pub fn fields(self, each: &mut dyn FnMut(i16, Item<'_, 'a>) -> Option<()>) -> Option<()> {
        let depth = Some(self.depth + 1).filter(|&depth| depth < MAX_DEPTH && self.kind == STRUCT)?;
        let mut id = 0_i16;
        loop {
            let head = *self.rest.split_off_first()?;
            id = match head >> 4 {
                _ if head == 0 => return Some(()),
                0 => zigzag(varint(self.rest)?).try_into().ok()?,
                step => id.checked_add(step.into())?,
            };
            each(id, Item { rest: self.rest, kind: head & 0xf, depth })?;
        }
    }

    pub fn elements(self, each: &mut dyn FnMut(Item<'_, 'a>) -> Option<()>) -> Option<()> {
        let depth = Some(self.depth + 1).filter(|&depth| depth < MAX_DEPTH && matches!(self.kind, LIST | SET))?;
        let head = *self.rest.split_off_first()?;
        let count = if head >> 4 == 0xf { varint(self.rest)? } else { (head >> 4).into() };
        // Here a boolean takes a byte, so every element moves on.
        let kind = if matches!(head & 0xf, TRUE | FALSE) { BYTE } else { head & 0xf };
        (0..count).try_for_each(|_| each(Item { rest: self.rest, kind, depth }))
    }

    pub fn skip(self) -> Option<()> {
        match self.kind {
            DOUBLE => self.rest.split_off(..size_of::<f64>()).map(drop),
            BINARY => self.bytes().map(drop),
            LIST | SET => self.elements(&mut |item| item.skip()),
            STRUCT => self.fields(&mut |_, item| item.skip()),
            _ => self.number::<i64>().map(drop),
        }
    }
}
