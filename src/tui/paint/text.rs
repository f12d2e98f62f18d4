//! Fitting and wrapping lines of text that anyone may have written.

use crate::support::visible;
use ratatui::style::Style;
use ratatui::text::{Line, Span};
use unicode_width::UnicodeWidthChar;

type Glyph = (char, Style);

/// A line's characters, with whatever would hide or move the cursor spelled out.
fn glyphs<'a>(line: &'a Line<'_>) -> impl Iterator<Item = Glyph> + 'a {
    line.spans.iter().flat_map(move |span| {
        let style = line.style.patch(span.style);
        span.content.chars().flat_map(move |c| {
            let spelled: Vec<char> = match c {
                ' '..='~' => Vec::new(),
                _ if c.is_whitespace() && !c.is_control() => format!("<U+{:04X}>", u32::from(c)).chars().collect(),
                _ => visible(c.encode_utf8(&mut [0; 4])).chars().collect(),
            };
            spelled.is_empty().then_some(c).into_iter().chain(spelled).map(move |c| (c, style))
        })
    })
}

fn columns((c, _): &Glyph) -> usize {
    c.width().unwrap_or(0)
}

fn join(glyphs: impl IntoIterator<Item = Glyph>) -> Line<'static> {
    let mut spans: Vec<Span<'static>> = Vec::new();
    for (c, style) in glyphs {
        match spans.last_mut().filter(|span| span.style == style) {
            Some(span) => span.content.to_mut().push(c),
            None => spans.push(Span::styled(c.to_string(), style)),
        }
    }
    spans.into()
}

/// How many of the glyphs fit in `room` columns.
fn fitting(glyphs: &[Glyph], room: usize) -> usize {
    let ends = glyphs.iter().scan(0, |used, glyph| {
        *used += columns(glyph);
        Some(*used)
    });
    ends.take_while(|&end| end <= room).count()
}

/// The columns that a line takes on screen, up to more than any screen has.
pub fn width(line: &Line<'_>) -> usize {
    glyphs(line).take(2_000).map(|glyph| columns(&glyph)).sum()
}

/// A line in at most `room` columns, with an ellipsis where it is cut. A number goes whole or not at all.
pub fn fit(line: &Line<'_>, room: usize) -> Line<'static> {
    let mut kept: Vec<Glyph> = glyphs(line).take(room * 4 + 1).collect();
    if fitting(&kept, room) == kept.len() && kept.len() <= room * 4 {
        return join(kept);
    }

    let mut end = fitting(&kept, room.saturating_sub(1));
    let is_numeric = |(c, _): &Glyph| c.is_ascii_digit() || matches!(c, '.' | ',' | '\'' | '-' | '+' | '(' | ')');
    if kept.get(end).is_some_and(is_numeric) {
        let start = kept[..end].iter().rposition(|glyph| !is_numeric(glyph));
        if start.is_none_or(|at| !kept[at].0.is_alphabetic()) {
            end = start.map_or(0, |at| at + 1);
        }
    }

    let style = kept.get(end).map(|(_, style)| *style).unwrap_or_default();
    kept.truncate(end);
    join(kept.into_iter().chain((room > 0).then_some(('…', style))))
}

/// A line broken at spaces into at most `most`. If its first span ends in two spaces, the rest hangs from there.
pub fn wrap(line: &Line<'_>, room: usize, most: usize) -> Vec<Line<'static>> {
    let label = line.spans.first().filter(|span| span.content.ends_with("  ")).map_or(0, Span::width);
    let all: Vec<Glyph> = glyphs(line).take(room.saturating_mul(most).saturating_mul(4)).collect();
    let mut rest = &all[..all.iter().rposition(|(c, _)| *c != ' ').map_or(0, |last| last + 1)];
    let mut lines = Vec::new();
    while lines.len() < most {
        let indent = if lines.is_empty() { 0 } else { label.min(room / 3) };
        let margin = std::iter::repeat_n((' ', Style::new()), indent);
        let fits = fitting(rest, room - indent).max(1);
        if fits >= rest.len() || lines.len() + 1 == most {
            lines.push(fit(&join(margin.chain(rest.iter().copied())), room));
            break;
        }
        let least = if lines.is_empty() { label } else { 0 };
        let space = rest[..=fits].iter().rposition(|(c, _)| *c == ' ').filter(|&at| at > least);
        lines.push(join(margin.chain(rest[..space.unwrap_or(fits)].iter().copied())));
        rest = &rest[space.map_or(fits, |at| at + 1)..];
    }
    lines
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_number_is_never_cut_into_another() {
        assert_eq!(fit(&"short by 1,234,567.89".into(), 15).to_string(), "short by …");
        assert_eq!(fit(&"1234567".into(), 6).to_string(), "…");
        assert_eq!(fit(&"1234567".into(), 7).to_string(), "1234567");
        assert_eq!(fit(&"US0378331005".into(), 8).to_string(), "US03783…");
    }

    #[test]
    fn escapes_and_odd_spaces_are_spelled_out_and_wide_characters_counted() {
        assert_eq!(fit(&"\x1b[2J1\u{a0}0".into(), 40).to_string(), "␛[2J1<U+00A0>0");
        assert_eq!(fit(&"日本語の名前".into(), 6).to_string(), "日本…");
    }

    #[test]
    fn wrapped_text_hangs_from_its_label() {
        let lines: Vec<String> =
            wrap(&spans!["why  ", "one two three four"], 15, 9).iter().map(Line::to_string).collect();
        assert_eq!(lines, ["why  one two", "     three four"]);
    }
}
