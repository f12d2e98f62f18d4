//! The gate that holds two columns, or one and zero, against each other.

use super::inputs::{GateInputs, gate};
use crate::model::{Figure, Gate, GateKind};
use crate::support::plural;
use crate::value::Amount;

impl GateInputs<'_> {
    pub(super) fn balance(&self) -> Option<Gate> {
        let balance = self.contract.gates.balance.as_ref()?;
        let field = &self.contract.fields[balance.column];
        let amount = |mantissa| Amount::new(mantissa, field.kind.scale());
        let against = balance.against.map_or("zero", |column| &self.contract.fields[column].name);

        let off: Vec<_> = self.summary.imbalances.iter().filter(|(_, it)| it.difference != 0).collect();
        let first = off.iter().min_by_key(|(_, it)| it.first_line);
        let failure = first.map(|(group, it)| {
            let size = amount(it.difference).grouped();
            match group.is_empty() {
                true => format!("{} differs from {against} by {size}", field.name),
                false => {
                    let groups = plural(off.len() as u64, "group");
                    format!("{} differs from {against} in {groups}; the first is {group}, by {size}", field.name)
                }
            }
        });

        let actual = amount(off.iter().map(|(_, it)| it.difference.abs()).sum());
        let line = first.filter(|(group, _)| !group.is_empty()).and_then(|(_, it)| it.first_line);
        let result = gate(GateKind::Balance, Figure::Amount(amount(0)), Figure::Amount(actual), failure);
        Some(Gate { line, ..self.on_column(balance.column, result) })
    }
}
