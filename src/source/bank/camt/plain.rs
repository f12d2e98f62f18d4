//! A quick reader of the XML that nearly every entry is. It accepts a whole element, or leaves it to the XML parser.

/// What happens at a tag.
pub(super) enum Step<'a> {
    /// The name has its prefix.
    Open { name: &'a str, currency: &'a str },
    /// With all the text since the tag before.
    Close { text: &'a str },
}

/// `None` unless `xml` is one element, with no reference, comment or attribute but `Ccy`.
pub(super) fn plain_steps(xml: &str) -> Option<Vec<Step<'_>>> {
    let mut rest = xml.trim_ascii();
    if !rest.starts_with('<') || memchr::memchr(b'&', xml.as_bytes()).is_some() {
        return None;
    }

    let mut steps = Vec::with_capacity(rest.len() / 8);
    let mut open: Vec<&str> = Vec::with_capacity(8);
    loop {
        let text = take_until(&mut rest, |byte| byte == b'<')?;
        let is_closing = rest.as_bytes().get(1) == Some(&b'/');
        rest = rest.get(1 + usize::from(is_closing)..)?;

        if is_closing {
            rest = rest.strip_prefix(open.pop()?)?.strip_prefix('>')?;
            // The parser would turn it into a line feed.
            let has_return = || text.trim_ascii().contains('\r');
            (!has_return()).then(|| steps.push(Step::Close { text }))?;
        } else {
            let name = take_until(&mut rest, |byte| !byte.is_ascii_alphanumeric() && byte != b':')?;
            name.as_bytes().first().filter(|first| first.is_ascii_alphabetic())?;
            name.as_bytes().last().filter(|last| last.is_ascii_alphanumeric())?;
            let mut currency = "";
            if let Some(value) = rest.strip_prefix(" Ccy=\"") {
                rest = value;
                currency = take_until(&mut rest, |byte| !byte.is_ascii_alphabetic())?;
                rest = rest.strip_prefix('"')?;
            }
            steps.push(Step::Open { name, currency });

            if let Some(after) = rest.strip_prefix('>') {
                rest = after;
                open.push(name);
            } else {
                rest = rest.strip_prefix("/>")?;
                steps.push(Step::Close { text: "" });
            }
        }
        if open.is_empty() {
            return rest.is_empty().then_some(steps);
        }
    }
}

#[inline(always)]
fn take_until<'a>(rest: &mut &'a str, stops: impl Fn(u8) -> bool) -> Option<&'a str> {
    let taken;
    (taken, *rest) = rest.split_at_checked(rest.bytes().position(stops)?)?;
    Some(taken)
}
