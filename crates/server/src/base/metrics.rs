//! Metrics for Prometheus. No label comes from a request, so the number of series is fixed.

use std::sync::LazyLock;
use std::time::Duration;

use http::StatusCode;
use prometheus_client::metrics::counter::Counter;
use prometheus_client::metrics::family::Family;
use prometheus_client::metrics::gauge::Gauge;
use prometheus_client::metrics::histogram::Histogram;
use prometheus_client::registry::{Metric, Registry};

const SECONDS: [f64; 12] = [0.005, 0.025, 0.1, 0.25, 0.5, 1.0, 2.5, 5.0, 10.0, 20.0, 40.0, 80.0];

pub static METRICS: LazyLock<Metrics> = LazyLock::new(Metrics::new);

pub struct Metrics {
    pub connections: Gauge,
    responses: Family<[(&'static str, u16); 1], Counter>,
    pub turns_running: Gauge,
    pub turn_seconds: Histogram,
    pub turns_broken: Counter,
    calls: Family<[(&'static str, &'static str); 2], Counter>,
    call_seconds: Histogram,
    pub model_tokens: Counter,
    pub model_failures: Counter,
    pub searches_by_meaning: Counter,
    pub searches_by_words: Counter,
    pub conversations_expired: Counter,
    registry: Registry,
}

impl Metrics {
    fn new() -> Self {
        fn add<M: Metric + Clone>(registry: &mut Registry, name: &str, help: &str, metric: M) -> M {
            registry.register(name, help, metric.clone());
            metric
        }
        let mut registry = Registry::with_prefix("webnav");
        let (to, seconds) = (&mut registry, || Histogram::new(SECONDS));
        Self {
            connections: add(to, "connections", "Open HTTP connections", Gauge::default()),
            responses: add(to, "responses", "HTTP responses", Family::default()),
            turns_running: add(to, "turns_running", "Turns running on this server", Gauge::default()),
            turn_seconds: add(to, "turn_seconds", "The time that turns took", seconds()),
            turns_broken: add(to, "turns_broken", "Turns that an error broke off", Counter::default()),
            calls: add(to, "tool_calls", "Tool calls", Family::default()),
            call_seconds: add(to, "tool_call_seconds", "The time that shops took to answer", seconds()),
            model_tokens: add(to, "model_tokens", "Model tokens used", Counter::default()),
            model_failures: add(to, "model_failures", "Model replies that failed", Counter::default()),
            searches_by_meaning: add(to, "searches_by_meaning", "Used the encoder", Counter::default()),
            searches_by_words: add(to, "searches_by_words", "Used words alone", Counter::default()),
            conversations_expired: add(to, "conversations_expired", "Deleted for age", Counter::default()),
            registry,
        }
    }

    /// In the OpenMetrics text format.
    pub fn to_text(&self) -> String {
        let mut text = String::new();
        prometheus_client::encoding::text::encode(&mut text, &self.registry)
            .expect("a string takes any text");
        text
    }

    pub fn count_response(&self, status: StatusCode) {
        self.responses.get_or_create(&[("status", status.as_u16())]).inc();
    }

    /// `took` is zero for a call that was not sent, or whose end nobody saw.
    pub fn count_call(&self, is_write: bool, outcome: &'static str, took: Duration) {
        let kind = if is_write { "write" } else { "read" };
        self.calls.get_or_create(&[("kind", kind), ("outcome", outcome)]).inc();
        if !took.is_zero() {
            self.call_seconds.observe(took.as_secs_f64());
        }
    }
}
