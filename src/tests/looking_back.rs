//! `previous()` finds each key's last published value, whether a whole file asks or one row.

use crate::contract::Contract;
use crate::model::Actor;
use crate::ops::{Desk, Import};
use crate::value::NULL;
use std::collections::HashMap;
use std::sync::Arc;

const CONTRACT: &str = "name = 't'
previous.by = ['key']
columns.key.type = 'text'
columns.price = { type = 'integer', required = false }
rules.any.check = 'coalesce(previous(price), 0) >= 0'";

#[test]
fn a_file_and_a_single_row_both_find_the_last_published_value() {
    let mut rng = fastrand::Rng::with_seed(4);
    let folder = tempfile::tempdir().unwrap();
    let desk = Desk::new(folder.path().join("s.db"), Actor::current(None));
    let contract = Arc::new(Contract::parse(CONTRACT, "", &|_, _| Ok(Vec::new())).unwrap());
    let previous = contract.visible;
    let mut published = HashMap::<u8, i128>::new();

    for day in 1..7 {
        // Keys repeat within a day, come and go, and may have no value.
        let rows = Vec::from_iter((0..90).map(|_| (rng.u8(..120), (rng.u8(..5) > 0).then(|| rng.i128(0..1000)))));
        let line = |(key, price): &(u8, Option<i128>)| {
            format!("k{key},{}\n", price.map(|it| it.to_string()).unwrap_or_default())
        };
        let file = folder.path().join(format!("d{day}.csv"));
        std::fs::write(&file, format!("key,price\n{}", String::from_iter(rows.iter().map(line)))).unwrap();
        let batch =
            desk.import(&Import { block_bytes: 60, ..Import::new(file, contract.clone()) }).unwrap().status.batch;

        let mut expected = rows.iter().map(|(key, _)| published.get(key).copied().unwrap_or(NULL));
        for number in desk.snapshot(&batch.latest()).unwrap().reader.blocks() {
            // A new snapshot has read no release yet, and so goes by the index for the few rows of one block.
            let snapshot = desk.snapshot(&batch.latest()).unwrap();
            let mut block = snapshot.reader.open(number).unwrap().block;
            let expected = Vec::from_iter(expected.by_ref().take(block.len()));
            assert_eq!(block.columns[previous].numbers(), expected);
            snapshot.validator().unwrap().lookback.fill(&contract, &mut block);
            snapshot.validator().unwrap().lookback.check().unwrap();
            assert_eq!(block.columns[previous].numbers(), expected);
        }

        desk.publish(&batch.latest(), true, false).unwrap();
        published.extend(rows.iter().filter_map(|&(key, price)| Some((key, price?))));
    }
}
