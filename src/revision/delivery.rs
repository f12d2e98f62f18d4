//! All that is known of a delivery besides its rows.

use crate::contract::Contract;
use crate::model::{BatchName, Controls};
use crate::source::{Framing, Layout};
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

/// One file received for a batch.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Delivery {
    pub batch: BatchName,
    /// Whether the contract's column gave the batch its name, so that every row must agree with it.
    pub is_named_by_column: bool,
    /// 1 for a batch's first delivery.
    pub number: u32,
    pub file: String,
    pub origin: String,
    pub sha256: String,
    pub bytes: u64,
    /// The contract's hash.
    pub contract: String,
    /// The version of lazaret that read it.
    pub version: String,
    pub received_at: Timestamp,
    /// Given with `--available-at`.
    pub available_at: Option<Timestamp>,
    pub imported_by: String,
    /// Why it replaced an earlier delivery.
    pub reason: Option<String>,
    pub controls: Controls,
    /// Controls that the delivery before it had, and it lacks.
    pub lapsed: Controls,
    /// The revision that `previous` and `unchanged` read.
    pub looked_back_to: Option<(BatchName, u32)>,
    pub layout: Layout,
    pub framing: Framing,
}

impl Delivery {
    /// The columns that are added up: the contract's totals, and any other with a control total.
    pub fn summed(&self, contract: &Contract) -> Vec<usize> {
        let controlled = self.controls.totals.iter().filter_map(|total| contract.column(&total.column).ok());
        let mut summed = contract.totals.clone();
        for column in controlled.chain(contract.gates.trailer_totals.iter().map(|total| total.column)) {
            if !summed.contains(&column) {
                summed.push(column);
            }
        }
        summed
    }
}
