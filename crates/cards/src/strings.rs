//! The languages, and every shopper-facing string in each of them.

use std::collections::BTreeMap;

use webnav_protocol::Pair;

/// Language tags, each with its text.
type Texts = &'static [(&'static str, &'static str)];

/// Sorted by key.
static TABLE: &[(&str, Texts)] = include!(concat!(env!("OUT_DIR"), "/strings.rs"));

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Lang {
    #[default]
    En,
    ZhHant,
    ZhHans,
    Ja,
    Ko,
    Ar,
    Es,
    Fr,
    De,
    Pt,
}

impl Lang {
    pub const ALL: [Lang; 10] = {
        use Lang::*;
        [En, ZhHant, ZhHans, Ja, Ko, Ar, Es, Fr, De, Pt]
    };

    /// The first supported language of a comma list, else English.
    pub fn negotiate(tags: &str) -> Lang {
        tags.split(',').find_map(Lang::from_tag).unwrap_or_default()
    }

    /// Reads one tag in any letter case, with or without a region or a weight.
    pub fn from_tag(tag: &str) -> Option<Lang> {
        let tag = tag.split(';').next()?.trim().to_ascii_lowercase();
        let has = |wanted: &[&str]| tag.split(['-', '_']).any(|subtag| wanted.contains(&subtag));
        match tag.split(['-', '_']).next()? {
            "zh" | "zhs" | "zht" | "yue" => {
                let traditional = !has(&["hans"]) && has(&["hant", "zht", "cht", "yue", "tw", "hk", "mo"]);
                Some(if traditional { Lang::ZhHant } else { Lang::ZhHans })
            }
            language => Lang::ALL.into_iter().find(|lang| lang.tag() == language),
        }
    }

    pub fn tag(self) -> &'static str {
        self.names().0
    }

    pub fn english_name(self) -> &'static str {
        self.names().1
    }

    pub fn rtl(self) -> bool {
        self == Lang::Ar
    }

    pub(crate) fn has_decimal_comma(self) -> bool {
        matches!(self, Lang::Es | Lang::Fr | Lang::De | Lang::Pt)
    }

    fn names(self) -> (&'static str, &'static str) {
        match self {
            Lang::En => ("en", "English"),
            Lang::ZhHant => ("zh-Hant", "Traditional Chinese"),
            Lang::ZhHans => ("zh-Hans", "Simplified Chinese"),
            Lang::Ja => ("ja", "Japanese"),
            Lang::Ko => ("ko", "Korean"),
            Lang::Ar => ("ar", "Arabic"),
            Lang::Es => ("es", "Spanish"),
            Lang::Fr => ("fr", "French"),
            Lang::De => ("de", "German"),
            Lang::Pt => ("pt", "Portuguese"),
        }
    }
}

/// A merchant's own wording: language tag (or `*` for every language), then full key, then text.
pub type Replacements = BTreeMap<String, BTreeMap<String, String>>;

/// The strings of one site in one language.
#[derive(Clone, Copy, Debug)]
pub struct Strings<'a> {
    lang: Lang,
    /// The merchant's wording for this language, then for every language.
    replacements: [Option<&'a BTreeMap<String, String>>; 2],
}

impl<'a> Strings<'a> {
    pub fn new(lang: Lang, replacements: &'a Replacements) -> Self {
        let regional = || replacements.iter().find(|(tag, _)| Lang::from_tag(tag) == Some(lang));
        let own = replacements.get(lang.tag()).or_else(|| regional().map(|(_, texts)| texts));
        Strings { lang, replacements: [own, replacements.get("*")] }
    }

    /// Every full key, sorted.
    pub fn keys() -> impl Iterator<Item = &'static str> {
        TABLE.iter().map(|(key, _)| *key)
    }

    pub fn lang(self) -> Lang {
        self.lang
    }

    /// The merchant's replacement, else the text in this language, else the English one.
    pub fn get(self, key: &str) -> &'a str {
        let text = self.find(key);
        debug_assert!(text.is_some(), "www/locales has no string {key}");
        text.unwrap_or_default()
    }

    /// As [`Strings::get`], for a key that is made from data and so may not exist.
    pub fn find(self, key: &str) -> Option<&'a str> {
        let mut own = self.replacements.into_iter().flatten().filter_map(|texts| texts.get(key));
        match own.find(|text| !has_stray_brace(key, text)) {
            Some(text) => Some(text),
            None => built_in(key, self.lang).or_else(|| built_in(key, Lang::En)),
        }
    }

    /// The string with each `{name}` replaced.
    pub fn fill(self, key: &str, values: &[(&str, &str)]) -> String {
        replace(self.get(key), values)
    }

    /// The `widget` part, without its prefix.
    pub fn widget(self) -> Vec<Pair> {
        let pair = |key: &str| {
            Some(Pair { name: key.strip_prefix("widget.")?.to_owned(), value: self.get(key).to_owned() })
        };
        Self::keys().filter_map(pair).collect()
    }
}

fn built_in(key: &str, lang: Lang) -> Option<&'static str> {
    let (_, texts) = TABLE[TABLE.binary_search_by_key(&key, |(key, _)| key).ok()?];
    texts.iter().find(|(tag, _)| *tag == lang.tag()).map(|(_, text)| *text)
}

/// The names in braces that the string with this key has filled in.
pub fn placeholders(key: &str) -> impl Iterator<Item = &'static str> {
    built_in(key, Lang::En)
        .unwrap_or_default()
        .split('{')
        .skip(1)
        .filter_map(|piece| Some(piece.split_once('}')?.0))
}

/// Whether a merchant's wording for `key` would reach shoppers with a mistyped placeholder in it.
pub fn has_stray_brace(key: &str, wording: &str) -> bool {
    let braces = ['{', '}', '｛', '｝'];
    wording.contains(braces) && {
        let blanks: Vec<_> = placeholders(key).map(|name| (name, "")).collect();
        replace(wording, &blanks).contains(braces)
    }
}

/// Replaces each `{name}` in one pass, so that braces inside a value stay as they are.
pub(crate) fn replace(template: &str, values: &[(&str, &str)]) -> String {
    let mut pieces = template.split('{');
    let mut filled = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        let known = piece.split_once('}').and_then(|(name, rest)| {
            values.iter().find(|(known, _)| *known == name).map(|(_, value)| [*value, rest])
        });
        filled.extend(known.unwrap_or(["{", piece]));
    }
    filled
}
