//! Records in `localStorage`. Where that is forbidden or full, the widget works without.

use leptos::prelude::window;
use web_sys::Storage;

use crate::identity::Record;
use crate::json;

const GUEST: &str = "webnav:guest";
/// The loader removes this key on signing out, when no wasm may be running.
const SHOPPERS: &str = "webnav:shoppers";
/// Without user ids, each token has a record.
const MOST_RECORDS: usize = 4;

fn storage() -> Option<Storage> {
    window().local_storage().ok().flatten()
}

fn key(owner: &str) -> &'static str {
    if owner.is_empty() { GUEST } else { SHOPPERS }
}

/// The records of the same kind as this owner's: the guest's, or those of signed-in shoppers.
pub fn neighbours(owner: &str) -> Vec<Record> {
    storage().and_then(|storage| json::parse(&storage.get_item(key(owner)).ok()??)).unwrap_or_default()
}

/// An empty record where there is none.
pub fn load(owner: &str) -> Record {
    let found = neighbours(owner).into_iter().find(|record| record.owner == owner);
    found.unwrap_or_else(|| Record { owner: owner.into(), ..Record::default() })
}

/// Returns whether the record was stored.
pub fn save(record: Record) -> bool {
    let key = key(&record.owner);
    let mut records = neighbours(&record.owner);
    records.retain(|other| other.owner != record.owner);
    records.truncate(MOST_RECORDS - 1);
    if !(record.conversation.is_empty() && record.draft.is_empty() && record.unsent.is_empty()) {
        records.insert(0, record);
    }
    write(key, &records)
}

pub fn remove(owner: &str) {
    save(Record { owner: owner.into(), ..Record::default() });
}

fn write(key: &str, records: &[Record]) -> bool {
    storage().is_some_and(|storage| match records {
        [] => storage.remove_item(key).is_ok(),
        _ => storage.set_item(key, &json::stringify(&records)).is_ok(),
    })
}
