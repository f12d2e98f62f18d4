//! A sheet's number as the decimal digits that the file has.

use crate::value::pow10;
use std::cmp::Ordering;
use std::fmt;

/// How many digits a spreadsheet shows, and keeps of what is typed.
pub const SHEET_DIGITS: i32 = 15;
/// How far from the point a digit may stand. No column holds a number beyond that.
const MAX_EXPONENT: i32 = 60;

/// `digits` times ten to the `exponent`, with no zero at the end of `digits`.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct SheetNumber {
    is_negative: bool,
    digits: u128,
    exponent: i32,
}

impl SheetNumber {
    fn new(is_negative: bool, mut digits: u128, mut exponent: i32) -> Self {
        if digits == 0 {
            return Self::default();
        }
        while let (tens, 0) = divided(digits, 10) {
            digits = tens;
            exponent += 1;
        }
        Self { is_negative, digits, exponent }
    }

    /// Reads `-12.5` or `1.25E+1`.
    pub fn parse(text: &str) -> Option<Self> {
        let unsigned = text.strip_prefix(['-', '+']).unwrap_or(text).as_bytes();
        let count_digits = |text: &[u8]| text.iter().take_while(|byte| byte.is_ascii_digit()).count();
        let (whole, rest) = unsigned.split_at(count_digits(unsigned));
        let (fraction, rest) = rest.strip_prefix(b".").map_or((&[][..], rest), |it| it.split_at(count_digits(it)));
        let exponent = match rest {
            _ if whole.is_empty() && fraction.is_empty() => return None,
            [] => 0,
            [b'e' | b'E', exponent @ ..] => str::from_utf8(exponent).ok()?.parse::<i16>().ok()?,
            _ => return None,
        };

        let fraction = &fraction[..fraction.iter().rposition(|&digit| digit != b'0').map_or(0, |last| last + 1)];
        let digits = appended(appended(0, whole)?, fraction)?;
        let exponent = i32::from(exponent) - i32::from(i16::try_from(fraction.len()).ok()?);
        Some(Self::new(text.starts_with('-'), digits, exponent)).filter(|it| it.exponent.abs() <= MAX_EXPONENT)
    }

    /// The longest run of digits in `text`, which may have words around it, and its value.
    pub fn longest_in(text: &str) -> Option<(&str, Self)> {
        let runs = text.split(|c: char| !c.is_ascii_digit() && c != '.').map(|run| run.trim_matches('.'));
        let digits = runs.max_by_key(|run| run.len())?;
        Some((digits, Self::parse(digits)?))
    }

    pub(super) fn is_negative(self) -> bool {
        self.is_negative
    }

    fn significant_digits(self) -> i32 {
        self.digits.checked_ilog10().map_or(0, |log| log as i32 + 1)
    }

    pub fn whole_digits(self) -> i32 {
        self.significant_digits() + self.exponent
    }

    /// Whether it has a digit past those that a spreadsheet keeps, if only a zero before the point.
    pub(super) fn is_long(self) -> bool {
        self.significant_digits().max(self.whole_digits()) > SHEET_DIGITS
    }

    /// Rounded half away from zero.
    pub fn rounded(self, places: i32) -> Self {
        let Ok(dropped @ 1..) = u32::try_from(-places - self.exponent) else { return self };
        let kept = power(dropped - 1).map_or(0, |unit| divided(self.digits, unit).0);
        let (tens, last) = divided(kept, 10);
        Self::new(self.is_negative, tens + u128::from(last >= 5), -places)
    }

    /// Rounded to the digits that a spreadsheet shows.
    pub fn as_shown(self) -> Self {
        self.rounded(SHEET_DIGITS - self.whole_digits())
    }

    /// Excel saves a typed 1234.56 as 1234.5599999999999. If this is exactly how a shorter number is saved, it is
    /// that number. The float only answers that question, and gives no digit to the result.
    pub(super) fn as_typed(self) -> Self {
        let Ok(places @ 15..=16) = usize::try_from(self.significant_digits() - 1) else { return self };
        let short = self.as_shown();
        let saved = short.to_string().parse::<f64>().ok().and_then(|it| Self::parse(&format!("{it:.places$e}")));
        if saved == Some(self) && self.whole_digits() <= SHEET_DIGITS { short } else { self }
    }

    pub(super) fn as_percent(self) -> Self {
        Self::new(self.is_negative, self.digits, self.exponent + 2)
    }

    /// This many of `unit`, to the nearest whole number.
    pub(super) fn times(self, unit: u32) -> Option<i64> {
        if let Ok(zeros) = u32::try_from(self.exponent) {
            return self.signed(self.digits.checked_mul(unit.into())?.checked_mul(power(zeros)?)?);
        }
        let near = self.rounded(20);
        let product = Self::new(near.is_negative, near.digits.checked_mul(unit.into())?, near.exponent).rounded(0);
        self.signed(product.digits.checked_mul(power(product.exponent.try_into().ok()?)?)?)
    }

    fn signed(self, size: u128) -> Option<i64> {
        i64::try_from(size).ok().map(|size| if self.is_negative { -size } else { size })
    }

    pub(super) fn compare(self, other: Self) -> Ordering {
        let size = |it: Self| {
            let mut text = String::new();
            it.push_digits(1, 0, &mut text);
            (it.whole_digits().max(1), text)
        };
        match (self.is_negative, other.is_negative) {
            (false, false) => size(self).cmp(&size(other)),
            (true, true) => size(other).cmp(&size(self)),
            (mine, theirs) => theirs.cmp(&mine),
        }
    }

    /// Appends all its digits and no sign, with zeros added up to so many before and after the point.
    pub(super) fn push_digits(self, least_whole: usize, least_places: usize, out: &mut String) {
        let zeros = |count: usize, out: &mut String| out.extend(std::iter::repeat_n('0', count));
        let mut buffer = itoa::Buffer::new();
        let digits = buffer.format(self.digits);
        let places = usize::try_from(-self.exponent).unwrap_or(0);
        let trailing = usize::try_from(self.exponent).unwrap_or(0);
        let (whole, fraction) = digits.split_at(digits.len().saturating_sub(places));

        zeros(least_whole.max(1).saturating_sub(whole.len() + trailing), out);
        out.push_str(whole);
        zeros(trailing, out);
        if places.max(least_places) > 0 {
            out.push('.');
            zeros(places - fraction.len(), out);
            out.push_str(fraction);
            zeros(least_places.saturating_sub(places), out);
        }
    }
}

#[inline]
fn power(of_ten: u32) -> Option<u128> {
    pow10(of_ten.try_into().ok()?).map(i128::unsigned_abs)
}

/// The quotient and the rest. Nearly all digits fit 64 bits, which divide far sooner.
#[inline(always)]
fn divided(digits: u128, by: u128) -> (u128, u128) {
    match (u64::try_from(digits), u64::try_from(by)) {
        (Ok(digits), Ok(by)) => ((digits / by).into(), (digits % by).into()),
        _ => (digits / by, digits % by),
    }
}

/// `number` with more digits after it. They are added up in 64 bits, which is far quicker.
fn appended(number: u128, digits: &[u8]) -> Option<u128> {
    digits.chunks(u64::MAX.ilog10() as usize).try_fold(number, |number, chunk| {
        let value = chunk.iter().fold(0, |value, digit| value * 10 + u64::from(digit - b'0'));
        number.checked_mul(power(chunk.len() as u32)?)?.checked_add(value.into())
    })
}

impl fmt::Display for SheetNumber {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut text = String::from(if self.is_negative { "-" } else { "" });
        self.push_digits(1, 0, &mut text);
        f.write_str(&text)
    }
}
