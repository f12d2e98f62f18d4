//! Checks a column's sign marks and implied decimals.

use crate::contract::mistake::{At, Checked};
use crate::contract::spec::ColumnSpec;
use crate::value::{MAX_DIGITS, Notation, SignMarks, agrees, is_minus, same_mark};

pub(super) fn notation(at: &At, spec: &ColumnSpec) -> Checked<Notation> {
    if let Some(places) = spec.implied {
        at.key("implied").ensure(places <= MAX_DIGITS, format!("a value has at most {MAX_DIGITS} digits"))?;
        at.key("decimal").ensure(spec.decimal.is_none(), "with `implied`, no decimal mark is written")?;
    }
    Ok(Notation { marks: marks(at, spec)?, implied: spec.implied })
}

fn marks(at: &At, spec: &ColumnSpec) -> Checked<Option<SignMarks>> {
    let are_apart = spec.sign_from.is_some();
    if spec.negative.is_empty() {
        at.key("sign_from")
            .ensure(!are_apart, "say which marks are which, as in negative = [\"S\"], positive = [\"H\"]")?;
        at.key("positive").ensure(
            spec.positive.is_empty(),
            "give `negative` too; negative = [\"\"] says that a number with no mark is negative",
        )?;
        return Ok(None);
    }

    let tidy =
        |mark: &String| if mark.trim().strip_prefix(is_minus) == Some("") { "-".into() } else { mark.trim().into() };
    let negative: Vec<String> = spec.negative.iter().map(tidy).collect();
    let positive: Vec<String> = spec.positive.iter().map(tidy).collect();
    for (key, marks, opposite) in [("negative", &negative, "+"), ("positive", &positive, "-")] {
        marks.iter().try_for_each(|mark| check_mark(&at.key(key), spec, mark, opposite))?;
    }

    if let Some(both) = positive.iter().find(|mark| negative.iter().any(|other| same_mark(mark, other))) {
        at.key("positive").ensure(false, format!("{both:?} is also in `negative`; letter case does not count"))?;
    }
    at.key("negative").ensure(
        !positive.is_empty() || !negative.iter().any(String::is_empty),
        "if a number with no mark is negative, `positive` must say what marks the others, as in [\"CR\"]",
    )?;
    at.key("extract").ensure(
        !are_apart || spec.extract.is_none(),
        "`extract` could drop the mark that `sign_from` adds; give only one of them",
    )?;
    Ok(Some(SignMarks { negative, positive, are_apart }))
}

/// `opposite` is the sign that the list cannot hold.
fn check_mark(at: &At, spec: &ColumnSpec, mark: &str, opposite: &str) -> Checked<()> {
    at.ensure(
        mark != opposite,
        format!("{mark:?} keeps its usual meaning; a derived column can turn every sign round"),
    )?;
    at.ensure(
        mark.is_empty() || !mark.chars().all(|c| ".,'()".contains(c)),
        format!("{mark:?} is part of how numbers are written; brackets around a number are always negative"),
    )?;

    if mark.contains(|c: char| c.is_ascii_digit()) {
        at.ensure(
            spec.sign_from.is_some(),
            format!("{mark:?} has a digit, so it needs a column of its own: `sign_from`"),
        )?;
        let could_group = mark.bytes().take_while(u8::is_ascii_digit).count() == 3 || mark.contains(' ');
        at.ensure(!could_group, format!("{mark:?} could not be told from the last digits of an amount such as 1 250"))?;
    }

    let is_unit =
        |unit: &String| [mark.into(), mark.to_lowercase(), mark.to_uppercase()].iter().any(|it| agrees(it, unit));
    at.ensure(!spec.unit.as_ref().is_some_and(is_unit), format!("{mark:?} also stands for the column's unit"))
}
