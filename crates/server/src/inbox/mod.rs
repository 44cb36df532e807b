//! Reaching a person: the requests that shoppers leave, the merchant's takeover, and the webhook.

pub mod contact_form;
pub mod deliveries;
mod filing;
pub mod requests;
pub mod takeover;
pub mod threads;
pub mod webhook;

pub use self::filing::{Filed, file_from_agent, file_lead};
pub use self::requests::Details;
pub use self::webhook::Webhooks;
