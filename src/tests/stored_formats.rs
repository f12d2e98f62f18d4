//! What is stored can gain a field, and no stored decision rests on the words that are shown.

use crate::block::PartKind;
use crate::model::{Action, Figure, Gate, GateKind};
use crate::ops::Remedy;
use crate::revision::{Selection, Summary};
use crate::store::Store;
use crate::stored;
use crate::stored::{Packed, Stored, format1_digest, unpack};
use crate::support::sha256_hex;
use serde::{Deserialize, Serialize};
use std::path::Path;

/// `stored::Summary` as a later version might have it: with a new field, put first, and without those that it dropped.
#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
struct LaterSummary {
    skipped_lines: u64,
    counts: stored::Counts,
}

impl Packed for LaterSummary {
    type Format1 = <stored::Summary as Packed>::Format1;
}

impl From<<stored::Summary as Packed>::Format1> for LaterSummary {
    fn from(old: <stored::Summary as Packed>::Format1) -> Self {
        Self { counts: stored::Summary::from(old).counts, ..Self::default() }
    }
}

fn kept_store(name: &str) -> (tempfile::TempDir, Store) {
    let folder = tempfile::tempdir().unwrap();
    let kept = Path::new(env!("CARGO_MANIFEST_DIR")).join("fixtures/stores").join(name).join("lazaret.db.zst");
    let path = folder.path().join("lazaret.db");
    std::fs::write(&path, zstd::decode_all(std::fs::File::open(kept).unwrap()).unwrap()).unwrap();
    (folder, Store::open(&path).unwrap())
}

fn every_summary(store: &Store) -> Vec<Vec<u8>> {
    let batches = store.batches(None).unwrap();
    let parts = batches.iter().flat_map(|batch| store.each_part(batch.delivery, Some(PartKind::Summary)).unwrap());
    parts.map(|part| part.unwrap().checked().unwrap().unwrap()).collect()
}

fn every_gate(store: &Store) -> Vec<Gate> {
    let revisions = store.batches(None).unwrap().into_iter().flat_map(|batch| store.revisions(batch.id).unwrap());
    revisions.flat_map(|revision| revision.status.gates).collect()
}

#[test]
fn a_summary_can_gain_a_field_and_every_kept_one_still_reads() {
    for name in ["1", "1-full", "2"] {
        let (_folder, store) = kept_store(name);
        let summaries = every_summary(&store);
        assert!(summaries.len() >= 4, "{name}");

        for bytes in summaries {
            let today: Summary = unpack(&bytes).unwrap();
            let mut later = LaterSummary::from_bytes(&bytes).unwrap();
            assert_eq!(later.skipped_lines, 0);
            assert_eq!(later.counts.received, today.counts.received);

            later.skipped_lines = 7;
            let written = later.to_bytes().unwrap();
            assert_eq!(LaterSummary::from_bytes(&written).unwrap().skipped_lines, 7);
            assert_eq!(unpack::<Summary>(&written).unwrap().counts, today.counts);
            assert_eq!(unpack::<Summary>(&stored::pack(&today).unwrap()).unwrap(), today);
        }
    }
}

#[test]
fn every_gate_of_format_1_reads_as_figures_and_is_stored_as_them() {
    let (_folder, store) = kept_store("1-full");
    let gates = every_gate(&store);
    assert!(gates.len() > 1_000);

    for gate in gates {
        let is_unread = |figure: &Figure| matches!(figure, Figure::Name(_)) && gate.expected != Figure::DatedName;
        assert!(!is_unread(&gate.expected) && !is_unread(&gate.actual), "{gate:?}");

        let json = serde_json::to_value(gate.to_stored()).unwrap();
        assert!(json.get("expected").is_none() && json.get("actual").is_none(), "{json}");
        assert_eq!(Gate::from_stored(serde_json::from_value(json).unwrap()), gate);
    }
}

fn waived_in_format_1(gate: &str, expected: &str, actual: &str) -> Gate {
    let json = serde_json::json!({
        "gate": gate, "passed": false, "waived": true, "expected": expected, "actual": actual, "line": 9,
        "message": "in the words of its day",
    });
    Gate::from_stored(serde_json::from_value(json).unwrap())
}

#[test]
fn a_waiver_goes_by_figures_and_not_by_words() {
    let waived = waived_in_format_1("ordered", "0 rows out of order", "1,200 rows out of order");
    assert_eq!((waived.kind, &waived.actual), (GateKind::Ordered, &Figure::RowsOutOfOrder(1_200)));

    assert!(waived.has_figures_of(&Gate { message: "reworded".into(), ..waived.clone() }));
    assert!(!waived.has_figures_of(&Gate { actual: Figure::RowsOutOfOrder(1_201), ..waived.clone() }));
    assert!(!waived.has_figures_of(&Gate { line: Some(10), ..waived.clone() }));
}

#[test]
fn an_open_proposal_of_format_1_keeps_its_digest() {
    for (gate, expected, actual) in [
        ("expect_total", "5.00", "AUD, CAD, CHF, EUR, GBP, JPY, NOK, no unit and 1,002 more"),
        ("expect_total", "not given", "-12.50"),
        ("max_gap", "1h 30m", "2d 3h, the longest of 1,000 gaps"),
        ("max_gap", "500ms", "1s 250ms"),
        ("within_batch", "0 rows outside 2026-12-31", "1 row outside 2026-12-31"),
        ("within_batch", "a batch named by date", "7"),
        ("rows", "at least 1000", "999"),
        ("volume", "750 to 1250", "3"),
        ("reject_rate", "at most 2.50%", "33.3333%"),
        ("repeat", "new bytes", "the bytes of prices/2026-12-30"),
    ] {
        let digest = format1_digest("rows", &[waived_in_format_1(gate, expected, actual)]);
        assert_eq!(digest, sha256_hex(format!("rows {expected} {actual} Some(9)")), "{gate}: {actual}");
    }
}

/// A retried `propose --add` that hashed differently after an upgrade would add its row a second time.
#[test]
fn a_request_hashes_as_it_did_in_format_1() {
    let selection = Selection { rows: vec![2], ..Selection::default() };
    let remedy =
        Remedy::Actions(selection, vec![Action::Set { column: "q".into(), text: "1".into() }, Action::Recheck]);
    let request =
        stored::Request { author: "s".into(), reason: "r".into(), delivery: 3, asked: Err(remedy.to_stored()) };
    let postcard = b"\x01s\x01r\x06\x01\x00\x01\x02\0\0\0\0\0\0\0\x02\x00\x01q\x011\x07";
    assert_eq!(request.hash().unwrap(), sha256_hex(postcard));
}
