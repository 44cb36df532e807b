//! Random runs against a small model of the server.

use fastrand::Rng;
use webnav_protocol::{ChatRequest, Entry, Event, Mark, Speaker, State};
use webnav_session::{Command, Msg};

use crate::tab::{Browser, Tab, form, guest, shopper, words};

/// Stores each message once, by its request's id, and replays what a client does not hold.
#[derive(Default)]
struct Server {
    entries: Vec<Entry>,
}

impl Server {
    fn answer(&mut self, request: &ChatRequest) -> Vec<Event> {
        if !request.id.is_empty() && self.entries.iter().all(|entry| entry.request != request.id) {
            let id = self.entries.len() as u32 + 1;
            let entry = words(id, id, &request.text);
            self.entries.push(Entry { speaker: Speaker::Shopper, request: request.id.clone(), ..entry });
        }
        let news = self.entries.iter().filter(|entry| entry.revision > request.after);
        let mut events = vec![Event::Conversation("secret".into())];
        events.extend(news.map(|entry| Event::Entry(entry.clone().into())));
        events.push(Event::State(State::default().into()));
        events
    }

    /// Answers the open stream, which is cut after `most_events`.
    fn serve(&mut self, tab: &mut Tab, most_events: usize) {
        let Some(request) = tab.stream.clone() else { return };
        let hang_ups = tab.count(|command| *command == Command::HangUp);
        for event in self.answer(&request).into_iter().take(most_events) {
            tab.hear(event);
        }
        if tab.count(|command| *command == Command::HangUp) == hang_ups {
            tab.end("");
        }
    }
}

#[test]
fn however_the_connection_fails_each_message_is_stored_and_shown_once_and_in_order() {
    for seed in 0..300 {
        let (mut rng, mut server) = (Rng::with_seed(seed), Server::default());
        let (mut tab, mut said) = (Browser::default().open(guest()), Vec::new());
        for step in 0..40 {
            match rng.u8(..7) {
                0 | 1 => {
                    tab.say(&step.to_string());
                    said.push(vec![Mark::Text(step.to_string())]);
                }
                2 | 3 => server.serve(&mut tab, rng.usize(..5)),
                4 if tab.stream.is_some() => tab.end(""),
                5 if tab.timer.is_some() => tab.fire_timer(),
                _ => tab.send(Msg::Woke { stored: Some(tab.browser.records()) }),
            }
        }
        tab.send(Msg::Retry);
        for _ in 0..=said.len() {
            server.serve(&mut tab, usize::MAX);
        }

        let stored: Vec<_> = server.entries.iter().map(|entry| entry.text.clone()).collect();
        let text = |command: &Command| {
            if let Command::Show(entry, _) = command { Some(entry.text.clone()) } else { None }
        };
        let shown: Vec<_> = tab.commands.iter().filter_map(text).collect();
        assert_eq!((&stored, &shown), (&said, &said), "seed {seed}");
        assert!(tab.stream.is_none() && !tab.session.is_waiting(), "seed {seed}");
    }
}

/// Each shopper marks all that they write, and their conversations, with their name.
#[test]
fn no_shopper_ever_sees_or_sends_what_is_anothers() {
    const NAMES: [&str; 3] = ["", "ann", "bob"];
    let named = |name: &str| if name.is_empty() { guest() } else { shopper(&format!("{name}-token"), name) };
    for seed in 0..300 {
        let (mut rng, browser) = (Rng::with_seed(seed), Browser::default());
        let mut tabs = [("", browser.open(guest())), ("", browser.open(guest()))];
        for step in 0..60 {
            tabs.swap(0, rng.usize(..2));
            let [(name, tab), (_, other)] = &mut tabs;
            let mark = format!("<{name}>{step}");
            match rng.u8(..9) {
                0 => {
                    *name = NAMES[rng.usize(..3)];
                    tab.identify(named(name));
                }
                1 => *tab = browser.open(named(name)),
                2 => tab.say(&mark),
                3 => tab.send(Msg::Drafted(mark)),
                4 => tab.type_in("basket", "address", &mark),
                5 if tab.stream.is_some() => {
                    if tab.sent().conversation.is_empty() {
                        tab.hear(Event::Conversation(mark));
                    }
                    tab.hear_entry(form(1, 1, "basket"));
                    tab.settle();
                }
                6 => tab.tell(other),
                7 => browser.wait(rng.u32(..3000)),
                _ => tab.send(Msg::Woke { stored: Some(browser.records()) }),
            }

            for (name, tab) in &tabs {
                let session = &tab.session;
                let unsent: Vec<_> = session.unsent_messages().collect();
                let typed = session.typed("basket", "address");
                let held =
                    format!("{:?}", (session.conversation(), session.draft(), typed, unsent, &tab.stream));
                for stranger in ["ann", "bob"].into_iter().filter(|stranger| stranger != name) {
                    assert!(!held.contains(stranger), "seed {seed}, step {step}: {name:?} holds {held}");
                }
            }
            assert!(!browser.stored_text().contains("-token"), "seed {seed}");
        }
    }
}
