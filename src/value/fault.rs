//! Why a text is not a value.

use super::amount::MAX_DIGITS;
use super::code::Code;
use jiff::civil::Date;
use std::fmt;

/// Its words read on from the quoted text: `"bad" is not a number`.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub enum Fault {
    NotANumber,
    /// A currency sign or code other than the column's, if that has one.
    WrongUnit {
        found: String,
        wanted: Option<String>,
    },
    /// A decimal comma where the contract declares a point.
    DecimalComma,
    /// And the other way round.
    DecimalPoint,
    /// The mark between these digits may group thousands, or start the decimals.
    TwoNumbers {
        before: String,
        after: String,
    },
    TooManyDigits,
    TooManyPlaces {
        scale: u8,
    },
    /// `1.23457E+11`.
    Shortened,
    NotABoolean,
    /// With the column's first format, if it declares one.
    NotADate {
        format: Option<String>,
    },
    NotATimestamp {
        format: Option<String>,
    },
    TimeOfDay,
    NoOffset,
    ClocksGoBack,
    ClocksGoForward,
    TooFarFromToday,
    FinerThanMicrosecond,
    TwoFormats,
    TwoDays {
        first: Date,
        second: Date,
    },
    /// The name of the only unit in which the count is a plausible date.
    OtherEpochUnit {
        unit: String,
    },
    NoEpochUnit,
    NotAnEpoch,
    /// A two-digit year that nothing settles.
    TwoCenturies {
        first: Date,
        second: Date,
    },
    /// An abbreviation by which the zone does not go at that time.
    OtherZone {
        name: String,
    },
    OffsetAgainstZone,
    /// `110'165`.
    ThirtySeconds,
    /// `100.-`.
    DashForCents,
    /// Neither a sign nor a mark, in a column that has marks for both signs.
    NoSignMark,
    OtherSignMark {
        found: String,
    },
    /// A minus and a negative mark, or two marks.
    TwoSigns,
    SignAgainstMark,
    /// A sign of its own, in a column where no mark means negative.
    SignOnUnmarked,
    /// A decimal mark or groups, in a column with so many implied places.
    NotBareDigits {
        places: u8,
    },
    /// A name that is short for either of two months.
    TwoMonths {
        name: String,
    },
}

impl Fault {
    pub fn code(&self) -> Code {
        match self {
            Self::NotANumber
            | Self::DecimalComma
            | Self::DecimalPoint
            | Self::NotABoolean
            | Self::NotADate { .. }
            | Self::NotATimestamp { .. }
            | Self::TimeOfDay
            | Self::OffsetAgainstZone
            | Self::OtherSignMark { .. }
            | Self::NotAnEpoch => Code::Type,
            Self::TwoNumbers { .. }
            | Self::Shortened
            | Self::NoOffset
            | Self::ClocksGoBack
            | Self::ClocksGoForward
            | Self::TwoFormats
            | Self::TwoDays { .. }
            | Self::TwoCenturies { .. }
            | Self::OtherZone { .. }
            | Self::ThirtySeconds
            | Self::DashForCents
            | Self::NoSignMark
            | Self::TwoSigns
            | Self::SignAgainstMark
            | Self::SignOnUnmarked
            | Self::NotBareDigits { .. }
            | Self::TwoMonths { .. }
            | Self::NoEpochUnit => Code::Ambiguous,
            Self::TooManyPlaces { .. } | Self::FinerThanMicrosecond => Code::Scale,
            Self::TooManyDigits | Self::TooFarFromToday => Code::Overflow,
            Self::WrongUnit { .. } => Code::Unit,
            Self::OtherEpochUnit { .. } => Code::Range,
        }
    }
}

impl fmt::Display for Fault {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::NotANumber => f.write_str("is not a number"),
            Self::WrongUnit { found, wanted: Some(wanted) } => write!(f, "is in {found}, not in {wanted}"),
            Self::WrongUnit { found, wanted: None } => write!(f, "is in {found}, and the column has no unit"),
            Self::DecimalComma => f.write_str("has a decimal comma, and the contract says decimal = \".\""),
            Self::DecimalPoint => f.write_str("has a decimal point, and the contract says decimal = \",\""),
            Self::TwoNumbers { before, after } => write!(f, "reads as {before}{after} or as {before}.{after}"),
            Self::TooManyDigits => write!(f, "has more than {MAX_DIGITS} digits"),
            Self::TooManyPlaces { scale: 0 } => f.write_str("is not a whole number"),
            Self::TooManyPlaces { scale: 1 } => f.write_str("has more than 1 decimal place"),
            Self::TooManyPlaces { scale } => write!(f, "has more than {scale} decimal places"),
            Self::Shortened => f.write_str("is shortened, as a spreadsheet does: its last digits may be lost"),
            Self::NotABoolean => f.write_str("is not true, false, yes, no, 1 or 0"),
            Self::NotADate { format: None } => f.write_str("is not a date"),
            Self::NotADate { format: Some(format) } => write!(f, "is not a date in the format {format}"),
            Self::NotATimestamp { format: None } => f.write_str("is not a timestamp"),
            Self::NotATimestamp { format: Some(format) } => write!(f, "is not a timestamp in the format {format}"),
            Self::TimeOfDay => f.write_str("has a time of day, and the column is a date"),
            Self::NoOffset => f.write_str("has no offset, and the contract has no source.timezone"),
            Self::ClocksGoBack => f.write_str("happens twice, as the clocks go back"),
            Self::ClocksGoForward => f.write_str("never happens, as the clocks go forward"),
            Self::TooFarFromToday => f.write_str("is too far from today"),
            Self::FinerThanMicrosecond => f.write_str("is finer than a microsecond; scale = 9 would keep it"),
            Self::TwoFormats => f.write_str("fits two of the column's formats, with different results"),
            Self::TwoDays { first, second } => write!(f, "reads as {first} or as {second}"),
            Self::OtherEpochUnit { unit } => write!(f, "is a plausible date only as {unit}"),
            Self::NoEpochUnit => f.write_str("is plausible in none of the column's units"),
            Self::NotAnEpoch => f.write_str("is not a time since 1970"),
            Self::TwoCenturies { first, second } => {
                write!(f, "reads as {first} or as {second}; first_year = 1950 or 2000 would settle it")
            }
            Self::OtherZone { name } => write!(f, "is in {name}, which its zone does not keep at that time"),
            Self::OffsetAgainstZone => f.write_str("has an offset that its zone does not have at that time"),
            Self::ThirtySeconds => {
                f.write_str("has thousands, or is a price in 32nds; source.decimal = \".\" would read thousands")
            }
            Self::DashForCents => f.write_str("has a dash that is a minus, or stands for no cents"),
            Self::NoSignMark => {
                f.write_str("may be negative or positive: it needs one of the column's marks, or - or +")
            }
            Self::OtherSignMark { found } => write!(f, "has {found:?}, which is in neither `negative` nor `positive`"),
            Self::TwoSigns => f.write_str("has its sign twice, and the second may repeat the first or reverse it"),
            Self::SignAgainstMark => f.write_str("has one sign by its number, and the other by its mark"),
            Self::SignOnUnmarked => {
                f.write_str("has a sign, which may be a reversal: in this column a bare number is already negative")
            }
            Self::NotBareDigits { places } => {
                write!(f, "is not bare digits, and the contract says implied = {places}: write no decimal mark")
            }
            Self::TwoMonths { name } => write!(f, "has {name:?}, which is short for more than one month"),
        }
    }
}
