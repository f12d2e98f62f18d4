//! Refuses a draft while a choice is open that can change a value or a total.
//!
//! A choice is a `# CHOOSE:` comment with the settings on offer below it. The other choices need no check, since
//! leaving them open holds each row that they concern.

use super::mistake::{At, Checked};
use super::spec::{ColumnSpec, Spec, Type};

const MARK: &str = "# CHOOSE:";

pub(super) fn check_settled(root: &At, spec: &Spec, toml: &str) -> Checked<()> {
    let lines: Vec<&str> = toml.lines().map(str::trim).collect();
    let mut table = "";
    for (at, line) in lines.iter().enumerate() {
        if let Some(header) = line.strip_prefix('[').and_then(|rest| rest.strip_suffix(']')) {
            table = header;
        }

        let Some(question) = line.strip_prefix(MARK) else { continue };
        let Some(offer) = lines.get(at + 1).and_then(|next| next.strip_prefix("# ")) else { continue };
        let key = offer.split(' ').next().unwrap_or_default();
        if let Some(place) = open_place(root, spec, table, key) {
            let question = question.trim().trim_end_matches('?');
            let next_step =
                format!("uncomment the right line, such as `{offer}`, or delete the mark on line {}", at + 1);
            place.key(key).ensure(false, format!("this choice is still open: {question}; {next_step}"))?;
        }
    }
    Ok(())
}

/// The table, if leaving `key` unset in it can give a wrong number.
fn open_place(root: &At, spec: &Spec, table: &str, key: &str) -> Option<At> {
    if table == "source" {
        let is_open = match key {
            "decimal" => spec.source.decimal.is_none() && spec.columns.values().any(guesses_mark),
            "only" => spec.source.only.is_none(),
            "skip" => spec.source.skip.is_none(),
            "skip_when" => spec.source.skip_when.is_none(),
            _ => false,
        };
        return is_open.then(|| root.key("source"));
    }

    let name = table.strip_prefix("columns.")?.trim_matches('"');
    let column = spec.columns.get(name)?;
    let is_open = match key {
        "unit" | "unit_from" => {
            let is_added_up = spec.totals.iter().any(|total| total == name) || !spec.derived.is_empty();
            is_added_up && column.unit.is_none() && column.unit_from.is_none()
        }
        "negative" => column.negative.is_empty(),
        "positive" => column.positive.is_empty(),
        "decimal" => column.decimal.is_none() && column.r#type != Type::Text,
        _ => false,
    };
    is_open.then(|| root.key("columns").key(name))
}

/// Whether it would take `1.250` for a decimal.
fn guesses_mark(column: &ColumnSpec) -> bool {
    column.r#type == Type::Decimal && column.decimal.is_none() && column.scale >= Some(3)
}
