//! Gives a contract's lookups the types of the other dataset's columns.
//!
//! A contract is read before any store is, so an expression that names `master.lot` is first left uncompiled. An import
//! finds the types and compiles it again. They are stored with the contract and never change after that.

use super::checked::Contract;
use super::field::Origin;
use super::identity;
use super::lookup::{Lookup, TheirType};
use crate::model::same_column;

impl Contract {
    /// Whether a lookup reads a column whose type is not known.
    pub(crate) fn lacks_types(&self) -> bool {
        self.lookups.iter().any(|lookup| lookup.untyped().is_some())
    }

    /// The hash that it has once it lacks no type. The types are no part of it, so a retry stays a replay.
    pub(crate) fn typed_hash(&self) -> String {
        identity::hash(&self.spec, &self.source, self.columns(), self.keep_raw)
    }

    /// The type of one of its own columns, as another contract's lookup would see it.
    pub(crate) fn type_of(&self, column: &str) -> Option<TheirType> {
        let at = self.column(column).ok().filter(|&at| !matches!(self.fields[at].origin, Origin::Untyped))?;
        Some(TheirType::of(&self.fields, at))
    }

    /// The type that it expects of a column of another dataset.
    pub(crate) fn expects(&self, dataset: &str, column: &str) -> Option<TheirType> {
        let is_into_it = |lookup: &&Lookup| lookup.dataset.eq_ignore_ascii_case(dataset);
        let mut columns = self.lookups.iter().filter(is_into_it).flat_map(|lookup| &lookup.columns);
        columns.find(|it| same_column(&it.name, column))?.expected.clone()
    }
}
