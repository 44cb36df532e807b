//! The topics that every shop has. A question about a fee is close to any passage with a price in it, so
//! messages and passages are both sorted into topics, and their agreement counts beside their similarity.
//!
//! A topic is learned from the model-written examples in `topics/`, and cued by its list in `phrases/`.

use std::sync::LazyLock;

use webnav_encoder::Vector;

use crate::discriminant::{Discriminant, dot, mean};
use crate::phrases::{Text, named_lines};

const EXAMPLES: [&str; 9] = [
    include_str!("../topics/en.txt"),
    include_str!("../topics/ar.txt"),
    include_str!("../topics/de.txt"),
    include_str!("../topics/es.txt"),
    include_str!("../topics/fr.txt"),
    include_str!("../topics/ja.txt"),
    include_str!("../topics/ko.txt"),
    include_str!("../topics/pt.txt"),
    include_str!("../topics/zh.txt"),
];

/// The discriminant is far too sure of itself, so its scores are divided by this.
const TEMPERATURE: f32 = 8.0;
/// What a cue adds to its topic's score, beside the encoder and without it.
const CUE_WITH_MEANING: f32 = 3.0;
const CUE_ALONE: f32 = 6.0;

/// What a shopper wants done, as opposed to found.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Intent {
    Greeting,
    Thanks,
    /// "Yes" or "go ahead", which confirms nothing.
    Agreement,
    Browse,
    Basket,
    Person,
    Track,
    OrderStatus,
    Refund,
}

impl Intent {
    pub const ALL: [Self; 9] = [
        Self::Greeting,
        Self::Thanks,
        Self::Agreement,
        Self::Browse,
        Self::Basket,
        Self::Person,
        Self::Track,
        Self::OrderStatus,
        Self::Refund,
    ];

    /// The name of its topic.
    pub fn name(self) -> &'static str {
        ["greeting", "thanks", "agreement", "browse", "basket", "person", "track", "order_status", "refund"]
            [self as usize]
    }

    pub fn is_about_an_order(self) -> bool {
        matches!(self, Self::Track | Self::OrderStatus | Self::Refund)
    }
}

/// A passage on the second topic often answers a message on the first.
const NEIGHBOURS: [(&str, &[&str]); 15] = [
    ("track", &["tracking", "lost_parcel", "shipping_time"]),
    ("refund", &["return_steps", "return_policy", "refund_time", "cancel"]),
    ("person", &["contact"]),
    ("express", &["shipping_time", "shipping_cost"]),
    ("shipping_time", &["express", "shipping_cost"]),
    ("customs", &["destinations"]),
    ("destinations", &["customs"]),
    ("cancel", &["change_order"]),
    ("change_order", &["cancel"]),
    ("return_policy", &["return_steps", "exchange"]),
    ("return_steps", &["return_policy"]),
    ("return_cost", &["return_policy", "return_steps"]),
    ("repair", &["warranty"]),
    ("instalments", &["payment_methods"]),
    ("hours", &["visiting", "contact"]),
];
const NEIGHBOURS_SHARE: f32 = 0.3;

/// Every topic's name, with its number of examples.
static NAMES: LazyLock<Vec<(&str, usize)>> = LazyLock::new(|| {
    let mut names: Vec<(&str, usize)> = Vec::new();
    for (name, _) in examples() {
        match names.iter_mut().find(|(known, _)| *known == name) {
            Some((_, count)) => *count += 1,
            None => names.push((name, 1)),
        }
    }
    names
});

fn examples() -> impl Iterator<Item = (&'static str, &'static str)> {
    let lines = EXAMPLES.into_iter().flat_map(named_lines);
    lines.flat_map(|(name, examples)| examples.split(" | ").map(move |example| (name, example)))
}

fn position(name: &str) -> usize {
    NAMES.iter().position(|(known, _)| *known == name).expect("the topic has examples")
}

/// What one model's vectors have taught about the topics.
pub struct Topics {
    discriminant: Discriminant,
    /// Each topic's examples.
    examples: Vec<Vec<Vector>>,
    /// The mean of all examples.
    centre: Vec<f32>,
    /// The standard deviation of the similarity between two examples.
    spread: f32,
}

impl Topics {
    /// The texts whose vectors [`Topics::learn`] takes, in this order.
    pub fn texts_to_encode() -> Vec<String> {
        examples().map(|(_, example)| Text::new(example).sentence()).collect()
    }

    /// Blocks for about a tenth of a second.
    pub fn learn(vectors: &[Vector]) -> Self {
        let mut by_topic = vec![Vec::new(); NAMES.len()];
        for ((name, _), vector) in examples().zip(vectors) {
            by_topic[position(name)].push(vector.clone());
        }
        let values = |examples: &Vec<Vector>| examples.iter().map(|it| it.values().collect()).collect();
        let classes: Vec<Vec<_>> = by_topic.iter().map(values).collect();
        let sample = vectors.iter().step_by(7);
        let pairs =
            sample.flat_map(|one| vectors.iter().skip(1).step_by(7).map(|other| one.similarity(other)));
        let pairs: Vec<_> = pairs.collect();
        let usual = pairs.iter().sum::<f32>() / pairs.len() as f32;
        let variance = pairs.iter().map(|pair| (pair - usual).powi(2)).sum::<f32>() / pairs.len() as f32;
        Self {
            discriminant: Discriminant::learn(&classes),
            examples: by_topic,
            centre: mean(&classes.concat()),
            spread: variance.sqrt(),
        }
    }

    /// Measures how much closer a vector is to `message` than any old sentence is, in standard deviations.
    /// That puts every model's similarities on one scale.
    pub(crate) fn closeness_to(&self, message: &Vector) -> impl Fn(&Vector) -> f32 {
        let usual = dot(&self.centre, &message.values().collect::<Vec<_>>());
        move |other| (message.similarity(other) - usual) / self.spread
    }

    /// The closeness of a topic's nearest example. The discriminant only compares topics, so it cannot tell
    /// that a message is far from all of them.
    pub(crate) fn nearest(&self, topic: &str, message: &Vector) -> f32 {
        self.examples[position(topic)].iter().map(self.closeness_to(message)).fold(f32::MIN, f32::max)
    }
}

/// How likely a text is to be on each topic.
#[derive(Clone)]
pub(crate) struct Shares(Vec<f32>);

/// Which topics have a phrase in a text.
pub(crate) struct Cues(Vec<Cue>);

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Cue {
    Absent,
    Present,
    /// The text says nothing else.
    Alone,
}

impl Cues {
    pub fn of(text: &Text) -> Self {
        let spans = |(topic, (name, _)): (usize, &(&'static str, usize))| {
            text.find(name).map(move |found| (topic, found.span))
        };
        let found: Vec<_> = NAMES.iter().enumerate().flat_map(spans).collect();
        let mut cues = vec![Cue::Absent; NAMES.len()];
        for (topic, span) in &found {
            // "Return shipping" is not also a cue for "return".
            let is_within_longer = found.iter().any(|(_, other)| {
                other.start <= span.start && span.end <= other.end && other.len() > span.len()
            });
            if !is_within_longer && cues[*topic] == Cue::Absent {
                cues[*topic] = if text.is_all_it_says(span.clone()) { Cue::Alone } else { Cue::Present };
            }
        }
        Self(cues)
    }

    pub fn get(&self, topic: &str) -> Cue {
        self.0[position(topic)]
    }

    pub fn is_empty(&self) -> bool {
        self.0.iter().all(|cue| *cue == Cue::Absent)
    }

    /// A greeting and "buy" go with any message, so they do not count.
    pub fn has_subject(&self) -> bool {
        let counts = |name: &str| !["greeting", "thanks", "agreement", "browse", "basket"].contains(&name);
        NAMES.iter().zip(&self.0).any(|((name, _), cue)| *cue != Cue::Absent && counts(name))
    }
}

impl Shares {
    pub fn new(cues: &Cues, meaning: Option<(&Topics, &Vector)>) -> Self {
        let cue = if meaning.is_some() { CUE_WITH_MEANING } else { CUE_ALONE };
        let prior = |((_, examples), found): (&(&str, usize), &Cue)| {
            (*examples as f32).ln() + if *found == Cue::Absent { 0.0 } else { cue }
        };
        let mut scores: Vec<_> = NAMES.iter().zip(&cues.0).map(prior).collect();
        if let Some((topics, vector)) = meaning {
            let learned = topics.discriminant.scores(vector);
            for ((score, learned), (name, _)) in scores.iter_mut().zip(learned).zip(NAMES.iter()) {
                *score += learned / TEMPERATURE + topics.nearest(name, vector);
            }
        }
        Self(softmax(scores))
    }

    /// A passage is on the topics of its heading and of its text, and never on an intent's.
    pub fn of_passage(heading: &Self, text: &Self) -> Self {
        let halves = [heading, text].map(|shares| {
            let for_help = shares.for_help();
            let all = for_help.0.iter().sum::<f32>().max(f32::MIN_POSITIVE);
            for_help.0.into_iter().map(move |share| share / all / 2.0)
        });
        let [heading, text] = halves;
        Self(heading.zip(text).map(|(heading, text)| heading + text).collect())
    }

    pub fn get(&self, topic: &str) -> f32 {
        self.0[position(topic)]
    }

    /// Only the topics that help pages are about.
    fn for_help(&self) -> Self {
        let mut shares = self.clone();
        for name in Intent::ALL.map(Intent::name).into_iter().chain(["product", "other"]) {
            shares.0[position(name)] = 0.0;
        }
        shares
    }

    pub fn help(&self) -> f32 {
        self.for_help().0.iter().sum()
    }

    /// The topics that a passage could be on and answer this message.
    pub fn answered_by(&self) -> Self {
        let mut shares = self.for_help();
        for (topic, neighbours) in NEIGHBOURS {
            for neighbour in neighbours {
                shares.0[position(neighbour)] += self.get(topic) * NEIGHBOURS_SHARE;
            }
        }
        shares
    }

    pub fn agreement(&self, other: &Self) -> f32 {
        dot(&self.0, &other.0)
    }

    pub fn likeliest_first(&self) -> Vec<(&'static str, f32)> {
        let mut named: Vec<_> = NAMES.iter().map(|(name, _)| *name).zip(self.0.iter().copied()).collect();
        named.sort_by(|one, other| other.1.total_cmp(&one.1));
        named
    }
}

/// Turns scores into shares that add up to one.
pub(crate) fn softmax(mut scores: Vec<f32>) -> Vec<f32> {
    let greatest = scores.iter().copied().fold(f32::MIN, f32::max);
    scores.iter_mut().for_each(|score| *score = (*score - greatest).exp());
    let all: f32 = scores.iter().sum();
    scores.into_iter().map(|score| score / all).collect()
}
