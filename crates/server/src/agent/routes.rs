//! Where agents are answered: the page's tools, and a hosted site's cards and door.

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
use super::hosted::{self, Cards, SignedCards};
use super::{page, seconds};
use crate::api::{self, Refused};
use crate::app::App;
use crate::site::{PerSite, Site};

pub fn routes() -> Router<App> {
    let (mut router, signed_cards) = (Router::new(), Arc::new(PerSite::default()));
    let card = |pick| card(signed_cards.clone(), pick);
    for door in ["/agent/{site}", "/agent/{site}/via/{via}"] {
        router = router
            .route(door, allowing("POST, OPTIONS", post(knock)))
            .route(&format!("{door}{CARD_PATH}"), card(|cards| cards.plain))
            .route(&format!("{door}{CARD_ALIAS_PATH}"), card(|cards| cards.plain))
            .route(&format!("{door}{SIGNED_CARD_PATH}"), card(|cards| cards.signed));
    }
    let in_the_page = Router::new()
        .route("/v1/agent/tools", get(page::tools))
        .route("/v1/agent/call", post(page::call).options(api::preflight));
    router
        .layer(DefaultBodyLimit::max(MAX_BODY_BYTES))
        .layer(axum::middleware::map_response(api::allow_any_origin))
        .merge(api::for_any_page(in_the_page))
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
        let site = app.sites.get(&named.site).await.map_err(|error| Refused::from(error).into_response())?;
        let site = site.filter(|site| site.settings.agents.is_hosted()).ok_or_else(not_found)?;
        let door_url = match named.via {
            Some(via) => hosted::shop_door(&site, &via).ok_or_else(not_found)?,
            None => hosted::our_door(&app.config, &site),
        };
        Ok(Self { site, door_url })
    }
}

fn card(signed_cards: Arc<PerSite<SignedCards>>, pick: fn(Cards) -> Bytes) -> MethodRouter<App> {
    let serve = move |Entrance { site, door_url }| async move {
        // A cache could otherwise pair an old card with a new signature.
        let headers = [(header::CONTENT_TYPE, "application/json"), (header::CACHE_CONTROL, "no-cache")];
        let kept = signed_cards.get_or_make(&site, |_| Ok(SignedCards::default()))?;
        Ok::<_, Refused>((headers, pick(hosted::cards(&kept, &site, &door_url, seconds()))))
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
