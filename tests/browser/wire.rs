use wasm_bindgen_test::wasm_bindgen_test;
use webnav_protocol::{Button, Card, Entry, Event, Input, InputKind, Mark, Patch, Speaker, State, Tag, Tone};
use webnav_widget::browser::json::{parse, stringify};
use webnav_widget::browser::transport::{Lines, event};

fn events() -> Vec<Event> {
    let text = vec![
        Mark::Open(Tag::H3),
        Mark::List(2),
        Mark::Link("/a".into()),
        Mark::Text("襪\n子".into()),
        Mark::Close,
    ];
    let inputs = vec![Input { kind: InputKind::Paragraph, required: true, ..Input::default() }];
    let card = Some(Card { tone: Tone::Confirm, inputs, ..Card::default() });
    let basket = Some(Button { label: "Basket".into(), ..Button::default() });
    vec![
        Event::Conversation("secret".into()),
        Event::Entry(
            Entry { id: u32::MAX, speaker: Speaker::Person, text: text.clone(), card, ..Entry::default() }
                .into(),
        ),
        Event::Patch(Patch { entry: 1, keep: 2, extend: "🧦".into(), marks: text }),
        Event::State(State { basket, ..State::default() }.into()),
        Event::State(Box::default()),
    ]
}

#[wasm_bindgen_test]
fn a_stream_reads_the_same_wherever_it_is_cut() {
    let stream: String =
        events().iter().map(|event| format!(": alive\n\ndata: {}\r\n\n", stringify(event))).collect();
    for seed in 0..100 {
        let mut rng = fastrand::Rng::with_seed(seed);
        let (mut rest, mut lines, mut heard) = (stream.as_bytes(), Lines::default(), Vec::new());
        while !rest.is_empty() {
            lines.feed(rest.split_off(..rng.usize(..=rest.len().min(1 + seed as usize))).unwrap());
            while let Some(line) = lines.take() {
                heard.extend(event(line));
            }
        }
        assert_eq!(heard, events(), "seed {seed}");
    }
}

#[wasm_bindgen_test]
fn what_a_newer_server_adds_is_skipped() {
    assert_eq!(event(br#"data: {"typing": true}"#), None);
    let entry = r#"{"id": 1, "mood": 2, "speaker": "robot", "text": [{"open": "aside"}, {"text": "a"}]}"#;
    let text = vec![Mark::Open(Tag::P), Mark::Text("a".into())];
    assert_eq!(parse(entry), Some(Entry { id: 1, text, ..Entry::default() }));
}

#[wasm_bindgen_test]
fn a_member_of_the_wrong_type_makes_no_event() {
    for line in
        [r#"data: {"entry": {"id": "one"}}"#, r#"data: {"state": {"status": 1.5}}"#, "data: {", "data: 7"]
    {
        assert_eq!(event(line.as_bytes()), None, "{line}");
    }
}
