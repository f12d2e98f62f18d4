//! SQLite's functions give a time as text. Beside another spelling of a time, such a text is compared by time.

use super::cell::write_timestamp;
use super::typed::{TimeText, TypedExpr};
use crate::value::Kind;

const DAY_LENGTH: usize = "2026-12-31".len();

/// What a call of a native function spells.
pub fn of_call(name: &str, arguments: &[TypedExpr]) -> Option<TimeText> {
    const SAMPLES: [(&str, &str); 10] = [
        ("%F", "2026-12-31"),
        ("%T", "21:00:00"),
        ("%R", "21:00"),
        ("%Y", "2026"),
        ("%m", "12"),
        ("%d", "31"),
        ("%H", "21"),
        ("%M", "00"),
        ("%S", "00"),
        ("%f", "00.000"),
    ];
    match name {
        "date" => Some(TimeText::Day),
        "datetime" => Some(TimeText::Moment),
        "strftime" => {
            let format = literal(arguments.first()?)?.to_owned();
            spelled(&SAMPLES.iter().fold(format, |text, (directive, sample)| text.replace(directive, sample)))
        }
        _ => None,
    }
}

/// Makes timestamps of values that are compared, if they are times in spellings that do not sort together.
///
/// A literal that is only the start of a time, such as `'2026-12'`, keeps the comparison one of texts.
pub fn compare_by_time(all: &mut [&mut TypedExpr]) {
    let has = |spelling| all.iter().any(|it| it.measure.time_text == Some(spelling));
    let literals = || all.iter().filter_map(|it| literal(it)).map(spelled);
    let mixes = has(TimeText::Moment) || (has(TimeText::Day) && literals().any(|it| it == Some(TimeText::Moment)));
    if mixes && literals().all(|it| it.is_some()) {
        for it in all.iter_mut().filter(|it| matches!(it.kind, Some(Kind::Text | Kind::Date))) {
            **it = it.clone().timestamp();
        }
    }
}

fn literal(expr: &TypedExpr) -> Option<&str> {
    expr.sql.strip_prefix('\'')?.strip_suffix('\'')
}

fn spelled(text: &str) -> Option<TimeText> {
    write_timestamp(text, &mut Vec::new()).ok()?;
    Some(if text.len() > DAY_LENGTH { TimeText::Moment } else { TimeText::Day })
}
