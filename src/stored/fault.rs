//! Why a text is not a value.

use crate::value;
use jiff::civil::Date;
use serde::{Deserialize, Serialize};

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Fault {
    NotANumber,
    WrongUnit { found: String, wanted: Option<String> },
    DecimalComma,
    DecimalPoint,
    TwoNumbers { before: String, after: String },
    TooManyDigits,
    TooManyPlaces { scale: u8 },
    Shortened,
    NotABoolean,
    NotADate { format: Option<String> },
    NotATimestamp { format: Option<String> },
    TimeOfDay,
    NoOffset,
    ClocksGoBack,
    ClocksGoForward,
    TooFarFromToday,
    FinerThanMicrosecond,
    TwoFormats,
    TwoDays { first: Date, second: Date },
    OtherEpochUnit { unit: String },
    NoEpochUnit,
    NotAnEpoch,
    TwoCenturies { first: Date, second: Date },
    OtherZone { name: String },
    OffsetAgainstZone,
    ThirtySeconds,
    DashForCents,
    NoSignMark,
    OtherSignMark { found: String },
    TwoSigns,
    SignAgainstMark,
    SignOnUnmarked,
    NotBareDigits { places: u8 },
    TwoMonths { name: String },
}
stored_as!(enum value::Fault => Fault {
    NotANumber, WrongUnit { found, wanted }, DecimalComma, DecimalPoint, TwoNumbers { before, after }, TooManyDigits,
    TooManyPlaces { scale }, Shortened, NotABoolean, NotADate { format }, NotATimestamp { format }, TimeOfDay,
    NoOffset, ClocksGoBack, ClocksGoForward, TooFarFromToday, FinerThanMicrosecond, TwoFormats,
    TwoDays { first, second }, OtherEpochUnit { unit }, NoEpochUnit, NotAnEpoch, TwoCenturies { first, second },
    OtherZone { name }, OffsetAgainstZone, ThirtySeconds, DashForCents, NoSignMark, OtherSignMark { found }, TwoSigns,
    SignAgainstMark, SignOnUnmarked, NotBareDigits { places }, TwoMonths { name },
});
