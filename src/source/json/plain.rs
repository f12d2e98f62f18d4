//! A quick reader of the JSON that nearly all records are. It accepts an object, or leaves it to the full parser.

use std::borrow::Cow;
use wide::u8x16;

/// Each key, with the text of its value.
pub type Members<'a> = Vec<(Cow<'a, str>, &'a str)>;

/// Deeper values are rare, and each level here takes stack.
const MAX_DEPTH: u8 = 8;

/// `None` unless `text` is one valid object, with no escape in its own keys.
pub(super) fn plain_members<'a>(text: &'a str, into: &mut Members<'a>) -> Option<()> {
    let mut cursor = Cursor { text: text.as_bytes(), at: 0 };
    cursor.pass(b'{')?;
    loop {
        cursor.pass(b'"')?;
        let start = cursor.at;
        (cursor.pass_string_stop()? == b'"').then_some(())?;
        let key = text.get(start..cursor.at - 1)?;

        cursor.pass(b':')?;
        cursor.peek()?;
        let start = cursor.at;
        cursor.pass_value(0)?;
        into.push((key.into(), text.get(start..cursor.at)?));

        if cursor.pass(b',').is_none() {
            cursor.pass(b'}')?;
            return cursor.peek().is_none().then_some(());
        }
    }
}

struct Cursor<'a> {
    text: &'a [u8],
    at: usize,
}

impl Cursor<'_> {
    /// Passes any spaces, and gives the byte after them.
    #[inline(always)]
    fn peek(&mut self) -> Option<u8> {
        loop {
            match *self.text.get(self.at)? {
                byte @ b'!'.. => return Some(byte),
                b' ' | b'\n' | b'\r' | b'\t' => self.at += 1,
                byte => return Some(byte),
            }
        }
    }

    #[inline(always)]
    fn pass(&mut self, byte: u8) -> Option<()> {
        (self.peek()? == byte).then(|| self.at += 1)
    }

    /// Passes the next byte, with no space before it, if it is one of these.
    #[inline(always)]
    fn pass_any(&mut self, bytes: &[u8]) -> bool {
        let is_next = self.text.get(self.at).is_some_and(|byte| bytes.iter().any(|it| it == byte));
        self.at += usize::from(is_next);
        is_next
    }

    /// Passes the next quote, backslash or control character, and gives it.
    #[inline(always)]
    fn pass_string_stop(&mut self) -> Option<u8> {
        while let Some(&lanes) = self.text.get(self.at..)?.first_chunk() {
            let lanes = u8x16::from_array(lanes);
            let controls = lanes.min(u8x16::splat(0x1f)).simd_eq(lanes);
            let stops =
                (lanes.simd_eq(u8x16::splat(b'"')) | lanes.simd_eq(u8x16::splat(b'\\')) | controls).to_bitmask();
            if stops != 0 {
                self.at += stops.trailing_zeros() as usize + 1;
                return self.text.get(self.at - 1).copied();
            }
            self.at += 16;
        }
        self.at += self.text.get(self.at..)?.iter().position(|byte| matches!(byte, b'"' | b'\\' | ..b' '))? + 1;
        self.text.get(self.at - 1).copied()
    }

    /// From after its opening quote.
    #[inline(always)]
    fn pass_string(&mut self) -> Option<()> {
        loop {
            self.at += match (self.pass_string_stop()?, self.text.get(self.at..)?) {
                (b'"', _) => return Some(()),
                (b'\\', [b'"' | b'\\' | b'/' | b'b' | b'f' | b'n' | b'r' | b't', ..]) => 1,
                (b'\\', [b'u', code @ ..]) if code.get(..4)?.iter().all(u8::is_ascii_hexdigit) => 5,
                _ => return None,
            };
        }
    }

    #[inline(always)]
    fn pass_digits(&mut self) -> Option<()> {
        let count = self.text.get(self.at..)?.iter().take_while(|byte| byte.is_ascii_digit()).count();
        (count > 0).then(|| self.at += count)
    }

    #[inline(always)]
    fn pass_number(&mut self) -> Option<()> {
        self.pass_any(b"-");
        if !self.pass_any(b"0") {
            self.pass_digits()?;
        }
        if self.pass_any(b".") {
            self.pass_digits()?;
        }
        if self.pass_any(b"eE") {
            self.pass_any(b"+-");
            self.pass_digits()?;
        }
        Some(())
    }

    #[inline(always)]
    fn pass_value(&mut self, depth: u8) -> Option<()> {
        match self.peek()? {
            b'"' => {
                self.at += 1;
                self.pass_string()
            }
            b'-' | b'0'..=b'9' => self.pass_number(),
            b'{' => self.pass_nested(b'}', depth),
            b'[' => self.pass_nested(b']', depth),
            _ => {
                let rest = self.text.get(self.at..)?;
                self.at += ["null", "true", "false"].iter().find(|word| rest.starts_with(word.as_bytes()))?.len();
                Some(())
            }
        }
    }

    /// An object or a list, from its opening bracket.
    #[inline(never)]
    fn pass_nested(&mut self, close: u8, depth: u8) -> Option<()> {
        (depth < MAX_DEPTH).then(|| self.at += 1)?;
        if self.pass(close).is_some() {
            return Some(());
        }
        loop {
            if close == b'}' {
                self.pass(b'"')?;
                self.pass_string()?;
                self.pass(b':')?;
            }
            self.pass_value(depth + 1)?;
            if self.pass(b',').is_none() {
                return self.pass(close);
            }
        }
    }
}
