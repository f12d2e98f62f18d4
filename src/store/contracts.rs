//! Contracts, and their reference lists. A list is stored once, by its hash, however many contracts name it.

use super::handle::{Store, Tx};
use crate::contract::{Contract, ContractText, List};
use crate::stored::{self, Stored, compress, decompress};
use crate::support::{Error, Result, sha256_hex};
use std::collections::BTreeMap;
use std::sync::Arc;

/// Where a list's values are.
enum ListPlace {
    /// Under this hash.
    Table(String),
    /// In the body of a contract of format 1.
    Body { contract: String, column: String },
}

impl Store {
    /// Its lists are read when they are asked for.
    pub fn contract_text(&self, hash: &str) -> Result<Option<ContractText>> {
        let parse = |row: &rusqlite::Row<'_>| Ok(serde_json::from_str(row.get_ref(0)?.as_str()?));
        let Some(form) = self.first("SELECT body FROM contract WHERE hash = ?1", [hash], parse)? else {
            return self.real.as_ref().map_or(Ok(None), |real| real.contract_text(hash));
        };
        let stored::ContractText { toml, lists, list_hashes, made_columns, their_types } =
            form.map_err(Error::damaged)?;

        let in_body =
            lists.into_keys().map(|column| (column.clone(), ListPlace::Body { contract: hash.into(), column }));
        let places = list_hashes.into_iter().map(|(column, hash)| (column, ListPlace::Table(hash))).chain(in_body);
        let list = |(column, place)| {
            let store = self.clone();
            (column, List::Stored(Arc::new(move || store.list(&place))))
        };
        let their_types = Stored::from_stored(their_types);
        Ok(Some(ContractText { toml, lists: places.map(list).collect(), made_columns, their_types }))
    }

    fn list(&self, place: &ListPlace) -> Result<Vec<String>> {
        let json = match place {
            ListPlace::Table(hash) => {
                let frame: Option<Vec<u8>> =
                    self.first("SELECT data FROM list WHERE hash = ?1", [hash], |row| row.get(0))?;
                frame.map(|frame| decompress(&frame)).transpose()?.filter(|json| sha256_hex(json) == *hash)
            }
            ListPlace::Body { contract, column } => {
                let sql =
                    "SELECT l.value FROM contract c, json_each(c.body, '$.lists') l WHERE c.hash = ?1 AND l.key = ?2";
                self.first(sql, [contract, column], |row| row.get(0).map(String::into_bytes))?
            }
        };
        let json = json.ok_or_else(|| Error::damaged("a reference list is missing, or does not match its hash"))?;
        serde_json::from_slice(&json).map_err(Error::damaged)
    }
}

impl Tx<'_> {
    /// Stores a contract, unless the store has it.
    pub fn add_contract(&self, contract: &Contract) -> Result<()> {
        let text = &contract.text;
        if let Some(stored) = self.contract_text(&contract.hash)? {
            let message = "another import has meanwhile stored this contract, with other types for its lookups";
            let is_same = stored.their_types == text.their_types;
            return if is_same { Ok(()) } else { Err(Error::conflict(message, "run the import again")) };
        }

        let add = |(column, list): (&String, &List)| Ok((column.clone(), self.add_list(list)?));
        let form = stored::ContractText {
            toml: text.toml.clone(),
            lists: BTreeMap::new(),
            list_hashes: text.lists.iter().map(add).collect::<Result<_>>()?,
            made_columns: text.made_columns.clone(),
            their_types: text.their_types.to_stored(),
        };
        let body = serde_json::to_string(&form).map_err(Error::damaged)?;
        self.insert("contract", "INSERT INTO contract (hash, body) VALUES (?1, ?2)", (&contract.hash, body)).map(drop)
    }

    /// Returns its hash.
    fn add_list(&self, list: &List) -> Result<String> {
        let json = serde_json::to_vec(&*list.values()?).map_err(Error::damaged)?;
        let hash = sha256_hex(&json);
        if self.first("SELECT 1 FROM list WHERE hash = ?1", [&hash], |_| Ok(()))?.is_none() {
            self.insert("list", "INSERT INTO list (hash, data) VALUES (?1, ?2)", (&hash, compress(&json)?))?;
        }
        Ok(hash)
    }
}
