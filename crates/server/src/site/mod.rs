//! A site: one merchant's addresses, settings and secrets, as they are stored.

pub mod agent_settings;
pub mod contact;
mod endpoint;
mod per_site;
mod queries;
mod record;
mod registry;
pub mod settings;

pub use webnav_outbound::origin;

pub use self::per_site::PerSite;
pub use self::queries::touch;
pub use self::record::{AGENT_HEADER, IDEMPOTENCY_HEADER, Site};
pub use self::registry::Sites;
