//! What guided mode would answer to a question, and why, for the merchant. Nothing is stored.

use std::sync::Arc;

use anyhow::Result;
use webnav_cards::Lang;
use webnav_understanding::{Choice, Grade, Message, Scope, Seen, Sign, Understanding};

use super::Understander;
use super::guided::Reply;
use crate::shop::Shop;

const TOPICS_LISTED: usize = 3;
const CANDIDATES_LISTED: usize = 5;

pub struct Trial {
    /// What the shopper gets, as a sentence.
    pub verdict: String,
    pub is_unanswered: bool,
    /// The likeliest topics, with their probabilities.
    pub topics: Vec<(String, f32)>,
    /// What rules have read in the question, such as "Price at most 40".
    pub read: Vec<String>,
    /// The titles of the tools that are offered.
    pub tools: Vec<String>,
    /// What is shown comes first, and then the best of what is not.
    pub products: Vec<Candidate>,
    pub passages: Vec<Candidate>,
    /// False if words alone answered.
    pub used_encoder: bool,
}

pub struct Candidate {
    /// A product's name, or a passage's heading.
    pub title: String,
    pub url: String,
    /// A product's SKU, or a passage's Markdown.
    pub text: String,
    pub grade: Grade,
    /// The share of the question's words that it has. This and the rest are from 0 to 1.
    pub words: f32,
    /// Zero is as far as any two sentences are apart.
    pub meaning: Option<f32>,
    /// How likely a passage is to be on the question's topic.
    pub topic: Option<f32>,
    /// How likely it is to be the answer.
    pub score: f32,
}

impl Understander {
    pub async fn try_question(&self, shop: &Arc<Shop>, text: &str) -> Result<Trial> {
        let strings = shop.site.strings(Lang::En);
        let reading = self.read(shop, text).await?;
        let mut found = reading.understand(Seen::default(), Scope::Anything);
        let reply = Reply::choose(shop, &mut found, text, strings);
        let tools = if let Reply::Found(tools) = &reply { &tools[..] } else { &[] };
        let topic = |(name, share): &(&str, f32)| (webnav_cards::humanise(name), *share);
        let (products, passages) = candidates(&found, reading.has_meaning());
        Ok(Trial {
            verdict: verdict(&reply, &found),
            is_unanswered: reply.is_unanswered(&found),
            topics: found.topics.iter().take(TOPICS_LISTED).map(topic).collect(),
            read: details(&reading.message, &found),
            tools: tools.iter().map(|tool| tool.title(strings)).collect(),
            products,
            passages,
            used_encoder: reading.has_meaning(),
        })
    }
}

fn verdict(reply: &Reply, found: &Understanding) -> String {
    let tools = match reply {
        Reply::Person => return "Shows how to reach a person.".to_owned(),
        Reply::Basket => return "Opens the basket.".to_owned(),
        Reply::SmallTalk(_) => {
            return "Takes it for small talk, and replies with a fixed sentence.".to_owned();
        }
        Reply::Nothing => return "Says that it found nothing, and offers a person.".to_owned(),
        Reply::Found(tools) => tools,
    };
    let products = match (found.products.len(), found.product_grade) {
        (0, _) => None,
        (_, Grade::Answer) => Some("Shows products as a match."),
        _ => Some("Shows the closest products, as no exact match."),
    };
    let passages = match (found.passages.len(), found.passage_grade) {
        (0, _) => None,
        (_, Grade::Answer) => Some("Quotes a help passage."),
        (1, _) => Some("Quotes the closest help passage, as no exact match."),
        _ => Some("Offers headings to choose from."),
    };
    let tools = (!tools.is_empty()).then_some("Offers a tool's button.");
    [products, passages, tools].into_iter().flatten().collect::<Vec<_>>().join(" ")
}

fn details(message: &Message, found: &Understanding) -> Vec<String> {
    let price = &message.price;
    let details = [
        price.at_least.map(|amount| format!("Price at least {}", amount.normalize())),
        price.at_most.map(|amount| format!("Price at most {}", amount.normalize())),
        price.cheapest_first.then(|| "Cheapest first".to_owned()),
        price.dearest_first.then(|| "Dearest first".to_owned()),
        price.is_on_sale.then(|| "On sale".to_owned()),
        found.order_number.as_ref().map(|number| format!("Order number {number}")),
        message.email.as_ref().map(|email| format!("Email address {email}")),
    ];
    let order = found.order.iter().map(|(listing, quantity)| format!("{quantity} × {}", listing.name));
    details.into_iter().flatten().chain(order).collect()
}

fn candidates(found: &Understanding, has_meaning: bool) -> (Vec<Candidate>, Vec<Candidate>) {
    let (mut products, mut passages) = (Vec::<Candidate>::new(), Vec::new());
    let shown = found.products.iter().map(|it| (Choice::Product(it), found.product_grade));
    let shown = shown.chain(found.passages.iter().map(|it| (Choice::Passage(it), found.passage_grade)));
    let others = found.candidates.iter().map(|candidate| (candidate.choice, Grade::Declined));
    for (choice, grade) in shown.chain(others) {
        let (list, title, url, text) = match choice {
            Choice::Product(listing) => (&mut products, &listing.name, &listing.url, &listing.sku),
            Choice::Passage(excerpt) => (&mut passages, &excerpt.heading, &excerpt.url, &excerpt.markdown),
            Choice::Intent(_) | Choice::Nothing => continue,
        };
        if list.len() == CANDIDATES_LISTED || list.iter().any(|it| it.title == *title && it.text == *text) {
            continue;
        }
        // A product that was chosen by its price alone has not competed.
        let competed = found.candidates.iter().find(|candidate| candidate.choice == choice);
        let evidence = competed.map(|candidate| candidate.evidence).unwrap_or_default();
        list.push(Candidate {
            title: title.clone(),
            url: url.clone(),
            text: text.clone(),
            grade,
            words: evidence.get(Sign::Coverage),
            meaning: has_meaning.then(|| evidence.meaning()),
            topic: matches!(choice, Choice::Passage(_)).then(|| evidence.share(Sign::Agreement)),
            score: competed.map_or(0.0, |candidate| candidate.probability),
        });
    }
    (products, passages)
}
