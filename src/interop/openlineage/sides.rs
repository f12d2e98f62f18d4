//! A reconciliation's run, whose inputs are its two sides and no file.

use super::facets::{ExactJson, LineageDataset, as_output, raw};
use super::lookups::masters;
use crate::contract::spec::ReconcileSpec;
use crate::ops::{Desk, Snapshot};
use crate::support::Result;
use serde_json::{Map, Value, json};

pub fn from_sides(
    desk: &Desk,
    snapshot: &Snapshot,
    spec: &ReconcileSpec,
    stored: &LineageDataset,
) -> Result<(Vec<ExactJson>, Value)> {
    let sides = Vec::from_iter(masters(desk, snapshot, &stored.namespace)?.into_iter().flatten());
    let mut lineage = Map::new();
    let mut add = |column: String, names: [Option<&String>; 2], subtype: &str, description: &str| {
        let named = sides.iter().zip(names).filter_map(|(side, name)| Some((side, name?)));
        let inputs = named.map(|(side, name)| side.input(side.spelling(name), subtype, description));
        lineage.insert(column, json!({ "inputFields": Vec::from_iter(inputs) }));
    };

    for (left, right) in &spec.on {
        add(left.clone(), [Some(left), Some(right)], "IDENTITY", "the key");
    }
    for (left, pair) in &spec.compare {
        let right = pair.with.as_ref().unwrap_or(left);
        add(format!("{left}_left"), [Some(left), None], "AGGREGATION", "added up by key");
        add(format!("{left}_right"), [None, Some(right)], "AGGREGATION", "added up by key");
        add(format!("{left}_diff"), [Some(left), Some(right)], "AGGREGATION", "left less right");
    }
    let inputs = sides.iter().map(|side| raw(&side.json())).collect::<Result<_>>()?;
    Ok((inputs, as_output(stored, lineage.into())))
}
