use wasm_bindgen_test::wasm_bindgen_test;
use webnav_protocol::{Entry, Mark, Patch};
use webnav_widget::json::parse;
use webnav_widget::transcript::{Change, Transcript};

use crate::stage::{attached, recorder, texts};

fn entry(id: u32, revision: u32, text: &str) -> Entry {
    Entry { id, revision, streaming: revision == 0, text: vec![Mark::Text(text.into())], ..Entry::default() }
}

fn transcript() -> &'static Transcript {
    let transcript: &Transcript = Box::leak(Box::default());
    attached(transcript.root.clone());
    transcript
}

#[wasm_bindgen_test]
fn entries_end_in_order_and_at_their_newest_however_they_arrive() {
    for seed in 0..30 {
        let mut arriving = [
            entry(1, 1, "old"),
            entry(2, 0, "tw"),
            entry(2, 2, "two"),
            entry(1, 3, "one"),
            entry(3, 4, "three"),
        ];
        fastrand::Rng::with_seed(seed).shuffle(&mut arriving);
        let (transcript, stage) = (transcript(), recorder());
        for entry in arriving {
            transcript.put(entry, Some(stage));
        }
        assert_eq!(texts(&transcript.root, ".bubble"), ["one", "two", "three"], "seed {seed}");
    }
}

#[wasm_bindgen_test]
fn an_entry_finishes_once() {
    let (transcript, stage) = (transcript(), recorder());
    let put = |revision| transcript.put(entry(1, revision, "text"), Some(stage));
    assert!(matches!(
        [put(0), put(1), put(1), put(2)],
        [Change::None, Change::Finished, Change::None, Change::Replaced(_)]
    ));
}

#[wasm_bindgen_test]
fn the_first_patch_shows_at_once_and_an_unfinished_entry_is_dropped() {
    let (transcript, stage) = (transcript(), recorder());
    transcript.put(entry(1, 1, "Kept"), Some(stage));
    transcript.put(entry(2, 0, "Hel"), Some(stage));
    transcript.patch(Patch { entry: 2, keep: 1, extend: "lo".into(), marks: Vec::new() }, stage);
    assert_eq!(texts(&transcript.root, ".bubble"), ["Kept", "Hello"]);
    transcript.drop_unfinished();
    assert_eq!(texts(&transcript.root, ".bubble"), ["Kept"]);
}

#[wasm_bindgen_test]
fn history_is_drawn_from_its_end() {
    let transcript = transcript();
    for id in 1..=500 {
        transcript.put(entry(id, id, &id.to_string()), None);
    }
    transcript.backfill(recorder());
    let drawn = texts(&transcript.root, ".bubble");
    assert!(drawn.len() < 50 && drawn.ends_with(&["499".into(), "500".into()]), "{drawn:?}");
}

#[wasm_bindgen_test]
fn focus_follows_a_replaced_card_to_the_same_button_or_the_refused_input() {
    let (transcript, stage) = (transcript(), recorder());
    let put = |revision, error| {
        let card = format!(
            r#"{{"inputs": [{{"name": "city", "error": "{error}"}}], "buttons": [{{"label": "Add", "action": "{revision}"}}]}}"#
        );
        transcript.put(Entry { id: 1, revision, card: parse(&card), ..Entry::default() }, Some(stage));
        transcript.root.focused().map(|focused| focused.read("data-key"))
    };
    assert_eq!(put(1, "Unfocused"), None);
    transcript.root.find("button").unwrap().focus_in_place();
    assert_eq!(put(2, "").as_deref(), Some("Add"));
    assert_eq!(put(3, "Fill this in.").as_deref(), Some("city"));
}
