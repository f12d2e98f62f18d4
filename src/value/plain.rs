//! The fast reader of ordinary numbers. It accepts a cell or leaves it to the full reader; it never refuses one.
//!
//! The last sixteen bytes fill a vector. The place of the mark picks a [`Shape`], which says what each lane must hold and
//! what it is worth, so that no step depends on how many digits there are.

use super::amount::fits;
use super::number::{Evidence, Mark, Number, NumberStyle};
use wide::bytemuck::cast;
use wide::{i16x8, u8x16, u16x8};

const LANES: usize = 16;
/// With three digits before the vector, a number still fits 64 bits.
const MAX_LENGTH: usize = LANES + 3;
/// A sign, and the longest number.
const WINDOW: usize = 1 + MAX_LENGTH;

/// By whether a number is grouped, and by the lane of its mark; the last is for none.
type Shapes = [[Shape; LANES + 1]; 2];
static WITH_POINT: Shapes = Shape::all(b'.', b',');
static WITH_COMMA: Shapes = Shape::all(b',', b'.');

/// By scale less places, plus [`LANES`]: what a number's digits are multiplied by, or 0 if there is no such factor.
static FACTORS: [u64; u8::MAX as usize + 1 + LANES] = {
    let mut factors = [0; _];
    let mut zeros = 0;
    while let Some(factor) = 10u64.checked_pow(zeros) {
        factors[LANES + zeros as usize] = factor;
        zeros += 1;
    }
    factors
};

impl NumberStyle {
    /// Reads `-1234.5`, and `1,234.5` where the mark is declared, exactly as [`NumberStyle::read`] would.
    pub fn read_plain(self, text: &[u8]) -> Option<Number> {
        let mut padded = [0; WINDOW];
        padded[WINDOW.checked_sub(text.len())?..].copy_from_slice(text);
        self.read_plain_end(&padded, text.len()).filter(|number| fits(number.mantissa))
    }

    /// Reads the last `length` bytes of `text`, unless there are too few bytes before them to fill a vector.
    ///
    /// The caller must see that the result [`fits`].
    #[inline(always)]
    pub fn read_plain_end(self, text: &[u8], length: usize) -> Option<Number> {
        const OWN: &[u8] = [[0; LANES], [u8::MAX; LANES], [u8::MAX; LANES]].as_flattened();
        let ([mark, grouper], shapes) =
            if self.mark == Some(Mark::Comma) { (*b",.", &WITH_COMMA) } else { (*b".,", &WITH_POINT) };

        let window: &[u8; WINDOW] = text.last_chunk()?;
        let is_negative = *window.get(WINDOW.wrapping_sub(length))? == b'-';
        let length = length - usize::from(is_negative);
        let starts_with_zero = || window.get(WINDOW - length) == Some(&b'0');
        let own = u8x16::from_array(*OWN.get(length.min(LANES)..)?.first_chunk()?);
        let bytes = u8x16::from_array(*window.last_chunk()?) & own;

        let is_grouped = self.mark.is_some() && bytes.simd_eq(u8x16::splat(grouper)).to_bitmask() != 0;
        let mark_lane = (bytes.simd_eq(u8x16::splat(mark)).to_bitmask() | 1 << LANES).trailing_zeros();
        let shape = &shapes[usize::from(is_grouped)][mark_lane as usize];
        let digits = (bytes ^ cast::<_, u8x16>(shape.zeros)) & own;
        let fits_shape = digits.min(cast(shape.greatest)).simd_eq(digits).to_bitmask() == 0xffff;
        let factor = FACTORS[LANES + usize::from(self.scale) - usize::from(shape.places) % LANES];
        if !fits_shape || shape.lengths >> length & 1 == 0 || factor == 0 || (is_grouped & starts_with_zero()) {
            return None;
        }

        let mut value = shape.value(digits);
        if length > LANES {
            let mut leading = 0;
            for digit in &window[WINDOW - length..WINDOW - LANES] {
                leading = leading * 10 + u64::from(Some(digit.wrapping_sub(b'0')).filter(|&digit| digit <= 9)?);
            }
            value += leading * shape.whole_weight;
        }

        // Both are at most 10^19, so the product has no sign bit.
        let magnitude = (u128::from(value) * u128::from(factor)) as i128;
        let evidence = match self.mark {
            None if shape.places == 3 && length <= "123.456".len() && !starts_with_zero() => Evidence::Doubtful,
            None if shape.places > 0 => Evidence::Proves(Mark::Point),
            _ => Evidence::None,
        };
        let mantissa = std::hint::select_unpredictable(is_negative, -magnitude, magnitude);
        Some(Number { mantissa, evidence, rounded: false })
    }
}

/// The lanes of a number that has its mark, and those between its groups, in certain places.
#[derive(Clone, Copy)]
#[repr(align(128))]
struct Shape {
    /// What each lane holds if all digits are zeros.
    zeros: [u8; LANES],
    /// 9 in the lanes of digits, and 0 in the others.
    greatest: [u8; LANES],
    /// What the first of two lanes, of two pairs, and so on, is worth in the second's units.
    pair_weights: [u16; 8],
    four_weights: [i16; 8],
    eight_weights: [i16; 8],
    half_weight: u64,
    whole_weight: u64,
    /// A bit for each length at which the number starts with a digit.
    lengths: u32,
    places: u8,
}

impl Shape {
    #[inline(always)]
    fn value(&self, digits: u8x16) -> u64 {
        let pairs: i16x8 = cast((cast::<_, u16x8>(digits) * cast::<_, u16x8>(self.pair_weights)) >> 8);
        let fours = pairs.dot(cast(self.four_weights));
        let eights: [u32; 4] = cast(i16x8::from_i32x8_saturate(cast([fours; 2])).dot(cast(self.eight_weights)));
        u64::from(eights[0]) * self.half_weight + u64::from(eights[1])
    }

    const fn all(mark: u8, grouper: u8) -> Shapes {
        let mut shapes = [[Self::new(mark, LANES, None); LANES + 1]; 2];
        let mut lane = 0;
        while lane <= LANES {
            shapes[0][lane] = Self::new(mark, lane, None);
            shapes[1][lane] = Self::new(mark, lane, Some(grouper));
            lane += 1;
        }
        shapes
    }

    const fn new(mark: u8, mark_lane: usize, grouper: Option<u8>) -> Self {
        let mut zeros = [b'0'; LANES];
        let mut greatest = [9; LANES];
        let mut lengths = if grouper.is_some() { 0 } else { (2 << MAX_LENGTH) - (2 << LANES) };
        let mut lane = 0;
        while lane < LANES {
            match grouper {
                _ if lane == mark_lane => zeros[lane] = mark,
                Some(grouper) if lane < mark_lane && (mark_lane - lane).is_multiple_of(4) => zeros[lane] = grouper,
                _ => lengths |= 1 << (LANES - lane),
            }
            greatest[lane] *= (zeros[lane] == b'0') as u8;
            lane += 1;
        }

        let mut shape = Self {
            zeros,
            greatest,
            pair_weights: [1; 8],
            four_weights: [1; 8],
            eight_weights: [1; 8],
            half_weight: weight(&zeros, 8, 8),
            whole_weight: weight(&zeros, 0, LANES),
            // A mark needs a digit after it.
            lengths: if mark_lane == LANES - 1 { 0 } else { lengths },
            places: (LANES - 1).saturating_sub(mark_lane) as u8,
        };
        let mut pair = 0;
        while pair < 8 {
            // Multiplying two bytes by this leaves their weighted sum in the upper one.
            shape.pair_weights[pair] += (weight(&zeros, pair * 2 + 1, 1) as u16) << 8;
            shape.four_weights[pair / 2 * 2] = weight(&zeros, pair / 2 * 4 + 2, 2) as i16;
            shape.eight_weights[pair / 4 * 2] = weight(&zeros, pair / 4 * 8 + 4, 4) as i16;
            pair += 1;
        }
        shape
    }
}

/// Ten to the power of the number of digits in some lanes.
const fn weight(zeros: &[u8; LANES], first: usize, lanes: usize) -> u64 {
    match lanes {
        0 => 1,
        _ => weight(zeros, first + 1, lanes - 1) * if zeros[first] == b'0' { 10 } else { 1 },
    }
}

#[test]
fn it_reads_every_length_and_place_of_the_mark_as_the_full_reader_does() {
    const DIGITS: &str = "9182736450918273645";
    for (whole, places) in (1..=MAX_LENGTH).flat_map(|whole| (0..LANES).map(move |places| (whole, places))) {
        let groups = DIGITS.as_bytes()[..whole].rchunks(3).rev().map(|group| String::from_utf8_lossy(group));
        let fraction = if places == 0 { String::new() } else { format!(".{}", &DIGITS[..places]) };
        let bare = format!("{}{fraction}", &DIGITS[..whole]);
        let grouped = format!("{}{fraction}", Vec::from_iter(groups).join(","));
        let swapped = grouped.replace('.', ";").replace(',', ".").replace(';', ",");
        let texts =
            [(bare, None, MAX_LENGTH), (grouped, Some(Mark::Point), LANES), (swapped, Some(Mark::Comma), LANES)];

        for (text, mark, _) in texts.into_iter().filter(|(text, _, longest)| text.len() <= *longest) {
            let style = NumberStyle { scale: places as u8 + 1, mark, round: None };
            for text in [format!("-{text}"), text] {
                assert_eq!(style.read_plain(text.as_bytes()), Some(style.read(&text, None).unwrap()), "{text}");
            }
        }
    }
}
