//! What stays the same for as long as the widget is mounted.

use leptos::prelude::location;
use webnav_protocol::SiteProfile;

use crate::browser::json;
use crate::browser::links::Links;
use crate::browser::shell::Shell;

pub struct Site {
    pub profile: SiteProfile,
    pub links: Links,
    /// Language tags by preference.
    pub lang: String,
}

impl Site {
    /// The page's options win over the profile that the server sent.
    pub fn new(shell: &Shell) -> Self {
        let option = |name| json::text_member(&shell.options(), name);
        let mut profile: SiteProfile = json::read(shell.profile()).unwrap_or_default();
        for (name, setting) in [("logo", &mut profile.logo), ("contactUrl", &mut profile.contact_url)] {
            let value = option(name);
            if !value.is_empty() {
                *setting = value;
            }
        }
        let origin = location().origin().unwrap_or_default();
        Self { profile, links: Links::new(origin, &option("baseUrl")), lang: shell.lang() }
    }

    /// A string of `www/locales/widget.json` in the shopper's language.
    pub fn string(&self, key: &str) -> String {
        let pair = self.profile.strings.iter().find(|pair| pair.name == key);
        pair.map(|pair| pair.value.clone()).unwrap_or_default()
    }
}
