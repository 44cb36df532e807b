//! Where a hosted site's cards and door answer.

use std::sync::Arc;

use axum::Router;
use axum::extract::{DefaultBodyLimit, FromRequestParts, Path};
use axum::response::{IntoResponse, Response};
use axum::routing::{MethodRouter, get, post};
use bytes::Bytes;
use http::request::Parts;
use http::{StatusCode, header};
use serde::Deserialize;
use webnav_muretai::{CARD_ALIAS_PATH, CARD_PATH, MAX_BODY_BYTES, SIGNED_CARD_PATH};

use super::door::knock;
use super::hosted::{self, Cards};
use super::seconds;
use crate::api::{Refused, allow_any_origin};
use crate::app::App;
use crate::site::Site;

pub fn routes() -> Router<App> {
    let mut router = Router::new();
    for door in ["/agent/{site}", "/agent/{site}/via/{via}"] {
        router = router
            .route(door, allowing("POST, OPTIONS", post(knock)))
            .route(&format!("{door}{CARD_PATH}"), card(|cards| cards.plain))
            .route(&format!("{door}{CARD_ALIAS_PATH}"), card(|cards| cards.plain))
            .route(&format!("{door}{SIGNED_CARD_PATH}"), card(|cards| cards.signed));
    }
    router
        .layer(DefaultBodyLimit::max(MAX_BODY_BYTES))
        .layer(axum::middleware::map_response(allow_any_origin))
}

/// A site whose identity we host, and the address that the visitor knows its door by.
pub(super) struct Entrance {
    pub site: Arc<Site>,
    pub door_url: String,
}

impl FromRequestParts<App> for Entrance {
    type Rejection = Response;

    async fn from_request_parts(parts: &mut Parts, app: &App) -> Result<Self, Response> {
        #[derive(Deserialize)]
        struct Named {
            site: String,
            via: Option<String>,
        }
        let not_found = || (StatusCode::NOT_FOUND, "No site answers agents here.").into_response();
        let Path(named) = Path::<Named>::from_request_parts(parts, app).await.map_err(|_| not_found())?;
        let site = app.site(&named.site).await.map_err(|error| Refused::from(error).into_response())?;
        let site = site.filter(|site| site.settings.agents.is_hosted()).ok_or_else(not_found)?;
        let door_url = match named.via {
            Some(via) => hosted::shop_door(&site, &via).ok_or_else(not_found)?,
            None => hosted::our_door(&app.config, &site),
        };
        Ok(Self { site, door_url })
    }
}

fn card(pick: fn(Cards) -> Bytes) -> MethodRouter<App> {
    let serve = async move |Entrance { site, door_url }| {
        // A cache could otherwise pair an old card with a new signature.
        let headers = [(header::CONTENT_TYPE, "application/json"), (header::CACHE_CONTROL, "no-cache")];
        (headers, pick(hosted::cards(&site, &door_url, seconds())))
    };
    allowing("GET, HEAD, OPTIONS", get(serve))
}

fn allowing(methods: &'static str, route: MethodRouter<App>) -> MethodRouter<App> {
    let headers = [
        (header::ALLOW, methods),
        (header::ACCESS_CONTROL_ALLOW_METHODS, methods),
        (header::ACCESS_CONTROL_ALLOW_HEADERS, "content-type"),
    ];
    route.options((StatusCode::NO_CONTENT, headers))
}
