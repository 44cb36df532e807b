//! The merchant's dashboard at `/admin`, rendered on the server.
//!
//! A page is a line in [`pages`], a handler that takes a [`page::SitePage`], and a line in
//! `layout::NAVIGATION`. Being in the table is what puts it behind an owner's sign-in and the CSRF check.

mod access;
mod accounts;
mod actions;
mod agents;
mod appearance;
mod assistant;
mod call_export;
mod calls;
mod chart;
mod conversations;
mod cookies;
mod files;
mod form;
mod help_crawl;
mod help_editor;
mod help_pages;
mod inbox;
mod layout;
mod model_status;
mod overview;
mod page;
mod paging;
mod parts;
mod passwords;
mod privacy;
mod problem;
mod sign_in;
mod sites;
mod transcript;
mod trouble;
mod try_question;
mod unanswered;
mod worth;

use axum::response::Redirect;
use axum::routing::{MethodRouter, get, post};
use axum::{Router, middleware};

pub(crate) use self::sign_in::password_link;
use crate::app::App;

type Routes = Vec<(&'static str, MethodRouter<App>)>;

/// For everyone who is signed in. Staff get only their own sites.
fn staff_pages() -> Routes {
    vec![
        ("/admin", get(sites::home)),
        ("/admin/sign-out", post(sign_in::sign_out)),
        ("/admin/token", get(sign_in::token)),
        ("/admin/sites", get(sites::list)),
        ("/admin/sites/{site}/inbox", get(inbox::list::show)),
        ("/admin/sites/{site}/inbox/list", get(inbox::list::live)),
        ("/admin/sites/{site}/inbox/unread", get(inbox::live_unread)),
        ("/admin/sites/{site}/inbox/{id}", get(inbox::thread::show).post(inbox::thread::act)),
        ("/admin/sites/{site}/inbox/{id}/live", get(inbox::thread::live)),
        ("/admin/sites/{site}/conversations", get(conversations::list)),
        ("/admin/sites/{site}/conversations/{id}", get(conversations::show)),
    ]
}

/// Only for owners. A GET must change nothing.
fn pages() -> Routes {
    vec![
        ("/admin/staff", get(accounts::list).post(accounts::invite)),
        ("/admin/staff/{id}", get(accounts::show).post(accounts::act)),
        ("/admin/sites", post(sites::add)),
        ("/admin/sites/{site}/inbox/settings", get(inbox::settings::show).post(inbox::settings::save)),
        ("/admin/sites/{site}/help", get(help_pages::show).post(help_pages::upload)),
        ("/admin/sites/{site}/help/progress", get(help_pages::progress)),
        ("/admin/sites/{site}/help/address", post(help_pages::add_address)),
        ("/admin/sites/{site}/help/answer", get(unanswered::show_form).post(unanswered::save)),
        ("/admin/sites/{site}/help/try", get(try_question::show)),
        ("/admin/sites/{site}/help/encoder", get(try_question::live_encoder)),
        ("/admin/sites/{site}/help/crawl", post(help_crawl::start)),
        ("/admin/sites/{site}/help/forget", post(help_crawl::forget)),
        (
            "/admin/sites/{site}/help/page",
            get(help_editor::show).post(help_editor::save).layer(help_editor::FORM_LIMIT),
        ),
        ("/admin/sites/{site}/help/delete", post(help_editor::delete)),
        ("/admin/sites/{site}/overview", get(overview::show)),
        ("/admin/sites/{site}/overview/trouble", get(trouble::live)),
        ("/admin/sites/{site}/conversations/{id}/delete", post(conversations::delete)),
        ("/admin/sites/{site}/calls", get(calls::list)),
        ("/admin/sites/{site}/calls.csv", get(calls::export)),
        ("/admin/sites/{site}/actions", get(actions::show).post(actions::submit)),
        ("/admin/sites/{site}/assistant", get(assistant::show).post(assistant::save)),
        ("/admin/sites/{site}/assistant/test", post(model_status::test)),
        ("/admin/sites/{site}/appearance", get(appearance::show).post(appearance::save)),
        (
            "/admin/sites/{site}/appearance/preview",
            get(appearance::preview).post(appearance::preview_profile),
        ),
        ("/admin/sites/{site}/agents", get(agents::set_up::show).post(agents::set_up::save)),
        ("/admin/sites/{site}/agents/check", post(agents::set_up::check_now)),
        ("/admin/sites/{site}/agents/visitors", get(agents::visitors::show).post(agents::visitors::decide)),
        ("/admin/sites/{site}/agents/delete-held", post(agents::visitors::delete_held)),
        ("/admin/sites/{site}/agents/receipts/{id}", get(agents::visitors::receipt)),
        ("/admin/sites/{site}/install", get(sites::install).post(sites::save_origins)),
        ("/admin/sites/{site}/privacy", get(privacy::show).post(privacy::save)),
        ("/admin/sites/{site}/remove", post(sites::remove)),
    ]
}

/// For anyone. Nothing about a site is shown here.
fn entrance() -> Routes {
    vec![
        ("/admin/", get(Redirect::permanent("/admin"))),
        ("/admin/sign-in", get(sign_in::show).post(sign_in::sign_in)),
        ("/admin/set-up/{link}", get(sign_in::show_set_up).post(sign_in::set_up)),
        ("/admin/files/{version}/{name}", get(files::file)),
    ]
}

/// The path of every route that needs sign-in.
pub fn guarded_paths() -> Vec<&'static str> {
    staff_pages().into_iter().chain(pages()).map(|(path, _)| path).collect()
}

pub(crate) fn routes(app: &App) -> Router<App> {
    let router = |routes: Routes| {
        routes.into_iter().fold(Router::new(), |router, (path, handlers)| router.route(path, handlers))
    };
    router(pages())
        .route_layer(middleware::from_fn(access::require_owner))
        .merge(router(staff_pages()))
        .route("/admin/{*unknown}", get(async || problem::Problem::not_found("page")))
        .route_layer(middleware::from_fn_with_state(app.clone(), access::require_session))
        .merge(router(entrance()))
        .route_layer(middleware::from_fn(access::protect))
}
