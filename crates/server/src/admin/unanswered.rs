//! The questions that went unanswered, and writing an answer to one.

use std::cmp::Reverse;
use std::collections::HashMap;

use anyhow::Result;
use axum::response::Response;
use maud::{Markup, html};
use webnav_search::fold;

use super::form::FormValues;
use super::help_editor;
use super::page::SitePage;
use super::parts::{counted, empty, panel, with_query};
use super::problem::Reply;
use crate::assistant::unanswered;
use crate::base::clock::Millis;

const QUESTIONS_READ: i64 = 500;
const QUESTIONS_SHOWN: usize = 10;

/// What two spellings of one question have in common.
fn wording(question: &str) -> String {
    fold(question).trim_matches(['?', '¿', '؟', '.', '。', '!', ' ']).to_owned()
}

pub async fn most_asked(page: &SitePage, since: Millis) -> Result<Markup> {
    let newest_first = unanswered::latest(&page.app.db, &page.site.id, since, QUESTIONS_READ).await?;
    let mut asked = HashMap::new();
    for (index, (question, _)) in newest_first.iter().enumerate() {
        asked.entry(wording(question)).or_insert((0, index)).0 += 1;
    }
    let mut asked: Vec<(i64, usize)> = asked.into_values().collect();
    asked.sort_unstable_by_key(|&(times, index)| (Reverse(times), index));
    let list = html! {
        @if asked.is_empty() { (empty("None in this period", "A question that your help pages cannot answer appears here.")) }
        @else {
            ul.questions {
                @for &(times, index) in asked.iter().take(QUESTIONS_SHOWN) {
                    @let (question, conversation) = &newest_first[index];
                    li.row {
                        span.grow {
                            a.plain href={ (page.url("/conversations/")) (conversation) } dir="auto" { (question) }
                            @if times > 1 { " " span.badge { (counted(times, "time")) } }
                        }
                        (answer_button(page, question))
                    }
                }
            }
        }
    };
    let lead = if asked.is_empty() {
        ""
    } else {
        "The most asked lately. An answer that you write is used from the next message."
    };
    Ok(panel("Unanswered questions", lead, list))
}

pub fn answer_button(page: &SitePage, question: &str) -> Markup {
    html! {
        a.button href=(with_query(&page.url("/help/answer"), &[("question", question)])) {
            "Write an answer" span.unseen { " to " (question) }
        }
    }
}

pub async fn show_form(page: SitePage, query: FormValues) -> Reply {
    let question = query.get("question");
    Ok(form(&page, &help_editor::new_page().with("question", question).with("title", question)))
}

fn form(page: &SitePage, typed: &FormValues) -> Response {
    let form = html! {
        form.panel method="post" action=(page.url("/help/answer")) {
            (page.csrf())
            @for name in ["id", "question"] { input type="hidden" name=(name) value=(typed.get(name)); }
            (typed.input("title", "Question").required()
                .hint("Shoppers see it above the answer. Keep their words, and take out anything personal."))
            (typed.input("text", "Answer").rows(8).required().hint("Plain text or Markdown."))
            div.buttons { button.primary { "Save answer" } a.button href=(page.url("/overview")) { "Cancel" } }
        }
    };
    page.render(
        "Write an answer",
        "It becomes a help page, which you can edit or delete like any other.",
        form,
    )
}

pub async fn save(page: SitePage, typed: FormValues) -> Reply {
    if let Err(cause) = help_editor::store(&page, &typed).await {
        return Ok(form(&page.refused(&cause), &typed));
    }
    let (db, answered) = (&page.app.db, wording(typed.get("question")));
    let mut asked = unanswered::latest(db, &page.site.id, 0, QUESTIONS_READ).await?;
    asked.retain(|(question, _)| wording(question) == answered);
    unanswered::forget(db, &asked).await?;
    Ok(page.done(&page.url("/help"), "Saved the answer."))
}
