//! Numbers as bytes that sort as they do, and the arithmetic that a query may ask for.

use crate::support::{Error, Result};
use crate::value::{Amount, Round, divide, pow10};

const NEGATIVE: u8 = 0;
const ZERO: u8 = 1;
const POSITIVE: u8 = 2;
const EXPONENT_BIAS: usize = 128;
pub const MAX_PLACES: u8 = 38;

/// Appends the sign, the place of the first digit, and the digits without trailing zeros. Equal numbers get
/// equal bytes, whatever their scales.
pub fn encode(amount: Amount, out: &mut Vec<u8>) {
    if amount.is_zero() {
        return out.push(ZERO);
    }

    let mut buffer = itoa::Buffer::new();
    let magnitude = amount.mantissa.unsigned_abs();
    let digits = match u64::try_from(magnitude) {
        Ok(small) => buffer.format(small),
        Err(_) => buffer.format(magnitude),
    };
    let exponent = (EXPONENT_BIAS + digits.len()).saturating_sub(amount.scale.into()) as u8;
    let digits = digits.trim_end_matches('0').as_bytes();
    if amount.mantissa > 0 {
        out.extend_from_slice(&[POSITIVE, exponent]);
        out.extend_from_slice(digits);
    } else {
        // The closing byte puts -1.2 after -1.25.
        out.extend_from_slice(&[NEGATIVE, !exponent]);
        out.extend(digits.iter().chain(&[0]).map(|byte| !byte));
    }
}

pub fn is_zero(bytes: &[u8]) -> bool {
    bytes == [ZERO]
}

pub fn decode(bytes: &[u8]) -> Option<Amount> {
    let (sign, flip, exponent, digits) = match bytes {
        [ZERO] => return Some(Amount::default()),
        [POSITIVE, exponent, digits @ ..] => (1, 0, *exponent, digits),
        [NEGATIVE, exponent, digits @ .., _] => (-1, u8::MAX, !*exponent, digits),
        _ => return None,
    };
    // So many digits fit 64 bits, and need no checks.
    let (first, rest) = digits.split_at(digits.len().min(18));
    let value = |digit: &u8| (digit ^ flip) & 0xf;
    let first = first.iter().fold(0, |sum, digit| sum * 10 + u64::from(value(digit)));
    let push = |sum: i128, digit: &u8| sum.checked_mul(10)?.checked_add(sign * i128::from(value(digit)));
    let mantissa = rest.iter().try_fold(sign * i128::from(first), push)?;
    let places = EXPONENT_BIAS + digits.len();
    let whole = usize::from(exponent);
    let zeros = pow10(whole.saturating_sub(places).try_into().ok()?)?;
    Some(Amount::new(mantissa.checked_mul(zeros)?, places.saturating_sub(whole).try_into().ok()?))
}

pub fn too_long() -> Error {
    Error::usage("a result needs more than 38 digits", "round its parts first, as in round(price * rate, 8)")
}

pub fn multiply(a: Amount, b: Amount) -> Result<Amount> {
    let product = a.mantissa.checked_mul(b.mantissa).zip(a.scale.checked_add(b.scale));
    let product = product.map(|(mantissa, scale)| Amount::new(mantissa, scale).trimmed());
    product.filter(|it| it.scale <= MAX_PLACES).ok_or_else(too_long)
}

/// Two whole numbers whose quotient is `a / b` in units of the last of `places`.
fn as_fraction(a: Amount, b: Amount, places: u8) -> Result<(i128, i128)> {
    if b.is_zero() {
        return Err(Error::usage(format!("{a} is divided by zero"), "write a / nullif(b, 0) to get null there"));
    }
    let scale = a.scale.max(b.scale + places);
    a.at_scale(scale).zip(b.at_scale(scale - places)).ok_or_else(too_long)
}

pub fn rounded_quotient(a: Amount, b: Amount, places: u8, round: Round) -> Result<Amount> {
    let (dividend, divisor) = as_fraction(a, b, places)?;
    Ok(Amount::new(divide(dividend, divisor, round).ok_or_else(too_long)?, places))
}

pub fn exact_quotient(a: Amount, b: Amount) -> Result<Amount> {
    as_fraction(a, b, 0)?;
    let fractions = (0..=MAX_PLACES).map_while(|places| Some((as_fraction(a, b, places).ok()?, places)));
    let mut exact = fractions.filter(|((dividend, divisor), _)| dividend.checked_rem(*divisor) == Some(0));
    exact.next().map(|((dividend, divisor), places)| Amount::new(dividend / divisor, places)).ok_or_else(|| {
        Error::usage(
            format!("{a} / {b} has no exact result within 38 digits"),
            "say how many places you want, with the division last: round(a / b, 4), or round(avg(a), 4)",
        )
    })
}

pub fn remainder(a: Amount, b: Amount) -> Result<Amount> {
    let (dividend, divisor) = as_fraction(a, b, 0)?;
    Ok(Amount::new(dividend.checked_rem(divisor).ok_or_else(too_long)?, a.scale.max(b.scale)))
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::prelude::*;

    fn amounts() -> impl Strategy<Value = Amount> {
        let mantissas = prop_oneof![-200..200i128, any::<i64>().prop_map(i128::from), any::<i128>()];
        (mantissas, prop_oneof![0..3u8, 0..=MAX_PLACES]).prop_map(|(mantissa, scale)| Amount::new(mantissa, scale))
    }

    fn bytes(amount: Amount) -> Vec<u8> {
        let mut bytes = Vec::new();
        encode(amount, &mut bytes);
        bytes
    }

    proptest! {
        #![proptest_config(ProptestConfig {
            cases: 5_000,
            rng_seed: proptest::test_runner::RngSeed::Fixed(1),
            ..ProptestConfig::default()
        })]

        #[test]
        fn bytes_sort_as_numbers_and_read_back(a in amounts(), b in amounts()) {
            prop_assert_eq!(bytes(a).cmp(&bytes(b)), a.cmp(&b));
            prop_assert_eq!(decode(&bytes(a)), Some(a));
        }
    }
}
