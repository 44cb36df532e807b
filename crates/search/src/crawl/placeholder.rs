//! Recognises the page that a closed site shows in place of its own.

use crate::fold::fold;
use crate::help::Page;

/// Folded. A placeholder in other words is still caught when it stands in for several pages.
const PHRASES: &str = "back soon|back shortly|be right back|coming soon|opening soon|under maintenance|\
    down for maintenance|maintenance mode|scheduled maintenance|under construction|site is unavailable|\
    store is unavailable|service unavailable|just a moment|checking your browser|verify you are human|\
    access denied|attention required|enter using password|\
    en mantenimiento|volvemos pronto|en maintenance|de retour bientôt|wartungsarbeiten|wartungsmodus|\
    bald wieder da|em manutenção|voltamos em breve|メンテナンス中|维护中|維護中|점검 중|점검중|تحت الصيانة|سنعود قريبا";
/// A page with more text than this has something to say.
const MAX_PLACEHOLDER_CHARS: usize = 1000;
/// Without a heading, the text of a page this short is its announcement.
const MAX_ANNOUNCEMENT_CHARS: usize = 200;

pub(super) fn is_short(page: &Page) -> bool {
    page.markdown.chars().count() <= MAX_PLACEHOLDER_CHARS
}

pub(super) fn says_so(page: &Page) -> bool {
    let has_phrase = |text: &str| {
        let text = fold(text);
        PHRASES.split('|').any(|phrase| text.contains(phrase))
    };
    let is_announcement =
        !page.markdown.starts_with('#') && page.markdown.chars().count() <= MAX_ANNOUNCEMENT_CHARS;
    is_short(page) && (has_phrase(&page.title) || (is_announcement && has_phrase(&page.markdown)))
}
