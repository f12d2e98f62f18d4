//! The full reader of numbers as vendors write them. It never guesses and never rounds unasked.

use super::amount::{Amount, Round, fits, pow10};
use super::currency::{agrees, is_sign, is_unit};
use super::fault::Fault;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use std::cmp::Ordering;

/// A decimal mark.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub enum Mark {
    #[serde(rename = ".")]
    Point,
    #[serde(rename = ",")]
    Comma,
}

impl Mark {
    pub fn char(self) -> char {
        match self {
            Self::Point => '.',
            Self::Comma => ',',
        }
    }

    pub fn other(self) -> Self {
        match self {
            Self::Point => Self::Comma,
            Self::Comma => Self::Point,
        }
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Sign {
    Plus,
    Minus,
}

impl Sign {
    pub fn text(self) -> &'static str {
        match self {
            Self::Plus => "+",
            Self::Minus => "-",
        }
    }
}

/// What a number says about its delivery's decimal mark, where none is declared.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Evidence {
    None,
    Proves(Mark),
    /// `1.250`, read as a decimal although it could be 1250.
    Doubtful,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Number {
    pub mantissa: i128,
    pub evidence: Evidence,
    pub rounded: bool,
}

/// How a column's numbers are written and kept.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct NumberStyle {
    pub scale: u8,
    pub mark: Option<Mark>,
    pub round: Option<Round>,
}

const GROUPERS: [char; 6] = ['\'', '’', ' ', '\u{a0}', '\u{202f}', '\u{2009}'];

impl NumberStyle {
    /// Reads trimmed text. A sign or code beside the number must agree with `unit`.
    pub fn read(&self, text: &str, unit: Option<&str>) -> Result<Number, Fault> {
        read_around(text, unit, |core| self.read_core(core, false))
    }

    /// As [`NumberStyle::read`], for bare digits of which the last `places` are decimals.
    pub(super) fn read_implied(&self, text: &str, places: u8, unit: Option<&str>) -> Result<Number, Fault> {
        read_around(text, unit, |core| {
            if !core.bytes().all(|b| b.is_ascii_digit()) {
                let is_number = [Mark::Point, Mark::Comma].into_iter().any(|mark| split_at_mark(core, mark).is_some());
                return Err(if is_number { Fault::NotBareDigits { places } } else { Fault::NotANumber });
            }
            let (mantissa, rounded) = self.keep_places(core, "", -i64::from(places))?;
            Ok(Number { mantissa, evidence: Evidence::None, rounded })
        })
    }

    /// Reads a number that its format marks as one, in JSON or a workbook, so that its point is certain.
    pub fn read_native(&self, text: &str) -> Result<Number, Fault> {
        let unsigned = text.strip_prefix('-');
        let number = Self { mark: Some(Mark::Point), ..*self }.read_core(unsigned.unwrap_or(text), true)?;
        Ok(Number { mantissa: if unsigned.is_some() { -number.mantissa } else { number.mantissa }, ..number })
    }

    /// A text that this style reads back as `amount`, with no doubt about its mark.
    pub fn spell(&self, amount: Amount) -> String {
        let amount = if amount.scale > self.scale { amount.trimmed() } else { amount };
        let mut text = amount.to_string();
        match self.mark {
            Some(Mark::Comma) => text = text.replace('.', ","),
            None if amount.scale == 3 => text.push('0'),
            _ => {}
        }
        text
    }

    fn read_core(&self, core: &str, native: bool) -> Result<Number, Fault> {
        let (digits, exponent) = core.split_once(['e', 'E']).map_or((core, None), |(d, e)| (d, Some(e)));
        let (mark, evidence) = match self.mark {
            Some(mark) => (mark, Evidence::None),
            None => self.find_mark(digits, exponent.is_some())?,
        };
        let (whole, fraction) = split_at_mark(digits, mark).ok_or_else(|| self.misread(digits))?;
        if self.mark.is_none() && self.scale > 2 && has_lone_apostrophe(digits) {
            return Err(Fault::ThirtySeconds);
        }

        let exponent = match exponent {
            Some(text) => read_exponent(text, core.contains("E+"), fraction.len(), native)?,
            None => 0,
        };
        let (mantissa, rounded) = self.keep_places(whole, fraction, exponent)?;
        Ok(Number { mantissa, evidence, rounded })
    }

    fn misread(&self, digits: &str) -> Fault {
        let reads_with = |mark| split_at_mark(digits, mark).is_some();
        match self.mark {
            Some(Mark::Point) if reads_with(Mark::Comma) => Fault::DecimalComma,
            Some(Mark::Comma) if reads_with(Mark::Point) => Fault::DecimalPoint,
            _ => Fault::NotANumber,
        }
    }

    fn find_mark(&self, digits: &str, has_exponent: bool) -> Result<(Mark, Evidence), Fault> {
        let Some(at) = digits.rfind(['.', ',']) else { return Ok((Mark::Point, Evidence::None)) };
        let last = if digits.as_bytes()[at] == b'.' { Mark::Point } else { Mark::Comma };
        let before = &digits[..at];
        let after = &digits[at + 1..];
        if before.contains(last.char()) {
            return Ok((last.other(), Evidence::Proves(last.other())));
        }

        let could_group = after.len() == 3 && (1..=3).contains(&before.len()) && !before.starts_with('0');
        if !could_group || has_exponent || !before.bytes().chain(after.bytes()).all(|b| b.is_ascii_digit()) {
            Ok((last, Evidence::Proves(last)))
        } else if last == Mark::Point && self.scale >= 3 {
            Ok((last, Evidence::Doubtful))
        } else {
            Err(Fault::TwoNumbers { before: before.into(), after: after.into() })
        }
    }

    /// The digits as a mantissa at this style's scale, and whether any had to be rounded away.
    fn keep_places(&self, whole: &str, fraction: &str, exponent: i64) -> Result<(i128, bool), Fault> {
        let digits = || whole.bytes().chain(fraction.bytes()).filter(u8::is_ascii_digit).map(|b| b - b'0');
        let padding = i64::from(self.scale) + exponent - fraction.len() as i64;
        let kept = digits().count() as i64 + padding.min(0);
        let mut rest = digits();
        let mut mantissa = (rest.by_ref().take(kept.max(0) as usize))
            .try_fold(0, |n: i128, digit| Some(n * 10 + i128::from(digit)).filter(|&n| fits(n)))
            .ok_or(Fault::TooManyDigits)?;
        let first_dropped = if kept < 0 { 0 } else { rest.next().unwrap_or(0) };
        let more_dropped = rest.any(|digit| digit != 0);
        let rounded = first_dropped != 0 || more_dropped;
        if rounded {
            let round = self.round.ok_or(Fault::TooManyPlaces { scale: self.scale })?;
            let dropped = first_dropped.cmp(&5).then(if more_dropped { Ordering::Greater } else { Ordering::Equal });
            mantissa += i128::from(round.goes_up(dropped, mantissa & 1 == 1));
        }

        if padding > 0 && mantissa != 0 {
            let factor = u8::try_from(padding).ok().and_then(pow10);
            mantissa = factor.and_then(|factor| mantissa.checked_mul(factor)).ok_or(Fault::TooManyDigits)?;
        }
        if fits(mantissa) { Ok((mantissa, rounded)) } else { Err(Fault::TooManyDigits) }
    }
}

/// Reads the sign and the unit around a number, and has `read_core` read its digits.
fn read_around(
    text: &str,
    unit: Option<&str>,
    read_core: impl FnOnce(&str) -> Result<Number, Fault>,
) -> Result<Number, Fault> {
    let (before, core, after) = split_core(text).ok_or(Fault::NotANumber)?;
    let (negative, labels) = read_affixes(before, after).ok_or(Fault::NotANumber)?;
    let stray = labels.into_iter().flatten().find(|label| !unit.is_some_and(|unit| agrees(label, unit)));
    if stray.is_some_and(|label| if unit.is_some() { !is_sign(label) } else { !is_unit(label) }) {
        return Err(Fault::NotANumber);
    }

    let number = read_core(core)?;
    if let Some(label) = stray {
        return Err(Fault::WrongUnit { found: label.into(), wanted: unit.map(String::from) });
    }
    if core.ends_with('.') && after.starts_with(is_minus) && number.mantissa != 0 {
        return Err(Fault::DashForCents);
    }
    Ok(Number { mantissa: if negative { -number.mantissa } else { number.mantissa }, ..number })
}

/// Whether `c` is a minus, or a dash that stands for one.
pub fn is_minus(c: char) -> bool {
    matches!(c, '-' | '\u{2212}' | '\u{2013}')
}

/// Whether `c` parts the words beside a number.
pub(super) fn is_syntax(c: char) -> bool {
    is_minus(c) || matches!(c, '+' | '(' | ')') || c.is_whitespace()
}

/// The sign or the brackets that a number has, if any.
pub(super) fn written_sign(text: &str) -> Option<Sign> {
    let (before, _, after) = around_digits(text)?;
    before.chars().chain(after.chars()).find_map(|c| match c {
        '+' => Some(Sign::Plus),
        _ => (c == '(' || is_minus(c)).then_some(Sign::Minus),
    })
}

/// Splits text around the run from its first digit to its last.
pub(super) fn around_digits(text: &str) -> Option<(&str, &str, &str)> {
    let start = text.find(|c: char| c.is_ascii_digit())?;
    let end = text.rfind(|c: char| c.is_ascii_digit())? + 1;
    Some((&text[..start], &text[start..end], &text[end..]))
}

/// Bond futures are quoted so: `110'165` is 110 and 16.5 32nds.
fn has_lone_apostrophe(digits: &str) -> bool {
    let mut marks = digits.chars().filter(|c| !c.is_ascii_digit());
    matches!((marks.next(), marks.next()), (Some('\'' | '’'), None))
}

/// As [`around_digits`], with a bare mark at either end of the run.
fn split_core(text: &str) -> Option<(&str, &str, &str)> {
    let (before, _, after) = around_digits(text)?;
    // The point of "Fr.5" and of "S/.5" belongs to the sign.
    let ends_sign = |c: char| c.is_alphabetic() || c == '/';
    let has_bare_mark = before.strip_suffix(['.', ',']).is_some_and(|before| !before.ends_with(ends_sign));
    let start = before.len() - usize::from(has_bare_mark);
    let end = text.len() - after.len() + usize::from(after.starts_with('.'));
    Some((&text[..start], &text[start..end], &text[end..]))
}

/// The sign, and the label on either side, of a number.
fn read_affixes<'a>(before: &'a str, after: &'a str) -> Option<(bool, [Option<&'a str>; 2])> {
    let mut signs = 0;
    let mut negative = false;
    let mut brackets = [0, 0];
    let mut labels = [None, None];

    for (side, (affix, bracket)) in [(before, '('), (after, ')')].into_iter().enumerate() {
        if !affix.contains(is_syntax) {
            labels[side] = Some(affix).filter(|word| !word.is_empty());
            continue;
        }
        for c in affix.chars() {
            match c {
                '(' | ')' if c != bracket => return None,
                '(' | ')' => brackets[side] += 1,
                '+' => signs += 1,
                _ if is_minus(c) => {
                    signs += 1;
                    negative = true;
                }
                _ => {}
            }
        }
        let mut words = affix.split(is_syntax).filter(|word| !word.is_empty());
        labels[side] = words.next();
        if words.next().is_some() {
            return None;
        }
    }
    (brackets[0] == brackets[1] && signs + brackets[0] <= 1).then_some((negative || brackets[0] == 1, labels))
}

fn split_at_mark(digits: &str, mark: Mark) -> Option<(&str, &str)> {
    let (whole, fraction) = digits.split_once(mark.char()).unwrap_or((digits, ""));
    let is_number = fraction.bytes().all(|b| b.is_ascii_digit()) && is_well_grouped(whole, mark.other().char());
    is_number.then_some((whole, fraction))
}

/// Bare digits, groups of three, or the Indian `12,34,567`.
fn is_well_grouped(whole: &str, other_mark: char) -> bool {
    let Some(grouper) = whole.chars().find(|c| !c.is_ascii_digit()) else { return true };
    if (grouper != other_mark && !GROUPERS.contains(&grouper)) || whole.starts_with('0') {
        return false;
    }
    let groups_by = |size: usize| {
        let mut groups = whole.split(grouper);
        let first = groups.next().map_or(0, str::len);
        let last = groups.next_back().map_or(0, str::len);
        (1..=size).contains(&first) && last == 3 && groups.all(|group| group.len() == size)
    };
    whole.chars().all(|c| c == grouper || c.is_ascii_digit()) && (groups_by(3) || (grouper == ',' && groups_by(2)))
}

fn read_exponent(text: &str, upper_case_plus: bool, places: usize, native: bool) -> Result<i64, Fault> {
    let digits = text.strip_prefix(['+', '-']).unwrap_or(text);
    if digits.is_empty() || !digits.bytes().all(|b| b.is_ascii_digit()) {
        return Err(Fault::NotANumber);
    }
    let magnitude = i64::from(digits.parse::<u32>().unwrap_or(u32::MAX));
    let exponent = if text.starts_with('-') { -magnitude } else { magnitude };
    // A spreadsheet shortens 123456789012 to 1.23457E+11, and saves what it shows.
    let as_a_sheet_shows = exponent >= 11 || (upper_case_plus && digits.len() == 2);
    if !native && as_a_sheet_shows && exponent > places as i64 {
        return Err(Fault::Shortened);
    }
    Ok(exponent)
}
