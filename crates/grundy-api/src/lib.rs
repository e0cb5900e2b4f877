//! Everything that grundy does, as a library.

pub mod answer;
pub mod editorial;
pub mod emit;
pub mod failure;
pub mod game;
pub mod input;
pub mod judge;
pub mod limits;
pub mod lines;
pub mod oracle;
pub mod picture;
pub mod referee;
pub mod rule;
pub mod setter;
pub mod show;
pub mod square;
pub mod stress;
pub mod text;
