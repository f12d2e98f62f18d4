//! A quick reader of the XML that spreadsheets write for nearly every cell and shared text.
//!
//! It accepts a whole element, or leaves it to the XML parser.

use crate::source::workbook::address::Address;
use crate::source::workbook::cell::{SheetCell, ValueType};

const ENTITIES: [(&str, char); 5] = [("&amp;", '&'), ("&lt;", '<'), ("&gt;", '>'), ("&quot;", '"'), ("&apos;", '\'')];

/// The unread bytes. After a `None`, what is left of them means nothing.
pub(super) struct Plain<'a>(pub &'a [u8]);

impl<'a> Plain<'a> {
    /// Reads a `<c>` into `cell`. `unstated` is where it stands if it does not say.
    #[inline(always)]
    pub fn cell(&mut self, unstated: Address, cell: &mut SheetCell) -> Option<()> {
        self.0 = self.0.trim_ascii_start();
        self.pass(b"<c")?;
        cell.reset(unstated);
        loop {
            if self.pass(b" r=\"").is_some() {
                cell.at = Address::parse_start(&mut self.0)?;
            } else if self.pass(b" s=\"").is_some() {
                cell.style = self.number()? as usize;
            } else if self.pass(b" t=\"").is_some() {
                cell.value_type = value_type(self.take_while(u8::is_ascii_alphabetic))?;
            } else if self.pass(b">").is_some() {
                return self.contents(cell);
            } else {
                return self.pass(b"/>");
            }
            self.pass(b"\"")?;
        }
    }

    /// Passes the end of one row and the start of the next, and gives that one's position if it states it.
    pub fn next_row(&mut self) -> Option<Option<u32>> {
        self.0 = self.0.trim_ascii_start();
        self.pass(b"</row>")?;
        self.0 = self.0.trim_ascii_start();
        self.pass(b"<row")?;

        let mut row = None;
        if self.pass(b" r=\"").is_some() {
            row = Some(self.number()?.checked_sub(1)?);
            self.pass(b"\"")?;
        }
        while self.pass(b">").is_none() {
            self.attribute().filter(|(name, _)| *name != b"r")?;
        }
        Some(row)
    }

    /// Appends the text of an `<si>` that has one font.
    pub fn shared_text(&mut self, out: &mut String) -> Option<()> {
        self.0 = self.0.trim_ascii_start();
        self.pass(b"<si>")?;
        self.text_element(out)?;
        self.pass(b"</si>")
    }

    #[inline(always)]
    fn contents(&mut self, cell: &mut SheetCell) -> Option<()> {
        if self.pass(b"<f").is_some() {
            self.formula(&mut cell.value)?;
            cell.value.clear();
            cell.has_formula = true;
        }
        if self.pass(b"<v>").is_some() {
            cell.has_value = true;
            self.text(&mut cell.value)?;
            self.pass(b"</v>")?;
        } else if self.pass(b"<is>").is_some() {
            cell.has_value = true;
            cell.value_type = ValueType::InlineText;
            self.text_element(&mut cell.value)?;
            self.pass(b"</is>")?;
        }
        self.pass(b"</c>")
    }

    /// The rest of a formula that fills no other cells.
    fn formula(&mut self, out: &mut String) -> Option<()> {
        // The parser refuses an attribute that stands twice, so each may come once, in its usual place.
        for wanted in [" aca=", " t=", " ref=", " ca=", " si="] {
            if self.0.starts_with(wanted.as_bytes()) {
                self.attribute().filter(|it| !matches!(it, (b"t", b"array" | b"dataTable")))?;
            }
        }
        if self.pass(b"/>").is_some() {
            return Some(());
        }
        self.pass(b">")?;
        self.text(out)?;
        self.pass(b"</f>")
    }

    fn text_element(&mut self, out: &mut String) -> Option<()> {
        self.pass(b"<t>").or_else(|| self.pass(b"<t xml:space=\"preserve\">"))?;
        self.text(out)?;
        self.pass(b"</t>")
    }

    /// Appends the text up to the next tag, unless it has a carriage return or what may be an `_x000D_`.
    #[inline(always)]
    fn text(&mut self, out: &mut String) -> Option<()> {
        loop {
            out.push_str(str::from_utf8(self.take_while(|byte| !matches!(byte, b'<' | b'&' | b'_' | b'\r'))).ok()?);
            let (written, character) = match self.0 {
                [b'<', ..] => return Some(()),
                [b'_', next, ..] if *next != b'x' => ("_", '_'),
                _ => ENTITIES.into_iter().find(|(written, _)| self.0.starts_with(written.as_bytes()))?,
            };
            self.0 = &self.0[written.len()..];
            out.push(character);
        }
    }

    /// A space, a name, and a value with nothing to decode.
    fn attribute(&mut self) -> Option<(&'a [u8], &'a [u8])> {
        self.pass(b" ")?;
        let name = self.take_while(|&byte| byte.is_ascii_alphanumeric() || byte == b':');
        self.pass(b"=\"").filter(|()| !name.is_empty())?;
        let value = self.take_while(|&byte| byte.is_ascii_alphanumeric() || matches!(byte, b':' | b'.' | b' '));
        self.pass(b"\"").map(|()| (name, value))
    }

    #[inline(always)]
    fn number(&mut self) -> Option<u32> {
        let digits = Some(self.take_while(u8::is_ascii_digit)).filter(|digits| (1..=9).contains(&digits.len()))?;
        Some(digits.iter().fold(0, |number, digit| number * 10 + u32::from(digit - b'0')))
    }

    #[inline(always)]
    fn pass<const N: usize>(&mut self, bytes: &[u8; N]) -> Option<()> {
        self.0.split_first_chunk().filter(|(start, _)| *start == bytes).map(|(_, rest)| self.0 = rest)
    }

    #[inline(always)]
    fn take_while(&mut self, test: impl Fn(&u8) -> bool) -> &'a [u8] {
        let taken;
        (taken, self.0) = self.0.split_at(self.0.iter().take_while(|byte| test(byte)).count());
        taken
    }
}

#[inline]
pub(super) fn value_type(name: &[u8]) -> Option<ValueType> {
    Some(match name {
        b"n" => ValueType::Number,
        b"s" => ValueType::SharedText,
        b"inlineStr" | b"is" => ValueType::InlineText,
        b"str" => ValueType::FormulaText,
        b"d" => ValueType::IsoDate,
        b"b" => ValueType::Boolean,
        b"e" => ValueType::Error,
        _ => return None,
    })
}
