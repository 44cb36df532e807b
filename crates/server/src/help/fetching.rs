//! Fetches a site's pages through the outbound guard.

use http::Method;
use url::Url;
use webnav_outbound::Outbound;
use webnav_search::{Fetch, Fetched, MAX_REQUEST_TIME};

use crate::site::Site;

pub(super) struct Guarded<'a>(pub &'a Outbound);

impl Fetch for Guarded<'_> {
    async fn get(&self, url: &Url, max_bytes: usize) -> Result<Fetched, String> {
        self.read(url, max_bytes).await.map_err(|error| error.explained().trim_end_matches('.').to_owned())
    }
}

impl Guarded<'_> {
    async fn read(&self, url: &Url, max_bytes: usize) -> Result<Fetched, webnav_outbound::Error> {
        let request = self.0.request(Method::GET, url)?.header("accept", "text/html, */*;q=0.8");
        let response = request.timeout(MAX_REQUEST_TIME).send().await?;
        let header = |name| {
            let values = response.headers().get_all(name).iter();
            let values: Vec<_> = values.map(|value| String::from_utf8_lossy(value.as_bytes())).collect();
            (!values.is_empty()).then(|| values.join(","))
        };
        let fetched = Fetched {
            status: response.status().as_u16(),
            location: header("location"),
            content_type: header("content-type"),
            robots_tag: header("x-robots-tag"),
            body: Vec::new(),
        };
        Ok(Fetched { body: webnav_outbound::read_up_to(response, max_bytes).await?, ..fetched })
    }
}

pub(super) fn origins(site: &Site) -> Vec<Url> {
    site.origins.iter().filter_map(|origin| origin.parse().ok()).collect()
}
