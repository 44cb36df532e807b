//! What handlers take from a request: its JSON, its client's address and the site that it is for.

use std::convert::Infallible;
use std::net::SocketAddr;
use std::sync::Arc;

use axum::extract::{ConnectInfo, FromRequest, FromRequestParts, Request};
use bytes::Bytes;
use http::request::Parts;
use http::{HeaderMap, StatusCode, header};
use serde::de::DeserializeOwned;

use super::Refused;
use crate::app::App;
use crate::base::ClientAddress;
use crate::site::{Site, origin};

pub const MAX_BYTES: usize = 128 * 1024;

/// JSON under any content type: `text/plain` spares the browser a preflight.
pub struct Body<T>(pub T);

impl<T: DeserializeOwned, S: Send + Sync> FromRequest<S> for Body<T> {
    type Rejection = Refused;

    async fn from_request(request: Request, state: &S) -> Result<Self, Refused> {
        let bytes =
            Bytes::from_request(request, state).await.map_err(|rejection| match rejection.status() {
                StatusCode::PAYLOAD_TOO_LARGE => {
                    Refused::too_large(format!("the body exceeds {MAX_BYTES} bytes"))
                }
                _ => Refused::bad_request(rejection.body_text()),
            })?;
        let read = serde_json::from_slice(&bytes);
        read.map(Self)
            .map_err(|error| Refused::bad_request(format!("the body is not the expected JSON: {error}")))
    }
}

impl FromRequestParts<App> for ClientAddress {
    type Rejection = Infallible;

    async fn from_request_parts(parts: &mut Parts, app: &App) -> Result<Self, Infallible> {
        let Some(ConnectInfo(peer)) = parts.extensions.get::<ConnectInfo<SocketAddr>>() else {
            return Ok(Self::Hidden);
        };
        let forwarded: Vec<_> =
            parts.headers.get_all("x-forwarded-for").iter().filter_map(|list| list.to_str().ok()).collect();
        Ok(Self::new(peer.ip(), &forwarded.join(","), &app.config.trusted_proxies))
    }
}

/// The site with the origin `named`. A browser's own `Origin` must be that site's too, or this server's,
/// where the dashboard previews the widget.
pub async fn registered_site(app: &App, named: &str, headers: &HeaderMap) -> Result<Arc<Site>, Refused> {
    let named = origin::origin(named)
        .map_err(|_| Refused::bad_request("`site` must be the embedding page's origin"))?;
    let site = app.sites.at(&named).await?.ok_or_else(|| Refused::not_registered(&named))?;
    if let Some(page) = headers.get(header::ORIGIN).map(|page| page.to_str().unwrap_or_default()) {
        let is_ours = || {
            page.split_once("://")
                .is_some_and(|(_, host)| headers.get(header::HOST).is_some_and(|ours| ours == host))
                || origin::origin(&app.config.public_url()).is_ok_and(|ours| ours == page)
        };
        if !site.origins.iter().any(|own| own == page) && !is_ours() {
            return Err(Refused::not_registered(page));
        }
    }
    Ok(site)
}
