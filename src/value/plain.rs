//! The fast reader of ordinary numbers. It accepts a cell or leaves it to the full reader; it never refuses one.
//!
//! The last sixteen bytes are held in one integer, a digit a byte, so that no step depends on how many there are.

use super::amount::{fits, pow10};
use super::number::{Evidence, Mark, Number, NumberStyle};
use super::short::first_word;
use wide::u8x16;

const ZEROS: u64 = u64::from_le_bytes([b'0'; 8]);

impl NumberStyle {
    /// Reads `-1234.5`, and `1,234.5` where the mark is declared, exactly as [`NumberStyle::read`] would.
    #[inline(always)]
    pub fn read_plain(&self, text: &[u8]) -> Option<Number> {
        let negative = *text.first()? == b'-';
        let text = &text[usize::from(negative)..];
        let (head, tail) = text.split_at(text.len().saturating_sub(16));
        if !text.first()?.is_ascii_digit() || head.len() > 3 || !head.iter().all(u8::is_ascii_digit) {
            return None;
        }

        let (mark, grouper) = if self.mark == Some(Mark::Comma) { (b',', b'.') } else { (b'.', b',') };
        let mut digits = Digits::of(tail);
        let mut places = 0;
        let mut whole = text.len();
        if let Some(after) = digits.last_other().filter(|&after| text[text.len() - 1 - after] == mark && after > 0) {
            places = after;
            whole = whole - after - 1;
            digits.remove(after);
        }

        let is_grouped = digits.others != 0;
        let mut expected = places + 3;
        while let Some(after) = digits.last_other() {
            whole = whole.checked_sub(4).filter(|&before| after == expected && text[before] == grouper)?;
            digits.remove(after);
            expected += 3;
        }

        let could_group = (whole <= 3) & (text[0] != b'0');
        let evidence = match self.mark {
            None if is_grouped => return None,
            Some(_) if is_grouped & !could_group => return None,
            None if could_group & (places == 3) => Evidence::Doubtful,
            None if places > 0 => Evidence::Proves(Mark::Point),
            _ => Evidence::None,
        };

        let mut value = digits.value();
        if !head.is_empty() {
            let leading = head.iter().fold(0, |value, digit| value * 10 + u64::from(digit - b'0'));
            value += leading * pow10(16 - digits.removed)? as u64;
        }

        let factor = u64::try_from(pow10(self.scale.checked_sub(places as u8)?)?).ok()?;
        let magnitude = i128::try_from(u128::from(value) * u128::from(factor)).ok().filter(|&n| fits(n))?;
        Some(Number { mantissa: if negative { -magnitude } else { magnitude }, evidence, rounded: false })
    }
}

/// Up to sixteen bytes less `'0'`, the last in the highest place, with zeros before them.
struct Digits {
    bytes: u128,
    /// A bit for each byte that is no digit.
    others: u16,
    removed: u8,
}

impl Digits {
    #[inline(always)]
    fn of(text: &[u8]) -> Self {
        let first = first_word(text) ^ ZEROS;
        let (low, high) = match text.last_chunk() {
            Some(last) => {
                (first.checked_shl(8 * (16 - text.len() as u32)).unwrap_or(0), u64::from_le_bytes(*last) ^ ZEROS)
            }
            None => (0, first << (8 * (8 - text.len()))),
        };
        let bytes = u128::from(low) | u128::from(high) << 64;
        let lanes = u8x16::from_array(bytes.to_le_bytes());
        Self { bytes, others: !(lanes.min(u8x16::splat(9)).simd_eq(lanes).to_bitmask() as u16), removed: 0 }
    }

    /// How many digits follow the last byte that is none.
    #[inline(always)]
    fn last_other(&self) -> Option<usize> {
        (self.others != 0).then(|| self.others.leading_zeros() as usize)
    }

    /// Takes out that byte, moving up those before it.
    #[inline(always)]
    fn remove(&mut self, after: usize) {
        let kept = !(u128::MAX >> (8 * after));
        self.bytes = (self.bytes & kept) | (self.bytes << 8 & !kept);
        self.others = (self.others << 1) & (u16::MAX >> after);
        self.removed += 1;
    }

    #[inline(always)]
    fn value(&self) -> u64 {
        let eight = |digits: u64| {
            let pairs = (digits.wrapping_mul(1 + (10 << 8)) >> 8) & 0x00ff_00ff_00ff_00ff;
            let fours = (pairs.wrapping_mul(1 + (100 << 16)) >> 16) & 0x0000_ffff_0000_ffff;
            fours.wrapping_mul(1 + (10_000 << 32)) >> 32
        };
        eight(self.bytes as u64) * 100_000_000 + eight((self.bytes >> 64) as u64)
    }
}
