//! Vector kernels, chosen at run time.
//!
//! Each kernel is written once, as portable loops over short arrays. [`Level::run`] has that one source
//! compiled again for AVX2 and for AVX-512, so the variants cannot drift apart.

mod cache;
mod level;
mod mex;
mod shifts;
#[cfg(test)]
mod tests;

pub use cache::prefetch;
pub(crate) use level::Level;
pub(crate) use mex::{Chunk, MEX_BYTES, find_split, first_unmarked};
pub(crate) use shifts::{NARROW_BITS, Narrow, WIDE_BITS, WIDE_BYTES, Wide, or_columns, or_rows};
