//! What a bad cell may have been meant to say.

use crate::contract::{Allowed, Field, Input};
use crate::model::{Finding, Reason};
use crate::support::nearest;
use crate::value::{
    Amount, Century, Code, Fault, Kind, Mark, NumberStyle, Round, TimeFormat, TimeReader, agrees, day_readings,
    is_hundredth,
};

/// Letters, and the digits that they are mistaken for.
const LOOK_ALIKES: [(char, char); 8] =
    [('O', '0'), ('o', '0'), ('I', '1'), ('l', '1'), ('S', '5'), ('B', '8'), ('Z', '2'), ('G', '6')];
/// A list longer than this is searched by one slip only.
const SHORT_LIST: usize = 200;
const MAX_TEXT: usize = 100;
/// A currency that a table of rates lacks is no slip for another one.
const MIN_KEY: usize = 4;

/// Texts to try, each with its evidence.
pub(super) type Candidates = Vec<(String, String)>;

pub(super) fn candidates(field: &Field, finding: &Finding) -> Candidates {
    let Some(input) = field.input() else { return Vec::new() };
    let text = finding.value.as_str();
    match field.kind {
        _ if text.is_empty() || text.len() > MAX_TEXT => Vec::new(),
        // Neither reading can be offered alone, and one in 32nds needs the market's own rule for its last digit.
        _ if finding.reason == Fault::ThirtySeconds.into() => Vec::new(),
        Kind::Date | Kind::Timestamp(_) if matches!(finding.reason, Reason::Unreadable(Fault::TwoCenturies { .. })) => {
            centuries(field, input, text)
        }
        Kind::Text => texts(input, text, finding.cause.code),
        Kind::Integer | Kind::Decimal(_) if text.contains(|c: char| c.is_ascii_digit()) => {
            numbers(field, input, text, finding.cause.code)
        }
        Kind::Date | Kind::Timestamp(_) => times(field, text),
        _ => Vec::new(),
    }
}

fn numbers(field: &Field, input: &Input, text: &str, code: Code) -> Candidates {
    let unit = field.unit.fixed();
    let read = |text: &str, style: NumberStyle| {
        let number = input.notation.read(style, text, unit).ok()?;
        Some(input.spell(Amount::new(number.mantissa, style.scale).trimmed()))
    };
    let mut found = Vec::new();
    if matches!(code, Code::Ambiguous | Code::Type) {
        for (mark, name) in [(Mark::Point, "point"), (Mark::Comma, "comma")] {
            found.extend(
                read(text, NumberStyle { mark: Some(mark), round: None, ..input.style })
                    .map(|it| (it, format!("the reading with a decimal {name}"))),
            );
        }
    }

    if let [(_, evidence)] = found.as_mut_slice()
        && code == Code::Ambiguous
    {
        *evidence = if field.kind == Kind::Integer {
            "the only reading that is a whole number"
        } else {
            "the only reading that fits the scale"
        }
        .into();
    }

    if code == Code::Scale {
        for (round, name) in [(Round::HalfEven, "half to even"), (Round::HalfUp, "half up")] {
            found.extend(
                read(text, NumberStyle { round: Some(round), ..input.style })
                    .map(|it| (it, format!("rounded {name} to {} places", input.style.scale))),
            );
        }
    }

    let as_digit = |c| LOOK_ALIKES.iter().find(|(letter, _)| *letter == c).map_or(c, |(_, digit)| *digit);
    let digits: String = text.chars().map(as_digit).collect();
    // "5B" and "10S" are more likely billions and a side than 58 and 105.
    if code == Code::Type
        && digits != text
        && !text.ends_with(['B', 'S', 'G', 'Z'])
        && !text.starts_with(['B', 'S', 'G', 'Z'])
    {
        found.extend(
            read(&digits, input.style).map(|it| (it, "a letter stands where its look-alike digit belongs".into())),
        );
    }
    found
}

fn centuries(field: &Field, input: &Input, text: &str) -> Candidates {
    let reading = |first_year: i16| {
        let century = Century { first_year: Some(first_year), ..Century::default() };
        let reader = TimeReader { century, ..input.time_reader.clone() };
        let value = match field.kind {
            Kind::Timestamp(scale) => reader.read_timestamp(text, scale),
            _ => reader.read_date(text),
        };
        Some((field.spell(value.ok()?), format!("the reading in the {first_year}s")))
    };
    [1900, 2000].into_iter().filter_map(reading).collect()
}

fn times(field: &Field, text: &str) -> Candidates {
    if let (Some(unit), Kind::Timestamp(scale)) = (TimeFormat::plausible_epoch(text), field.kind) {
        let reader = TimeReader { formats: TimeFormat::new(unit).into_iter().collect(), ..TimeReader::default() };
        return reader
            .read_timestamp(text, scale)
            .map(|value| (field.spell(value), format!("the reading as {unit}")))
            .into_iter()
            .collect();
    }

    let declared = |day: &str| {
        let value = field
            .input()
            .filter(|input| !input.time_reader.formats.is_empty() && field.kind == Kind::Date)?
            .time_reader
            .read_date(day)
            .ok()?;
        Some(vec![(field.spell(value), format!("{day} stands in it"))])
    };

    let readings = |day: &str, clock: &str| {
        let plausible = day_readings(day).into_iter().filter(|(day, _)| (1950..2100).contains(&day.year()));
        plausible
            .map(|(day, format)| (format!("{day}{clock}"), format!("the reading as {format}")))
            .collect::<Candidates>()
    };

    let (day, clock) =
        text.find(':').and_then(|colon| text[..colon].rfind(' ')).map_or((text, ""), |at| text.split_at(at));
    let whole = readings(day, if field.kind == Kind::Date { "" } else { clock });
    if !whole.is_empty() || field.kind != Kind::Date {
        return whole;
    }
    // A date with a remark: "10/14/2024 as of 10/10/2024".
    text.split_whitespace().flat_map(|word| declared(word).unwrap_or_else(|| readings(word, ""))).collect()
}

fn texts(input: &Input, text: &str, code: Code) -> Candidates {
    let tidy: String = text.chars().filter(|c| !c.is_whitespace() && *c != '-').collect::<String>().to_uppercase();
    let mut found = vec![
        (text.to_uppercase(), "it differs only in letter case".to_owned()),
        (tidy, "it differs only in spacing and case".into()),
    ];
    match &input.allowed {
        Some(allowed) => found.extend(allowed_near(allowed, text)),
        None if code == Code::Identifier => {
            let swaps = text.char_indices().flat_map(|(at, c)| {
                let twins = LOOK_ALIKES[..4].iter().filter_map(move |&(letter, digit)| (c == letter).then_some(digit));
                twins.map(move |twin| format!("{}{twin}{}", &text[..at], &text[at + 1..]))
            });
            found.extend(swaps.map(|it| (it, "with a look-alike character exchanged, its check digit holds".into())));
        }
        None => {}
    }
    // `USd` in capitals is a hundred times as much.
    found.retain(|(candidate, _)| candidate != text && (!is_hundredth(text) || agrees(text, candidate)));
    found
}

fn allowed_near(allowed: &Allowed, text: &str) -> Candidates {
    let describe = |value: &str, evidence: &str| (value.to_owned(), evidence.to_owned());
    if allowed.sorted().len() > SHORT_LIST {
        return one_slip_away(text)
            .filter(|it| allowed.contains(it.as_bytes()))
            .map(|it| describe(&it, "one slip away, and in the list"))
            .collect();
    }

    let distance = |value: &str| strsim::damerau_levenshtein(&text.to_lowercase(), &value.to_lowercase());
    // Every short code is near every other, so one must keep most of its characters.
    let best = nearest(text, allowed.sorted().iter().map(String::as_str))
        .map(|it| (distance(it), it.len()))
        .filter(|(slips, length)| slips * 3 <= *length);
    let nearest_all = allowed.sorted().iter().filter(|value| best.is_some_and(|(slips, _)| distance(value) == slips));
    nearest_all
        .map(|value| {
            describe(
                value,
                if distance(value) == 0 { "it differs only in letter case" } else { "the nearest allowed value" },
            )
        })
        .collect()
}

/// What a key that another dataset lacks may have been meant to be.
pub(super) fn near_keys(text: &str) -> Vec<String> {
    let tidy: String = text.chars().filter(|c| !c.is_whitespace() && *c != '-').collect();
    let mut near = vec![text.to_uppercase(), text.to_lowercase(), tidy.to_uppercase()];
    // Every short code is near every other.
    if (MIN_KEY..=MAX_TEXT).contains(&text.len()) {
        near.extend(one_slip_away(text));
    }
    // `GBp` in capitals is a hundred times as much.
    near.retain(|it| it != text && !is_hundredth(text) && !is_hundredth(it));
    near
}

/// Every text that one wrong, lost, extra or swapped character makes of `text`.
fn one_slip_away(text: &str) -> impl Iterator<Item = String> {
    let chars: Vec<char> = text.chars().collect();
    let alphabet = ('0'..='9')
        .chain('A'..='Z')
        .chain(('a'..='z').filter(|_| text.contains(char::is_lowercase)))
        .collect::<Vec<_>>();
    (0..=chars.len()).flat_map(move |at| {
        let (before, after) = chars.split_at(at);
        let join = |middle: &[char], skipped: usize| {
            after.get(skipped..).map(|rest| before.iter().chain(middle).chain(rest).collect::<String>())
        };
        let typed = alphabet.iter().flat_map(|&c| [join(&[c], 0), join(&[c], 1)]);
        typed
            .chain([join(&[], 1), after.get(..2).and_then(|pair| join(&[pair[1], pair[0]], 2))])
            .flatten()
            .collect::<Vec<_>>()
    })
}
