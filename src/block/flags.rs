//! What reading a row's numbers showed.

/// What reading a row's numbers showed, besides their values.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct NumberFlags(pub u32);

impl NumberFlags {
    pub const PROVES_POINT: u32 = 1;
    pub const PROVES_COMMA: u32 = 2;
    pub const DOUBTFUL: u32 = 4;
    /// Added once for each rounded cell.
    pub const ROUNDED: u32 = 8;

    pub fn has(self, flag: u32) -> bool {
        self.0 & flag != 0
    }

    pub fn rounded_cells(self) -> u64 {
        (self.0 / Self::ROUNDED).into()
    }
}
