//! A row's shared columns as bytes, which are equal where the values are.

use super::columns::SharedColumns;
use crate::revision::reader::DecodedBlock;
use crate::support::{Values, push_bytes, push_number};
use crate::validate::write_portable_key;

/// The row's number, and where its key, its values and the whole record end.
const HEAD_BYTES: usize = size_of::<u64>() + 3 * size_of::<u32>();

/// A head, the values by slot, and then the slot and text of each cell that is shown otherwise than its value says.
#[derive(Clone, Copy)]
pub struct Record<'a>(pub &'a [u8]);

impl<'a> Record<'a> {
    /// Appends the record of a block's row.
    pub fn write(columns: &SharedColumns<'_>, side: usize, decoded: &DecodedBlock, index: usize, out: &mut Vec<u8>) {
        let block = &decoded.block;
        let start = out.len();
        out.extend_from_slice(&[0; HEAD_BYTES]);

        let mut key_end = out.len();
        let mut has_other_kinds = false;
        for (slot, column) in columns.slots.iter().enumerate() {
            let at = column.places[side];
            if column.kinds[0] == column.kinds[1] {
                block.columns[at].write_canonical(index, out);
            } else {
                let mut portable = String::new();
                write_portable_key(&columns.readers[side].contract, &[at], block, index, &mut portable);
                push_bytes(portable.as_bytes(), out);
                has_other_kinds = true;
            }
            if slot < columns.key_slots {
                key_end = out.len();
            }
        }
        let values_end = out.len();

        let note = block.note(index).filter(|note| !note.findings.is_empty());
        if has_other_kinds || note.is_some() {
            for (slot, column) in columns.slots.iter().enumerate() {
                let at = column.places[side];
                let unread = note.filter(|_| block.columns[at].is_null(index)).and_then(|note| note.finding_on(at));
                let shown = match unread {
                    Some(finding) => finding.value.clone(),
                    None if column.kinds[0] == column.kinds[1] => continue,
                    None => block.columns[at].text(index, column.kinds[side]).unwrap_or_default(),
                };
                push_number(slot as i128, out);
                push_bytes(shown.as_bytes(), out);
            }
        }

        let ends = [key_end, values_end, out.len()].map(|end| ((end - start) as u32).to_le_bytes());
        let (row, rest) = out[start..start + HEAD_BYTES].split_at_mut(size_of::<u64>());
        row.copy_from_slice(&decoded.row(index).to_le_bytes());
        rest.copy_from_slice(ends.as_flattened());
    }

    /// The records that stand end to end in `bytes`.
    pub fn all(mut bytes: &'a [u8]) -> Vec<Self> {
        let next = || (!bytes.is_empty()).then(|| bytes.split_off(..Record(bytes).end(2)).map(Self))?;
        std::iter::from_fn(next).collect()
    }

    #[inline]
    fn end(self, which: usize) -> usize {
        let bytes = self.0.get(size_of::<u64>() + which * size_of::<u32>()..).and_then(<[u8]>::first_chunk);
        bytes.map_or(HEAD_BYTES, |bytes| u32::from_le_bytes(*bytes) as usize)
    }

    #[inline]
    pub fn row(self) -> u64 {
        self.0.first_chunk().map_or(0, |bytes| u64::from_le_bytes(*bytes))
    }

    #[inline]
    pub fn key(self) -> &'a [u8] {
        &self.0[HEAD_BYTES..self.end(0)]
    }

    #[inline]
    pub fn values(self) -> &'a [u8] {
        &self.0[HEAD_BYTES..self.end(1)]
    }

    /// The slots and texts of the cells that could not be read, or whose type differs between the sides.
    pub fn shown(self) -> impl Iterator<Item = (usize, &'a [u8])> {
        let mut rest = Values(&self.0[self.end(1)..]);
        std::iter::from_fn(move || (!rest.0.is_empty()).then(|| (rest.number() as usize, rest.bytes())))
    }
}
