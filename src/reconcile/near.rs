//! Keys that look like each other.

/// A shorter text is near too many others.
const MIN_LENGTH: usize = 4;
/// No key that is typed by hand is longer.
const MAX_LENGTH: usize = 200;

/// What is left of a text without letter case, spaces, punctuation and leading zeros.
pub fn folded(text: &[u8]) -> impl Iterator<Item = u8> {
    let solid = text.iter().filter(|byte| byte.is_ascii_alphanumeric() || !byte.is_ascii());
    solid.skip_while(|&&byte| byte == b'0').map(u8::to_ascii_uppercase)
}

/// Whether one slip of the hand makes the one from the other: a character changed, added or lost, or two swapped.
pub fn is_one_slip(a: &[u8], b: &[u8]) -> bool {
    if [a, b].iter().any(|it| !(MIN_LENGTH..=MAX_LENGTH).contains(&it.len())) {
        return false;
    }
    let head = a.iter().zip(b).take_while(|(a, b)| a == b).count();
    let tail = a[head..].iter().rev().zip(b[head..].iter().rev()).take_while(|(a, b)| a == b).count();
    match (&a[head..a.len() - tail], &b[head..b.len() - tail]) {
        ([_], []) | ([], [_]) | ([_], [_]) => true,
        ([first, second], [other_first, other_second]) => first == other_second && second == other_first,
        _ => false,
    }
}

/// Two stretches of a key, of which one slip leaves at least one alone. A key has the same two whether the slip made it
/// longer or shorter, but for a few lengths.
pub fn ends(key: &[u8]) -> [&[u8]; 2] {
    let length = key.len().saturating_sub(1) / 2;
    let length = if length < 4 { length } else { length / 2 * 2 };
    [&key[..length], &key[key.len() - length..]]
}
