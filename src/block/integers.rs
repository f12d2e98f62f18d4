//! Integers packed to as few bits as their range, or the range of their steps, needs.

const AS_VALUES: u8 = 0;
const AS_STEPS: u8 = 1;

/// Appends: the mode, the width in bits, the first value, the base, and the offsets from the base.
pub fn pack_integers(values: &[i64], out: &mut Vec<u8>) {
    let first = values.first().copied().unwrap_or(0);
    let steps = || values.windows(2).map(|pair| pair[1].wrapping_sub(pair[0]));
    let (base, width) = range(values.iter().copied());
    // Steps rarely pay where the first few of them do not.
    let may_step = width > 0 && range(steps().take(64)).1 < width;
    let (step_base, step_width) = if may_step { range(steps()) } else { (0, width) };
    let (mode, base, width) =
        if step_width < width { (AS_STEPS, step_base, step_width) } else { (AS_VALUES, base, width) };
    out.extend([mode, width as u8]);
    out.extend(first.to_le_bytes());
    out.extend(base.to_le_bytes());
    let count = values.len().saturating_sub(1);
    match mode {
        _ if width == 0 => {}
        AS_STEPS => pack_bits(steps(), count, base, width, out),
        _ => pack_bits(values[1..].iter().copied(), count, base, width, out),
    }
}

#[inline]
fn range(values: impl Iterator<Item = i64>) -> (i64, u32) {
    let (least, greatest) = values.fold((i64::MAX, i64::MIN), |(least, greatest), n| (least.min(n), greatest.max(n)));
    if least > greatest { (0, 0) } else { (least, 64 - greatest.abs_diff(least).leading_zeros()) }
}

fn packed_length(count: usize, width: u32) -> usize {
    (count * width as usize).div_ceil(64) * 8
}

#[inline]
fn pack_bits(values: impl Iterator<Item = i64>, count: usize, base: i64, width: u32, out: &mut Vec<u8>) {
    let (start, length) = (out.len(), packed_length(count, width));
    out.resize(start + length + 8, 0);
    let words = out[start..].as_chunks_mut::<8>().0;
    let (mut word, mut used, mut at) = (0u64, 0, 0);
    // Storing the word every time is cheaper than a branch that cannot be predicted.
    for offset in values.map(|value| value.wrapping_sub(base) as u64) {
        word |= offset << used;
        words[at] = word.to_le_bytes();
        let is_full = used + width >= 64;
        word = if is_full { (offset >> 1) >> (63 - used) } else { word };
        at += usize::from(is_full);
        used = (used + width) % 64;
    }
    words[at] = word.to_le_bytes();
    out.truncate(start + length);
}

/// Reads `count` integers off the front of `input`; `None` if they are not there.
pub fn unpack_integers(input: &mut &[u8], count: usize) -> Option<Vec<i64>> {
    let (&[mode, width], rest) = input.split_first_chunk()?;
    let (first, rest) = rest.split_first_chunk()?;
    let (base, rest) = rest.split_first_chunk()?;
    let (first, base, width) = (i64::from_le_bytes(*first), i64::from_le_bytes(*base), u32::from(width));
    let (packed, rest) =
        rest.split_at_checked(packed_length(count.saturating_sub(1), width)).filter(|_| width <= 64)?;
    *input = rest;
    let words = packed.as_chunks::<8>().0;
    let word = |at: usize| words.get(at).map_or(0, |word| u64::from_le_bytes(*word));
    let mask = u64::MAX.checked_shr(64 - width).unwrap_or(0);
    let mut values = Vec::with_capacity(count);
    values.extend((count > 0).then_some(first));
    values.extend((0..count.saturating_sub(1)).map(|index| {
        let bit = index * width as usize;
        let pair = u128::from(word(bit / 64)) | u128::from(word(bit / 64 + 1)) << 64;
        base.wrapping_add(((pair >> (bit % 64)) as u64 & mask) as i64)
    }));
    if mode == AS_STEPS {
        let mut sum = 0i64;
        for value in &mut values {
            sum = sum.wrapping_add(*value);
            *value = sum;
        }
    }
    Some(values)
}
