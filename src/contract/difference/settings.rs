//! What each setting is called in plain words, and which way it is stricter.

/// What a change of a setting means.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Sense {
    Breaking,
    Reading,
    Neutral,
    /// Having it is stricter. Of two values, one cannot tell.
    Check,
    /// Having it is looser.
    Leeway,
    /// Having it is stricter, and so is a lower one.
    Ceiling,
    /// Having it is stricter, and so is a higher one.
    Floor,
    /// A set of the only values allowed.
    Only,
    /// A set of exceptions.
    Exceptions,
    /// A set of columns that must be unique together, so that each further one allows more.
    Unique,
}

use Sense::{Breaking, Ceiling, Check, Exceptions, Floor, Leeway, Neutral, Only, Reading, Unique};

/// `*` stands for a name that the contract chooses.
const SETTINGS: &[(&str, Sense, &str)] = &[
    ("name", Breaking, "the dataset's name"),
    ("id", Neutral, "the column that names a row in messages"),
    ("key", Breaking, "the key"),
    ("totals", Neutral, "the list of columns to add up"),
    ("batch.from_column", Reading, "the column that names a batch"),
    ("batch.from_file", Reading, "the pattern that names a batch by its file"),
    ("batch.from_title", Reading, "the pattern that names a batch by its title"),
    ("batch.calendar", Floor, "the calendar of due days"),
    ("batch.holidays", Exceptions, "the list of holidays"),
    ("batch.due", Check, "the time at which a delivery is due"),
    ("batch.overlap", Leeway, "the treatment of a row that another batch has"),
    ("source.format", Reading, "the file format"),
    ("source.delimiter", Reading, "the delimiter"),
    ("source.header", Reading, "the setting `header`"),
    ("source.encoding", Reading, "the encoding"),
    ("source.decimal", Reading, "the decimal mark"),
    ("source.timezone", Reading, "the time zone"),
    ("source.missing", Reading, "the list of texts that mean no value"),
    ("source.title", Reading, "the pattern of title lines"),
    ("source.footer", Reading, "the pattern that starts the footer"),
    ("source.other_columns", Leeway, "the treatment of undeclared columns"),
    ("source.sheet", Reading, "the worksheet"),
    ("source.records", Reading, "the pointer to the records"),
    ("source.multiline", Reading, "trust in quoted line breaks"),
    ("source.trust_formulas", Leeway, "trust in the saved values of formulas"),
    ("source.only", Reading, "the pattern of the lines that are rows"),
    ("source.skip", Reading, "the pattern of lines that are not rows"),
    ("source.skip_when", Reading, "the condition under which a line is not a row"),
    ("source.locale", Reading, "the language of the months"),
    ("source.zones.*", Reading, "the offset of this zone"),
    ("source.quote", Reading, "the quote character"),
    ("source.escape", Reading, "the escape character"),
    ("columns.*.type", Breaking, "the type"),
    ("columns.*.from", Reading, "the header or position"),
    ("columns.*.from_file", Reading, "the pattern that finds it in the file's name"),
    ("columns.*.from_title", Reading, "the pattern that finds it in a title"),
    ("columns.*.from_heading", Reading, "the pattern that finds it in a heading"),
    ("columns.*.join", Reading, "the list of cells that are joined"),
    ("columns.*.at", Reading, "the span of characters"),
    ("columns.*.may_be_absent", Leeway, "leave to be absent from the header"),
    ("columns.*.scale", Breaking, "the number of decimal places"),
    ("columns.*.round", Reading, "the rounding"),
    ("columns.*.unit", Breaking, "the unit"),
    ("columns.*.unit_from", Breaking, "the column that holds the unit"),
    ("columns.*.required", Check, "the need for a value"),
    ("columns.*.min", Floor, "the least value allowed"),
    ("columns.*.max", Ceiling, "the greatest value allowed"),
    ("columns.*.gt", Floor, "the bound that values must lie above"),
    ("columns.*.lt", Ceiling, "the bound that values must lie below"),
    ("columns.*.one_of", Only, "the list of allowed values"),
    ("columns.*.one_of_file", Check, "the file of allowed values"),
    ("columns.*.pattern", Check, "the pattern"),
    ("columns.*.max_length", Ceiling, "the greatest length"),
    ("columns.*.identifier", Check, "the identifier check"),
    ("columns.*.allow", Exceptions, "the list of exceptions to the identifier check"),
    ("columns.*.format", Reading, "the format"),
    ("columns.*.first_year", Reading, "the first year for two-digit years"),
    ("columns.*.decimal", Reading, "the decimal mark"),
    ("columns.*.implied", Reading, "the number of implied decimal places"),
    ("columns.*.negative", Reading, "the list of negative marks"),
    ("columns.*.positive", Reading, "the list of positive marks"),
    ("columns.*.sign_from", Reading, "the column of signs"),
    ("columns.*.extract", Reading, "the pattern that extracts the value"),
    ("columns.*.missing", Reading, "the list of texts that mean no value"),
    ("derived.*.type", Breaking, "the type"),
    ("derived.*.expr", Reading, "the formula"),
    ("derived.*.trailing", Reading, "the trailing statistic"),
    ("derived.*.scale", Breaking, "the number of decimal places"),
    ("derived.*.round", Reading, "the rounding"),
    ("derived.*.unit", Breaking, "the unit"),
    ("derived.*.unit_from", Breaking, "the column that holds the unit"),
    ("reconcile.left", Reading, "the left dataset"),
    ("reconcile.right", Reading, "the right dataset"),
    ("reconcile.on", Breaking, "the columns that must match"),
    ("reconcile.compare.*", Breaking, "the comparison"),
    ("reconcile.compare.*.with", Reading, "the column that it is compared with"),
    ("reconcile.compare.*.tolerance", Neutral, "the tolerance"),
    ("reconcile.compare.*.unit", Breaking, "the unit"),
    ("lookups.*", Check, "the lookup"),
    ("lookups.*.dataset", Reading, "the dataset that it looks in"),
    ("lookups.*.on", Reading, "the columns that must match"),
    ("lookups.*.max_age", Ceiling, "the greatest age of the release"),
    ("lookups.*.required", Check, "the need for a match"),
    ("lookups.*.columns", Reading, "the types that it expects"),
    ("rules.*", Check, "the rule"),
    ("rules.*.when", Leeway, "the condition under which it applies"),
    ("rules.*.check", Check, "the check"),
    ("rules.*.severity", Floor, "the severity"),
    ("gates.rows", Check, "the gate on the number of rows"),
    ("gates.rows.min", Floor, "the least number of rows"),
    ("gates.rows.max", Ceiling, "the greatest number of rows"),
    ("gates.volume", Check, "the gate on the usual number of rows"),
    ("gates.volume.tolerance", Ceiling, "the tolerance around the usual number of rows"),
    ("gates.volume.last", Neutral, "the number of batches that give the usual number of rows"),
    ("gates.volume.at_least", Neutral, "the number of batches that the volume gate waits for"),
    ("gates.reject_rate", Ceiling, "the highest share of rows that may go unaccepted"),
    ("gates.release_size", Ceiling, "the greatest size of a release"),
    ("gates.max_gap", Check, "the gate on gaps between rows"),
    ("gates.max_gap.gap", Ceiling, "the longest gap between rows"),
    ("gates.ordered", Check, "the gate on the order of rows"),
    ("gates.ordered.strict", Check, "the ban on equal neighbours"),
    ("gates.ordered.descending", Neutral, "descending order"),
    ("gates.within_batch", Check, "the column that must lie on the batch's day"),
    ("gates.not_after_receipt", Check, "the column that must not lie after receipt"),
    ("gates.trailer_rows", Check, "the pattern of the stated row count"),
    ("gates.trailer_totals.*", Check, "the pattern of the stated total"),
    ("gates.balance", Check, "the gate that a column must balance"),
    ("gates.balance.against", Neutral, "the column to balance against"),
    ("gates.balance.by", Neutral, "the list of columns within which rows must balance"),
    ("gates.subtotals", Check, "the gate on subtotals"),
    ("gates.statement", Check, "the gate on a statement's balances"),
    ("gates.statement.amount", Neutral, "the column of a statement's amounts"),
    ("gates.statement.by", Neutral, "the list of columns that tell accounts apart"),
    ("gates.statement.continues", Check, "the need to go on from the last statement"),
    ("gates.unique", Unique, "the list of columns that no other batch may repeat"),
    ("time.observed", Reading, "the column that says when a value held"),
    ("time.available", Reading, "the column that says when a value could be known"),
    ("time.lag", Reading, "the lag until a value could be known"),
    ("previous", Reading, "the way to find a row in the previous release"),
    ("join", Neutral, "the way to join"),
    ("join.keys", Breaking, "the key of a join"),
    ("join.max_age", Ceiling, "the greatest age of a joined value"),
    ("retention", Neutral, "the retention of raw bytes"),
    ("purposes.*", Neutral, "the purpose"),
    ("purposes.*.complete", Check, "the need to be complete"),
    ("purposes.*.reconciled", Check, "the need to be reconciled"),
    ("purposes.*.max_warnings", Ceiling, "the most rows with a warning"),
    ("purposes.*.max_waivers", Ceiling, "the most waivers"),
    ("purposes.*.max_rounded", Ceiling, "the most rounded cells"),
];

/// The lists whose order means nothing.
const SETS: [&str; 12] =
    ["key", "totals", "holidays", "missing", "skip", "one_of", "allow", "negative", "positive", "by", "unique", "keys"];

#[derive(Debug)]
pub(super) struct Setting {
    pub sense: Sense,
    pub noun: String,
    /// The name that the contract chose for what has this setting: a column, rule, purpose or zone.
    pub owner: Option<String>,
}

pub(super) fn is_set(path: &[&str]) -> bool {
    path.last().is_some_and(|key| SETS.contains(key))
}

/// A setting with no words of its own takes those of the table around it.
pub(super) fn find(path: &[&str]) -> Option<Setting> {
    let (own, within) = (1..=path.len()).rev().find_map(|length| {
        let fits = |pattern: &str| {
            pattern.split('.').count() == length && pattern.split('.').zip(path).all(|(a, b)| a == "*" || a == *b)
        };
        Some((SETTINGS.iter().find(|(pattern, ..)| fits(pattern))?, &path[length..]))
    })?;

    let (pattern, sense, noun) = *own;
    let owner = pattern.split('.').position(|step| step == "*").map(|at| path[at].to_owned());
    let noun = if within.is_empty() { noun.into() } else { format!("`{}` in {noun}", within.join(".")) };
    Some(Setting { sense, noun, owner })
}
