//! The fast reader of ordinary numbers. It accepts a cell or leaves it to the full reader; it never refuses one.

use super::{Evidence, Mark, Number, NumberStyle, fits, pow10};

impl NumberStyle {
    /// Reads `-1234.5`, and `1,234.5` where the mark is declared, exactly as [`NumberStyle::read`] would.
    #[inline]
    pub fn read_plain(&self, text: &[u8]) -> Option<Number> {
        let (negative, digits) = match text {
            [b'-', rest @ ..] => (true, rest),
            _ => (false, text),
        };
        if digits.len() > 19 {
            return None;
        }
        let (mark, grouper) = if self.mark == Some(Mark::Comma) { (b',', b'.') } else { (b'.', b',') };
        let mut value = 0;
        let mut at = take_digits(digits, 0, &mut value);
        let leading = at;
        if leading == 0 {
            return None;
        }
        let could_group = leading <= 3 && digits[0] != b'0';
        while digits.get(at) == Some(&grouper) {
            let end = take_digits(digits, at + 1, &mut value);
            if end != at + 4 || !could_group || self.mark.is_none() {
                return None;
            }
            at = end;
        }
        let (mut places, mut evidence) = (0, Evidence::None);
        if at < digits.len() {
            if digits[at] != mark || take_digits(digits, at + 1, &mut value) != digits.len() || at + 1 == digits.len() {
                return None;
            }
            places = (digits.len() - at - 1) as u8;
            if self.mark.is_none() {
                evidence = if could_group && places == 3 { Evidence::Doubtful } else { Evidence::Proves(Mark::Point) };
            }
        }
        let factor = u64::try_from(pow10(self.scale.checked_sub(places)?)?).ok()?;
        let magnitude = i128::try_from(u128::from(value) * u128::from(factor)).ok().filter(|&n| fits(n))?;
        Some(Number { mantissa: if negative { -magnitude } else { magnitude }, evidence, rounded: false })
    }
}

/// Appends the digits from `at` to `value`, and returns where they end. Nineteen digits cannot overflow.
#[inline]
fn take_digits(text: &[u8], mut at: usize, value: &mut u64) -> usize {
    while let Some(digit) = text.get(at).map(|b| b.wrapping_sub(b'0')).filter(|&d| d < 10) {
        *value = *value * 10 + u64::from(digit);
        at += 1;
    }
    at
}
