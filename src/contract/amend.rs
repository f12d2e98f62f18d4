//! Changes one setting in a contract's text, and leaves its comments and layout as they are.

use super::checked::Contract;
use crate::support::{Error, Result};
use std::fmt;
use std::ops::Range;
use toml::de::{DeTable, DeValue};
use toml::{Table, Value};

/// The lists that advice adds to. Any other value takes the place of the old.
const GROWING: [&str; 3] = ["skip", "missing", "allow"];

/// One line of a contract.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Setting {
    /// As in `columns.price.scale`.
    pub path: Vec<String>,
    /// In TOML.
    pub value: String,
}

impl fmt::Display for Setting {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} = {}", self.path.join("."), self.value)
    }
}

impl Contract {
    /// This contract with some settings changed. It keeps its reference lists as they were read.
    pub(crate) fn amended(&self, settings: &[Setting]) -> Result<Self> {
        let mut toml = self.text.toml.clone();
        for setting in settings {
            toml = with_setting(&toml, setting)
                .ok_or_else(|| Error::usage(format!("{setting} finds no place in the contract"), "add it by hand"))?;
        }
        let lists = self.lists()?;
        Self::parse(&toml, "the contract", &|column, _| Ok(lists.get(column).cloned().unwrap_or_default()))
    }
}

/// TOML can write one table in several ways, so each place is tried until the text says just what it should.
fn with_setting(toml: &str, setting: &Setting) -> Option<String> {
    let (key, tables) = setting.path.split_last()?;
    let mut wanted: Table = toml.parse().ok()?;
    let mut table = &mut wanted;
    for name in tables {
        table = table.entry(name).or_insert_with(|| Table::new().into()).as_table_mut()?;
    }
    let mut value: Value = setting.value.parse().ok()?;
    let mut text = setting.value.clone();
    if let Some((old, new)) = table.get(key).zip(value.as_array_mut()).filter(|_| GROWING.contains(&key.as_str())) {
        let old = old.as_array().cloned().unwrap_or_else(|| vec![old.clone()]);
        new.retain(|it| !old.contains(it));
        new.splice(..0, old);
        text = value.to_string();
    }
    table.insert(key.clone(), value);

    let edited = |(range, with): (Range<usize>, String)| [&toml[..range.start], &with, &toml[range.end..]].concat();
    let mut texts = edits(toml, &setting.path, &text)?.into_iter().map(edited);
    texts.find(|text| text.parse::<Table>().is_ok_and(|it| it == wanted))
}

/// The edits that may set `path` to `value`, the neatest first.
fn edits(toml: &str, path: &[String], value: &str) -> Option<Vec<(Range<usize>, String)>> {
    let root = DeTable::parse(toml).ok()?.into_inner();
    let newline = if toml.contains("\r\n") { "\r\n" } else { "\n" };
    let mut table = &root;
    let mut rest = path;
    while let Some(found) = table.get(rest.first()?.as_str()) {
        match found.get_ref() {
            _ if rest.len() == 1 => return Some(vec![(found.span(), value.into())]),
            DeValue::Table(inner) => table = inner,
            _ => return None,
        }
        rest = &rest[1..];
    }

    let line = format!("{} = {value}", rest.join("."));
    let mut siblings = Vec::from_iter(table.iter().filter(|(_, value)| !value.get_ref().is_table()));
    siblings.sort_by_key(|(key, _)| std::cmp::Reverse(key.span().start));
    let mut edits = Vec::new();
    for (key, value) in siblings {
        let end = value.span().end;
        let line_start = toml[..key.span().start].rfind('\n').map_or(0, |at| at + 1);
        let line_end = toml[end..].find(['\r', '\n']).map_or(toml.len(), |at| end + at);
        edits.push((end..end, format!(", {line}")));
        edits.push((line_end..line_end, format!("{newline}{}{line}", &toml[line_start..key.span().start])));
    }
    let (key, tables) = path.split_last()?;
    edits.push((toml.len()..toml.len(), format!("{newline}[{}]{newline}{key} = {value}{newline}", tables.join("."))));
    Some(edits)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_setting_goes_where_its_table_is_written() {
        for (before, line, after) in [
            ("[a.b] # why\nx = 1 # one\n\n[c]\n", "a.b.x = 2", "[a.b] # why\nx = 2 # one\n\n[c]\n"),
            ("[a.b]\r\nx = 1 # one\r\n[c]\r\n", "a.b.y = 'é'", "[a.b]\r\nx = 1 # one\r\ny = 'é'\r\n[c]\r\n"),
            ("[a]\nb = { x = 1 } # one\n", "a.b.y = 2", "[a]\nb = { x = 1, y = 2 } # one\n"),
            ("a.b.x = 1\nz = 3", "a.b.y = 2", "a.b.x = 1\na.b.y = 2\nz = 3"),
            ("name = 't'\n[c]\nx = 1\n", "a.y = 2", "name = 't'\na.y = 2\n[c]\nx = 1\n"),
            ("[a.b]\nx = 1\n", "a.y = 2", "[a.b]\nx = 1\n\n[a]\ny = 2\n"),
            ("a.skip = 'x' # one\n", "a.skip = ['y']", "a.skip = [\"x\", \"y\"] # one\n"),
        ] {
            let (path, value) = line.split_once(" = ").unwrap();
            let setting = Setting { path: path.split('.').map(String::from).collect(), value: value.into() };
            assert_eq!(with_setting(before, &setting).as_deref(), Some(after), "{line}");
        }
    }
}
