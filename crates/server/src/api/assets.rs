//! The loader and the widget's files.

use anyhow::{Context, Result};
use axum::Router;
use axum::extract::{Path, Query, State};
use axum::response::{IntoResponse, Response};
use axum::routing::get;
use bytes::Bytes;
use http::{HeaderMap, StatusCode, header};
use serde::Deserialize;
use webnav_protocol::{Pair, SiteProfile};

use super::encoding::Encoding;
use crate::app::App;
use crate::site::{Site, origin};

const SCRIPT: &str = "text/javascript; charset=utf-8";
const FOREVER: &str = "public, max-age=31536000, immutable";
/// A change of look reaches every shopper within this time.
const BRIEFLY: &str = "public, max-age=300";
const ALWAYS_ASK: &str = "no-cache";

pub fn routes() -> Router<App> {
    Router::new().route("/widget.js", get(loader)).route("/widget/{version}/{name}", get(file))
}

#[derive(Deserialize)]
struct LoaderQuery {
    site: Option<String>,
}

async fn loader(State(app): State<App>, headers: HeaderMap, Query(query): Query<LoaderQuery>) -> Response {
    // Without its site's look the launcher still works, and says what is wrong when it is opened.
    let site = match query.site.map(|site| origin::origin(&site)) {
        Some(Ok(origin)) => app.sites.at(&origin).await.ok().flatten(),
        _ => None,
    };
    let look = site.as_deref().map(look).unwrap_or_default();
    answer(dressed_loader(&look, &headers).await)
}

async fn dressed_loader(look: &SiteProfile, headers: &HeaderMap) -> Result<Response> {
    let encoding = Encoding::accepted(headers);
    let look = serde_json::to_string(look)?;
    let plain = dist::read("widget.js").await?;
    let call = plain.strip_suffix(b"{})").context("dist/widget.js does not end with its look")?;
    let (tag, body) = encoding.encode([call, look.as_bytes(), b")"].concat()).await?;
    Ok(Asset { kind: SCRIPT, caching: BRIEFLY, encoding, tag, body }.respond(headers))
}

/// What the launcher shows before the profile is fetched, or if it cannot be.
fn look(site: &Site) -> SiteProfile {
    let settings = &site.settings;
    let replaced = |name: &str| {
        let value = settings.strings.get("*")?.get(&format!("widget.{name}"))?.clone();
        Some(Pair { name: name.to_owned(), value })
    };
    SiteProfile {
        name: site.name().to_owned(),
        accent: settings.accent.clone(),
        theme: settings.theme.name().to_owned(),
        contact_url: settings.contact_link(),
        strings: ["open", "unavailable"].into_iter().filter_map(replaced).collect(),
        ..SiteProfile::default()
    }
}

/// Any version gets the current file, so that a loader from before an upgrade still opens.
async fn file(Path((version, name)): Path<(String, String)>, headers: HeaderMap) -> Response {
    let kind = match name.as_str() {
        "app.wasm" => "application/wasm",
        "app.js" | "tools.js" => SCRIPT,
        _ => return StatusCode::NOT_FOUND.into_response(),
    };
    let read = async {
        let current = dist::read("version").await?;
        let encoding = Encoding::accepted(&headers);
        let caching = if current == version { FOREVER } else { ALWAYS_ASK };
        let body = dist::read(&format!("{name}{}", encoding.suffix())).await?;
        let tag = encoding.tag(str::from_utf8(&current)?);
        Ok(Asset { kind, caching, encoding, tag, body }.respond(&headers))
    };
    answer(read.await)
}

fn answer(response: Result<Response>) -> Response {
    response.unwrap_or_else(|error| {
        tracing::error!("cannot serve the widget: {error:#}");
        (StatusCode::SERVICE_UNAVAILABLE, "The widget is not built. Run ./build.sh widget.").into_response()
    })
}

struct Asset {
    kind: &'static str,
    caching: &'static str,
    encoding: Encoding,
    tag: String,
    body: Bytes,
}

impl Asset {
    fn respond(self, request: &HeaderMap) -> Response {
        let headers = [
            ("etag", self.tag.as_str()),
            ("cache-control", self.caching),
            ("vary", "accept-encoding"),
            ("access-control-allow-origin", "*"),
            ("cross-origin-resource-policy", "cross-origin"),
            ("x-content-type-options", "nosniff"),
        ];
        let held = request.get(header::IF_NONE_MATCH).and_then(|tags| tags.to_str().ok());
        if held.is_some_and(|tags| tags.contains(&self.tag)) {
            return (StatusCode::NOT_MODIFIED, headers).into_response();
        }
        (headers, [("content-type", self.kind)], self.encoding.header(), self.body).into_response()
    }
}

#[cfg(embedded_widget)]
mod dist {
    use anyhow::{Context, Result};
    use bytes::Bytes;

    macro_rules! embed {
        ($($name:literal),*) => {
            &[$(($name, include_bytes!(concat!(env!("CARGO_MANIFEST_DIR"), "/../../dist/", $name)))),*]
        };
    }

    #[rustfmt::skip]
    const FILES: &[(&str, &[u8])] = embed!(
        "version", "widget.js",
        "app.js", "app.js.br", "app.js.gz",
        "app.wasm", "app.wasm.br", "app.wasm.gz",
        "tools.js", "tools.js.br", "tools.js.gz"
    );

    pub async fn read(name: &str) -> Result<Bytes> {
        let (_, bytes) = FILES.iter().find(|(own, _)| *own == name).with_context(|| format!("no {name}"))?;
        Ok(Bytes::from_static(bytes))
    }
}

/// A debug build follows the folder, so the widget can be rebuilt while the server runs.
#[cfg(not(embedded_widget))]
mod dist {
    use anyhow::{Context, Result};
    use bytes::Bytes;

    pub async fn read(name: &str) -> Result<Bytes> {
        let path = format!("{}/../../dist/{name}", env!("CARGO_MANIFEST_DIR"));
        Ok(tokio::fs::read(&path).await.with_context(|| format!("cannot read {path}"))?.into())
    }
}
