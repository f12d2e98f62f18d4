//! The hash of a contract's meaning: comments, layout, key order and defaults written out change nothing.

use super::compile::normal_form;
use super::expr::number;
use super::field::Field;
use super::lookup::{Lookup, TheirTypes};
use super::source::{SourceOptions, TextEncoding};
use super::spec::{ColumnSpec, HeaderOrPosition, Literal, Many, OtherColumns, Overlap, Spec};
use crate::support::sha256_hex;
use jiff::SignedDuration;
use serde_json::{Value, json};

/// `columns` are the delivered and derived ones.
pub(super) fn hash(
    written: &Spec,
    source: &SourceOptions,
    columns: &[Field],
    keep_raw: Option<SignedDuration>,
) -> String {
    let spec = normal_spec(written, source, columns, keep_raw);
    let order: Vec<&str> = columns.iter().map(|field| field.name.as_str()).collect();
    let purposes: Vec<&String> = written.purposes.keys().collect();
    let mut meaning = json!({ "spec": spec, "order": order, "purposes": purposes });
    drop_unset(&mut meaning);
    meaning.sort_all_objects();
    sha256_hex(meaning.to_string())
}

/// A contract that lacks a type has expressions that were never compiled, so it is not the one that has them all.
pub(super) fn with_types(hash: String, lookups: &[Lookup], known: &TheirTypes) -> String {
    if lookups.iter().all(|lookup| lookup.untyped().is_none()) {
        return hash;
    }
    sha256_hex(known.iter().fold(hash + " untyped", |text, (column, it)| format!("{text} {column} {it}")))
}

/// The settings, with one spelling for each meaning and the reference lists written in.
pub(super) fn normal_spec(
    written: &Spec,
    source: &SourceOptions,
    columns: &[Field],
    keep_raw: Option<SignedDuration>,
) -> Spec {
    let mut spec = written.clone();
    spec.source.header = spec.source.header.filter(|has_header| !has_header);
    spec.source.other_columns = spec.source.other_columns.filter(|it| *it != OtherColumns::Hold);
    spec.source.encoding = source.encoding.filter(|it| *it != TextEncoding::UTF_8).map(|it| it.name().into());
    spec.source.missing.sort_by(|a, b| a.0.cmp(&b.0));
    spec.source.skip = spec.source.skip.map(|skip| Many::List(skip.all().to_vec()));
    spec.source.quote = spec.source.quote.filter(|quote| quote != "\"");
    spec.batch.holidays.sort_by(|a, b| a.0.cmp(&b.0));
    spec.batch.overlap = spec.batch.overlap.filter(|it| *it != Overlap::Hold);
    spec.lookups.values_mut().for_each(|lookup| lookup.required = lookup.required.filter(|required| !required));
    spec.retention = spec.retention.filter(|_| keep_raw.is_some());
    for (column, input) in spec.columns.values_mut().zip(columns.iter().filter_map(Field::input)) {
        normalise(column);
        column.one_of_file = None;
        column.one_of = input.allowed.as_ref().map(|allowed| allowed.sorted().iter().cloned().map(Literal).collect());
    }

    let derived = spec.derived.values_mut().filter_map(|derived| derived.expr.as_mut());
    let rules = spec.rules.values_mut().flat_map(|rule| rule.when.iter_mut().chain([&mut rule.check]));
    derived.chain(rules).chain(&mut spec.source.skip_when).for_each(|text| *text = normal_form(text));
    spec
}

fn normalise(column: &mut ColumnSpec) {
    column.required = column.required.filter(|required| !required);
    for bound in [&mut column.min, &mut column.max, &mut column.gt, &mut column.lt].into_iter().flatten() {
        if let Ok(amount) = number(&bound.0) {
            bound.0 = amount.trimmed().to_string();
        }
    }
    let headers = match &mut column.from {
        Some(HeaderOrPosition::Headers(headers)) => Some(headers),
        _ => None,
    };
    for many in headers.into_iter().chain(&mut column.format) {
        *many = Many::List(many.all().to_vec());
    }
}

/// Leaves out what is unset, so that a key which a later version adds does not change old hashes.
fn drop_unset(value: &mut Value) {
    let Value::Object(object) = value else { return };
    object.retain(|key, value| {
        drop_unset(value);
        match value {
            Value::Null => false,
            Value::Bool(is_set) => *is_set || key == "required" || key == "header",
            Value::Array(items) => !items.is_empty(),
            Value::Object(inner) => !inner.is_empty(),
            _ => true,
        }
    });
}
