//! The start of a workbook's stream, with what its sheets share.

use super::fonts::Fonts;
use super::records::{Record, Version, id, unsound};
use crate::source::archive::Foreign;
use crate::source::delivered::Delivered;
use crate::source::stream::StreamResult;
use crate::source::workbook::book::{Sheet, Workbook};
use crate::source::workbook::serial::DateSystem;
use encoding_rs::Encoding;
use std::collections::HashMap;

const BIFF5: u16 = 0x0500;
const BIFF8: u16 = 0x0600;
/// The other kinds of sheet are charts and macros.
const WORKSHEET: u8 = 0;
const OTHER_SHEETS: [u8; 3] = [1, 2, 6];
const HIDDEN_BITS: u8 = 0b11;

pub(super) struct Globals {
    pub workbook: Workbook,
    pub version: Version,
    pub fonts: Fonts,
    /// Where in the stream each of the workbook's sheets starts.
    pub sheet_starts: Vec<usize>,
    /// Whether a spreadsheet has noted that it computed the formulas, which no library does.
    pub was_calculated: bool,
}

impl Globals {
    pub fn read(stream: &[u8], file: &Delivered) -> StreamResult<Self> {
        let mut record = Record::first(stream)?;
        let version = match (record.id, record.u16()?) {
            (id::BOF, BIFF5) => Version::Biff5(encoding_rs::WINDOWS_1252),
            (id::BOF, BIFF8) => Version::Biff8,
            _ => return Err(unsound()),
        };
        let mut globals = Self {
            workbook: Workbook::default(),
            version,
            fonts: Fonts::default(),
            sheet_starts: Vec::new(),
            was_calculated: false,
        };

        let mut codes = HashMap::new();
        let mut format_ids = Vec::new();
        while record.id != id::EOF {
            record = record.next()?;
            match record.id {
                id::FILE_PASS => return Err(Foreign::LockedWorkbook.refusal(file).into()),
                id::CODE_PAGE if version != Version::Biff8 => {
                    let unknown = || Foreign::Spreadsheet("a workbook of Excel 95 in a rare code page").refusal(file);
                    globals.version = Version::Biff5(encoding_of(record.u16()?).ok_or_else(unknown)?);
                }
                id::DATE_1904 if record.body.starts_with(&[1]) => globals.workbook.dates = DateSystem::From1904,
                id::FORMAT => _ = codes.insert(record.u16()?.into(), globals.format_code(&mut record)?),
                id::FONT => globals.fonts.add(&mut record)?,
                id::XF => {
                    globals.workbook.looks.push(globals.fonts.look(record.u16()?));
                    format_ids.push(record.u16()?.into());
                }
                id::BOUND_SHEET => globals.add_sheet(&mut record)?,
                id::SST => globals.add_texts(&mut record)?,
                id::RECALC_ID => {
                    let _id_again = record.u32()?;
                    globals.was_calculated = record.u32()? != 0;
                }
                id::BOF => return Err(unsound()),
                _ => {}
            }
        }
        globals.workbook.set_formats(&format_ids, &codes);
        Ok(globals)
    }

    fn format_code(&self, record: &mut Record<'_>) -> StreamResult<String> {
        let length = if self.version == Version::Biff8 { record.u16()? } else { record.u8()?.into() };
        let mut code = String::new();
        record.push_characters(length.into(), self.version, &mut code)?;
        Ok(code)
    }

    fn add_sheet(&mut self, record: &mut Record<'_>) -> StreamResult {
        let start = record.u32()?;
        let [state, kind, length] = record.bytes()?;
        let mut name = String::new();
        record.push_characters(length.into(), self.version, &mut name)?;

        if kind == WORKSHEET {
            let position = self.sheet_starts.len();
            self.workbook.sheets.push(Sheet { name, position, is_hidden: state & HIDDEN_BITS != 0 });
            self.sheet_starts.push(start as usize);
        } else if !OTHER_SHEETS.contains(&kind) {
            return Err(unsound());
        }
        Ok(())
    }

    fn add_texts(&mut self, record: &mut Record<'_>) -> StreamResult {
        let _uses = record.u32()?;
        // Writers overstate the count. A cell whose text is not there is found when it is read.
        for _ in 0..record.u32()? {
            if !record.continue_if_read() && record.body.is_empty() {
                break;
            }
            self.workbook.add_text(|texts| Ok(self.fonts.runs(&record.push_text(self.version, texts)?)))?;
        }
        Ok(())
    }
}

fn encoding_of(code_page: u16) -> Option<&'static Encoding> {
    match code_page {
        367 | 32769 => Some(encoding_rs::WINDOWS_1252),
        866 => Some(encoding_rs::IBM866),
        932 => Some(encoding_rs::SHIFT_JIS),
        936 => Some(encoding_rs::GBK),
        949 => Some(encoding_rs::EUC_KR),
        950 => Some(encoding_rs::BIG5),
        10000 | 32768 => Some(encoding_rs::MACINTOSH),
        65001 => Some(encoding_rs::UTF_8),
        _ => Encoding::for_label(format!("windows-{code_page}").as_bytes()),
    }
}
