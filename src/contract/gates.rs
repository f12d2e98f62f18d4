//! The gates that a contract declares.

use super::mistake::{At, Checked};
use super::names::Names;
use super::pattern::Pattern;
use super::spec::{BalanceSpec, GapSpec, GatesSpec, OrderSpec, RowsSpec, VolumeSpec};
use crate::value::{Amount, Kind};
use jiff::SignedDuration;

#[derive(Debug)]
pub struct Gates {
    pub rows: Option<RowsSpec>,
    pub volume: Option<Volume>,
    /// In percent.
    pub reject_rate: Option<Amount>,
    pub release_bytes: Option<u64>,
    pub max_gap: Option<(usize, SignedDuration)>,
    pub ordered: Option<DeclaredOrder>,
    pub within_batch: Option<usize>,
    pub not_after_receipt: Option<usize>,
    pub trailer_rows: Option<Pattern>,
    pub trailer_totals: Vec<TrailerTotal>,
    pub balance: Option<Balance>,
    pub unique: Vec<usize>,
}

#[derive(Debug)]
pub struct Volume {
    /// In percent.
    pub tolerance: Amount,
    pub last: usize,
    pub at_least: usize,
}

#[derive(Debug)]
pub struct DeclaredOrder {
    pub column: usize,
    pub strict: bool,
    pub descending: bool,
}

#[derive(Debug)]
pub struct TrailerTotal {
    pub column: usize,
    pub unit: Option<String>,
    pub pattern: Pattern,
}

#[derive(Debug)]
pub struct Balance {
    pub column: usize,
    pub against: Option<usize>,
    /// The declared columns, and the one that holds the unit.
    pub by: Vec<usize>,
}

pub(super) fn build(root: &At, spec: &GatesSpec, names: Names<'_>) -> Checked<Gates> {
    let at = |key| root.key("gates").key(key);
    if let Some(RowsSpec { min, max }) = spec.rows {
        at("rows").ensure(min.is_some() || max.is_some(), "give `min`, `max` or both")?;
        at("rows").ensure(min.unwrap_or(0) <= max.unwrap_or(u64::MAX), "`min` is above `max`")?;
    }

    let trailer_total = |(subject, pattern): (&String, &String)| {
        let at = at("trailer_totals").key(subject);
        let (name, unit) =
            subject.split_once(':').map_or((subject.as_str(), None), |(name, unit)| (name, Some(unit.into())));
        Ok(TrailerTotal { column: names.number(&at, name)?, unit, pattern: at.regex_with_group(pattern)? })
    };

    Ok(Gates {
        rows: spec.rows,
        volume: spec.volume.as_ref().map(|it| volume(&at("volume"), it)).transpose()?,
        reject_rate: spec.reject_rate.as_ref().map(|text| percent(&at("reject_rate"), text)).transpose()?,
        release_bytes: spec.release_size.as_ref().map(|text| bytes(&at("release_size"), text)).transpose()?,
        max_gap: spec.max_gap.as_ref().map(|it| gap(&at("max_gap"), it, names)).transpose()?,
        ordered: spec.ordered.as_ref().map(|it| order(&at("ordered"), it, names)).transpose()?,
        within_batch: names.time(&at("within_batch"), &spec.within_batch)?,
        not_after_receipt: names.time(&at("not_after_receipt"), &spec.not_after_receipt)?,
        trailer_rows: spec.trailer_rows.as_ref().map(|text| at("trailer_rows").regex_with_group(text)).transpose()?,
        trailer_totals: spec.trailer_totals.iter().map(trailer_total).collect::<Checked<_>>()?,
        balance: spec.balance.as_ref().map(|it| balance(&at("balance"), it, names)).transpose()?,
        unique: names.all(&at("unique"), &spec.unique)?,
    })
}

fn percent(at: &At, text: &str) -> Checked<Amount> {
    let amount = text.strip_suffix('%').and_then(|number| number.trim().parse::<Amount>().ok());
    (amount.filter(|it| it.scale <= 6 && (Amount::default()..=Amount::new(1_000_000, 0)).contains(it)))
        .ok_or_else(|| at.mistake("write a percentage, as in \"2.5%\""))
}

fn bytes(at: &At, text: &str) -> Checked<u64> {
    let units = [("KB", 3), ("MB", 6), ("GB", 9), ("TB", 12), ("B", 0)];
    let upper = text.to_ascii_uppercase();
    let size = units
        .into_iter()
        .find_map(|(unit, zeros)| upper.strip_suffix(unit)?.trim().parse::<Amount>().ok()?.at_scale(zeros));
    size.and_then(|size| u64::try_from(size).ok())
        .ok_or_else(|| at.mistake("write a size in B, KB, MB, GB or TB, as in \"500MB\""))
}

fn volume(at: &At, spec: &VolumeSpec) -> Checked<Volume> {
    let last = spec.last.unwrap_or(20);
    let at_least = spec.at_least.unwrap_or(last.min(3));
    let limits = "`at_least` must lie between 1 and `last`, which is at most 10000";
    // There is no median of no batches.
    at.require(at_least >= 1, limits)?;
    at.ensure(at_least <= last && last <= 10_000, limits)?;
    Ok(Volume { tolerance: percent(&at.key("tolerance"), &spec.tolerance)?, last, at_least })
}

fn gap(at: &At, spec: &GapSpec, names: Names<'_>) -> Checked<(usize, SignedDuration)> {
    let column = names.typed(&at.key("column"), &spec.column, Kind::is_time, "a date or timestamp")?;
    Ok((column, at.key("gap").duration(&spec.gap)?))
}

fn order(at: &At, spec: &OrderSpec, names: Names<'_>) -> Checked<DeclaredOrder> {
    let column =
        names.typed(&at.key("column"), &spec.column, |kind| kind != Kind::Text, "a number, date or timestamp")?;
    Ok(DeclaredOrder { column, strict: spec.strict, descending: spec.descending })
}

fn balance(at: &At, spec: &BalanceSpec, names: Names<'_>) -> Checked<Balance> {
    let column = names.number(&at.key("column"), &spec.column)?;
    let against = spec.against.as_ref().map(|name| names.number(&at.key("against"), name)).transpose()?;
    let field = &names.0[column];
    let is_alike = against
        .is_none_or(|other| names.0[other].unit == field.unit && names.0[other].kind.scale() == field.kind.scale());
    at.key("against").require(is_alike, "both columns must have the same unit and scale")?;
    let by = names.groups(&at.key("by"), &spec.by, column)?;
    Ok(Balance { column, against, by })
}
