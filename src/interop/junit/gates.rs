//! The cells that each gate needs of a row.

use crate::block::Block;
use crate::contract::Contract;
use crate::model::{Gate, GateKind};
use crate::revision::RevisionReader;
use crate::validate::lacks_input;
use crate::value::TimeFormat;

#[derive(Debug)]
pub(super) struct GateReads {
    /// None for a gate that looks only at the file, or counts its rows.
    pub columns: Vec<usize>,
    /// The column in which an empty cell leaves it nothing to judge. To a sum, one is just nothing to add.
    time: Option<usize>,
}

impl GateReads {
    pub fn of(reader: &RevisionReader, gate: &Gate) -> Self {
        let contract = &*reader.contract;
        let own = gate.column.as_ref().and_then(|name| contract.fields.iter().position(|it| it.name == *name));
        let with_unit = |at: usize| [at].into_iter().chain(contract.fields[at].unit.column());
        let is_epoch = |format: &TimeFormat| matches!(format, TimeFormat::Epoch(_));
        let columns = match gate.kind {
            GateKind::Ordered | GateKind::MaxGap | GateKind::WithinBatch | GateKind::NotAfterReceipt => {
                return Self { columns: Vec::from_iter(own), time: own };
            }
            GateKind::ExpectTotal | GateKind::TrailerTotals | GateKind::Subtotals => {
                own.into_iter().flat_map(with_unit).collect()
            }
            GateKind::Balance => (contract.gates.balance.iter())
                .flat_map(|it| with_unit(it.column).chain(it.against).chain(it.by.iter().copied()))
                .collect(),
            GateKind::Statement => (reader.delivery.statement(contract).into_iter())
                .flat_map(|it| with_unit(it.amount).chain(it.balance).chain(it.by))
                .collect(),
            GateKind::TimeUnit => (contract.inputs())
                .filter(|(_, _, input)| input.time_reader.formats.iter().any(is_epoch))
                .map(|(at, ..)| at)
                .collect(),
            GateKind::DecimalMark => {
                contract.inputs().filter(|(_, field, _)| field.kind.is_number()).map(|(at, ..)| at).collect()
            }
            GateKind::ReleaseSize => (0..contract.columns().len()).collect(),
            // These need a store, so they never pass a check.
            GateKind::Repeat | GateKind::Unique | GateKind::Volume | GateKind::Previous | GateKind::Lookups => {
                Vec::new()
            }
            GateKind::Columns
            | GateKind::Empty
            | GateKind::Intact
            | GateKind::Footer
            | GateKind::Skipped
            | GateKind::ExpectRows
            | GateKind::ExpectSha256
            | GateKind::TrailerRows
            | GateKind::Rows
            | GateKind::RejectRate => Vec::new(),
        };
        Self { columns, time: None }
    }

    /// How many rows of a block do not give the gate what it needs.
    pub fn unread_rows(&self, contract: &Contract, block: &Block) -> u64 {
        if self.columns.is_empty() {
            return 0;
        }
        let is_unread = |&index: &usize| {
            self.time.is_some_and(|at| block.columns[at].is_null(index))
                || block.note(index).is_some_and(|note| lacks_input(contract, block, note, &self.columns))
        };
        (0..block.len()).filter(is_unread).count() as u64
    }
}
