//! Streams one reply of the model to the turn's followers.

use std::pin::pin;
use std::time::Duration;

use tokio::time::{Instant, sleep_until};
use webnav_cards::markdown;
use webnav_model::{Chunk, Error, Model, Request, ToolCall};
use webnav_protocol::Patch;

use crate::conversation::Turn;

/// Each update costs the page a layout, so all but the first are gathered for this long.
const GATHER: Duration = Duration::from_millis(50);

pub(super) struct Reply {
    /// As far as it came.
    pub text: String,
    pub end: End,
}

pub(super) enum End {
    Complete { calls: Vec<ToolCall>, tokens: u64, is_cut: bool },
    Stopped,
    Failed(Error),
}

pub(super) async fn stream(turn: &Turn, model: &Model, request: Request<'_>) -> Reply {
    let mut text = markdown::Stream::default();
    let end = tokio::select! {
        end = relay(turn, model, request, &mut text) => end.unwrap_or_else(End::Failed),
        () = turn.stopped() => End::Stopped,
    };
    Reply { text: text.source().to_owned(), end }
}

async fn relay(
    turn: &Turn,
    model: &Model,
    request: Request<'_>,
    text: &mut markdown::Stream,
) -> Result<End, Error> {
    let mut reply = model.reply(request).await?;
    let (mut is_first, mut has_unsent) = (true, false);
    let mut next_update = pin!(sleep_until(Instant::now()));
    loop {
        tokio::select! {
            biased;
            () = &mut next_update, if has_unsent => {}
            chunk = reply.next() => match chunk? {
                Chunk::Text(token) => {
                    text.push(&token);
                    has_unsent = true;
                    if !is_first {
                        continue;
                    }
                }
                Chunk::Retract => {
                    *text = markdown::Stream::default();
                    turn.stream(Patch::default(), true);
                    continue;
                }
                Chunk::End { calls, tokens, is_cut } => return Ok(End::Complete { calls, tokens, is_cut }),
            },
        }
        has_unsent = false;
        if let Some(patch) = text.patch() {
            turn.stream(patch, std::mem::take(&mut is_first));
            next_update.as_mut().reset(Instant::now() + GATHER);
        }
    }
}
