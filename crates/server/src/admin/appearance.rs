//! How the widget looks and what it says, beside the real widget.

use anyhow::{Result, ensure};
use axum::Json;
use axum::response::{IntoResponse, Response};
use http::header;
use maud::{DOCTYPE, Markup, html};
use serde_json::json;
use webnav_cards::strings::{Lang, Replacements, Strings};

use super::files;
use super::form::FormValues;
use super::page::SitePage;
use super::parts::{panel, sentence};
use crate::api::site_profile;
use crate::site::Site;
use crate::site::settings::Theme;

/// The widget needs WebAssembly, which no other page of the dashboard is allowed.
const PREVIEW_POLICY: &str = "default-src 'none'; script-src 'self' 'wasm-unsafe-eval'; style-src 'self'; \
    img-src 'self' https: http:; connect-src 'self'; form-action 'none'; base-uri 'none'; frame-ancestors 'self'";
const THEMES: [(&str, &str); 3] = [("auto", "Automatic"), ("light", "Light"), ("dark", "Dark")];

pub async fn show(page: SitePage) -> Response {
    let settings = &page.site.settings;
    let mut stored = FormValues::default()
        .with("name", &settings.name)
        .with("logo", &settings.logo)
        .with("accent", &settings.accent)
        .with("theme", settings.theme.name())
        .with("greeting", &settings.greeting)
        .with("starters", settings.starters.join("\n"))
        .with("login_url", &settings.login_url)
        .with("currency", &settings.currency);
    for (lang, strings) in &settings.strings {
        for (key, text) in strings {
            stored = stored.with("string_lang", lang).with("string_key", key).with("string_text", text);
        }
    }
    draw(&page, &stored)
}

pub async fn save(page: SitePage, typed: FormValues) -> Response {
    match page.app.sites.change(&page.site.id, |record| apply(&typed, record)).await {
        Ok(_) => page
            .done(&page.url("/appearance"), "Saved. The launcher on your pages follows within five minutes."),
        Err(cause) => draw(&page.refused(&cause), &typed),
    }
}

fn apply(typed: &FormValues, record: &mut Site) -> Result<()> {
    let settings = &mut record.settings;
    settings.name = typed.get("name").to_owned();
    settings.logo = typed.get("logo").to_owned();
    settings.accent = typed.get("accent").to_owned();
    settings.greeting = typed.get("greeting").to_owned();
    settings.starters = typed.lines("starters");
    settings.login_url = typed.get("login_url").to_owned();
    settings.currency = typed.get("currency").to_owned();
    let theme = [Theme::Light, Theme::Dark].into_iter().find(|theme| theme.name() == typed.get("theme"));
    settings.theme = theme.unwrap_or(Theme::Auto);
    settings.strings = Replacements::new();
    let added = (typed.get("new_lang"), typed.get("new_key"), typed.get("new_text"));
    for (lang, key, text) in replacements(typed).chain([added]).filter(|(.., text)| !text.is_empty()) {
        ensure!(!key.is_empty(), "choose the text that {text:?} replaces");
        settings.strings.entry(lang.to_owned()).or_default().insert(key.to_owned(), text.to_owned());
    }
    Ok(())
}

/// The language, key and text of each.
fn replacements(typed: &FormValues) -> impl Iterator<Item = (&str, &str, &str)> {
    let places = typed.all("string_lang").zip(typed.all("string_key"));
    places.zip(typed.all("string_text")).map(|((lang, key), text)| (lang, key, text.trim()))
}

fn draw(page: &SitePage, typed: &FormValues) -> Response {
    let languages = Lang::ALL.map(|lang| (lang.tag(), lang.english_name()));
    let look = html! {
        div.columns {
            (typed.input("name", "Name").placeholder(page.site.name()))
            (typed.input("logo", "Logo").placeholder("/logo.png").hint("A square picture's address, or its /path on your shop."))
        }
        div.columns {
            div.colour {
                (typed.input("accent", "Accent colour").required())
                input type="color" value=(page.site.settings.accent) data-picks="field-accent" aria-label="Pick a colour";
            }
            (typed.segments("theme", "Theme", &THEMES))
        }
    };
    let welcome = html! {
        (typed.input("greeting", "Greeting").rows(2).hint("Left empty, shoppers are greeted in their own language."))
        (typed.input("starters", "Starter questions").rows(3).placeholder("How long does delivery take?").hint("One on each line."))
        (typed.input("currency", "Currency").placeholder("USD").hint("For prices that your server sends without one."))
        (typed.input("login_url", "Sign-in page").placeholder("/login").hint("Offered when a tool needs a signed-in shopper."))
    };
    let body = html! {
        div.split {
            form #appearance method="post" action=(page.url("/appearance")) {
                (page.csrf())
                (panel("Look", "", look))
                (panel("Welcome", "", welcome))
                (panel("Wording", "Replace any text that shoppers see. Keep each {placeholder} as it is.", wording(typed, &languages)))
                div.buttons.save { button.primary { "Save" } }
            }
            section.preview aria-label="Preview" {
                (typed.input("preview_lang", "Live preview").select(&languages))
                p.notice.bad #preview-problem role="status" hidden {}
                iframe title="The widget" src=(page.url("/appearance/preview")) {}
                p.hint { "This is the real assistant: what you confirm here is sent to your shop. Its replies use your saved wording." }
            }
        }
    };
    page.render("Appearance", "The preview follows as you type. Shoppers see nothing until you save.", body)
}

fn wording(typed: &FormValues, languages: &[(&str, &str)]) -> Markup {
    let none = Replacements::new();
    let english = Strings::new(Lang::En, &none);
    let languages = [&[("*", "Every language")], languages].concat();
    let labels: Vec<_> =
        Strings::keys().map(|key| (key, format!("{:.60} ({key})", english.get(key)))).collect();
    let mut keys: Vec<_> = labels.iter().map(|(key, label)| (*key, label.as_str())).collect();
    keys.sort_by_key(|&(key, label)| (!key.starts_with("widget."), label));
    keys.insert(0, ("", "Choose a text"));
    html! {
        @for (lang, key, text) in replacements(typed) {
            input type="hidden" name="string_lang" value=(lang);
            input type="hidden" name="string_key" value=(key);
            label.field {
                span {
                    "“" (english.find(key).unwrap_or(key)) "” "
                    span.badge { (languages.iter().find(|(tag, _)| *tag == lang).map_or(lang, |(_, name)| name)) }
                }
                input name="string_text" value=(text) dir="auto" placeholder="Back to the usual text";
            }
        }
        div.columns {
            (typed.input("new_key", "Text to replace").select(&keys))
            (typed.input("new_lang", "In").select(&languages))
        }
        (typed.input("new_text", "Your wording").hint("Save to add another. Empty a replacement to remove it."))
    }
}

/// The page in the preview's frame.
pub async fn preview(page: SitePage) -> Response {
    let frame = html! {
        (DOCTYPE)
        html.stage lang="en" {
            head {
                meta charset="utf-8";
                title { "Preview" }
                link rel="stylesheet" href=(files::url("dashboard.css"));
                script type="module" src=(files::url("preview.js")) {}
            }
            body data-site=(page.site.origins[0]) {}
        }
    };
    ([(header::CONTENT_SECURITY_POLICY, PREVIEW_POLICY)], frame).into_response()
}

/// The profile that a widget would get if the form were saved, or why it could not be.
pub async fn preview_profile(page: SitePage, typed: FormValues) -> Response {
    Json(match page.app.shops.preview_with(&page.shop, |record| apply(&typed, record)) {
        Ok(shop) => {
            json!({ "profile": site_profile(&page.app, &shop, Lang::negotiate(typed.get("preview_lang"))) })
        }
        Err(cause) => json!({ "problem": sentence(&format!("{cause:#}")) }),
    })
    .into_response()
}
