//! Rechecks and fixes under a lookup, with many blocks on both sides.

use crate::contract::Contract;
use crate::model::{Action, Actor, BatchRef, Fix};
use crate::ops::{Desk, Import};
use crate::revision::{DecodedBlock, RevisionReader};
use std::collections::BTreeSet;

const MASTER: &str = "name = 'm'\nkey = ['k']\ncolumns = { k = { type = 'decimal', scale = 1 }, lot.type = 'integer' }";
const BOOK: &str = "name = 'b'\ntotals = ['value']\ncolumns = { k.type = 'integer', at.type = 'integer' }
    lookups.m = { dataset = 'm', on = { k = 'k' } }\nderived.value.expr = 'at * m.lot'\nrules.small.check = 'm.lot < 8'
    derived.mean = { trailing = { stat = 'mean', of = 'value', rows = 2, order = 'at' }, scale = 1 }";

/// Each row's values and causes.
fn verdicts(reader: &RevisionReader) -> Vec<String> {
    let describe = |decoded: &DecodedBlock, index| {
        let row = decoded.view_values(&reader.contract, index);
        format!("{:?} {:?}", row.values, BTreeSet::from_iter(row.findings.iter().map(|it| it.cause)))
    };
    let blocks = reader.blocks().into_iter().map(|number| reader.open(number).unwrap());
    blocks.flat_map(|it| Vec::from_iter((0..it.block.len()).map(|index| describe(&it, index)))).collect()
}

#[test]
fn a_recheck_and_a_fix_give_what_importing_now_gives() {
    for seed in 0..6 {
        let mut rng = fastrand::Rng::with_seed(seed);
        let folder = tempfile::tempdir().unwrap();
        let desk = Desk::new(folder.path().join("lazaret.db"), Actor::current(None));
        let deliver = |toml: &str, day: &str, header: &str, rows: &[(u32, u32)]| -> BatchRef {
            let file = folder.path().join("in.csv");
            let lines = rows.iter().map(|(a, b)| format!("\n{a},{b}"));
            std::fs::write(&file, header.to_owned() + &String::from_iter(lines)).unwrap();
            let contract = Contract::parse(toml, "", &|_, _| Ok(Vec::new())).unwrap();
            let import = Import { block_bytes: 64, batch: Some(day.into()), ..Import::new(file, contract.into()) };
            desk.import(&import).unwrap().status.batch.latest()
        };
        let mut publish_master = |day: &str| {
            let mut rows = Vec::from_iter((0..90).map(|k| (k, rng.u32(..10))).filter(|(_, lot)| *lot > 0));
            // Keys that ascend have another kind of index.
            if seed % 2 == 0 {
                rng.shuffle(&mut rows);
            }
            desk.publish(&deliver(MASTER, day, "k,lot", &rows), true, false).unwrap();
            rows
        };

        publish_master("2026-12-01");
        let mut book = Vec::from_iter((0..40).map(|at| (at * 7 % 90, at)));
        let old = deliver(BOOK, "2026-12-03", "k,at", &book);
        let master = publish_master("2026-12-02");
        let rechecked =
            desk.preview(&desk.snapshot(&old).unwrap(), &[Fix { rows: Vec::new(), action: Action::Recheck }]);
        let now = desk.snapshot(&deliver(BOOK, "2026-12-04", "k,at", &book)).unwrap();
        assert_eq!(verdicts(&rechecked.unwrap().reader), verdicts(&now.reader));

        let lot = |key: u32| master.iter().find(|(k, lot)| *k == key && *lot < 8).map_or(0, |(_, lot)| *lot);
        let total: u32 = book.iter().map(|&(key, at)| at * lot(key)).sum();
        assert_eq!(now.status.totals[0].sum.mantissa, total.into());

        // One row's key is found through the master's index.
        book[5].0 = master.iter().rfind(|(_, lot)| *lot < 8).unwrap().0;
        let set = Fix { rows: vec![6], action: Action::Set { column: "k".into(), text: book[5].0.to_string() } };
        let fixed = desk.snapshot(&deliver(BOOK, "2026-12-05", "k,at", &book)).unwrap();
        assert_eq!(verdicts(&desk.preview(&now, &[set]).unwrap().reader), verdicts(&fixed.reader));
    }
}
