//! Streams one reply of the model to the turn's followers.

use std::pin::pin;
use std::time::Duration;

use tokio::time::{Instant, sleep_until};
use webnav_cards::markdown;
use webnav_model::{Chunk, Error, Request, ToolCall};

use super::model_breaker::ModelBreaker;
use crate::conversation::Turn;

/// Each update costs the page a layout, so all but the first are gathered for this long.
const GATHER: Duration = Duration::from_millis(50);
const MAX_REPLY_TIME: Duration = Duration::from_secs(10 * 60);

pub(super) struct Reply {
    /// As far as it came.
    pub text: String,
    pub end: End,
}

pub(super) enum End {
    Complete { calls: Vec<ToolCall>, tokens: u64 },
    Stopped,
    Failed(Error),
}

pub(super) async fn stream(turn: &Turn, breaker: &ModelBreaker, request: Request<'_>) -> Reply {
    let mut text = markdown::Stream::default();
    let end = tokio::select! {
        end = relay(turn, breaker, request, &mut text) => end.unwrap_or_else(End::Failed),
        () = turn.stopped() => End::Stopped,
    };
    Reply { text: text.source().to_owned(), end }
}

async fn relay(
    turn: &Turn,
    breaker: &ModelBreaker,
    request: Request<'_>,
    text: &mut markdown::Stream,
) -> Result<End, Error> {
    let patience = breaker.timeout;
    let too_slow = || {
        Error::Network(format!(
            "it was silent for {patience:?} (WEBNAV_MODEL_TIMEOUT) or took over {MAX_REPLY_TIME:?}"
        ))
    };
    let started = Instant::now();
    let opened =
        tokio::time::timeout(patience, breaker.model.reply(request)).await.map_err(|_| too_slow())?;
    let mut reply = opened?;
    let (mut heard_at, mut sent_at, mut has_unsent) = (Instant::now(), None::<Instant>, false);
    // One timer serves both waits, and is not touched for each token.
    let mut alarm = pin!(sleep_until(heard_at + patience));
    loop {
        tokio::select! {
            biased;
            () = &mut alarm => {
                if heard_at.elapsed() >= patience || started.elapsed() >= MAX_REPLY_TIME {
                    return Err(too_slow());
                }
            }
            chunk = reply.next() => {
                match chunk? {
                    Chunk::Text(token) => text.push(&token),
                    Chunk::End { calls, tokens } => return Ok(End::Complete { calls, tokens }),
                }
                heard_at = Instant::now();
                if std::mem::replace(&mut has_unsent, true) {
                    continue;
                }
                if let Some(due) = sent_at.map(|at| at + GATHER).filter(|due| *due > heard_at) {
                    alarm.as_mut().reset(due);
                    continue;
                }
            }
        }
        if std::mem::take(&mut has_unsent)
            && let Some(patch) = text.patch()
        {
            turn.stream(patch, sent_at.replace(Instant::now()).is_none());
        }
        alarm.as_mut().reset(heard_at + patience);
    }
}
