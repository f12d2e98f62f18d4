//! `reconcile` against a plain model: every planted break is found, and none is invented.

use super::{PrintedOnFailure, parse, pick, rows_of, run};
use crate::contract::ReconcileContract;
use crate::model::{Action, Actor, Fix};
use crate::ops::{Desk, Import, Snapshot};
use crate::reconcile::partitions_for;
use crate::revision::{Row, Selection, Sides};
use crate::value::{Amount, Code};
use crate::{Reconcile, Remedy};
use fastrand::Rng;
use std::collections::BTreeMap;
use std::sync::Arc;

/// An account, a number, and a currency. The first and the last may be empty.
type Key = (String, i64, String);

/// Values are in thousandths.
#[derive(Debug, Clone)]
struct Lot {
    key: Key,
    value: Option<i128>,
}

/// An amount in thousandths, or a percentage.
#[derive(Debug, Clone, Copy)]
enum Allowed {
    Amount(i128),
    Percent(i128),
}

fn amount(thousandths: i128) -> Amount {
    Amount::new(thousandths, 3)
}

/// Both sides, and for each key that was tampered with, the break that it must be.
fn sides(rng: &mut Rng, allowed: Allowed) -> ([Vec<Lot>; 2], BTreeMap<Key, Option<Code>>) {
    let mut sides = [Vec::new(), Vec::new()];
    let mut planted = BTreeMap::new();
    for number in 0..rng.i64(2..60) {
        let long = "x".repeat(300);
        let account = pick(rng, &["a", "A", "a b", "é", &long]).to_owned();
        let key = (account, number - 20, pick(rng, &["USD", "EUR"]).to_owned());
        // The left has two places, and the right three.
        let value = 10 * pick(rng, &[1, 1_000, 10i128.pow(20)]) * rng.i128(-999..999);
        let most = match allowed {
            Allowed::Amount(most) => most,
            Allowed::Percent(percent) => value.abs() * percent / 100,
        };
        let sign = pick(rng, &[-1, 1]);
        let lot = |key: &Key, value| Lot { key: key.clone(), value: Some(value) };
        let part = 10 * rng.i128(-500..500);
        sides[0].extend(if rng.bool() {
            vec![lot(&key, value)]
        } else {
            vec![lot(&key, part), lot(&key, value - part)]
        });

        let (right, code) = match rng.u8(..10) {
            0 => (vec![], Some(Code::OnlyLeft)),
            1 => (vec![lot(&key, value + sign * (most + 1))], Some(Code::Differs)),
            2 => (vec![lot(&key, value + sign * most)], None),
            3 => (vec![lot(&key, value), Lot { key: key.clone(), value: None }], Some(Code::Differs)),
            4 => {
                let other = (key.0.clone(), key.1, "GBP".into());
                planted.insert(other.clone(), Some(Code::OnlyRight));
                (vec![lot(&other, value)], Some(Code::OnlyLeft))
            }
            _ => (vec![lot(&key, 7), lot(&key, value - 7)], None),
        };
        sides[1].extend(right);
        planted.insert(key, code);
    }

    // And rows that only the model judges.
    for side in &mut sides {
        for _ in 0..rng.u8(1..8) {
            let key = (pick(rng, &["", "z"]).into(), 1_000, pick(rng, &["", "USD"]).into());
            side.push(Lot { key, value: pick(rng, &[None, Some(0), Some(10)]) });
        }
        rng.shuffle(side);
    }
    (sides, planted)
}

/// By key: both sums, and the code.
fn model(sides: &[Vec<Lot>; 2], allowed: Allowed) -> BTreeMap<Key, ([Option<Amount>; 2], Option<Code>)> {
    let judge = |lot: &Lot| {
        let values =
            sides.each_ref().map(|side| Vec::from_iter(side.iter().filter(|it| it.key == lot.key).map(|it| it.value)));
        let sums = values.each_ref().map(|values| values.iter().flatten().copied().reduce(|a, b| a + b));
        let agrees = match (sums, allowed) {
            ([None, None], _) => true,
            _ if values.concat().contains(&None) => false,
            ([Some(left), Some(right)], Allowed::Amount(most)) => (left - right).abs() <= most,
            ([Some(left), Some(right)], Allowed::Percent(most)) => (left - right).abs() * 100 <= left.abs() * most,
            _ => false,
        };
        let code = match &lot.key {
            _ if values[1].is_empty() => Some(Code::OnlyLeft),
            _ if values[0].is_empty() => Some(Code::OnlyRight),
            (account, _, unit) if account.is_empty() || unit.is_empty() || !agrees => Some(Code::Differs),
            _ => None,
        };
        (lot.key.clone(), (sums.map(|sum| sum.map(amount)), code))
    };
    sides.iter().flatten().map(judge).collect()
}

fn as_modelled(rows: &[Row]) -> BTreeMap<Key, ([Option<Amount>; 2], Option<Code>)> {
    let of_row = |row: &Row| {
        let number = row.shown("number").parse::<Amount>().unwrap().at_scale(0).unwrap() as i64;
        let sums = ["value_left", "value_right"].map(|column| row.shown(column).parse().ok());
        ((row.shown("account").into(), number, row.shown("ccy").into()), (sums, row.findings.first().map(|it| it.code)))
    };
    let found: BTreeMap<_, _> = rows.iter().map(of_row).collect();
    assert_eq!(found.len(), rows.len(), "a key has two rows");
    found
}

fn publish(desk: &Desk, rng: &mut Rng, dataset: &str, scale: u8, lots: &[Lot]) -> Snapshot {
    let contract = format!(
        "name = '{dataset}'\n[columns]\nunused.type = 'text'\naccount = {{ type = 'text', required = false }}\n\
         number = {{ type = 'decimal', scale = {scale} }}\nccy = {{ type = 'text', required = false }}\n\
         value = {{ type = 'decimal', scale = {scale}, unit_from = 'ccy', required = false }}"
    );
    let mut text = "unused,account,number,ccy,value\n".to_owned();
    for (at, Lot { key: (account, number, ccy), value }) in lots.iter().enumerate() {
        let value = value.map(|it| amount(it).trimmed().to_string()).unwrap_or_default();
        text += &format!("u{at},{account},{number},{ccy},{value}\n");
    }
    let path = desk.path().with_file_name(dataset);
    std::fs::write(&path, text).unwrap();

    let import = Import::new(path, Arc::new(parse(&contract).unwrap()));
    let import = Import { batch: Some("day".into()), block_bytes: pick(rng, &[200, 1 << 20]), ..import };
    let batch = desk.import(&import).unwrap().status.batch.latest();
    desk.publish(&batch, false, false).unwrap();
    desk.snapshot(&batch).unwrap()
}

#[test]
fn reconciling_finds_every_planted_break_and_invents_none() {
    run("reconciliations", 12, |rng| {
        let allowed = pick(rng, &[Allowed::Amount(0), Allowed::Amount(15), Allowed::Percent(2)]);
        let (sides, planted) = sides(rng, allowed);
        let _input = PrintedOnFailure(format!("{allowed:?} {sides:?}"));
        let expected = model(&sides, allowed);
        planted.iter().for_each(|(key, code)| assert_eq!(expected[key].1, *code, "the model on {key:?}"));

        let folder = tempfile::tempdir().unwrap();
        let desk = Desk::new(folder.path().join("lazaret.db"), Actor::current(Some("steward".into())));
        let left = publish(&desk, rng, "l", 2, &sides[0]);
        let right = publish(&desk, rng, "r", 3, &sides[1]);
        let tolerance = match allowed {
            Allowed::Amount(most) => amount(most).to_string(),
            Allowed::Percent(most) => format!("{most}%"),
        };
        let contract = format!(
            "name = 'rec'\n[reconcile]\nleft = 'l'\nright = 'r'\non = {{ account = 'account', number = 'number' }}\n\
             compare.value.tolerance = '{tolerance}'"
        );
        let contract = ReconcileContract::parse(&contract, "rec.toml").unwrap();
        let batch = desk.reconcile(&Reconcile { contract, batch: "day".into(), revise: None }).unwrap().status.batch;
        let result = desk.snapshot(&batch.latest()).unwrap();
        let rows = rows_of(&result, &Selection::default());
        assert_eq!(as_modelled(&rows), expected);

        // No verdict depends on how the keys are dealt.
        let delivery = &*result.reader.delivery;
        let partitions = partitions_for([&left.reader, &right.reader]) + rng.u32(1..9);
        let dealt = Sides { partitions, ..delivery.sides.clone().unwrap() };
        let read = desk
            .stage_comparison(desk.store().unwrap(), result.reader.contract.clone(), delivery.clone(), &dealt)
            .unwrap();
        let mut again = result.clone();
        again.reader = read.reader;
        let dealt_rows = rows_of(&again, &Selection::default());
        assert_eq!(as_modelled(&dealt_rows), expected);
        assert!(dealt_rows.iter().all(|row| row.line == Some(row.row)));

        let explained = Vec::from_iter(rows.iter().filter(|row| !row.findings.is_empty() && rng.bool()));
        let explain = |row: &&Row| Fix { rows: vec![row.row], action: Action::Waive(row.findings[0].code.to_string()) };
        if !explained.is_empty() {
            let proposed =
                desk.propose(&batch.latest(), &Remedy::Fixes(explained.iter().map(explain).collect()), "known");
            desk.approve(proposed.unwrap().proposal.number, true).unwrap();
        }

        let status = desk.status(&batch.latest()).unwrap();
        for split in status.reconciliation.unwrap().differences {
            let unit = split.unit.unwrap_or_default();
            let total = |side: &Vec<Lot>| side.iter().filter(|it| it.key.2 == unit).filter_map(|it| it.value).sum();
            let [left, right] = sides.each_ref().map(total);
            assert_eq!([split.left, split.right, split.difference], [left, right, left - right].map(amount));

            let mut parts = [0; 3];
            for row in rows.iter().filter(|row| row.shown("ccy") == unit) {
                let part = if row.findings.is_empty() { 0 } else { 2 - usize::from(explained.contains(&row)) };
                parts[part] += row.shown("value_diff").parse::<Amount>().map_or(0, |it| it.mantissa);
            }
            assert_eq!([split.within_tolerance, split.explained, split.open], parts.map(amount));
            assert_eq!(parts.iter().sum::<i128>(), left - right);
        }
    });
}
