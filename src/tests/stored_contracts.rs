//! A stored contract opens even where a new one with the same text would be refused.

use super::parse;
use crate::contract::{Contract, ContractText};
use crate::model::{Action, Actor, Fix, State};
use crate::ops::{Desk, Import, Remedy};
use crate::support::{ErrorKind, Result};
use std::sync::Arc;

const BASE: &str = "name = 't'
totals = ['usd']
columns.id.type = 'text'
columns.day.type = 'date'
columns.usd = { type = 'decimal', scale = 2, unit = 'USD' }
columns.eur = { type = 'decimal', scale = 2, unit = 'EUR' }
";
const HASH: &str = "as an earlier version worked it out";

/// Lines that have a meaning, and that today's checks refuse. They stand in for whatever a later check will refuse.
const REFUSED: [&str; 14] = [
    "key = ['id', 'id']",
    "columns.id.min = 0",
    "columns.day.format = ['%Y-%m-%d', '%d/%m']",
    "columns.id.extract = '(r.)(x)?'",
    "source.records = 'rows'",
    "batch.holidays = [2026-12-25]",
    "time.lag = '1h'",
    "gates.rows = {}",
    "derived.both.expr = 'usd + eur'",
    "derived.'a:b' = { expr = 'usd', round = 'half-up' }",
    "rules.named.check = \"id <> ''\"",
    "rules.known.check = 'usd <> null'",
    "rules.priced.check = 'usd > eur'",
    "rules.moved.check = 'usd < 2 * previous(usd)'",
];

fn restore(toml: &str) -> Result<Contract> {
    Contract::restore(
        &ContractText {
            toml: toml.into(),
            lists: Default::default(),
            made_columns: None,
            their_types: Default::default(),
        },
        HASH,
    )
}

#[test]
fn work_goes_on_under_a_stored_contract_that_is_now_refused() {
    for line in REFUSED {
        assert_eq!(parse(&format!("{BASE}{line}")).unwrap_err().kind, ErrorKind::Usage, "{line}");
    }

    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("day.csv");
    std::fs::write(&file, "id,day,usd,eur\nr1,2026-12-31,10.00,9.00\nr2,2026-12-31,bad,1.00\n").unwrap();
    // Each desk is new, so it has to read the contract from the store.
    let desk = |role: &str| {
        Desk::new(folder.path().join("lazaret.db"), Actor { account: "test".into(), declared: Some(role.into()) })
    };
    let contract = restore(&format!("{BASE}{}", REFUSED.join("\n"))).unwrap();
    let batch = desk("importer").import(&Import::new(&file, Arc::new(contract))).unwrap().status.batch.latest();
    assert_eq!(desk("steward").snapshot(&batch).unwrap().contract().hash, HASH);

    let fix = Fix { rows: vec![2], action: Action::Set { column: "usd".into(), text: "2.00".into() } };
    let proposed = desk("steward").propose(&batch, &Remedy::Fixes(vec![fix]), "checked").unwrap();
    desk("reviewer").approve(proposed.proposal.number, false).unwrap();
    desk("reviewer").publish(&batch, false, false).unwrap();

    let status = desk("reviewer").status(&batch).unwrap();
    assert_eq!((status.state, status.totals[0].sum.to_string()), (State::Published, "12.00".into()));
}

#[test]
fn a_stored_contract_with_no_meaning_is_refused() {
    for line in [
        "key = ['nowhere']",
        "columns.ID.type = 'text'",
        "columns._row.type = 'text'",
        "columns.id.from = []",
        "derived.fine = { expr = 'usd', scale = 200 }",
        "derived.half = { expr = 'usd / 2', round = 'half-up' }",
        "gates.volume = { tolerance = '5%', at_least = 0 }",
    ] {
        assert!(restore(&format!("{BASE}{line}")).is_err(), "{line}");
    }
}

/// The dates in a contract go through the reader of cells, so that reader cannot drop a spelling without an exception
/// for stored contracts.
#[test]
fn a_stored_contract_may_spell_its_dates_in_any_way_that_was_once_read() {
    let days =
        ["2026-12-31", "20261231", "2026-1-2", "2026/12/31", "31.12.2026", "31 Dec 2026", "2026-12-31 00:00 +01:00"];
    for day in days {
        restore(&format!("{BASE}columns.day.min = '{day}'\nrules.late.check = \"day >= '{day}'\"")).unwrap();
    }
}
