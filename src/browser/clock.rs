//! The time, and work that is put off.

use std::cell::Cell;
use std::time::Duration;

use leptos::prelude::*;
use leptos::task::{spawn_local, tick};
use webnav_session::Seconds;

pub fn now() -> Seconds {
    (js_sys::Date::now() / 1000.0) as Seconds
}

/// Runs once the DOM shows the signals that have been set so far, and before the browser paints.
pub fn after_render(run: Box<dyn FnOnce()>) {
    spawn_local(async move {
        tick().await;
        run();
    });
}

/// One timeout at a time, which is cancelled when the timer is dropped.
#[derive(Default)]
pub struct Timer(Cell<Option<TimeoutHandle>>);

impl Timer {
    pub fn start(&self, milliseconds: u32, run: impl FnOnce() + 'static) {
        self.start_boxed(milliseconds, Box::new(run));
    }

    fn start_boxed(&self, milliseconds: u32, run: Box<dyn FnOnce()>) {
        self.cancel();
        self.0.set(set_timeout_with_handle(run, Duration::from_millis(milliseconds.into())).ok());
    }

    pub fn cancel(&self) {
        if let Some(timeout) = self.0.take() {
            timeout.clear();
        }
    }
}

impl Drop for Timer {
    fn drop(&mut self) {
        self.cancel();
    }
}
