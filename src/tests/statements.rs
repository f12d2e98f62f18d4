//! A statement that lacks a row is always caught, with that row's amount, wherever its blocks are cut.

use super::{PrintedOnFailure, parse, pick, run};
use crate::model::{Action, Actor, Fix, Gate};
use crate::ops::{Desk, Import, Snapshot};
use fastrand::Rng;
use std::sync::Arc;

const CONTRACT: &str = r#"
name = "t"
columns = { account.type = "text", amount.type = "integer", balance = { type = "integer", required = false } }
"#;

struct Entry {
    account: u8,
    amount: i64,
    balance: i64,
}

impl Entry {
    fn record(&self) -> String {
        format!("a{},{},{}", self.account, self.amount, self.balance)
    }
}

/// Oldest first. Amounts are distinct powers of two, so that no chain closes by chance.
fn entries(rng: &mut Rng, accounts: u8) -> Vec<Entry> {
    let mut balances = vec![1000; accounts.into()];
    let mut amounts: Vec<i64> = (0..rng.u8(6 * accounts..30)).map(|power| pick(rng, &[1, -1]) << power).collect();
    rng.shuffle(&mut amounts);
    let entry = |(account, amount): (u8, i64)| {
        balances[usize::from(account)] += amount;
        Entry { account, amount, balance: balances[usize::from(account)] }
    };
    (0..accounts).cycle().zip(amounts).map(entry).collect()
}

fn check(rng: &mut Rng, gate: &str, lines: &[String]) -> Snapshot {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("b.csv");
    std::fs::write(&path, format!("account,amount,balance\n{}\n", lines.join("\n"))).unwrap();
    let import = Import::new(path, Arc::new(parse(&format!("{CONTRACT}{gate}")).unwrap()));
    let block_bytes = pick(rng, &[1, 40, 150, 10_000]);
    Desk::new("", Actor::current(None)).check(&Import { block_bytes, ..import }).unwrap()
}

/// The sound lines pass. Without the entry they fail by its amount, and pass again once it is added.
fn assert_caught(rng: &mut Rng, gate: &str, mut lines: Vec<String>, lost: &Entry) {
    let _shown = PrintedOnFailure(format!("{gate}, losing {}:\n{}", lost.record(), lines.join("\n")));
    let failed = |gates: &[Gate]| gates.iter().filter(|gate| !gate.passed).cloned().collect::<Vec<_>>();
    assert_eq!(failed(&check(rng, gate, &lines).status.gates), []);

    lines.retain(|line| *line != lost.record());
    let short = check(rng, gate, &lines);
    let differences: Vec<_> =
        failed(&short.status.gates).iter().map(|gate| gate.difference.unwrap().mantissa).collect();
    assert_eq!(differences, [i128::from(-lost.amount)]);

    let fix = Fix { rows: Vec::new(), action: Action::Add(lost.record()) };
    assert_eq!(failed(&short.desk().preview(&short, &[fix]).unwrap().status.gates), []);
}

#[test]
fn running_balances() {
    run("running_balances", 60, |rng| {
        let accounts = rng.u8(1..4);
        let entries = entries(rng, accounts);
        // Only a row with others on both sides leaves a gap.
        let lost = &entries[rng.usize(accounts.into()..entries.len() - usize::from(accounts))];
        let mut lines: Vec<String> = entries.iter().map(Entry::record).collect();
        if rng.bool() {
            lines.reverse();
        }
        assert_caught(
            rng,
            "gates.statement = { amount = 'amount', balance = 'balance', by = ['account'] }",
            lines,
            lost,
        );
    });
}

#[test]
fn stated_figures() {
    run("stated_figures", 60, |rng| {
        let entries = entries(rng, 1);
        let style = rng.u8(..4);
        let mut lines = Vec::new();
        for statement in entries.chunks(rng.usize(2..12)) {
            let sum: i64 = statement.iter().map(|entry| entry.amount).sum();
            let opening = format!("Open {}", statement[0].balance - statement[0].amount);
            let closing = format!("Close {}", statement[statement.len() - 1].balance);
            let rows = statement.iter().map(Entry::record).collect();
            lines.extend(
                match style {
                    0 => [vec![opening], rows, vec![closing]],
                    1 => [vec![closing, opening], rows, vec![]],
                    2 => [vec![], rows, vec![opening, closing]],
                    _ => [vec![], rows, vec![format!("Sum,{sum}")]],
                }
                .concat(),
            );
        }

        let gate = match style {
            3 => "gates.subtotals = { line = '^Sum', column = 'amount' }",
            _ => "gates.statement = { amount = 'amount', opening = '^Open (.+)', closing = '^Close (.+)' }",
        };
        let lost = &entries[rng.usize(..entries.len())];
        assert_caught(rng, gate, lines, lost);
    });
}
