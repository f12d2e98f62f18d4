//! The fast reader of ordinary numbers. It accepts a cell or leaves it to the full reader; it never refuses one.
//!
//! The whole part and the fraction each fill a vector from its end, so that no step depends on how many digits they have.

use super::amount::{fits, pow10};
use super::number::{Evidence, Mark, Number, NumberStyle};
use wide::bytemuck::cast;
use wide::{i16x8, u8x16, u16x8};

const LANES: usize = 16;
/// Room for the longest number, and for a vector that ends before its mark.
const WINDOW: usize = 3 * LANES;
/// With these, a whole part still fits 64 bits.
const MAX_DIGITS_BEFORE_LANES: usize = 3;
/// The lanes in which a whole part can have the marks between its groups: `,ddd,ddd,ddd,ddd`.
const GROUPER_LANES: u32 = 0x1111;

impl NumberStyle {
    /// Reads `-1234.5`, and `1,234.5` where the mark is declared, exactly as [`NumberStyle::read`] would.
    pub fn read_plain(&self, text: &[u8]) -> Option<Number> {
        self.read_plain_end(text, text.len())
    }

    /// As [`NumberStyle::read_plain`], for the last `length` bytes of `text`.
    #[inline(always)]
    pub fn read_plain_end(&self, text: &[u8], length: usize) -> Option<Number> {
        let padded;
        let window: &[u8; WINDOW] = match text.last_chunk() {
            Some(window) => window,
            None => {
                padded = pad(text);
                &padded
            }
        };
        let is_negative = *window.get(WINDOW.wrapping_sub(length))? == b'-';
        let length = length - usize::from(is_negative);
        let first = *window.get(WINDOW - length)?;
        let [mark, grouper] = if self.mark == Some(Mark::Comma) { *b",." } else { *b".," };

        let marks = Digits::ending(window, 0, length).lanes_with(mark);
        let places = (marks as u16).leading_zeros() as usize % LANES;
        let after_whole = places + usize::from(marks != 0);
        let whole_length = length - after_whole;
        let whole = Digits::ending(window, after_whole, whole_length);
        let fraction = Digits::ending(window, 0, places);

        let groupers = whole.lanes_with(grouper);
        let is_grouped = groupers != 0;
        let may_be_grouped = self.mark.is_some() & (first != b'0') & (whole_length < LANES);
        let is_number = first.is_ascii_digit()
            & (after_whole != 1)
            & (fraction.other_lanes() == 0)
            & (whole.other_lanes() == groupers)
            & (!is_grouped | (may_be_grouped & (groupers == GROUPER_LANES & whole.own.to_bitmask())));
        if !is_number {
            return None;
        }

        let [mut whole, fraction] = values(whole, fraction, is_grouped);
        if whole_length > LANES {
            whole += leading_value(&window[WINDOW - length..][..whole_length - LANES])?;
        }
        let scaled = |value: u64, zeros: u8| Some(u128::from(value) * u128::from(u64::try_from(pow10(zeros)?).ok()?));
        let magnitude = scaled(whole, self.scale)? + scaled(fraction, self.scale.checked_sub(places as u8)?)?;
        let magnitude = i128::try_from(magnitude).ok().filter(|&it| fits(it))?;

        let evidence = match self.mark {
            None if places == 3 && whole_length <= 3 && first != b'0' => Evidence::Doubtful,
            None if places > 0 => Evidence::Proves(Mark::Point),
            _ => Evidence::None,
        };
        let mantissa = std::hint::select_unpredictable(is_negative, -magnitude, magnitude);
        Some(Number { mantissa, evidence, rounded: false })
    }
}

#[cold]
fn pad(text: &[u8]) -> [u8; WINDOW] {
    let mut padded = [0; WINDOW];
    padded[WINDOW - text.len()..].copy_from_slice(text);
    padded
}

/// What the digits that stand before a full vector are worth.
fn leading_value(digits: &[u8]) -> Option<u64> {
    let are_digits = digits.len() <= MAX_DIGITS_BEFORE_LANES && digits.iter().all(u8::is_ascii_digit);
    let value = || digits.iter().fold(0, |value, digit| value * 10 + u64::from(digit - b'0'));
    are_digits.then(|| value() * 10u64.pow(LANES as u32))
}

/// Bytes that should be digits, in the last lanes of a vector.
#[derive(Clone, Copy)]
struct Digits {
    bytes: u8x16,
    /// All ones in those lanes.
    own: u8x16,
}

impl Digits {
    /// The `length` bytes before the last `skipped` ones, as far as they fit.
    #[inline(always)]
    fn ending(window: &[u8; WINDOW], skipped: usize, length: usize) -> Self {
        const OWN: [[u8; LANES]; 2] = [[0; LANES], [u8::MAX; LANES]];
        let load = |bytes: &[u8]| u8x16::from_array(bytes.first_chunk().copied().unwrap_or_default());
        Self { bytes: load(&window[WINDOW - LANES - skipped..]), own: load(&OWN.as_flattened()[length.min(LANES)..]) }
    }

    /// A bit for each lane that has this byte.
    #[inline(always)]
    fn lanes_with(self, byte: u8) -> u32 {
        (self.bytes.simd_eq(u8x16::splat(byte)) & self.own).to_bitmask()
    }

    #[inline(always)]
    fn less_zero(self) -> u8x16 {
        (self.bytes - u8x16::splat(b'0')) & self.own
    }

    #[inline(always)]
    fn are_digits(self) -> u8x16 {
        self.less_zero().min(u8x16::splat(9)).simd_eq(self.less_zero())
    }

    /// A bit for each lane that has no digit.
    #[inline(always)]
    fn other_lanes(self) -> u32 {
        self.are_digits().to_bitmask() ^ 0xffff
    }

    /// The value of every four lanes, in which any other byte counts as zero.
    #[inline(always)]
    fn fours(self) -> wide::i32x4 {
        let digits: u16x8 = cast(self.less_zero() & self.are_digits());
        let pairs: i16x8 = cast((digits * u16x8::splat((10 << 8) + 1)) >> 8);
        pairs.dot(i16x8::from_array([100, 1, 100, 1, 100, 1, 100, 1]))
    }
}

/// Four lanes of a grouped number hold only three digits.
#[inline(always)]
fn values(whole: Digits, fraction: Digits, is_grouped: bool) -> [u64; 2] {
    const WEIGHTS: [[i16; 8]; 2] =
        [[10_000, 1, 10_000, 1, 10_000, 1, 10_000, 1], [1_000, 1, 1_000, 1, 10_000, 1, 10_000, 1]];
    const EIGHT_LANES: [u64; 2] = [100_000_000, 1_000_000];

    let fours = i16x8::from_i32x8_saturate(cast([whole.fours(), fraction.fours()]));
    let eights: [u32; 4] = cast(fours.dot(i16x8::from_array(WEIGHTS[usize::from(is_grouped)])));
    let [whole_high, whole_low, fraction_high, fraction_low] = eights.map(u64::from);
    [whole_high * EIGHT_LANES[usize::from(is_grouped)] + whole_low, fraction_high * EIGHT_LANES[0] + fraction_low]
}
