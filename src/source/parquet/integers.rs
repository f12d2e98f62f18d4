//! Parquet's two ways of packing integers. `None` means that the bytes are cut short or unsound.
//!
//! A decoder keeps only its place, and is handed the page each time.

/// Seven bits to a byte, the lowest first.
pub(super) fn varint(rest: &mut &[u8]) -> Option<u64> {
    let mut number = 0;
    for shift in (0..u64::BITS).step_by(7) {
        let byte = *rest.split_off_first()?;
        number |= u64::from(byte & 0x7f) << shift;
        if byte < 0x80 {
            return Some(number);
        }
    }
    None
}

/// The sign is the lowest bit.
pub(super) fn zigzag(bits: u64) -> i64 {
    (bits >> 1).cast_signed() ^ -(bits & 1).cast_signed()
}

fn varint_at(page: &[u8], at: &mut usize) -> Option<u64> {
    let mut rest = page.get(*at..)?;
    let number = varint(&mut rest)?;
    *at = page.len() - rest.len();
    Some(number)
}

/// Numbers of one width in bits, back to back.
#[derive(Clone, Copy, Default)]
struct Packed {
    bit: usize,
    width: usize,
    mask: u64,
}

impl Packed {
    fn new(at: usize, width: u8) -> Option<Self> {
        let spare = u64::BITS.checked_sub(width.into())?;
        Some(Self { bit: at.checked_mul(8)?, width: width.into(), mask: u64::MAX.unbounded_shr(spare) })
    }

    #[inline(always)]
    fn next(&mut self, page: &[u8]) -> Option<u64> {
        let at = self.bit / 8;
        let bits = match page.get(at..at + 8).and_then(<[u8]>::first_chunk) {
            Some(&word) if self.width <= 56 => u64::from_le_bytes(word) >> (self.bit % 8),
            _ => Self::wide_or_last(page, self.bit, self.width)?,
        };
        self.bit += self.width;
        Some(bits & self.mask)
    }

    #[cold]
    fn wide_or_last(page: &[u8], bit: usize, width: usize) -> Option<u64> {
        let bytes = page.get(bit / 8..(bit + width).div_ceil(8))?;
        Some((bytes.iter().rfold(0_u128, |bits, &byte| bits << 8 | u128::from(byte)) >> (bit % 8)) as u64)
    }
}

/// Runs that each repeat one number or pack several: the specification's "RLE".
#[derive(Clone, Copy, Default)]
pub(super) struct Runs {
    /// Where the next run starts.
    at: usize,
    width: u8,
    /// How many numbers the current run still has.
    left: usize,
    /// `None` in a run that packs them.
    repeated: Option<u64>,
    packed: Packed,
}

impl Runs {
    pub fn new(at: usize, width: u8) -> Self {
        Self { at, width, ..Self::default() }
    }

    /// One run that takes no bytes.
    pub fn endless(number: u64) -> Self {
        Self { left: usize::MAX, repeated: Some(number), ..Self::default() }
    }

    /// Single bits, with no header before them.
    pub fn of_bits(at: usize) -> Option<Self> {
        Some(Self { left: usize::MAX, packed: Packed::new(at, 1)?, ..Self::default() })
    }

    #[inline(always)]
    pub fn next(&mut self, page: &[u8]) -> Option<u64> {
        self.next_repeated(page, 1).map(|(number, _)| number)
    }

    /// The next number, and how often it is known to stand there, up to `most` times.
    #[inline(always)]
    pub fn next_repeated(&mut self, page: &[u8], most: usize) -> Option<(u64, usize)> {
        while self.left == 0 {
            *self = self.next_run(page)?;
        }
        let (number, times) = match self.repeated {
            Some(number) => (number, most.min(self.left)),
            None => (self.packed.next(page)?, 1),
        };
        self.left -= times;
        Some((number, times))
    }

    fn next_run(mut self, page: &[u8]) -> Option<Self> {
        let head = varint_at(page, &mut self.at)?;
        let count = u32::try_from(head >> 1).ok()? as usize;
        let width = usize::from(self.width);
        self.packed = Packed::new(self.at, self.width)?;
        if head & 1 == 0 {
            let mut first = self.packed;
            Some(Self { at: self.at + width.div_ceil(8), left: count, repeated: Some(first.next(page)?), ..self })
        } else {
            Some(Self { at: self.at + count * width, left: count * 8, repeated: None, ..self })
        }
    }
}

/// Each number as its difference from the one before: "DELTA_BINARY_PACKED". A block has the least difference, and
/// each of its groups packs what its own differences have beyond that.
#[derive(Clone, Copy, Default)]
pub(super) struct Deltas {
    /// Where the next group or block starts.
    at: usize,
    groups_in_block: usize,
    group_size: usize,
    /// How many numbers lie in the groups that are still to come.
    ahead: usize,
    /// Where the block has the next group's width, and where those widths end.
    width_at: usize,
    widths_end: usize,
    least: i64,
    /// How many numbers the current group still has.
    left: usize,
    packed: Packed,
    last: i64,
}

impl Deltas {
    pub fn new(page: &[u8], mut at: usize) -> Option<Self> {
        let mut next_count = || u32::try_from(varint_at(page, &mut at)?).ok().map(|count| count as usize);
        let block_size = next_count()?;
        let groups_in_block = next_count()?;
        let count = next_count()?;
        let group_size = block_size.checked_div(groups_in_block).filter(|&size| size > 0 && size.is_multiple_of(8))?;

        // The first number stands in the header. It is read as a group of its own, whose difference is 0.
        let last = zigzag(varint_at(page, &mut at)?);
        let left = count.min(1);
        Some(Self { at, groups_in_block, group_size, ahead: count - left, left, last, ..Self::default() })
    }

    #[inline(always)]
    pub fn next(&mut self, page: &[u8]) -> Option<i64> {
        if self.left == 0 {
            *self = self.next_group(page)?;
        }
        self.left -= 1;
        self.last = self.last.wrapping_add(self.least).wrapping_add_unsigned(self.packed.next(page)?);
        Some(self.last)
    }

    pub fn is_done(&self) -> bool {
        self.left == 0 && self.ahead == 0
    }

    /// Where in the page the last group ends.
    pub fn end(mut self, page: &[u8]) -> Option<usize> {
        while self.ahead > 0 {
            self = self.next_group(page)?;
        }
        Some(self.at)
    }

    fn next_group(mut self, page: &[u8]) -> Option<Self> {
        self.left = Some(self.ahead.min(self.group_size)).filter(|&left| left > 0)?;
        self.ahead -= self.left;
        if self.width_at == self.widths_end {
            self.least = zigzag(varint_at(page, &mut self.at)?);
            self.width_at = self.at;
            self.at += self.groups_in_block;
            self.widths_end = self.at;
        }

        self.packed = Packed::new(self.at, *page.get(self.width_at)?)?;
        self.width_at += 1;
        self.at += self.group_size / 8 * self.packed.width;
        Some(self)
    }
}
