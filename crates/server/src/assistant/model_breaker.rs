//! The configured model, and a rest for it when it keeps failing, so that shoppers do not each wait out
//! a timeout.

use std::sync::Mutex;

use webnav_model::{Error, Model};

use crate::base::METRICS;
use crate::base::clock::{self, Millis, SECOND};

const FAILURES_BEFORE_REST: u32 = 3;
const REST: Millis = 20 * SECOND;
/// A provider may name a longer wait, but its limit may be raised meanwhile.
const LONGEST_REST: Millis = 300 * SECOND;

pub struct ModelBreaker {
    pub(super) model: Model,
    health: Mutex<Health>,
}

#[derive(Default)]
struct Health {
    failures_in_a_row: u32,
    rests_until: Millis,
    latest_failure: Option<(Error, Millis)>,
}

impl ModelBreaker {
    pub fn new(model: Model) -> Self {
        Self { model, health: Mutex::default() }
    }

    /// Why and when the latest request failed, unless it succeeded.
    pub fn latest_failure(&self) -> Option<(Error, Millis)> {
        self.health.lock().unwrap().latest_failure.clone()
    }

    /// Tests the model, even while it rests, and keeps the outcome as that of any other request.
    pub async fn check(&self) -> bool {
        let outcome = self.model.check().await;
        outcome.inspect(|()| self.answered()).inspect_err(|error| self.failed(error)).is_ok()
    }

    pub(super) fn is_up(&self) -> bool {
        clock::now() >= self.health.lock().unwrap().rests_until
    }

    pub(super) fn answered(&self) {
        *self.health.lock().unwrap() = Health::default();
    }

    pub(super) fn failed(&self, error: &Error) {
        let cause = error.to_string();
        tracing::warn!(model = self.model.name(), ?cause, "the model did not answer, so guided mode does");
        METRICS.model_failures.inc();
        let mut health = self.health.lock().unwrap();
        health.latest_failure = Some((error.clone(), clock::now()));
        // One site's tools or one shopper's words must not take the model from everyone else.
        if error.is_about_the_request() {
            return;
        }
        health.failures_in_a_row = health.failures_in_a_row.saturating_add(1);
        let usual = if health.failures_in_a_row >= FAILURES_BEFORE_REST { REST } else { 0 };
        let named = error.wait().map_or(0, |wait| wait.as_millis().min(LONGEST_REST as u128) as Millis);
        health.rests_until = clock::now() + usual.max(named);
    }
}
