//! Shopping without a model: the basket, a form for any tool, and the confirmation of each write.

pub mod basket;
pub mod calling;
mod concluding;
pub mod confirming;
pub mod forms;
pub mod offering;
pub mod recovery;
mod settling;
pub mod waiting;
