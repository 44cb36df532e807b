//! The panel. The loader has drawn its header and its text box; these components fill in the rest.

mod composer;
mod footer;
mod frame_slot;
mod fullscreen;
mod header;
mod notices;

use web_sys::Element;
use webnav_session::Msg;

use self::composer::Composer;
use self::footer::Footer;
use self::fullscreen::fit_to_screen;
use self::header::Header;
use self::notices::Notices;
use super::transcript::TranscriptView;
use crate::browser::dom;
use crate::browser::shell::Shell;
use crate::chat::{Chat, use_chat, use_runtime};
use crate::state::Panel;
use crate::view::*;

#[component]
pub fn App() -> impl IntoView {
    let (chat, panel, shell) = (use_chat(), use_runtime().panel, use_runtime().shell.clone());
    catch_up_on_return(chat);
    mark_launcher_when_unread(&shell, panel);
    uncover_page_behind_links(&shell);
    fit_to_screen(&shell, panel);

    view! {
        <Header />
        <TranscriptView />
        <Footer />
        <Composer />
        <div class="unseen" role="status" aria-atomic="false">
            <Notices notices=panel.announcements />
        </div>
    }
}

fn catch_up_on_return(chat: Chat) {
    let wake = move |_| {
        if !document().hidden() {
            chat.dispatch(Msg::Woke { stored: chat.runtime().storage.current_records() });
        }
    };
    dom::listen(&document(), "visibilitychange", wake);
    dom::listen(&window(), "online", wake);
}

fn mark_launcher_when_unread(shell: &Shell, panel: Panel) {
    let launcher = shell.part(".launcher");
    effect(move || _ = launcher.toggle_attribute_with_force("data-unread", panel.has_unread.get()));
}

/// A link opens the shop in a new tab, where a panel that covers the page should not open again.
fn uncover_page_behind_links(shell: &Shell) {
    let (panel, shell) = (shell.part(".panel"), shell.clone());
    dom::listen(&panel, "click", move |click| {
        if dom::matches(&event_target::<Element>(&click), "a, a *") {
            shell.leave();
        }
    });
}
