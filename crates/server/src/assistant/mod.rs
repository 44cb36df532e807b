//! Answers what a shopper types: with a model where one is available, and in guided mode otherwise.

mod briefing;
mod guided;
mod model_breaker;
mod own_tools;
mod prompt;
mod reply;
pub mod token_use;
mod tool_choice;
mod tool_loop;
mod tool_offer;
pub mod trial;
pub mod unanswered;
mod understander;

use anyhow::{Context, Result};
use webnav_model::Model;
use webnav_protocol::{Entry, Speaker};
use webnav_understanding::Seen;

use self::guided::Findings;
use self::model_breaker::ModelBreaker;
pub use self::prompt::with_surroundings;
use self::tool_loop::Ended;
use self::tool_offer::ToolOffer;
pub use self::understander::Understander;
use crate::base::{Config, clock};
use crate::button::ButtonCommand;
use crate::checkout::waiting;
use crate::conversation::tallies::Tally;
use crate::conversation::{Turn, note};
use crate::db::Db;
use crate::inbox::takeover;
use crate::site::PerSite;

pub struct Assistant {
    model: Option<ModelBreaker>,
    pub understander: Understander,
    /// The tools that each site offers to the model.
    tools: PerSite<ToolOffer>,
}

pub fn configured_model(config: &Config) -> Result<Option<Model>> {
    let model = config.model.as_ref().map(|settings| Model::new(settings, webnav_outbound::machine_tls()));
    model.transpose().context("cannot use WEBNAV_MODEL")
}

impl Assistant {
    pub fn new(config: &Config, db: Db) -> Result<Self> {
        let model = configured_model(config)?.map(ModelBreaker::new);
        Ok(Self { model, understander: Understander::new(config, db), tools: PerSite::default() })
    }

    pub fn model(&self) -> Option<&ModelBreaker> {
        self.model.as_ref()
    }

    pub fn has_model(&self) -> bool {
        self.model.is_some()
    }

    pub async fn answer(&self, turn: &mut Turn, text: &str) -> Result<()> {
        if takeover::passes_message_on(turn) || waiting::answer(turn, text).await? {
            return Ok(());
        }
        turn.count(Tally::Question);
        let shop = turn.shop.clone();
        let reading = self.understander.read(&shop, text).await?;
        let (page, shown) = (turn.visit.page.clone(), turn.memory().shown.clone());
        let seen = Seen { page: &page, listed: &shown.listed, single: &shown.single };
        let mut findings = Findings::new(&shop, &reading, seen, text, turn.lang);
        let Some(breaker) = &self.model else { return guided::answer(turn, findings).await };

        let used = token_use::today(turn.db(), &turn.site.id, clock::now()).await?;
        let budget_left = i64::from(turn.site.settings.daily_tokens) - used;
        if budget_left > 0 && breaker.is_up() {
            let mut progress = briefing::open(turn, &mut findings).await?;
            match self.converse(turn, breaker, budget_left, &mut progress).await? {
                Ended::Answered => {
                    turn.memory_mut().knows_model_is_away = false;
                    return briefing::close(turn, findings, &progress).await;
                }
                Ended::WithRetry => return Ok(()),
                Ended::WithoutAnswer => {}
            }
        }
        if !std::mem::replace(&mut turn.memory_mut().knows_model_is_away, true) {
            turn.say(Speaker::Notice, "chat.model_away");
        }
        guided::answer(turn, findings).await
    }

    pub async fn retry(&self, turn: &mut Turn, pressed: u32) -> Result<()> {
        let text = turn.memory().last_message.clone();
        if !turn.take_button(pressed, &ButtonCommand::Retry).await? || text.is_empty() {
            return Ok(());
        }
        turn.add(Entry::default(), &[note("The shopper pressed Retry: answer their last message.")]);
        turn.save().await?;
        self.answer(turn, &text).await
    }

    pub async fn show_passage(&self, turn: &mut Turn, heading: &str, start: &str) -> Result<()> {
        guided::show_chosen(turn, &self.understander, heading, start).await
    }

    pub fn keep_only(&self, site_ids: &[String]) {
        self.understander.keep_only(site_ids);
        self.tools.keep_only(site_ids);
    }
}
