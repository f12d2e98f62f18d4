//! A contract's text, to be used again.

use super::checked::{Contract, ContractText};
use super::difference::differences;
use super::spec::Literal;
use crate::support::{Error, Result};
use serde_json::{Value, json};
use std::collections::BTreeMap;
use toml::de::DeTable;

impl Contract {
    /// Its text, exactly as it was written.
    pub fn as_written(&self) -> &str {
        &self.text.toml
    }

    /// The paths of the reference lists that its text names.
    pub fn list_paths(&self) -> Vec<&str> {
        self.spec.columns.values().filter_map(|column| Some(column.one_of_file.as_ref()?.path.as_str())).collect()
    }

    /// A text with the same meaning that needs no other file: each `one_of_file` becomes a `one_of`.
    pub fn with_lists_written_in(&self) -> Result<String> {
        if self.text.lists.is_empty() {
            return Ok(self.text.toml.clone());
        }
        self.load_lists()?;
        let lists = self.lists()?;
        let is_same = |toml: &String| {
            let text = ContractText { toml: toml.clone(), lists: Default::default(), ..self.text.clone() };
            Self::restore(&text, &self.hash).is_ok_and(|it| differences(self, &it).is_empty())
        };
        let text = self.edited_in_place(&lists).filter(is_same).or_else(|| self.written_anew(&lists).filter(is_same));
        text.ok_or_else(|| {
            Error::failure("the lists cannot be written into this contract", "--json gives its text and its lists")
        })
    }

    /// This keeps the comments, but serves only where each `one_of_file` is a table in braces.
    fn edited_in_place(&self, lists: &BTreeMap<&str, Vec<String>>) -> Option<String> {
        let root = DeTable::parse(&self.text.toml).ok()?;
        let columns = root.get_ref().get("columns")?.get_ref().as_table()?;
        let mut edits = Vec::new();
        for (name, column) in columns {
            let Some(values) = lists.get(name.get_ref().as_ref()) else { continue };
            let (key, file) = column.get_ref().as_table()?.iter().find(|(key, _)| key.get_ref() == "one_of_file")?;
            self.text.toml.get(file.span()).filter(|text| text.starts_with('{'))?;
            edits.push((key.span().start..file.span().end, format!("one_of = {}", toml::Value::from(values.clone()))));
        }

        edits.sort_by_key(|(span, _)| std::cmp::Reverse(span.start));
        let mut text = self.text.toml.clone();
        edits.into_iter().for_each(|(span, with)| text.replace_range(span, &with));
        Some(text)
    }

    fn written_anew(&self, lists: &BTreeMap<&str, Vec<String>>) -> Option<String> {
        let mut spec = self.spec.clone();
        for (name, values) in lists {
            let column = spec.columns.get_mut(*name)?;
            column.one_of_file = None;
            column.one_of.get_or_insert_default().extend(values.iter().cloned().map(Literal));
        }
        let toml::Value::Table(table) = to_toml(json!(spec))? else { return None };
        Some(table.to_string())
    }
}

/// Leaves out what is unset.
fn to_toml(value: Value) -> Option<toml::Value> {
    Some(match value {
        Value::Null => return None,
        Value::Array(items) if items.is_empty() => return None,
        Value::Bool(truth) => truth.into(),
        Value::Number(number) => number.as_i64()?.into(),
        Value::String(text) => text.into(),
        Value::Array(items) => toml::Value::Array(items.into_iter().filter_map(to_toml).collect()),
        Value::Object(table) => {
            toml::Value::Table(table.into_iter().filter_map(|(key, value)| Some((key, to_toml(value)?))).collect())
        }
    })
}
