//! "Try a question": what a shopper would be answered, and why.

use axum::response::IntoResponse;
use maud::{Markup, html};
use webnav_encoder::Status;
use webnav_understanding::Grade;

use super::form::FormValues;
use super::help_crawl::short_address;
use super::page::SitePage;
use super::parts::panel;
use super::problem::Reply;
use super::unanswered::answer_button;
use crate::assistant::trial::{Candidate, Trial};

/// A topic or a candidate that is less likely than this explains nothing.
const NOTICEABLE: f32 = 0.01;

/// The box, which the list of help pages shows too.
pub fn question_box(page: &SitePage, typed: &FormValues) -> Markup {
    html! {
        form.panel.asking method="get" action=(page.url("/help/try")) {
            (typed.input("question", "Try a question").required().placeholder("How long do refunds take?"))
            button.primary { "Try" }
        }
    }
}

fn status(page: &SitePage) -> Status {
    page.app.assistant.understander.encoder.status()
}

/// Says so whenever words alone answer. While that is about to pass, it keeps itself up to date.
pub fn encoder_notice(page: &SitePage) -> Markup {
    match status(page) {
        Status::Unused | Status::Ready { waiting: 0 } => html! {},
        status @ Status::Off => html! { p.notice.info { (status) } },
        status => html! { div data-poll=(page.url("/help/encoder")) { (status_line(&status)) } },
    }
}

/// The Overview leaves out that the encoder is off, since the operator chose that.
pub fn encoder_trouble(page: &SitePage) -> Markup {
    html! { @if matches!(status(page), Status::Downloading { .. } | Status::Failed(_)) { (encoder_notice(page)) } }
}

pub async fn live_encoder(page: SitePage) -> Reply {
    Ok(status_line(&status(&page)).into_response())
}

fn status_line(status: &Status) -> Markup {
    let tone = match status {
        Status::Failed(_) => "warning",
        Status::Unused | Status::Ready { waiting: 0 } => "good",
        _ => "info",
    };
    html! { p.notice.(tone) { (status) } }
}

pub async fn show(page: SitePage, query: FormValues) -> Reply {
    let question = query.get("question");
    let trial = match question {
        "" => None,
        _ => Some(page.app.assistant.understander.try_question(&page.shop, question).await?),
    };
    let body = html! {
        (encoder_notice(&page))
        (question_box(&page, &query))
        @if let Some(trial) = &trial {
            (outcome(&page, question, trial))
            (candidates(&page, "Help passages", &trial.passages))
            (candidates(&page, "Products", &trial.products))
        }
    };
    let lead = if page.app.assistant.has_model() {
        "What guided mode would answer. Your model searches in the same way, and then uses its own words."
    } else {
        "What a shopper would be answered, and why. Nothing is stored."
    };
    Ok(page.render("Try a question", lead, body))
}

fn outcome(page: &SitePage, question: &str, trial: &Trial) -> Markup {
    let topics: Vec<_> = trial
        .topics
        .iter()
        .filter(|(_, share)| *share >= NOTICEABLE)
        .map(|(name, share)| format!("{name} ({})", percent(*share)))
        .collect();
    let body = html! {
        p.notice.(if trial.is_unanswered { "warning" } else { "good" }) role="status" { (trial.verdict) }
        @for passage in trial.passages.iter().filter(|passage| passage.grade == Grade::Answer) {
            figure.quoted dir="auto" { figcaption { strong { (passage.title) } } (passage.text) }
        }
        dl.facts {
            dt { "Matched by" } dd { @if trial.used_encoder { "Words and meaning" } @else { "Words alone" } }
            @for (label, values) in [("Likely topics", &topics), ("Also read", &trial.read), ("Buttons", &trial.tools)] {
                @if !values.is_empty() { dt { (label) } dd { (values.join(", ")) } }
            }
        }
        div.buttons { (answer_button(page, question)) }
    };
    panel("What happens", "", body)
}

fn candidates(page: &SitePage, title: &str, candidates: &[Candidate]) -> Markup {
    let is_worth_listing =
        |it: &&Candidate| it.grade != Grade::Declined || it.score >= NOTICEABLE || it.words > 0.0;
    let candidates: Vec<_> = candidates.iter().filter(is_worth_listing).collect();
    type Measure = fn(&Candidate) -> Option<f32>;
    let mut measures: Vec<(&str, Measure)> = vec![
        ("Words", |candidate| Some(candidate.words)),
        ("Meaning", |candidate| candidate.meaning),
        ("Topic", |candidate| candidate.topic),
        ("Likelihood", |candidate| Some(candidate.score)),
    ];
    measures.retain(|(_, measure)| candidates.iter().any(|candidate| measure(candidate).is_some()));
    html! {
        @if !candidates.is_empty() {
            h2 { (title) }
            section.panel {
                table.table.candidates {
                    thead { tr { th { "Name" } th { "Use" } @for (label, _) in &measures { th.number { (label) } } } }
                    tbody {
                        @for candidate in &candidates {
                            tr {
                                td.wide {
                                    details {
                                        summary dir="auto" { (candidate.title) }
                                        p.quoted dir="auto" { (candidate.text) }
                                        p.hint { (short_address(page, &candidate.url)) }
                                    }
                                }
                                td {
                                    @match candidate.grade {
                                        Grade::Answer => span.badge.good { "Answer" },
                                        Grade::Offer => span.badge.info { "Offered" },
                                        Grade::Declined => span.badge { "Not shown" },
                                    }
                                }
                                @for (label, measure) in &measures {
                                    td.number data-label=(label) { (measure(candidate).map(percent).unwrap_or_default()) }
                                }
                            }
                        }
                    }
                }
            }
        }
    }
}

fn percent(share: f32) -> String {
    format!("{:.0}%", 100.0 * share.clamp(0.0, 1.0))
}
