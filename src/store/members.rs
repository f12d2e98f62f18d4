//! Members and their roles.

use super::handle::{Store, Tx, json, to_json};
use crate::model::Role;
use crate::support::Result;
use std::collections::{BTreeMap, BTreeSet};

impl Store {
    /// By OS account.
    pub fn members(&self) -> Result<BTreeMap<String, BTreeSet<Role>>> {
        let changes =
            self.all("SELECT account, roles FROM membership ORDER BY id", [], |row| Ok((row.get(0)?, json(row, 1)?)))?;
        let mut members: BTreeMap<String, BTreeSet<Role>> = changes.into_iter().collect();
        members.retain(|_, roles| !roles.is_empty());
        Ok(members)
    }
}

impl Tx<'_> {
    pub fn set_roles(&self, account: &str, roles: &BTreeSet<Role>) -> Result<()> {
        self.insert("membership", "INSERT INTO membership (account, roles) VALUES (?1, ?2)", (account, to_json(roles)?))
            .map(drop)
    }
}
