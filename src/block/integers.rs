//! Integers packed to as few bits as their range, or the range of their steps, needs.

const AS_VALUES: u8 = 0;
const AS_STEPS: u8 = 1;
/// So many values are packed at a time. In any width they fill whole bytes.
const RUN: usize = 64;

/// Appends: the mode, the width in bits, the first value, the base, and the offsets from the base.
#[multiversion::multiversion(targets("x86_64+avx2+bmi1+bmi2+lzcnt+popcnt"))]
pub fn pack_integers(values: &[i64], out: &mut Vec<u8>) {
    let first = values.first().copied().unwrap_or(0);
    let steps =
        || values.iter().zip(values.get(1..).unwrap_or_default()).map(|(before, after)| after.wrapping_sub(*before));
    // Line numbers and many ids only count up. Otherwise the first few values say which way pays.
    let (first_step, first_width) = range(steps().take(256));
    let (mode, (base, width)) = match first_width {
        0 if steps().fold(0, |differs, step| differs | (step ^ first_step)) == 0 => (AS_STEPS, (first_step, 0)),
        _ if first_width < range(values.iter().copied().step_by(values.len() / 64 + 1)).1 => (AS_STEPS, range(steps())),
        _ => (AS_VALUES, range(values.iter().copied())),
    };
    out.extend([mode, width as u8]);
    out.extend(first.to_le_bytes());
    out.extend(base.to_le_bytes());

    if width > 0 {
        let start = out.len();
        let length = packed_length(values.len() - 1, width);
        out.resize(start + length + RUN * 8 + 8, 0);
        pack_offsets(values, mode, base, width, &mut out[start..]);
        out.truncate(start + length);
    }
}

#[inline(always)]
fn range(values: impl Iterator<Item = i64>) -> (i64, u32) {
    let mut least = i64::MAX;
    let mut greatest = i64::MIN;
    for value in values {
        least = least.min(value);
        greatest = greatest.max(value);
    }
    if least > greatest {
        (0, 0)
    } else {
        let width = 64 - greatest.abs_diff(least).leading_zeros();
        // A value must fit one word from the byte in which it starts.
        (least, if width > 56 { 64 } else { width })
    }
}

fn packed_length(count: usize, width: u32) -> usize {
    (count * width as usize).div_ceil(8)
}

/// `packed` must have room for a run and a word more.
#[inline(always)]
fn pack_offsets(values: &[i64], mode: u8, base: i64, width: u32, packed: &mut [u8]) {
    let kept = if mode == AS_STEPS { -1 } else { 0 };
    for (number, (run, before)) in values[1..].chunks(RUN).zip(values.chunks(RUN)).enumerate() {
        let mut offsets = [0; RUN];
        for (offset, (value, before)) in offsets.iter_mut().zip(run.iter().zip(before)) {
            *offset = value.wrapping_sub(before & kept).wrapping_sub(base) as u64;
        }
        let packed = &mut packed[number * packed_length(RUN, width)..];
        match width {
            ..=7 => pack_words::<8>(&offsets, width, packed),
            8..=14 => pack_words::<4>(&offsets, width, packed),
            15..=28 => pack_words::<2>(&offsets, width, packed),
            _ => pack_words::<1>(&offsets, width, packed),
        }
    }
}

/// Each store waits for the one before, so it takes `N` offsets at once.
#[inline(always)]
fn pack_words<const N: usize>(offsets: &[u64; RUN], width: u32, packed: &mut [u8]) {
    let step = width * N as u32;
    let mut word = 0u64;
    let mut bit = 0;
    // Storing the word every time is cheaper than a branch that cannot be predicted.
    for group in offsets.as_chunks::<N>().0 {
        let joined = (0..N).fold(0, |joined, at| joined | group[at] << (at as u32 * width));
        word |= joined << (bit % 8);
        packed[bit as usize / 8..][..8].copy_from_slice(&word.to_le_bytes());
        word = word.unbounded_shr((bit % 8 + step) & !7);
        bit += step;
    }
}

/// Drops `count` integers off the front of `input`; `None` if they are not there.
pub fn skip_integers(input: &mut &[u8], count: usize) -> Option<()> {
    let &[_mode, width] = input.first_chunk()?;
    let head = 2 + 2 * size_of::<i64>();
    input.split_off(..head + packed_length(count.saturating_sub(1), width.into())).map(drop)
}

/// Reads `count` integers off the front of `input`; `None` if they are not there.
#[multiversion::multiversion(targets("x86_64+avx2+bmi1+bmi2+lzcnt+popcnt"))]
pub fn unpack_integers(input: &mut &[u8], count: usize) -> Option<Vec<i64>> {
    let (&[mode, width], rest) = input.split_first_chunk()?;
    let (first, rest) = rest.split_first_chunk()?;
    let (base, rest) = rest.split_first_chunk()?;
    let first = i64::from_le_bytes(*first);
    let base = i64::from_le_bytes(*base);
    let width = u32::from(width);
    let (packed, rest) =
        rest.split_at_checked(packed_length(count.saturating_sub(1), width)).filter(|_| width <= 64)?;
    *input = rest;

    let padded = [packed, &[0; 8]].concat();
    let mask = u64::MAX.checked_shr(64 - width).unwrap_or(0);
    let mut values = Vec::with_capacity(count);
    values.extend((count > 0).then_some(first));
    values.extend((0..count.saturating_sub(1)).map(|index| {
        let bit = index * width as usize;
        let word = padded[bit / 8..].first_chunk().map_or(0, |word| u64::from_le_bytes(*word));
        base.wrapping_add(((word >> (bit % 8)) & mask) as i64)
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
