//! Separates what a model says to the shopper from the thinking that it writes into the same text.

/// The tags that models put around their thinking.
const THINKING_TAGS: [(&str, &str); 6] = [
    ("<think>", "</think>"),
    ("<thinking>", "</thinking>"),
    ("<thought>", "</thought>"),
    ("<reasoning>", "</reasoning>"),
    ("[THINK]", "[/THINK]"),
    ("◁think▷", "◁/think▷"),
];
/// Small models write this tag from their chat template when they copy or invent a tool's result.
const RESULT_TAG: &str = "<tool_response>";
const TAG_STARTS: [char; 3] = ['<', '[', '◁'];

#[derive(Default)]
pub(crate) struct Speech {
    /// The speech that has not yet been handed to the caller.
    pub ready: String,
    /// What was handed over so far has turned out to be thinking.
    pub is_retracted: bool,
    /// The model began to invent a tool's result, so the rest of its reply is not read.
    pub is_abandoned: bool,
    /// Thinking ended with a closing tag that nothing had opened. Some chat templates write the opening
    /// tag for the model, so it is not part of the reply.
    pub had_unmarked_thinking: bool,
    has_spoken: bool,
    /// Text that may be unmarked thinking waits here for a closing tag or the end of the reply.
    held: Option<String>,
    /// The tag that will end the thinking that is being read.
    awaited_tag: Option<&'static str>,
    /// The end of the text so far, while it could be the start of a tag.
    tail: String,
}

impl Speech {
    pub(crate) fn new(may_think_unmarked: bool) -> Self {
        Self { held: may_think_unmarked.then(String::new), ..Self::default() }
    }

    pub(crate) fn has_spoken(&self) -> bool {
        self.has_spoken
    }

    pub(crate) fn push(&mut self, text: &str) {
        let joined;
        let mut rest = if self.tail.is_empty() {
            text
        } else {
            joined = std::mem::take(&mut self.tail) + text;
            &joined
        };
        while let Some(at) = rest.find(TAG_STARTS) {
            self.say(&rest[..at]);
            rest = &rest[at..];
            if let Some(tag) = tags().find(|tag| rest.starts_with(tag)) {
                self.meet(tag);
                rest = &rest[tag.len()..];
            } else if tags().any(|tag| tag.starts_with(rest)) {
                self.tail = rest.to_owned();
                return;
            } else {
                let (first, others) = rest.split_at(rest.chars().next().map_or(0, char::len_utf8));
                self.say(first);
                rest = others;
            }
        }
        self.say(rest);
    }

    /// Lets held text through, because the server has shown that it sends thinking apart from speech.
    pub(crate) fn release(&mut self) {
        if let Some(held) = self.held.take() {
            self.speak(&held);
        }
    }

    /// The held text of a reply that was cut off is dropped, because its closing tag may have been yet to come.
    pub(crate) fn finish(&mut self, is_whole: bool) {
        if is_whole {
            self.release();
            let tail = std::mem::take(&mut self.tail);
            self.say(&tail);
        } else {
            self.held = None;
            self.tail.clear();
        }
    }

    fn say(&mut self, text: &str) {
        if self.awaited_tag.is_some() || self.is_abandoned {
            return;
        }
        match &mut self.held {
            Some(held) => held.push_str(text),
            None => self.speak(text),
        }
    }

    fn speak(&mut self, text: &str) {
        let text = if self.has_spoken { text } else { text.trim_start() };
        self.has_spoken |= !text.is_empty();
        self.ready.push_str(text);
    }

    fn meet(&mut self, tag: &'static str) {
        if let Some(awaited) = self.awaited_tag {
            if tag == awaited {
                self.awaited_tag = None;
            }
        } else if tag == RESULT_TAG {
            self.is_abandoned = true;
            self.held = None;
        } else if let Some((_, closing)) = THINKING_TAGS.iter().find(|(opening, _)| *opening == tag) {
            if self.held.as_ref().is_some_and(|held| held.trim().is_empty()) {
                self.held = None;
            }
            self.awaited_tag = Some(closing);
        } else if !self.is_abandoned {
            self.had_unmarked_thinking = true;
            self.is_retracted |= std::mem::take(&mut self.has_spoken);
            self.held = None;
            self.ready.clear();
        }
    }
}

fn tags() -> impl Iterator<Item = &'static str> {
    THINKING_TAGS.into_iter().flat_map(|(opening, closing)| [opening, closing]).chain([RESULT_TAG])
}
