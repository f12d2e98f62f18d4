//! Knows the formats that are text but no table, so that none is drafted as one.

use crate::source::Survey;

const LINES_LOOKED_AT: usize = 200;

/// The format's name, if the file has one of them.
pub(super) fn format_of(survey: &Survey) -> Option<&'static str> {
    let dialect = survey.dialect.filter(|dialect| !dialect.is_sheet)?;
    let delimiter = char::from(dialect.delimiter).to_string();
    let joined = survey.lines.iter().take(LINES_LOOKED_AT).map(|cells| cells.join(&delimiter).trim().to_owned());
    let lines: Vec<String> = joined.filter(|line| !line.is_empty()).collect();
    let first = lines.first()?;
    let has_tag = |tags: &[&str]| lines.iter().any(|line| tags.iter().any(|tag| line.starts_with(tag)));

    // `<TICKER>,<DATE>` is the header of a table.
    let closes_element = lines.iter().any(|line| line.contains("</") || line.contains("/>"));
    let opens_element = first.starts_with('<') && !first.contains(&format!(">{delimiter}"));
    if first.starts_with("OFXHEADER") {
        Some("an OFX statement")
    } else if first.starts_with("<?") || first.starts_with("<!") || (opens_element && closes_element) {
        Some("XML or HTML")
    } else if first.starts_with("{1:") || (has_tag(&[":20:", ":25:"]) && has_tag(&[":60F:", ":60M:", ":61:", ":28C:"]))
    {
        Some("a SWIFT message, such as MT940")
    } else if first.starts_with("!Type:") || first.starts_with("!Account") {
        Some("a QIF statement")
    } else if first.starts_with("01,") && first.ends_with('/') && has_tag(&["02,"]) {
        Some("a BAI2 statement")
    } else {
        None
    }
}
