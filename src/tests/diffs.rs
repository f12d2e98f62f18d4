//! A diff of two deliveries gives what comparing their rows one by one gives, wherever they are cut into blocks.

use super::{PrintedOnFailure, parse, pick, rows_of, run};
use crate::model::{Actor, RowState};
use crate::ops::{Desk, Import, Snapshot};
use crate::revision::{CellChange, Row, RowDifference, Selection, compare};
use crate::value::Amount;
use fastrand::Rng;

/// The contracts differ in the order, letter case and scale of their columns.
const COLUMNS: [&str; 3] = [
    "id.type = 'integer'\nnote = { type = 'text', required = false }\nx = { type = 'decimal', scale = 1 }",
    "X = { type = 'decimal', scale = 1 }\nid.type = 'integer'\nnote = { type = 'text', required = false }",
    "id = { type = 'decimal', scale = 2 }\nnote = { type = 'text', required = false }\nx = { type = 'decimal', scale = 3 }",
];

fn check(head: &str, columns: &str, lines: &[String], block_bytes: usize) -> Snapshot {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("a.csv");
    std::fs::write(&file, format!("id,note,x\n{}", lines.concat())).unwrap();
    let contract = parse(&format!("name = 't'\n{head}\n[columns]\n{columns}")).unwrap();
    let import = Import { block_bytes, ..Import::new(file, contract.into()) };
    Desk::new("", Actor::current(None)).check(&import).unwrap()
}

fn is_same(a: &str, b: &str) -> bool {
    a == b || a.parse::<Amount>().is_ok_and(|it| b.parse() == Ok(it))
}

fn difference(before: Option<&Row>, after: Option<&Row>, has_key: bool) -> RowDifference {
    let mut cells = CellChange::between(before, after);
    cells.retain(|cell| !is_same(&cell.before, &cell.after));
    RowDifference {
        change: after.map_or("removed", |_| before.map_or("added", |_| "changed")),
        key: after.or(before).filter(|_| has_key).map(|row| format!("id={}", row.shown("id"))).unwrap_or_default(),
        before: before.map(|row| (row.row, row.state)),
        after: after.map(|row| (row.row, row.state)),
        cells,
    }
}

fn simply(a: &Snapshot, b: &Snapshot, has_key: bool) -> Vec<RowDifference> {
    let accepted = Selection { state: Some(RowState::Accepted), ..Selection::default() };
    let [mut old, mut new] = [a, b].map(|side| rows_of(side, &accepted));
    let mut take = |row: &Row, columns: &[&str]| {
        let at = old.iter().position(|it| columns.iter().all(|name| is_same(it.shown(name), row.shown(name))))?;
        Some(old.remove(at))
    };
    new.retain(|row| take(row, &["id", "note", "x"]).is_none());

    let partner = |row| difference(has_key.then(|| take(row, &["id"])).flatten().as_ref(), Some(row), has_key);
    let others = Vec::from_iter(new.iter().map(partner));
    let removed = Vec::from_iter(old.iter().map(|row| difference(Some(row), None, has_key)));
    if has_key { [others, removed] } else { [removed, others] }.concat()
}

#[test]
fn a_diff_is_that_of_the_rows_one_by_one() {
    run("diffs", 40, |rng| {
        let line =
            |rng: &mut Rng, id: u8| format!("{id},{},{}\n", pick(rng, &["", "a", "é"]), pick(rng, &["1", "-2.5", "?"]));
        let old = Vec::from_iter((0..rng.u8(1..60)).map(|id| line(rng, id)));
        let mut new = vec![line(rng, 200)];
        for (id, same) in (0..).zip(&old) {
            let other = line(rng, id);
            new.extend(pick(rng, &[Some(same.clone()), Some(same.clone()), Some(other), None]));
        }
        if rng.bool() {
            rng.shuffle(&mut new);
        }
        // Which of several equal rows is named depends on the blocks, so only a single block has any.
        let block_bytes = pick(rng, &[1, 40, 1 << 20]);
        if block_bytes > 40 {
            new.extend_from_within(..new.len() / 2);
        }

        let head = pick(rng, &["key = ['id']", ""]);
        let _input = PrintedOnFailure(format!("{head} {old:?} {new:?}"));
        let [a, b] = [&old, &new].map(|lines| check(head, pick(rng, &COLUMNS), lines, block_bytes));
        let mut found = Vec::new();
        let mut keep = |row: &RowDifference| {
            found.push(row.clone());
            Ok(())
        };
        let all = compare(&a.reader, &b.reader, Some(&mut keep)).unwrap();
        assert_eq!(found, simply(&a, &b, !head.is_empty()));

        let count = |change| found.iter().filter(|row| row.change == change).count() as u64;
        assert_eq!([all.added, all.removed, all.changed], ["added", "removed", "changed"].map(count));
        assert_eq!(compare(&a.reader, &b.reader, None).unwrap(), all);
    });
}
