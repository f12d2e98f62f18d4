//! What each column of a reconciliation is for.

use super::tolerance::Tolerance;
use crate::contract::mistake::{At, Checked};
use crate::contract::names::Names;
use crate::contract::spec::{ColumnSpec, Spec};
use crate::support::{Error, Result};
use indexmap::IndexMap;
use serde::Deserialize;

pub(super) const SUFFIXES: [&str; 3] = ["left", "right", "diff"];
pub(super) const ROW_COUNTS: [&str; 2] = ["left_rows", "right_rows"];
pub(super) const FIRST_SEEN: &str = "first_seen";
pub(super) const LIKELY_CAUSE: &str = "likely_cause";

/// Positions are among the contract's fields. Wherever there are two of a thing, the left comes first.
#[derive(Debug)]
pub struct ReconcileTerms {
    pub datasets: [String; 2],
    /// How many of the key's columns `on` names. The others hold units.
    pub on: usize,
    pub compared: Vec<Compared>,
    /// How many rows each side has under the key.
    pub row_counts: [usize; 2],
    pub first_seen: usize,
    pub likely_cause: usize,
}

/// One pair of columns that must agree.
#[derive(Debug)]
pub struct Compared {
    pub name: String,
    pub sums: [usize; 2],
    pub difference: usize,
    pub tolerance: Tolerance,
}

impl ReconcileTerms {
    /// `spec` has its made columns.
    pub(in crate::contract) fn build(root: &At, spec: &Spec, names: Names<'_>) -> Checked<Option<Self>> {
        let Some(written) = &spec.reconcile else { return Ok(None) };
        let at = root.key("reconcile");

        let mut compared = Vec::new();
        for (name, pair) in &written.compare {
            let at = at.key("compare").key(name);
            let [left, right, difference] = SUFFIXES.map(|suffix| names.number(&at, &format!("{name}_{suffix}")));
            let difference = difference?;
            let text = pair.tolerance.as_ref().map_or("0", |it| &it.0);
            let tolerance = Tolerance::read(text, names.0[difference].kind.scale());
            let tolerance = tolerance.map_err(|why| at.key("tolerance").mistake(why))?;
            compared.push(Compared { name: name.clone(), sums: [left?, right?], difference, tolerance });
        }

        Ok(Some(Self {
            datasets: [written.left.clone(), written.right.clone()],
            on: written.on.len(),
            compared,
            row_counts: [names.number(&at, ROW_COUNTS[0])?, names.number(&at, ROW_COUNTS[1])?],
            first_seen: names.find(&at, FIRST_SEEN)?,
            likely_cause: names.find(&at, LIKELY_CAUSE)?,
        }))
    }
}

/// The part of a reconciliation's contract that comes from its sides.
#[derive(Deserialize)]
struct MadeColumns {
    key: Vec<String>,
    totals: Vec<String>,
    columns: IndexMap<String, ColumnSpec>,
}

/// `made` is the text that a [`Pairing`](super::Pairing) gave.
pub fn add_made_columns(spec: Spec, made: Option<&str>) -> Result<Spec> {
    let Some(made) = made else { return Ok(spec) };
    let MadeColumns { key, totals, columns } = toml::from_str(made).map_err(Error::damaged)?;
    Ok(Spec { key, totals, columns, ..spec })
}
