//! Scores every product, passage and intent for one part of a message, and makes them compete.

use webnav_cards::Listing;
use webnav_encoder::Vector;
use webnav_search::Hit;

use crate::evidence::{Evidence, Sign};
use crate::message::Part;
use crate::topics::{Cue, Cues, Shares, softmax};
use crate::{Excerpt, Intent, Scope, Shop, Topics};

/// This many products compete, and as many passages, so that the odds do not depend on a shop's size.
const SHORTLIST: usize = 12;
/// A kind of answer is as likely as its best few are together.
pub(crate) const FEW: usize = 3;
/// A passage is on a message's topic from this agreement on.
const ON_TOPIC: f32 = 0.08;
/// A shopper loses more by a wrong "I found nothing" than by a near miss that is called one.
const WORTH_OF_NOTHING: f32 = 0.5;
/// An intent without a cue needs an example that is at least this close.
const NEAR_EXAMPLE: f32 = 1.0;
/// Every word, if need be with a typo.
const NEARLY_ALL_WORDS: f32 = 0.8;

#[derive(Clone, Copy)]
pub enum Choice<'a> {
    Product(&'a Listing),
    Passage(&'a Excerpt),
    Intent(Intent),
    Nothing,
}

impl PartialEq for Choice<'_> {
    fn eq(&self, other: &Self) -> bool {
        match (*self, *other) {
            (Self::Product(one), Self::Product(other)) => std::ptr::eq(one, other),
            (Self::Passage(one), Self::Passage(other)) => std::ptr::eq(one, other),
            (Self::Intent(one), Self::Intent(other)) => one == other,
            (one, other) => matches!((one, other), (Self::Nothing, Self::Nothing)),
        }
    }
}

#[derive(Clone, Copy)]
pub struct Candidate<'a> {
    pub choice: Choice<'a>,
    pub evidence: Evidence,
    pub score: f32,
    /// The probabilities of all candidates add up to one.
    pub probability: f32,
    pub(crate) hit: Option<Hit>,
}

impl<'a> Candidate<'a> {
    pub fn product(&self) -> Option<&'a Listing> {
        if let Choice::Product(listing) = self.choice { Some(listing) } else { None }
    }

    pub fn passage(&self) -> Option<&'a Excerpt> {
        if let Choice::Passage(excerpt) = self.choice { Some(excerpt) } else { None }
    }

    pub(crate) fn coverage(&self) -> f32 {
        self.evidence.get(Sign::Coverage)
    }

    pub(crate) fn title_coverage(&self) -> f32 {
        self.hit.map_or(0.0, |hit| hit.title_coverage)
    }

    pub(crate) fn is_on_topic(&self) -> bool {
        self.passage().is_some() && self.evidence.share(Sign::Agreement) >= ON_TOPIC
    }

    /// False for a candidate that has its place only because the others have no better claim.
    pub(crate) fn is_supported(&self) -> bool {
        let has = |sign| self.evidence.get(sign) > 0.0;
        match self.choice {
            Choice::Product(_) | Choice::Passage(_) => {
                self.hit.is_some() || has(Sign::Translated) || has(Sign::Closeness) || self.is_on_topic()
            }
            Choice::Intent(_) => {
                has(Sign::Cue)
                    || self.evidence.get(Sign::NearestExample) > NEAR_EXAMPLE
                    || has(Sign::OrderNumber)
            }
            Choice::Nothing => true,
        }
    }
}

/// One part of a message, as it is searched for.
pub(crate) struct Query<'a> {
    pub part: &'a Part,
    pub meaning: Option<(&'a Topics, &'a Vector)>,
    pub scope: Scope,
    pub has_order_number: bool,
    pub has_price_wish: bool,
}

pub(crate) struct Ranking<'a> {
    /// Best first.
    pub candidates: Vec<Candidate<'a>>,
    /// The score of every product of the catalogue.
    pub product_scores: Vec<f32>,
    pub shares: Shares,
    pub cues: Cues,
}

impl<'a> Ranking<'a> {
    pub fn new(query: &Query, shop: &Shop<'a>) -> Self {
        let cues = Cues::of(&query.part.text);
        let shares = Shares::new(&cues, query.meaning);
        let (mut candidates, product_scores) = products(query, &shares, shop).unwrap_or_default();
        candidates.extend(passages(query, &shares, shop).unwrap_or_default());
        if query.scope == Scope::Anything {
            let possible = Intent::ALL.into_iter().filter(|intent| !shop.cannot.contains(intent));
            candidates.extend(possible.map(|it| intent(it, query, &shares, &cues)));
        }
        candidates.push(query.candidate(Choice::Nothing, Evidence::default(), None));
        candidates.sort_by(|one, other| other.score.total_cmp(&one.score));
        let probabilities = softmax(candidates.iter().map(|candidate| candidate.score).collect());
        candidates.iter_mut().zip(probabilities).for_each(|(candidate, it)| candidate.probability = it);
        Self { candidates, product_scores, shares, cues }
    }

    pub fn products(&self) -> impl Iterator<Item = &Candidate<'a>> {
        self.candidates.iter().filter(|candidate| candidate.product().is_some())
    }

    pub fn passages(&self) -> impl Iterator<Item = &Candidate<'a>> {
        self.candidates.iter().filter(|candidate| candidate.passage().is_some())
    }

    /// How likely the answer is to be one of the best few products, or passages, or `best` itself.
    pub fn weight_of_kind(&self, best: &Candidate) -> f32 {
        let together =
            |few: &mut dyn Iterator<Item = &Candidate>| few.take(FEW).map(|it| it.probability).sum();
        match best.choice {
            Choice::Product(_) => together(&mut self.products()),
            Choice::Passage(_) => together(&mut self.passages()),
            Choice::Intent(_) => best.probability,
            Choice::Nothing => best.probability * WORTH_OF_NOTHING,
        }
    }

    /// The best candidate of the likeliest kind.
    pub fn winner(&self) -> &Candidate<'a> {
        // Of equal matches a name wins: "jacket" is the product, and not the passage on jacket sizes.
        let in_passages = self.passages().map(Candidate::coverage).fold(NEARLY_ALL_WORDS, f32::max);
        if let Some(named) = self.products().find(|product| product.title_coverage() >= in_passages)
            && self.cues.is_empty()
        {
            return named;
        }
        // Something that has the message's words is never "nothing".
        let has_match = self.candidates.iter().any(|candidate| candidate.coverage() >= NEARLY_ALL_WORDS);
        let eligible = self
            .candidates
            .iter()
            .filter(|it| it.is_supported() && !(has_match && it.choice == Choice::Nothing));
        // Of equals `max_by` takes the last, so the order is reversed.
        let winner = eligible
            .rev()
            .max_by(|one, other| self.weight_of_kind(one).total_cmp(&self.weight_of_kind(other)));
        winner.expect("there is a match, or else nothing is a candidate")
    }
}

impl Query<'_> {
    fn nearest(&self, topic: &str) -> f32 {
        self.meaning.map_or(0.0, |(topics, vector)| topics.nearest(topic, vector))
    }

    fn candidate<'a>(&self, choice: Choice<'a>, evidence: Evidence, hit: Option<Hit>) -> Candidate<'a> {
        Candidate { choice, evidence, score: evidence.score(self.meaning.is_some()), probability: 0.0, hit }
    }

    /// Scores `count` documents, and returns the best of them with the scores of all.
    fn shortlist<'a>(
        &self,
        count: usize,
        hits: &[Hit],
        describe: impl Fn(usize) -> (Choice<'a>, Evidence),
    ) -> (Vec<Candidate<'a>>, Vec<f32>) {
        let (mut best, mut scores) = (Vec::<Candidate>::new(), Vec::with_capacity(count));
        // A SKU leaves no doubt, so no other product competes with it.
        let has_key = hits.iter().any(|hit| hit.is_by_key);
        let mut hits = hits.iter().peekable();
        for position in 0..count {
            let hit = hits.next_if(|hit| hit.position == position).copied();
            if has_key && !hit.is_some_and(|hit| hit.is_by_key) {
                scores.push(f32::MIN);
                continue;
            }
            let (choice, evidence) = describe(position);
            let candidate =
                self.candidate(choice, hit.map_or(evidence, |hit| with_words(evidence, hit)), hit);
            scores.push(candidate.score);
            if best.get(SHORTLIST - 1).is_none_or(|worst| candidate.score > worst.score) {
                best.insert(best.partition_point(|other| other.score >= candidate.score), candidate);
                best.truncate(SHORTLIST);
            }
        }
        (best, scores)
    }
}

fn with_words(evidence: Evidence, hit: Hit) -> Evidence {
    evidence.with(Sign::Coverage, hit.coverage).with(Sign::Strength, hit.strength.sqrt())
}

fn products<'a>(query: &Query, shares: &Shares, shop: &Shop<'a>) -> Option<(Vec<Candidate<'a>>, Vec<f32>)> {
    let share = match query.scope {
        Scope::Anything => shares.get("product"),
        Scope::Products => 1.0,
        Scope::Help => return None,
    };
    let (catalogue, words) = (shop.catalogue?, &query.part.product_words);
    let shared = Evidence::default()
        .with(Sign::Product, true)
        .with(Sign::Foreign, catalogue.index.is_foreign(words))
        .with(
            Sign::Shopping,
            query.has_price_wish || query.part.quantity.as_ref().is_some_and(|it| it.count > 1),
        )
        .with_share(Sign::ProductTopic, share);
    let closeness = query.meaning.map(|(topics, vector)| topics.closeness_to(vector));
    let meaning = closeness.as_ref().zip(catalogue.vectors.get());
    let listings = catalogue.listings();
    let hits = catalogue.index.hits(words);
    let mut translated = vec![0.0; listings.len()];
    // A message whose words the shop has is in the shop's language.
    if !hits.iter().any(|hit| hit.coverage >= NEARLY_ALL_WORDS) {
        catalogue
            .index
            .hits(&query.part.english)
            .iter()
            .for_each(|hit| translated[hit.position] = hit.strength.sqrt());
    }
    let describe = |position: usize| {
        let closeness = meaning.map_or(0.0, |(closeness, vectors)| closeness(&vectors[position]));
        (
            Choice::Product(&listings[position]),
            shared.with_closeness(closeness).with(Sign::Translated, translated[position]),
        )
    };
    Some(query.shortlist(listings.len(), &hits, describe))
}

fn passages<'a>(query: &Query, shares: &Shares, shop: &Shop<'a>) -> Option<Vec<Candidate<'a>>> {
    let share = match query.scope {
        Scope::Anything => shares.help(),
        Scope::Products => return None,
        Scope::Help => 1.0,
    };
    let (help, words) = (shop.help?, query.part.text.words());
    let shared = Evidence::default()
        .with(Sign::Passage, true)
        .with(Sign::Foreign, help.index.is_foreign(&words))
        .with_share(Sign::HelpTopic, share);
    let closeness = query.meaning.map(|(topics, vector)| topics.closeness_to(vector));
    let meaning = closeness.as_ref().zip(help.meanings.get());
    let answered_by = shares.answered_by();
    let describe = |position: usize| {
        let (closeness, topics) = match meaning {
            Some((closeness, meanings)) => (closeness(&meanings[position].0), &meanings[position].1),
            None => (0.0, &help.topics[position]),
        };
        let evidence =
            shared.with_closeness(closeness).with_share(Sign::Agreement, answered_by.agreement(topics));
        (Choice::Passage(&help.excerpts()[position]), evidence)
    };
    Some(query.shortlist(help.excerpts().len(), &help.index.hits(&words), describe).0)
}

fn intent(intent: Intent, query: &Query, shares: &Shares, cues: &Cues) -> Candidate<'static> {
    let evidence = Evidence::default()
        .with(Sign::Intent, true)
        .with(Sign::NearestExample, query.nearest(intent.name()))
        .with(Sign::Cue, cues.get(intent.name()) != Cue::Absent)
        .with(Sign::OnlyCue, cues.get(intent.name()) == Cue::Alone)
        .with(Sign::OrderNumber, intent.is_about_an_order() && query.has_order_number)
        .with_share(Sign::IntentTopic, shares.get(intent.name()));
    query.candidate(Choice::Intent(intent), evidence, None)
}
