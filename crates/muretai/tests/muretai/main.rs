//! The crate through its public API, with a shop and a visitor.

mod bytes;
mod card;
mod door;
mod handoff;
mod visit;

use serde_json::Value;
use webnav_muretai::{Error, Identity, Knock, Refusal, Site, VerifiedCard, Visit};

const NOW: i64 = 1_800_000_000;
const DOOR: &str = "https://shop.example/agent";

fn shop() -> Identity {
    Identity::from_seed([1; 32])
}

fn visitor() -> Identity {
    Identity::from_seed([2; 32])
}

fn stranger() -> Identity {
    Identity::from_seed([3; 32])
}

fn visit(text: &str) -> Visit {
    Visit::new(&visitor(), shop().did(), Some("c1"), text, NOW, [7; 16]).unwrap()
}

fn knock(body: &impl ToString) -> Result<Knock, Refusal> {
    Knock::check(body.to_string().as_bytes(), shop().did(), DOOR, NOW)
}

/// A copy with one member, named by a JSON pointer, replaced.
fn with(value: &Value, pointer: &str, member: impl Into<Value>) -> Value {
    let mut value = value.clone();
    *value.pointer_mut(pointer).unwrap() = member.into();
    value
}

fn verify_at(address: &str, plain: &Value, signed: &Value) -> Result<VerifiedCard, Error> {
    Site::parse(address)?.verify_card(plain.to_string().as_bytes(), signed.to_string().as_bytes(), NOW)
}

/// Text that JSON writers tend to disagree about.
fn awkward_text(random: &mut fastrand::Rng) -> String {
    let chars =
        ['a', 'Z', '"', '\\', '/', '\n', '\0', '\u{1f}', '\u{7f}', 'é', '茶', '\u{2028}', '\u{ffee}', '🍵'];
    (0..random.usize(..8)).map(|_| chars[random.usize(..chars.len())]).collect()
}
