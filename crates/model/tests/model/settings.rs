use crate::mock::*;
use crate::responses::WANTS_RESPONSES;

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
        let error = model(spec, url, key).unwrap_err().to_string();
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
        assert_eq!(model(spec, None, "k").unwrap().name(), name);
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
            let model = model(&format!("{provider}:m"), Some(&format!("{}{path}", mock.url)), "").unwrap();
            assert_eq!(hear(&model, &[], &shop_tools()).await.text, "ok");
            let sent = mock.last();
            assert_eq!((sent.target.as_str(), sent.headers.get("authorization")), (target, None), "{path}");
        }
    }
}

#[test]
fn openai_gets_the_responses_api_and_azure_works_at_any_address_that_its_portal_shows() {
    let address = |url| model("openai:m", url, "k").unwrap().address();
    assert_eq!(address(None), "https://api.openai.com/v1/responses");
    assert_eq!(address(Some("https://eu.api.openai.com/v1/")), "https://eu.api.openai.com/v1/responses");
    for host in ["shop.openai.azure.com", "shop.cognitiveservices.azure.com", "shop.services.ai.azure.com"] {
        for (given, used) in [
            ("/", "/openai/v1/chat/completions"),
            ("/openai", "/openai/v1/chat/completions"),
            ("/openai/v1/", "/openai/v1/chat/completions"),
            ("/api/projects/shop", "/openai/v1/chat/completions"),
            ("/openai/deployments/d", "/openai/v1/chat/completions"),
            ("/openai/deployments/d?api-version=1", "/openai/deployments/d/chat/completions"),
            ("/openai/responses?api-version=1", "/openai/responses"),
        ] {
            let url = format!("https://{host}{given}");
            assert_eq!(
                model("openai:m", Some(&url), "k").unwrap().address(),
                format!("https://{host}{used}")
            );
        }
    }
}

#[tokio::test]
async fn an_azure_deployment_gets_its_key_in_its_own_header_and_can_move_to_the_responses_api() {
    let path = "/gateway/openai/deployments/shop-sol/chat/completions?api-version=2025-01-01-preview";
    let scripts = [Script::error(400, WANTS_RESPONSES), Script::says("responses", &["ok"])];
    let mock = Mock::start_with("openai", scripts, |it| it.url.as_mut().unwrap().push_str(path)).await;
    assert_eq!(mock.greet().await.text, "ok");
    let [first, second] = &mock.received()[..] else { panic!("one refusal, then one reply") };
    assert_eq!((&*first.target, &*second.target), (path, "/gateway/openai/v1/responses"));
    assert_eq!((&*first.headers["api-key"], first.headers.get("authorization")), (KEY, None));
    assert_eq!(second.body["model"], "shop-sol");
}
