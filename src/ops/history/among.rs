//! Which of a dataset's other batches a gate looks at.

/// Which other batches count.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Among {
    /// All that are not retracted, published or not. Revisions are judged among these.
    InUse,
    /// Only what readers get. `publish` judges again among these.
    Published,
}
