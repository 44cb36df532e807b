//! The dashboard's stylesheet, scripts and icon.

use std::sync::LazyLock;

use axum::extract::Path;
use axum::response::IntoResponse;
use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;
use http::header;
use sha2::{Digest, Sha256};

use super::problem::{Problem, Reply};

const STYLES: &str = concat!(
    include_str!("public/layout.css"),
    include_str!("public/controls.css"),
    include_str!("public/pages.css"),
    include_str!("public/transcript.css"),
    include_str!("public/inbox.css"),
);

const SCRIPT: &str = "text/javascript; charset=utf-8";

const FILES: &[(&str, &str, &str)] = &[
    ("dashboard.css", "text/css; charset=utf-8", STYLES),
    ("dashboard.js", SCRIPT, include_str!("public/dashboard.js")),
    ("drafts.js", SCRIPT, include_str!("public/drafts.js")),
    ("live.js", SCRIPT, include_str!("public/live.js")),
    ("reply.js", SCRIPT, include_str!("public/reply.js")),
    ("sending.js", SCRIPT, include_str!("public/sending.js")),
    ("status.js", SCRIPT, include_str!("public/status.js")),
    ("preview.js", SCRIPT, include_str!("public/preview.js")),
    ("icon.svg", "image/svg+xml", include_str!("public/icon.svg")),
];

static VERSION: LazyLock<String> = LazyLock::new(|| {
    let digest = FILES.iter().fold(Sha256::new(), |digest, (.., text)| digest.chain_update(text));
    URL_SAFE_NO_PAD.encode(&digest.finalize()[..6])
});

pub fn url(name: &str) -> String {
    format!("/admin/files/{}/{name}", *VERSION)
}

pub async fn file(Path((version, name)): Path<(String, String)>) -> Reply {
    let &(_, kind, text) = FILES.iter().find(|(own, ..)| *own == name).ok_or(Problem::not_found("file"))?;
    let caching = if version == *VERSION { "public, max-age=31536000, immutable" } else { "no-cache" };
    Ok(([(header::CONTENT_TYPE, kind), (header::CACHE_CONTROL, caching)], text).into_response())
}
