//! The addresses that wait for a visit, best first.

use std::collections::{HashMap, VecDeque};

use url::Url;

use super::MAX_CRAWL_REQUESTS;
use super::address::Rank;

#[derive(Default)]
pub(super) struct Frontier {
    queues: [VecDeque<Url>; 5],
    /// The best rank at which each address waits, or `None` once it is visited.
    known: HashMap<Url, Option<Rank>>,
}

impl Frontier {
    pub fn add(&mut self, url: Url, rank: Rank) {
        let queue = &mut self.queues[rank as usize];
        let is_new_or_better =
            self.known.get(&url).is_none_or(|known| known.is_some_and(|known| rank < known));
        if is_new_or_better && queue.len() < MAX_CRAWL_REQUESTS {
            self.known.insert(url.clone(), Some(rank));
            queue.push_back(url);
        }
    }

    pub fn next(&mut self) -> Option<Url> {
        loop {
            let url = self.queues.iter_mut().find_map(VecDeque::pop_front)?;
            if self.visit(&url) {
                return Some(url);
            }
        }
    }

    /// Marks `url` as visited, and says whether this is the first time.
    pub fn visit(&mut self, url: &Url) -> bool {
        self.known.insert(url.clone(), None) != Some(None)
    }

    pub fn waiting(&self) -> usize {
        self.known.values().flatten().count()
    }
}
