//! The configured model, and a rest for it when it keeps failing, so that shoppers do not each wait out
//! a timeout.

use std::sync::Mutex;
use std::time::Duration;

use webnav_model::{Error, Model};

use crate::base::METRICS;
use crate::base::clock::{self, Millis, SECOND};

const FAILURES_BEFORE_REST: u32 = 3;
const REST: Millis = 20 * SECOND;

pub struct ModelBreaker {
    pub(super) model: Model,
    /// The longest silence to wait out.
    pub(super) timeout: Duration,
    /// Failures in a row, and the time of the last.
    failures: Mutex<(u32, Millis)>,
}

impl ModelBreaker {
    pub fn new(model: Model, timeout: Duration) -> Self {
        Self { model, timeout, failures: Mutex::default() }
    }

    pub(super) fn is_up(&self) -> bool {
        let (count, last) = *self.failures.lock().unwrap();
        count < FAILURES_BEFORE_REST || clock::now() - last > REST
    }

    pub(super) fn answered(&self) {
        self.failures.lock().unwrap().0 = 0;
    }

    pub(super) fn failed(&self, error: &Error) {
        let cause = error.to_string();
        tracing::warn!(model = self.model.name(), ?cause, "the model did not answer, so guided mode does");
        METRICS.model_failures.inc();
        // One site's tools or one shopper's words must not take the model from everyone else.
        if error.is_about_the_request() {
            return;
        }
        let mut failures = self.failures.lock().unwrap();
        *failures = (failures.0.saturating_add(1), clock::now());
    }
}
