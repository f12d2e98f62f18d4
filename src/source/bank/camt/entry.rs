//! An `Ntry` to cells. It is one row however many transactions it holds, since only its own amount is booked.

use super::values::{Value, amount_of, day_of, direction_of, each_value};
use crate::model::Malformed;
use crate::source::bank::columns::Column;
use crate::source::bank::entry::{Direction, Entry, append, lacks};

/// What stands for an end-to-end id that the payer did not give.
const NO_ID: &str = "NOTPROVIDED";

#[derive(Default)]
struct Party {
    name: String,
    account: String,
}

/// The values of an entry that are no cell as they stand.
#[derive(Default)]
struct Found {
    is_entry: bool,
    amount: Option<String>,
    indicator: Option<String>,
    status: Option<String>,
    /// The first element that may stand only once, and does not.
    twice: Option<String>,
    is_reversal: bool,
    own_code: String,
    entry_reference: String,
    batch_reference: String,
    /// The figure and its currency.
    instructed: Option<(String, String)>,
    transactions: usize,
    /// Of its transactions, which speak for the entry if there is just one.
    transaction: Transaction,
}

#[derive(Default)]
struct Transaction {
    debtor: Party,
    creditor: Party,
    end_to_end_id: String,
    bank_reference: String,
    creditor_reference: String,
    information: String,
    instructed: Option<(String, String)>,
}

pub fn read_entry(xml: &str, entry: &mut Entry) -> Result<(), Malformed> {
    let mut found = Found::default();
    each_value(xml, &mut |value| found.take(&value, entry))?;
    let direction = found.read_amount(xml, entry)?;

    entry.set(Column::Reversal, if found.is_reversal { "true" } else { "false" });
    entry.fall_back(Column::Code, &found.own_code);
    if found.transactions == 1 {
        // A reversal names the parties of the payment that it undoes.
        let is_from_debtor = (direction == Direction::Credit) != found.is_reversal;
        found.transaction.fill(is_from_debtor, entry);
        found.instructed = found.instructed.or(found.transaction.instructed);
    }
    if let Some((amount, currency)) =
        found.instructed.and_then(|(text, unit)| Some((amount_of(&text, direction)?, unit)))
    {
        entry.set_amount(Column::OriginalAmount, amount);
        entry.set(Column::OriginalCurrency, &currency);
    }

    entry.fall_back_on(Column::Reference, Column::EndToEndId);
    entry.fall_back(Column::Reference, &found.batch_reference);
    entry.fall_back(Column::Reference, &found.entry_reference);
    entry.fall_back_on(Column::Reference, Column::BankReference);
    for column in [Column::Purpose, Column::Details, Column::CreditorReference] {
        entry.fall_back_on(Column::Text, column);
    }
    Ok(())
}

impl Found {
    fn take(&mut self, value: &Value<'_>, entry: &mut Entry) {
        let Value { path, text, currency } = *value;
        if let Some(path) = path.strip_prefix("Ntry/NtryDtls/TxDtls/").or_else(|| path.strip_prefix("Ntry/TxDtls/")) {
            return self.transaction.take(&Value { path, text, currency }, entry);
        }

        let mut once = |slot: &mut Option<String>| {
            if slot.replace(text.into()).is_some() {
                self.twice.get_or_insert_with(|| path.into());
            }
        };
        match path {
            "Ntry" => self.is_entry = true,
            "Ntry/Amt" => {
                once(&mut self.amount);
                if !currency.is_empty() {
                    entry.set(Column::Currency, currency);
                }
            }
            "Ntry/CdtDbtInd" => once(&mut self.indicator),
            "Ntry/Sts" if text.is_empty() => {}
            "Ntry/Sts" | "Ntry/Sts/Cd" | "Ntry/Sts/Prtry" => once(&mut self.status),
            "Ntry/RvslInd" => self.is_reversal = matches!(text, "true" | "1"),
            "Ntry/BookgDt/Dt" | "Ntry/BookgDt/DtTm" => entry.set(Column::BookingDate, day_of(text)),
            "Ntry/ValDt/Dt" | "Ntry/ValDt/DtTm" => entry.set(Column::ValueDate, day_of(text)),
            "Ntry/NtryRef" => self.entry_reference = text.into(),
            "Ntry/AcctSvcrRef" => entry.set(Column::BankReference, text),
            "Ntry/BkTxCd/Domn/Cd" | "Ntry/BkTxCd/Domn/Fmly/Cd" | "Ntry/BkTxCd/Domn/Fmly/SubFmlyCd" => {
                append(&mut entry[Column::Code], "/", text);
            }
            "Ntry/BkTxCd/Prtry/Cd" => self.own_code = text.into(),
            "Ntry/AmtDtls/InstdAmt/Amt" => self.instructed = Some((text.into(), currency.into())),
            "Ntry/AddtlNtryInf" => append(&mut entry[Column::Details], " ", text),
            "Ntry/NtryDtls/Btch/PmtInfId" => self.batch_reference = text.into(),
            "Ntry/NtryDtls/TxDtls" | "Ntry/TxDtls" => self.transactions += 1,
            _ => {}
        }
    }

    /// The indicator of a reversal gives the direction of the reversal itself.
    fn read_amount(&self, xml: &str, entry: &mut Entry) -> Result<Direction, Malformed> {
        if !self.is_entry {
            return Err(lacks("the tag <Ntry>", xml.trim_start()));
        }
        if let Some(path) = &self.twice {
            return Err(Malformed::ElementTwice { path: path.clone() });
        }
        match self.status.as_deref() {
            None | Some("BOOK") => {}
            Some("PDNG" | "INFO" | "FUTR") => return Err(Malformed::NotBooked),
            Some(other) => return Err(lacks("the status BOOK, PDNG, INFO or FUTR", other)),
        }

        let indicator = self.indicator.as_deref().unwrap_or_default();
        let direction = direction_of(indicator).ok_or_else(|| lacks("CRDT or DBIT in <CdtDbtInd>", indicator))?;
        let text = self.amount.as_deref().unwrap_or_default();
        let amount = amount_of(text, direction).ok_or_else(|| lacks("an amount such as 12.50 in <Amt>", text))?;
        entry.set_amount(Column::Amount, amount);
        Ok(direction)
    }
}

impl Transaction {
    fn take(&mut self, value: &Value<'_>, entry: &mut Entry) {
        let Value { path, text, currency } = *value;
        match path {
            "Refs/EndToEndId" if text != NO_ID => self.end_to_end_id = text.into(),
            "Refs/AcctSvcrRef" => self.bank_reference = text.into(),
            "AmtDtls/InstdAmt/Amt" => self.instructed = Some((text.into(), currency.into())),
            "RltdPties/Dbtr/Nm" | "RltdPties/Dbtr/Pty/Nm" => self.debtor.name = text.into(),
            "RltdPties/Cdtr/Nm" | "RltdPties/Cdtr/Pty/Nm" => self.creditor.name = text.into(),
            "RltdPties/DbtrAcct/Id/IBAN" | "RltdPties/DbtrAcct/Id/Othr/Id" => self.debtor.account = text.into(),
            "RltdPties/CdtrAcct/Id/IBAN" | "RltdPties/CdtrAcct/Id/Othr/Id" => self.creditor.account = text.into(),
            "RmtInf/Ustrd" | "RmtInf/Strd/AddtlRmtInf" => append(&mut entry[Column::Purpose], " ", text),
            "RmtInf/Strd/CdtrRefInf/Ref" => append(&mut self.creditor_reference, " ", text),
            "AddtlTxInf" => self.information = text.into(),
            _ => {}
        }
    }

    fn fill(&self, is_from_debtor: bool, entry: &mut Entry) {
        let party = if is_from_debtor { &self.debtor } else { &self.creditor };
        entry.set(Column::Counterparty, &party.name);
        entry.set(Column::CounterpartyAccount, &party.account);
        entry.set(Column::EndToEndId, &self.end_to_end_id);
        entry.set(Column::CreditorReference, &self.creditor_reference);
        entry.fall_back(Column::BankReference, &self.bank_reference);
        if !self.information.is_empty() && entry[Column::Details] != self.information {
            append(&mut entry[Column::Details], " ", &self.information);
        }
    }
}
