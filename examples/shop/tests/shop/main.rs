//! The shop as its callers meet it: a real router on a free port.

mod agent_door;
mod assistant;
mod mcp;
mod storefront;

use axum::Router;
use reqwest::{Client, RequestBuilder, Response};
use serde_json::{Value, json};
use tokio::net::TcpListener;
use url::form_urlencoded;
use webnav_demo_shop::{Config, router};

async fn serve(app: impl FnOnce(&str) -> Router) -> String {
    let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let url = format!("http://{}", listener.local_addr().unwrap());
    tokio::spawn(axum::serve(listener, app(&url)).into_future());
    url
}

async fn json_of(response: Response) -> Value {
    serde_json::from_slice(&response.bytes().await.unwrap()).unwrap()
}

/// A browser on the storefront, and Webnav calling `/mcp` on its behalf.
#[derive(Clone)]
struct Caller {
    url: String,
    client: Client,
    cookie: String,
    mcp_headers: Vec<(&'static str, String)>,
}

async fn open_shop_with(adjust: impl FnOnce(&mut Config)) -> Caller {
    let url = serve(|url| {
        let mut config = Config {
            public_url: url.into(),
            webnav_url: "https://chat.example/".into(),
            secret: "test secret".into(),
            mcp_auth_token: None,
            vouching_token: None,
            agent_upstream: None,
        };
        adjust(&mut config);
        router(config)
    })
    .await;
    #[allow(deprecated, reason = "the workspace builds rustls on ring alone")]
    let _ = rustls::crypto::ring::default_provider().install_default();
    let client = Client::builder().no_proxy().tls_certs_only([]).redirect(reqwest::redirect::Policy::none());
    Caller { url, client: client.build().unwrap(), cookie: String::new(), mcp_headers: Vec::new() }
}

async fn open_shop() -> Caller {
    open_shop_with(|_| ()).await
}

impl Caller {
    fn request(&self, method: &str, path: &str) -> RequestBuilder {
        let url = format!("{}{}", self.url, path.trim_start_matches(&self.url));
        self.client.request(method.parse().unwrap(), url).header("cookie", &self.cookie)
    }

    async fn get(&self, path: &str) -> Response {
        self.request("GET", path).send().await.unwrap()
    }

    async fn page(&self, path: &str) -> String {
        let response = self.get(path).await;
        assert_eq!(response.status(), 200, "{path}");
        response.text().await.unwrap()
    }

    async fn submit(&self, path: &str, fields: &[(&str, &str)]) -> Response {
        let body = form_urlencoded::Serializer::new(String::new()).extend_pairs(fields).finish();
        let request = self.request("POST", path).header("content-type", "application/x-www-form-urlencoded");
        request.body(body).send().await.unwrap()
    }

    async fn session(&self) -> Value {
        json_of(self.get("/session").await).await
    }

    async fn signed_in(&self, name: &str) -> Caller {
        let response = self.submit("/login", &[("name", name)]).await;
        let cookie = response.headers()["set-cookie"].to_str().unwrap().split(';').next().unwrap().into();
        let browser = Caller { cookie, ..self.clone() };
        browser.with("x-webnav-user-token", browser.session().await["user"]["token"].as_str().unwrap())
    }

    fn with(&self, header: &'static str, value: &str) -> Caller {
        let mut caller = self.clone();
        caller.mcp_headers.push((header, value.into()));
        caller
    }

    async fn rpc(&self, body: &str) -> Response {
        let mut request = self.request("POST", "/mcp").header("content-type", "application/json");
        for (name, value) in &self.mcp_headers {
            request = request.header(*name, value);
        }
        request.body(body.to_owned()).send().await.unwrap()
    }

    async fn call(&self, name: &str, arguments: Value) -> Value {
        let params = json!({ "name": name, "arguments": arguments });
        let request = json!({ "jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": params });
        json_of(self.rpc(&request.to_string()).await).await["result"].take()
    }

    async fn order(&self, sku: &str, quantity: i64) -> Value {
        self.call("create_order", json!({ "items": [{ "sku": sku, "quantity": quantity }] })).await
    }

    /// Newest first.
    async fn orders(&self) -> Vec<Value> {
        self.call("list_orders", json!({})).await["data"]["orders"].as_array().unwrap().clone()
    }
}
