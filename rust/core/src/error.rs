pub type Result<T> = std::result::Result<T, Error>;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("{0}")]
    Invalid(String),
    #[error(
        "{what} would need {:.1} GB of memory and {:.1} GB are free; use a smaller map",
        *needed as f64 / 1e9,
        *free as f64 / 1e9
    )]
    Memory { what: &'static str, needed: u64, free: u64 },
    #[error("the job was cancelled")]
    Cancelled,
    /// From a map or a fitness that the caller supplied.
    #[error(transparent)]
    External(Box<dyn std::error::Error + Send + Sync>),
    #[error(transparent)]
    System(#[from] std::io::Error),
}

/// Returns `Error::Invalid` with the formatted message unless the condition holds.
macro_rules! ensure {
    ($condition:expr, $($message:tt)+) => {
        let holds: bool = $condition;
        if !holds {
            return Err($crate::Error::Invalid(format!($($message)+)));
        }
    };
}
pub(crate) use ensure;
