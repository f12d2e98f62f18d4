//! A checked lookup, and the types that it expects of the other dataset's columns.

use super::field::{Field, Origin};
use crate::model::same_column;
use crate::stored;
use crate::value::Kind;
use jiff::SignedDuration;
use std::collections::{BTreeMap, BTreeSet};
use std::fmt;

#[derive(Debug)]
pub struct Lookup {
    pub name: String,
    pub dataset: String,
    /// Our columns, each with the name of theirs.
    pub on: Vec<(usize, String)>,
    pub max_age: Option<SignedDuration>,
    pub is_required: bool,
    /// The hidden field that is true where a row has its match, and null elsewhere.
    pub matched: usize,
    /// Their columns that the contract reads.
    pub columns: Vec<LookedUpColumn>,
}

#[derive(Debug)]
pub struct LookedUpColumn {
    /// The hidden field that holds its values.
    pub field: usize,
    /// Their name for it.
    pub name: String,
    /// `None` until the contract has met the other dataset.
    pub expected: Option<TheirType>,
}

/// The type and unit of a column in the other dataset.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct TheirType {
    pub kind: Kind,
    pub unit: Option<String>,
    /// In lower case.
    pub unit_from: Option<String>,
}
stored_as!(struct TheirType => stored::TheirType { kind, unit, unit_from });

/// By the name of the hidden field, as in `master.lot`.
pub type TheirTypes = BTreeMap<String, TheirType>;

impl TheirType {
    pub const TEXT: Self = Self { kind: Kind::Text, unit: None, unit_from: None };

    /// That of `fields[at]`.
    pub fn of(fields: &[Field], at: usize) -> Self {
        let field = &fields[at];
        let unit_from = field.unit.column().map(|column| fields[column].name.to_lowercase());
        Self { kind: field.kind, unit: field.unit.fixed().map(String::from), unit_from }
    }
}

/// As a contract declares it.
impl fmt::Display for TheirType {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{{ type = \"{}\"", self.kind.name())?;
        if let Kind::Decimal(scale) | Kind::Timestamp(scale) = self.kind {
            write!(f, ", scale = {scale}")?;
        }
        self.unit.iter().try_for_each(|unit| write!(f, ", unit = {unit:?}"))?;
        self.unit_from.iter().try_for_each(|column| write!(f, ", unit_from = {column:?}"))?;
        f.write_str(" }")
    }
}

/// Where a release has what a lookup needs, by the positions of its own contract.
#[derive(Debug, Clone)]
pub struct TheirPlaces {
    /// In the order of [`Lookup::on`].
    pub on: Vec<usize>,
    /// In the order of [`Lookup::columns`].
    pub columns: Vec<usize>,
}

/// Why a release cannot serve a lookup.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Misfit {
    /// The contract was read before the other dataset had this column, so nothing that reads it was compiled.
    Untyped(String),
    Gone(String),
    Changed {
        column: String,
        expected: Box<TheirType>,
        found: Box<TheirType>,
    },
    /// Values of these two types are never equal.
    KeyType {
        ours: String,
        our_kind: Kind,
        theirs: String,
        their_kind: Kind,
    },
}

impl Lookup {
    /// The first column that has no type yet.
    pub fn untyped(&self) -> Option<&LookedUpColumn> {
        self.columns.iter().find(|column| column.expected.is_none())
    }

    /// Whether its key has `column`.
    pub fn is_on(&self, column: usize) -> bool {
        self.on.iter().any(|(ours, _)| *ours == column)
    }

    /// `ours` are this contract's fields, and `theirs` the columns of a release.
    pub fn places(&self, ours: &[Field], theirs: &[Field]) -> Result<TheirPlaces, Misfit> {
        let find = |name: &String| {
            theirs.iter().position(|it| same_column(&it.name, name)).ok_or_else(|| Misfit::Gone(name.clone()))
        };
        let column = |column: &LookedUpColumn| {
            let at = find(&column.name)?;
            let expected = column.expected.clone().ok_or_else(|| Misfit::Untyped(column.name.clone()))?;
            let found = TheirType::of(theirs, at);
            if found == expected {
                Ok(at)
            } else {
                Err(Misfit::Changed { column: column.name.clone(), expected: expected.into(), found: found.into() })
            }
        };
        let key = |(own, name): &(usize, String)| {
            let at = find(name)?;
            let our_kind = ours[*own].kind;
            let their_kind = theirs[at].kind;
            if our_kind.name() == their_kind.name() || (our_kind.is_number() && their_kind.is_number()) {
                return Ok(at);
            }
            Err(Misfit::KeyType { ours: ours[*own].name.clone(), our_kind, theirs: name.clone(), their_kind })
        };

        let columns = self.columns.iter().map(column).collect::<Result<_, _>>()?;
        Ok(TheirPlaces { columns, on: self.on.iter().map(key).collect::<Result<_, _>>()? })
    }
}

/// `reads`, and the fields that they rest on at any remove.
pub fn fields_behind(fields: &[Field], reads: &[usize]) -> BTreeSet<usize> {
    let mut seen = BTreeSet::new();
    let mut waiting = reads.to_vec();
    while let Some(at) = waiting.pop() {
        if seen.insert(at) {
            waiting.extend(fields[at].reads());
        }
    }
    seen
}

/// Those of [`fields_behind`] that stand for a lookup: its match, or what has no type yet.
pub fn lookups_behind(fields: &[Field], reads: &[usize]) -> Vec<usize> {
    fields_behind(fields, reads)
        .into_iter()
        .filter(|&at| matches!(fields[at].origin, Origin::Matched(_) | Origin::Untyped))
        .collect()
}
