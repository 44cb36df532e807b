//! A model is asked to think little, and what it thinks is never passed on as speech.

use std::time::Duration;

use serde_json::{Value, json};
use webnav_model::{Error, MAX_OUTPUT_TOKENS, Thinking};

use crate::mock::*;

const SETTINGS: [(&str, &str); 5] = [
    ("openai", "/reasoning_effort"),
    ("responses", "/reasoning/effort"),
    ("anthropic", "/thinking/type"),
    ("gemini", "/generationConfig/thinkingConfig"),
    ("ollama", "/think"),
];

fn asked(mock: &Mock, pointer: &str) -> Value {
    mock.received().iter().map(|sent| sent.body.pointer(pointer).cloned()).collect()
}

#[tokio::test]
async fn thinking_in_tags_is_dropped_however_the_text_is_split() {
    let mut random = fastrand::Rng::with_seed(5);
    for (written, said) in [
        ("<think>\nIs 1 < 2? <tool_response>\n</think>\n\nYes: 1 < 2 [a](b).", "Yes: 1 < 2 [a](b)."),
        ("One. <thinking>secret</thinking>Two. <thought>secret</thought>", "One. Two. "),
        ("[THINK]秘密[/THINK]好 ◁think▷秘密◁/think▷◁", "好 ◁"),
        ("Yes. <think>a thought that never ends", "Yes. "),
        ("<thinker> and <b>bold</b>", "<thinker> and <b>bold</b>"),
    ] {
        let letters: Vec<_> = written.chars().collect();
        for provider in PROVIDERS {
            for longest in [1, 3, 99] {
                let words: Vec<String> =
                    letters.chunk_by(|_, _| random.usize(..longest) > 0).map(String::from_iter).collect();
                let script = Script::says(provider, &words.iter().map(String::as_str).collect::<Vec<_>>());
                let heard = Mock::start(provider, [script]).await.greet().await;
                assert_eq!((&*heard.text, &*heard.retracted), (said, ""), "{provider} {words:?}");
            }
        }
    }
}

#[tokio::test]
async fn thinking_without_an_opening_tag_is_held_back() {
    for (provider, spec) in [("ollama", "ollama:anything"), ("openai", "openai:Qwen3-4B-Thinking")] {
        let script = Script::says(provider, &["They seem", " stingy.\n</th", "ink>\n\n", "Hello"]);
        let mock = Mock::start_with(provider, [script], |settings| settings.spec = spec.into()).await;
        for _ in 0..3 {
            let heard = mock.greet().await;
            assert_eq!((&*heard.text, &*heard.retracted), ("Hello", ""), "{spec}");
        }
    }
}

#[tokio::test]
async fn a_model_that_gave_no_sign_of_thinking_has_it_taken_back_once_and_held_back_afterwards() {
    let script = Script::says("openai", &["They seem stingy.", "</think>", "Hello"]);
    let mock = Mock::start("openai", [script]).await;
    for retracted in ["They seem stingy.", "", ""] {
        let heard = mock.greet().await;
        assert_eq!((&*heard.text, &*heard.retracted), ("Hello", retracted));
    }
}

#[tokio::test]
async fn thinking_that_meets_the_token_cap_is_no_reply() {
    for thinking in ["<think>They seem", "They seem"] {
        let heard =
            read("ollama", &[vec![text_frame("ollama", thinking)], ending("ollama", true)].concat()).await;
        assert_eq!((&*heard.text, heard.error), ("", Some(Error::Stopped("length".into()))));
    }
}

#[tokio::test]
async fn an_ollama_model_that_thinks_when_told_not_to_is_asked_to_think_apart() {
    let apart = [vec![thinking_frame("ollama", "hm"), text_frame("ollama", "Hello")], last_frames("ollama")];
    let scripts = [
        Script::says("ollama", &["hm</think>Hello"]),
        Script::refusal(400, json!({"error": "think value \"low\" is not supported for this model"})),
        Script::frames("ollama", &apart.concat()),
    ];
    let mock = Mock::start("ollama", scripts).await;
    for _ in 0..3 {
        assert_eq!(mock.greet().await.text, "Hello");
    }
    assert_eq!(asked(&mock, "/think"), json!([false, "low", true, true]));
}

#[tokio::test]
async fn a_model_gets_the_least_thinking_that_it_accepts_or_is_asked_for_none() {
    let gemini = json!([
        {"thinkingLevel": "MINIMAL"}, {"thinkingBudget": 0}, {"thinkingLevel": "LOW", "includeThoughts": true},
        {"thinkingBudget": 128}, null, null,
    ]);
    let efforts = json!(["none", "minimal", "low", null, null]);
    let anthropic = json!(["disabled", "between_tools", "adaptive", null, null]);
    let expected = [efforts.clone(), efforts, anthropic, gemini, json!([false, "low", true, null, null])];
    for ((provider, pointer), expected) in SETTINGS.into_iter().zip(expected) {
        let refusals = vec![Script::error(400, "Invalid argument"); expected.as_array().unwrap().len() - 2];
        let mock = Mock::start(provider, refusals.into_iter().chain([Script::says(provider, &["ok"])])).await;
        for _ in 0..2 {
            assert_eq!(mock.greet().await.text, "ok");
        }
        assert_eq!(asked(&mock, pointer), expected, "{provider}");
    }
}

#[tokio::test]
async fn a_request_that_is_refused_for_another_reason_changes_no_setting() {
    let (refusal, reply) = (Script::error(400, "Too long"), Script::says("openai", &["ok"]));
    let mock =
        Mock::start("openai", [vec![refusal.clone(); 4], vec![reply.clone(), refusal, reply]].concat()).await;
    for error in [refused(400, "Too long"), None, refused(400, "Too long"), None] {
        assert_eq!(mock.greet().await.error, error);
    }
    assert_eq!(
        asked(&mock, "/reasoning_effort"),
        json!(["none", "minimal", "low", null, "none", "none", "none"])
    );
}

#[tokio::test]
async fn the_setting_raises_the_thinking_and_the_cap_with_it() {
    let gemini = json!({"thinkingLevel": "MEDIUM", "includeThoughts": true});
    let expected = [json!("medium"), json!("medium"), json!("adaptive"), gemini, json!("medium")];
    let medium: Thinking = " Medium".parse().unwrap();
    for ((provider, pointer), expected) in SETTINGS.into_iter().zip(expected) {
        let mock =
            Mock::start_with(provider, [Script::says(provider, &["ok"])], |it| it.thinking = medium).await;
        mock.greet().await;
        assert_eq!(asked(&mock, pointer), json!([expected]), "{provider}");
        assert!(mock.last().text.contains(&format!(":{}", 2 * MAX_OUTPUT_TOKENS)), "{provider}");
    }
}

#[tokio::test]
async fn streamed_thinking_is_not_silence_but_keep_alives_are() {
    let patience = Duration::from_secs(2);
    let paced = |provider: &'static str, frame: Value| async move {
        let frames = [vec![frame; 60], vec![text_frame(provider, "Hi")], last_frames(provider)].concat();
        let script = Script { pause: patience / 40, ..Script::frames(provider, &frames) };
        let heard = Mock::start_with(provider, [script], |it| it.patience = patience).await.greet().await;
        (heard.text, heard.error)
    };
    let thinking = PROVIDERS.map(|provider| tokio::spawn(paced(provider, thinking_frame(provider, "hm"))));
    assert_eq!(
        paced("anthropic", json!({"type": "ping"})).await,
        (String::new(), Some(Error::Silent(patience)))
    );
    for heard in thinking {
        assert_eq!(heard.await.unwrap(), ("Hi".to_owned(), None));
    }
}
