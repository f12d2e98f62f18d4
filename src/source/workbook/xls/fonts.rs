//! A workbook's fonts, as far as they change what a digit means.

use super::records::{FontChange, Record};
use crate::source::stream::StreamResult;
use crate::source::workbook::runs::{Look, Run};

const IS_STRUCK: u16 = 0x08;
/// No font has this number.
const SKIPPED_FONT: u16 = 4;

#[derive(Default)]
pub(super) struct Fonts(Vec<Look>);

impl Fonts {
    pub fn add(&mut self, record: &mut Record<'_>) -> StreamResult {
        let _height = record.u16()?;
        let flags = record.u16()?;
        let _colour_and_weight = record.u32()?;
        self.0.push(match record.u16()? {
            _ if flags & IS_STRUCK != 0 => Look::Struck,
            1 => Look::Raised,
            2 => Look::Lowered,
            _ => Look::Plain,
        });
        Ok(())
    }

    pub fn look(&self, font: u16) -> Look {
        self.0.get(usize::from(font - u16::from(font > SKIPPED_FONT))).copied().unwrap_or_default()
    }

    pub fn runs(&self, changes: &[FontChange]) -> Vec<Run> {
        changes.iter().map(|change| Run { start: change.at.into(), look: Some(self.look(change.font)) }).collect()
    }
}
