//! Numbers whose sign is a mark, or whose decimal places are implied.

use super::amount::Amount;
use super::fault::Fault;
use super::number::{Number, NumberStyle, Sign};
use super::sign::{SignMarks, sign_mark};

/// What a column's numbers have, or lack, beyond their [`NumberStyle`]. The default is nothing.
#[derive(Debug, Clone, Default)]
pub struct Notation {
    pub marks: Option<SignMarks>,
    /// How many of the last digits are decimal places.
    pub implied: Option<u8>,
}

impl Notation {
    #[inline(always)]
    pub fn is_plain(&self) -> bool {
        self.marks.is_none() && self.implied.is_none()
    }

    /// Reads trimmed text, as [`NumberStyle::read`] does.
    #[inline]
    pub fn read(&self, style: NumberStyle, text: &str, unit: Option<&str>) -> Result<Number, Fault> {
        if self.is_plain() {
            return style.read(text, unit);
        }
        self.read_signed(text, |number| {
            let read = match self.implied {
                Some(places) => style.read_implied(number, places, unit),
                None => style.read(number, unit),
            };
            read.map_err(|fault| self.name_stray_mark(number).filter(|_| fault == Fault::NotANumber).unwrap_or(fault))
        })
    }

    /// Gives `read` the text without its mark, and the result its sign.
    pub fn read_signed<E: From<Fault>>(
        &self,
        text: &str,
        read: impl FnOnce(&str) -> Result<Number, E>,
    ) -> Result<Number, E> {
        let Some(marks) = &self.marks else { return read(text) };
        let cell = marks.split(text)?;
        let number = read(&cell.number)?;
        Ok(Number { mantissa: marks.apply(&cell, number.mantissa)?, ..number })
    }

    /// The fault of a number that still has a word beside it, in a column with marks.
    pub fn name_stray_mark(&self, number: &str) -> Option<Fault> {
        let marks = self.marks.as_ref()?;
        let found = sign_mark(number).filter(|word| marks.meaning(word).is_none())?;
        Some(Fault::OtherSignMark { found: found.into() })
    }

    /// Reads a figure that a pattern took from a line, where the mark may be in the next field.
    pub fn read_figure(&self, style: NumberStyle, text: &str, unit: Option<&str>) -> Result<Number, Fault> {
        let joined = self.marks.as_ref().and_then(|marks| marks.join_fields(text));
        match self.read(style, joined.as_deref().unwrap_or(text), unit) {
            // A title or trailer need not have the column of marks.
            Err(Fault::NoSignMark) if self.marks.as_ref().is_some_and(|marks| marks.are_apart) => {
                self.read(style, &format!("+{text}"), unit)
            }
            result => result,
        }
    }

    /// A text that reads back as `amount`. One with more places than are implied has none, and gets one that is held.
    pub fn spell(&self, style: NumberStyle, amount: Amount) -> String {
        let trimmed = amount.trimmed();
        let signed = match self.implied.and_then(|places| places.checked_sub(trimmed.scale)) {
            Some(_) if amount.is_zero() => "0".into(),
            Some(zeros) => format!("{}{}", trimmed.mantissa, "0".repeat(zeros.into())),
            None => style.spell(amount),
        };
        match (&self.marks, signed.strip_prefix('-')) {
            (Some(marks), Some(digits)) => marks.spell(digits, Sign::Minus),
            (Some(marks), None) if !amount.is_zero() => marks.spell(&signed, Sign::Plus),
            _ => signed,
        }
    }
}
