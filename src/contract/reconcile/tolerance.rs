//! How far two figures may lie apart.

use crate::value::{Amount, pow10};

/// With so few places, a percentage of any value fits an `i128`.
const MAX_PERCENT_PLACES: u8 = 6;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Tolerance {
    /// At the scale of the figures.
    Absolute(i128),
    /// This fraction of the left figure.
    Share { numerator: i128, denominator: i128 },
}

impl Tolerance {
    /// Reads `0.01` or `0.5%`, for figures with `scale` places.
    pub fn read(text: &str, scale: u8) -> Result<Self, String> {
        let percent = text.trim().strip_suffix('%');
        let amount = percent.unwrap_or(text).trim().parse::<Amount>().map(Amount::trimmed);
        let Some(amount) = amount.ok().filter(|it| it.mantissa >= 0) else {
            return Err(format!(
                "{text:?} is no tolerance; write an amount such as \"0.01\", or a share such as \"0.5%\""
            ));
        };
        let power = |places| pow10(places).unwrap_or(i128::MAX);

        match percent {
            Some(_) if amount.scale > MAX_PERCENT_PLACES || amount > Amount::new(100, 0) => {
                Err(format!("a percentage is at most 100, with at most {MAX_PERCENT_PLACES} places"))
            }
            Some(_) => Ok(Self::Share { numerator: amount.mantissa, denominator: 100 * power(amount.scale) }),
            // A difference has no more places than its figures, so dropping the others changes no verdict.
            None if amount.scale > scale => Ok(Self::Absolute(amount.mantissa / power(amount.scale - scale))),
            None => Ok(Self::Absolute(amount.mantissa.saturating_mul(power(scale - amount.scale)))),
        }
    }

    /// Both figures have at most 28 digits.
    #[inline]
    pub fn allows(self, left: i128, right: i128) -> bool {
        let gap = (left - right).abs();
        match self {
            Self::Absolute(most) => gap <= most,
            Self::Share { numerator, denominator } => gap == 0 || gap * denominator <= left.abs() * numerator,
        }
    }
}
