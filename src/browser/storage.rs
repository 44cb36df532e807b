//! What the widget keeps in `localStorage`. Where that is forbidden or full, it works without.

use std::cell::Cell;

use leptos::prelude::window;
use webnav_session::{Record, Seconds, with_record};

use super::{clock, json, random_id};

// The loader knows these two keys, because it ends a conversation on signing out when no wasm is running.
const GUEST_KEY: &str = "webnav:guest";
const SHOPPERS_KEY: &str = "webnav:shoppers";
const BROWSER_KEY: &str = "webnav:browser";
/// A browser id that goes unused for this long is replaced.
const BROWSER_ID_LIFE: Seconds = 24 * 3600;

#[derive(Default)]
pub struct Storage {
    /// The browser accepted the last record.
    works: Cell<bool>,
    /// Stands in for the stored browser id where nothing can be stored.
    last_browser_id: Cell<Option<String>>,
}

impl Storage {
    pub fn store(&self, record: Record) {
        let key = if record.is_guest() { GUEST_KEY } else { SHOPPERS_KEY };
        let records = with_record(records_at(key), record);
        self.works.set(write(key, (!records.is_empty()).then(|| json::stringify(&records))));
    }

    /// Every record, or `None` where they may be behind this tab because storing failed.
    pub fn current_records(&self) -> Option<Vec<Record>> {
        self.works.get().then(records)
    }

    /// See [`ChatRequest::browser`](webnav_protocol::ChatRequest::browser).
    pub fn browser_id(&self) -> String {
        let now = clock::now();
        let stored = read(BROWSER_KEY).or(self.last_browser_id.take()).unwrap_or_default();
        let is_fresh = |used: &str| used.parse().is_ok_and(|used| now.saturating_sub(used) < BROWSER_ID_LIFE);
        let id = match stored.split_once(' ') {
            Some((id, used)) if is_fresh(used) => id.to_owned(),
            _ => random_id(),
        };
        let stored = Some(format!("{id} {now}"));
        self.last_browser_id.set(stored.clone());
        write(BROWSER_KEY, stored);
        id
    }
}

pub fn records() -> Vec<Record> {
    let mut records = records_at(GUEST_KEY);
    records.append(&mut records_at(SHOPPERS_KEY));
    records
}

fn records_at(key: &str) -> Vec<Record> {
    read(key).and_then(|text| json::parse(&text)).unwrap_or_default()
}

fn read(key: &str) -> Option<String> {
    window().local_storage().ok()??.get_item(key).ok()?
}

/// Removes the key where there is no text. Returns whether the browser did as asked.
fn write(key: &str, text: Option<String>) -> bool {
    window().local_storage().ok().flatten().is_some_and(|storage| match text {
        Some(text) => storage.set_item(key, &text).is_ok(),
        None => storage.remove_item(key).is_ok(),
    })
}
