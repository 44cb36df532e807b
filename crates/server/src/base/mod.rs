//! What every layer may use: settings from the environment, keys, the clock, limits, logs and metrics.

mod client_address;
pub mod clock;
mod config;
pub mod keys;
mod logging;
mod metrics;
mod rate_limits;
mod stopping;

pub use self::client_address::ClientAddress;
pub use self::config::{Config, ShopTimeouts};
pub use self::keys::{Keys, random_bytes, random_id};
pub use self::metrics::METRICS;
pub use self::rate_limits::{Cost, OverLimit, RateLimits};
pub use self::stopping::{Admitted, IsStopping, Stopping};
