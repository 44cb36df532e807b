use webnav_model::Model;

use crate::mock::*;

#[test]
fn a_bad_setting_is_named_without_being_quoted() {
    for (spec, url, key, cause) in [
        ("sk-secret", None, "k", "must be openai:NAME"),
        ("deepseek:chat", None, "k", "goes under openai:"),
        ("anthropic: ", None, "k", "write anthropic:NAME"),
        ("gemini:flash", Some(" "), " ", "gemini needs a key"),
        ("openai:m", Some("localhost:8080/?key=secret"), "", "must start with http"),
        ("openai:m", Some("http://localhost:99999/?key=secret"), "", "invalid port"),
        ("openai:m", None, "secret\nsecret", "line break"),
        ("openai:m", None, "“secret”", "outside ASCII"),
    ] {
        let error = Model::new(spec, url, Some(key.into()), machine_tls()).unwrap_err().to_string();
        assert!(error.contains(cause) && !error.contains("secret"), "{spec}: {error}");
    }
}

#[test]
fn a_model_is_read_as_people_type_it() {
    for (spec, name) in [
        (" Ollama : qwen3:8b\r\n", "qwen3:8b"),
        ("OpenAI\u{ff1a}meta/Llama", "meta/Llama"),
        ("gemini:models/flash", "flash"),
    ] {
        assert_eq!(Model::new(spec, None, Some("k".into()), machine_tls()).unwrap().name(), name);
    }
}

#[tokio::test]
async fn the_url_may_be_an_origin_a_base_or_the_endpoint() {
    let gemini = "/v1beta/models/m:streamGenerateContent?alt=sse";
    for (provider, paths, target) in [
        ("openai", ["/", "/v1/", "/v1/chat/completions \n"], "/v1/chat/completions"),
        ("openai", ["/p?v=1", "/p/?v=1", "/p/chat/completions?v=1"], "/p/chat/completions?v=1"),
        ("anthropic", ["/p", "/p/v1/", "/p/v1/messages"], "/p/v1/messages"),
        ("gemini", ["/", "/v1beta/", gemini], gemini),
        ("ollama", ["/v1", "/api/", "/api/chat"], "/api/chat"),
    ] {
        let mock = Mock::agreeable(provider).await;
        for path in paths {
            let model = Model::new(
                &format!("{provider}:m"),
                Some(&format!("{}{path}", mock.url)),
                None,
                machine_tls(),
            )
            .unwrap();
            assert_eq!(hear(&model, &[], &shop_tools()).await.text, "ok");
            let sent = mock.last();
            assert_eq!((sent.target.as_str(), sent.headers.get("authorization")), (target, None), "{path}");
        }
    }
}
