//! The shopper's side: the shop's contact details, and the form that asks for a person.

use anyhow::Result;
use webnav_cards::strings::Strings;
use webnav_model::Message;
use webnav_protocol::{Button, Card, Entry, Field, Input, InputKind, Pair, Speaker, Tone};

use super::requests::RequestSource;
use super::{Details, filing, takeover};
use crate::button::ButtonCommand;
use crate::conversation::{Person, Turn, note};
use crate::site::contact::{self, MAX_NAME_CHARS};
use crate::site::settings::Settings;

const OFFERED: &str = "The shopper now sees the shop's contact details and a form that reaches its staff.";

pub async fn press(turn: &mut Turn) -> Result<()> {
    offer(turn, |offered| note(&offered)).await
}

/// Shows the contact details and the form, replacing any shown before. `tell` makes the message that
/// tells the model of this.
pub async fn offer(turn: &mut Turn, tell: impl FnOnce(String) -> Message) -> Result<()> {
    for earlier in std::mem::take(&mut turn.memory_mut().staff.offered) {
        if let Some(entry) = turn.entry(earlier).await? {
            turn.replace_card(entry, None);
        }
    }
    let contact = contact_card(&turn.site.settings, turn.strings()).map(|card| turn.add_card(card));
    let card = Some(form(&FormValues::default(), [""; 3], turn.strings()));
    let form = turn.add(Entry { card, ..Entry::default() }, &[tell(OFFERED.to_owned())]);
    turn.memory_mut().staff.offered = contact.into_iter().chain([form]).collect();
    Ok(())
}

pub async fn submit(turn: &mut Turn, entry: u32, values: &[Pair]) -> Result<()> {
    // A form that is no longer open has been replaced, or was sent from another tab.
    if turn.memory().staff.offered.last() != Some(&entry) {
        return Ok(());
    }
    let Some(entry) = turn.entry(entry).await? else { return Ok(()) };
    let (site, typed) = (turn.site.clone(), FormValues::new(values));
    let strings = site.strings(turn.lang);
    let request = match typed.read() {
        Ok(details) => filing::new(turn.conversation(), RequestSource::Form, details, &turn.visit.page),
        Err(errors) => {
            turn.replace_card(entry, Some(form(&typed, errors, strings)));
            return Ok(());
        }
    };
    if filing::limit_reached(turn.db(), &request).await?.is_some() {
        let cautions = vec![strings.get("inbox.too_many").to_owned()];
        turn.replace_card(entry, Some(Card { cautions, ..form(&typed, [""; 3], strings) }));
        return Ok(());
    }
    filing::statements(&site, &request).into_iter().for_each(|statement| turn.queue_write(statement));
    turn.memory_mut().staff.offered.clear();
    turn.replace_card(entry, None);
    // The model is told only the question, because it does not need the name or the contact details.
    let told =
        note(&format!("The shopper sent the form to the shop's staff. It says: {}", request.details.message));
    turn.add(Entry { card: Some(receipt(&request.details, strings)), ..Entry::default() }, &[told]);
    if turn.memory().staff.person != Person::Joined {
        takeover::set_person(turn, Person::Awaited);
        turn.say(Speaker::Notice, "inbox.waiting");
    }
    Ok(())
}

/// The shopper goes back to the assistant without waiting to be handed back.
pub fn leave(turn: &mut Turn) -> Result<()> {
    takeover::hand_back(turn);
    Ok(())
}

fn contact_card(settings: &Settings, strings: Strings) -> Option<Card> {
    let Settings { contact_email: email, contact_phone: phone, contact_url: url, .. } = settings;
    let links = [
        ("inbox.write", email, contact::mailto(email)),
        ("inbox.call", phone, contact::tel(phone)),
        ("inbox.contact_page", url, url.clone()),
    ];
    let buttons = links
        .into_iter()
        .filter(|(_, setting, _)| !setting.is_empty())
        .map(|(key, _, url)| Button { label: strings.get(key).to_owned(), url, ..Button::default() })
        .collect();
    let shown = [("inbox.email", email), ("inbox.phone", phone), ("inbox.hours", &settings.contact_hours)];
    let card = Card { fields: fields(&shown, strings), buttons, ..Card::default() };
    (card != Card::default()).then(|| Card { title: strings.get("inbox.contact_title").to_owned(), ..card })
}

pub(super) fn receipt(details: &Details, strings: Strings) -> Card {
    let Details { name, email, phone, message } = details;
    let shown =
        [("inbox.name", name), ("inbox.email", email), ("inbox.phone", phone), ("inbox.message", message)];
    let title = strings.get("inbox.sent").to_owned();
    Card { tone: Tone::Success, title, fields: fields(&shown, strings), ..Card::default() }
}

fn fields(shown: &[(&str, &String)], strings: Strings) -> Vec<Field> {
    let field =
        |&(key, value): &(&str, &String)| Field { label: strings.get(key).to_owned(), value: value.clone() };
    shown.iter().filter(|(_, value)| !value.is_empty()).map(field).collect()
}

const INPUTS: [&str; 3] = ["name", "contact", "message"];

/// The value of each of [`INPUTS`].
#[derive(Default)]
struct FormValues<'a>([&'a str; 3]);

impl<'a> FormValues<'a> {
    fn new(values: &'a [Pair]) -> Self {
        Self(INPUTS.map(|name| values.iter().find(|pair| pair.name == name).map_or("", |pair| &pair.value)))
    }

    /// Returns the details, or else the key of each input's error message. The key is empty for a valid
    /// input.
    fn read(&self) -> Result<Details, [&'static str; 3]> {
        let [name, contact, message] = self.0;
        let (email, phone) = (contact::email(contact), contact::phone(contact));
        let contact = match (email.unwrap_or_default(), phone.unwrap_or_default()) {
            (email, phone) if email.is_empty() && phone.is_empty() => None,
            found => Some(found),
        };
        match (contact::line(name, MAX_NAME_CHARS), contact, contact::message(message)) {
            (Some(name), Some((email, phone)), Some(message)) => Ok(Details { name, email, phone, message }),
            (name, contact, message) => Err([
                name.map_or("chat.too_long", |_| ""),
                contact.map_or("inbox.bad_contact", |_| ""),
                message.map_or("chat.too_long", |_| ""),
            ]),
        }
    }
}

fn form(typed: &FormValues, errors: [&str; 3], strings: Strings) -> Card {
    let input = |((name, value), error): ((&str, &str), &str)| Input {
        name: name.to_owned(),
        label: strings.get(&format!("inbox.{name}")).to_owned(),
        kind: if name == "message" { InputKind::Paragraph } else { InputKind::Text },
        required: name == "contact",
        value: value.to_owned(),
        error: strings.find(error).unwrap_or_default().to_owned(),
        ..Input::default()
    };
    Card {
        title: strings.get("inbox.ask").to_owned(),
        subtitle: strings.get("inbox.form_subtitle").to_owned(),
        inputs: INPUTS.into_iter().zip(typed.0).zip(errors).map(input).collect(),
        buttons: vec![ButtonCommand::SendToPerson.primary(strings.get("inbox.send"))],
        ..Card::default()
    }
}
