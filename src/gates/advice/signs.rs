//! Advice on numbers that have sign marks or implied decimals.

use crate::contract::Input;
use crate::value::{Fault, SignMarks, sign_mark, usual_marks};

/// `column` is the column's key in the contract.
pub(super) fn for_number(column: &str, input: &Input, fault: &Fault, text: &str) -> Option<String> {
    let Some(marks) = &input.notation.marks else {
        return match fault {
            Fault::NotANumber => for_undeclared_mark(column, text),
            Fault::NotBareDigits { .. } => Some(without_implied(column)),
            _ => None,
        };
    };

    let negative_with = |mark| format!("{column}.negative = {}", with_mark(&marks.negative, mark));
    let positive_with = |mark| format!("{column}.positive = {}", with_mark(&marks.positive, mark));
    Some(match fault {
        Fault::NoSignMark => {
            format!("{} if a number with no mark is positive, or \"\" in `negative`", positive_with(""))
        }
        // A letter that touches the digits may be a mistyped one, as in `5.1O`.
        Fault::OtherSignMark { found } if found.len() == 1 && !text.contains(' ') && usual_marks(found).is_none() => {
            return None;
        }
        Fault::OtherSignMark { found } => format!("{} or {}", negative_with(found), positive_with(found)),
        Fault::SignOnUnmarked if !text.contains('+') => format!("{}, if a minus is never a refund", negative_with("-")),
        Fault::SignOnUnmarked => positive_with("+"),
        Fault::TwoSigns if may_repeat_the_sign(marks) => {
            format!("{}, if the amounts have their own sign and a minus is never a reversal", negative_with("-"))
        }
        Fault::NotBareDigits { .. } => without_implied(column),
        _ => return None,
    })
}

pub(super) fn for_undeclared_mark(column: &str, text: &str) -> Option<String> {
    let [debit, credit] = usual_marks(sign_mark(text)?)?;
    Some(format!("{column}.negative = [{debit:?}] and positive = [{credit:?}], or the other way round"))
}

fn without_implied(column: &str) -> String {
    format!("no {column}.implied, if the source writes its decimal mark")
}

fn may_repeat_the_sign(marks: &SignMarks) -> bool {
    marks.are_apart && !marks.negative.iter().any(|mark| mark == "-")
}

fn with_mark(marks: &[String], more: &str) -> String {
    format!("{:?}", marks.iter().map(String::as_str).chain([more]).collect::<Vec<_>>())
}
