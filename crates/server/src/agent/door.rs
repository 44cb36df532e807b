//! Handles `message/send`: checks the message, then answers, holds or refuses it by its sender's standing.

use anyhow::Result;
use axum::Json;
use axum::extract::State;
use axum::extract::rejection::BytesRejection;
use axum::response::{IntoResponse, Response};
use bytes::Bytes;
use http::StatusCode;
use webnav_muretai::{Answer, Knock, REPLAY_WINDOW_SECONDS, Refusal};

use super::admissions::{self, Admission, Lane};
use super::correspondents::{self, Standing};
use super::routes::Entrance;
use super::sender::Sender;
use super::{delegations, quarantine, seconds, turn};
use crate::app::App;
use crate::base::clock::{self, Millis, SECOND};
use crate::site::agent_settings::DmPolicy;

/// Anyone can make any number of DIDs, so the limits apply to the whole site. Strangers have a separate
/// limit, so that they cannot shut approved agents out.
const STRANGERS: Lane = Lane { name: "strangers", per_minute: 60 };
const APPROVED: Lane = Lane { name: "approved", per_minute: 600 };
const UNLIMITED: Lane = Lane { name: "unlimited", per_minute: i64::MAX };
/// A message id is remembered until the last second of the replay window has ended.
const REMEMBER_FOR: Millis = (REPLAY_WINDOW_SECONDS as Millis + 1) * SECOND;

pub(super) async fn knock(
    State(app): State<App>,
    Entrance { site, door_url }: Entrance,
    body: Result<Bytes, BytesRejection>,
) -> Response {
    let checked = match body {
        Ok(body) => Knock::check(&body, site.identity().did(), &door_url, seconds()),
        Err(unread) if unread.status() == StatusCode::PAYLOAD_TOO_LARGE => Err(Refusal::body_too_large()),
        Err(unread) => return unread.into_response(),
    };
    let knock = match checked {
        Ok(knock) => knock,
        Err(refusal) => return refuse(refusal),
    };
    let internal_error = knock.internal_error();
    match admit(Sender::new(app, site, knock)).await {
        Ok(Ok(answer)) => Json(answer.body).into_response(),
        Ok(Err(refusal)) => refuse(refusal),
        Err(error) => {
            tracing::error!("cannot answer an agent: {error:#}");
            refuse(internal_error)
        }
    }
}

fn refuse(refusal: Refusal) -> Response {
    (StatusCode::from_u16(refusal.status).expect("a refusal has a status"), Json(refusal.body))
        .into_response()
}

async fn admit(sender: Sender) -> Result<Result<Answer, Refusal>> {
    let Sender { app, site, knock, did, .. } = &sender;
    let (message, delegation) = (&knock.message, knock.message.delegation());
    // A thief can still show the old record that names a stolen key, so we compare it with the newest
    // one that we have seen.
    if let Some(shown) = &delegation
        && delegations::latest(&app.db, &site.id, did).await?.is_some_and(|known| known.outranks(shown))
        && message.signer() != Some(message.from)
    {
        return Ok(Err(knock.key_replaced()));
    }
    let standing = correspondents::standing(&app.db, &site.id, did).await?;
    let lane = match standing {
        _ if !app.config.rate_limits => UNLIMITED,
        Some(Standing::Approved) => APPROVED,
        _ => STRANGERS,
    };
    // The key includes the sender, so that nobody can use up another client's predictable message ids.
    let key = app.keys.hash("agent message", &[&site.id, did, &knock.message.message_id]);
    match admissions::admit(&app.db, &site.id, &key, &lane, clock::now(), REMEMBER_FOR).await? {
        Admission::Replayed => return Ok(Err(knock.replayed())),
        Admission::OverRate => return Ok(Err(knock.rate_limited())),
        Admission::Admitted => {}
    }
    if let Some(delegation) = &delegation {
        delegations::note(&app.db, &site.id, did, delegation).await?;
    }
    Ok(Ok(match (standing, site.settings.agents.dm_policy) {
        (Some(Standing::Blocked), _) => sender.answer("The shop does not accept messages from your DID."),
        (None, DmPolicy::Quarantine) => quarantine::hold(&sender).await?,
        (Some(Standing::Approved), _) | (None, DmPolicy::Open) => turn::answer(sender).await?,
    }))
}
