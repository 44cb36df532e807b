//! One conversation, live: reading it, taking over and replying. It need not be in the inbox yet.

use anyhow::{Result, anyhow, bail, ensure};
use axum::extract::Path;
use axum::response::{IntoResponse, Redirect};
use maud::html;
use webnav_protocol::MAX_MESSAGE_CHARS;

use super::thread_view::{ThreadView, url};
use crate::admin::form::FormValues;
use crate::admin::page::SitePage;
use crate::admin::problem::{Problem, Reply};
use crate::inbox::takeover::{self, Step, Taken};
use crate::inbox::threads;
use crate::site::contact;

/// The site's id and the conversation's.
type Named = Path<(String, String)>;

async fn find<'a>(page: &'a SitePage, Path((_, id)): &Named) -> Result<ThreadView<'a>, Problem> {
    let conversation = page.app.conversations.find(&page.site.id, id).await?;
    Ok(ThreadView::read(page, conversation.ok_or(Problem::not_found("conversation"))?).await?)
}

pub async fn show(page: SitePage, named: Named) -> Reply {
    whole(&page, &named, "").await
}

pub async fn live(page: SitePage, named: Named) -> Reply {
    Ok(find(&page, &named).await?.draw("").await?.into_response())
}

async fn whole(page: &SitePage, named: &Named, unsent: &str) -> Reply {
    let view = find(page, named).await?;
    let body = html! { div.stack data-poll={ (url(page, &view.conversation)) "/live" } { (view.draw(unsent).await?) } };
    Ok(page.render(view.title(), "", body))
}

pub async fn act(page: SitePage, named: Named, typed: FormValues) -> Reply {
    let (view, app) = (find(&page, &named).await?, &page.app);
    let (id, here) = (&view.conversation.id, url(&page, &view.conversation));
    if typed.get("step") == "read" {
        threads::mark_read(&app.db, id).await?;
        return Ok(Redirect::to(&here).into_response());
    }
    let patience = app.config.shop_timeouts.write() * 2;
    let cause = match read_step(&page, &view, &typed) {
        Ok(step) => match takeover::take(&app.conversations, &page.site, id, &step, patience).await? {
            Taken::Yes if matches!(step, Step::Close) => return Ok(page.done(&page.url("/inbox"), "Closed.")),
            Taken::Yes => return Ok(Redirect::to(&here).into_response()),
            Taken::Gone => return Err(Problem::not_found("conversation")),
            Taken::Busy => anyhow!("the shopper's last request is still running: try again in a moment"),
        },
        Err(cause) => cause,
    };
    whole(&page.refused(&cause), &named, typed.get("text")).await
}

fn read_step<'a>(page: &'a SitePage, view: &ThreadView, typed: &'a FormValues) -> Result<Step<'a>> {
    match typed.get("step") {
        "close" => Ok(Step::Close),
        "hand_back" => Ok(Step::HandBack),
        "take_over" if view.conversation.channel.is_chat() => Ok(Step::TakeOver),
        "take_over" => bail!("there is no chat here to take over"),
        "reply" => {
            if let Some(cause) = view.dead_end() {
                bail!(cause);
            }
            let Some(text) = contact::message(typed.get("text")) else {
                bail!("a reply may have {MAX_MESSAGE_CHARS} characters");
            };
            ensure!(!text.is_empty(), "the reply is empty");
            Ok(Step::Reply { id: typed.get("id"), author: page.account(), text })
        }
        other => bail!("there is no step named {other:?}"),
    }
}
