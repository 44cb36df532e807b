//! Reaching a person: the requests that shoppers leave, the threads in which staff answer, and the mail and
//! webhooks that tell each side.

pub mod contact_form;
mod filing;
pub mod messages;
mod notifications;
pub mod requests;
pub mod takeover;
pub mod threads;
pub mod viewers;

pub use self::filing::{Filed, file_from_agent, file_lead};
pub use self::notifications::Notifier;
pub use self::requests::Details;
