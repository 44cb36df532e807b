//! Which entries are news, and what the shopper and the page hear of them.

use webnav_protocol::{Card, Entry, Mark, Speaker, Tag, Tone};

use crate::{Arrival, Command, PageEvent, Session, form_of};

/// The id of a previewed card, which stays at the end of the transcript until the conversation goes on.
pub const PREVIEW_ENTRY: u32 = u32::MAX;

/// What the session remembers of an entry. The transcript holds the rest.
#[derive(Default)]
pub(crate) struct Seen {
    id: u32,
    revision: u32,
    is_streaming: bool,
    is_login: bool,
    is_completed: bool,
    /// The form that its card shows, if it shows one.
    pub(crate) form: Option<String>,
}

impl Seen {
    fn new(entry: &Entry) -> Self {
        let form = entry.card.as_ref().filter(|card| !card.inputs.is_empty() || !card.options.is_empty());
        Self {
            id: entry.id,
            revision: entry.revision,
            is_streaming: entry.streaming,
            is_login: entry.card.as_ref().is_some_and(|card| card.tone == Tone::Login),
            is_completed: entry.completed.is_some(),
            form: form.map(|card| form_of(entry.id, &card.form_key)),
        }
    }
}

impl Session {
    pub(crate) fn hear_entry(&mut self, entry: Box<Entry>) {
        self.acknowledge(&entry.request);
        self.progress.highest = self.progress.highest.max(entry.revision);
        if entry.speaker == Speaker::Person {
            self.progress.last_reply = self.progress.last_reply.max(entry.revision);
        }

        let seen = &mut self.progress.seen;
        let finished_before = match seen.binary_search_by_key(&entry.id, |seen| seen.id) {
            Ok(index) if seen[index].is_streaming => {
                seen[index] = Seen::new(&entry);
                None
            }
            // A resumed stream repeats what this tab has.
            Ok(index) if entry.revision <= seen[index].revision => return,
            Ok(index) => Some(std::mem::replace(&mut seen[index], Seen::new(&entry))),
            Err(index) => {
                seen.insert(index, Seen::new(&entry));
                None
            }
        };
        let arrival = if self.progress.is_restoring {
            Arrival::History
        } else if entry.streaming {
            Arrival::Streaming
        } else {
            self.tell_of_entry(&entry, finished_before.as_ref());
            if finished_before.is_some() {
                Arrival::Changed
            } else {
                self.arrival_of_new(entry.card.as_ref())
            }
        };
        self.command(Command::Show(entry, arrival));
    }

    fn arrival_of_new(&self, card: Option<&Card>) -> Arrival {
        Arrival::New {
            asks: card.is_some_and(|card| card.tone == Tone::Confirm || !card.inputs.is_empty()),
            answers_press: card.is_some() && self.progress.press.is_some(),
        }
    }

    fn tell_of_entry(&mut self, entry: &Entry, before: Option<&Seen>) {
        self.touch();
        let text = summary(entry);
        if entry.speaker != Speaker::Shopper && !text.is_empty() {
            self.command(Command::Announce(text.clone()));
        }
        if before.is_none() && entry.speaker != Speaker::Notice {
            self.command(Command::Emit(PageEvent::Message { speaker: entry.speaker.name(), text }));
        }
        let is_login = entry.card.as_ref().is_some_and(|card| card.tone == Tone::Login);
        if is_login && !before.is_some_and(|before| before.is_login) {
            self.command(Command::Emit(PageEvent::AuthRequired));
        }
        if let Some(completed) = &entry.completed
            && !before.is_some_and(|before| before.is_completed)
        {
            self.command(Command::Emit(PageEvent::Action(completed.clone())));
        }
    }

    /// The server does not store an entry that its turn left unfinished.
    pub(crate) fn remove_unfinished_entries(&mut self) {
        self.progress.seen.retain(|seen| {
            if seen.is_streaming {
                self.commands.push(Command::Remove(seen.id));
            }
            !seen.is_streaming
        });
    }

    pub(crate) fn preview(&mut self, card: Option<Box<Card>>) {
        self.remove_preview();
        let entry = Entry { id: PREVIEW_ENTRY, card: card.map(|card| *card), ..Entry::default() };
        self.progress.seen.push(Seen::new(&entry));
        self.command(Command::Show(Box::new(entry), self.arrival_of_new(None)));
        self.command(Command::ScrollToEnd);
    }

    pub(crate) fn remove_preview(&mut self) {
        if let Some(preview) = self.progress.seen.pop_if(|seen| seen.id == PREVIEW_ENTRY) {
            self.record.typed.retain(|typed| preview.form.as_ref() != Some(&typed.form));
            self.command(Command::Remove(PREVIEW_ENTRY));
        }
    }
}

/// An entry in a few lines: its words, then what heads and sums up its card.
fn summary(entry: &Entry) -> String {
    let mut text = String::new();
    for mark in &entry.text {
        match mark {
            Mark::Text(words) => text.push_str(words),
            Mark::Open(Tag::Code | Tag::Em | Tag::Strong | Tag::Del) | Mark::Link(_) | Mark::Close => {}
            Mark::Open(_) | Mark::List(_) => start_line(&mut text),
        }
    }
    if let Some(card) = &entry.card {
        let total = card.total.as_ref().map(|total| format!("{} {}", total.label, total.value));
        let heading = [&card.title, &card.badge, &card.subtitle];
        for line in heading.into_iter().chain(&total).chain(&card.cautions).filter(|line| !line.is_empty()) {
            start_line(&mut text);
            text.push_str(line);
        }
    }
    text
}

fn start_line(text: &mut String) {
    if !text.is_empty() && !text.ends_with('\n') {
        text.push('\n');
    }
}
