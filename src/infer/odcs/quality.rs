//! The checks under `quality`. A contract judges each row, so it can say only those that allow no exception.

use super::leftovers::Leftovers;
use super::numbers::amount;
use super::yaml::{Mapping, Node};
use crate::value::Amount;

/// A check in our terms.
pub(super) enum Check {
    /// Each row has a value, and these texts are none.
    Required {
        missing: Vec<String>,
    },
    OneOf(Vec<String>),
    Pattern(String),
    /// The property is unique, or these are together.
    Unique(Vec<String>),
    Rows {
        min: Option<i64>,
        max: Option<i64>,
    },
}

/// Offers each check of an element to `carry`, and lists those that it or a contract cannot take.
pub(super) fn take_checks(
    element: &mut Mapping,
    owner: &str,
    leftovers: &mut Leftovers,
    carry: &mut dyn FnMut(Check) -> bool,
) {
    for mut written in element.take_mappings("quality") {
        // A check in words alone has nothing but its description.
        if written.text("type") != Some("text") {
            leftovers.take_descriptive(&mut written);
        }
        let mut rest = written.clone();
        if read(&mut rest).is_some_and(&mut *carry) {
            leftovers.add_rest(&format!("{owner}: quality"), rest);
        } else {
            leftovers.add(owner, format!("the check {{{written}}}"));
        }
    }
}

fn read(check: &mut Mapping) -> Option<Check> {
    // A check that only warns must not come to hold rows.
    let is_mild = |it: String| ["info", "warn", "warning", "low"].contains(&it.to_lowercase().as_str());
    if check.take_text("type").is_some_and(|it| it != "library") || check.take_text("severity").is_some_and(is_mild) {
        return None;
    }

    let metric = check.take_text("metric").or_else(|| check.take_text("rule"))?;
    let unit = check.take_text("unit").unwrap_or_else(|| "rows".into());
    let mut arguments = check.take_mapping("arguments");
    let read = match metric.as_str() {
        "rowCount" if unit == "rows" => rows(check)?,
        // Before 3.1, this check had no operator.
        "validValues" => Check::OneOf(check.take("validValues", Node::texts)?),
        _ if !allows_none(check, &unit) => return None,
        "nullValues" => Check::Required { missing: Vec::new() },
        "missingValues" => {
            let texts = arguments.take("missingValues", Node::texts);
            // Our `required` holds the empty cell too.
            let counts_empty = texts.as_ref().is_none_or(|texts| texts.iter().any(String::is_empty));
            let missing = texts.into_iter().flatten().filter(|text| !text.is_empty()).collect();
            counts_empty.then_some(Check::Required { missing })?
        }
        "invalidValues" => match arguments.take("validValues", Node::texts) {
            Some(values) => Check::OneOf(values),
            None => Check::Pattern(arguments.take_text("pattern")?),
        },
        "duplicateValues" | "duplicateCount" => {
            Check::Unique(arguments.take("properties", Node::texts).unwrap_or_default())
        }
        _ => return None,
    };
    arguments.0.is_empty().then_some(read)
}

fn allows_none(check: &mut Mapping, unit: &str) -> bool {
    let mut is =
        |key, wanted| check.take(key, |node| amount(node).filter(|it| *it == Amount::new(wanted, 0))).is_some();
    is("mustBe", 0) || is("mustBeLessOrEqualTo", 0) || (unit == "rows" && is("mustBeLessThan", 1))
}

fn rows(check: &mut Mapping) -> Option<Check> {
    let whole = |text: &str| text.parse::<u32>().ok().map(i64::from);
    let between = check.take("mustBeBetween", |node| match &node.texts()?[..] {
        [low, high] => Some((whole(low)?, whole(high)?)),
        _ => None,
    });
    let mut take = |key| check.take(key, |node| whole(node.text()?));
    let exact = take("mustBe");
    // The standard defines `mustBeBetween` as greater than the one, and less than the other.
    let above = take("mustBeGreaterThan").max(between.map(|it| it.0));
    let below = take("mustBeLessThan").into_iter().chain(between.map(|it| it.1)).min();

    let min = [exact, take("mustBeGreaterOrEqualTo"), above.map(|it| it + 1)].into_iter().flatten().max();
    let max = [exact, take("mustBeLessOrEqualTo"), below.map(|it| it - 1)].into_iter().flatten().min();
    min.or(max).map(|_| Check::Rows { min, max })
}
