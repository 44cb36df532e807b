//! Which addresses are worth a visit, and in what order.

use std::collections::{HashMap, VecDeque};

use percent_encoding::percent_decode_str;
use url::Url;

use super::MAX_CRAWL_REQUESTS;
use crate::fold::{fold, plain};

const MAX_URL_BYTES: usize = 2_000;

/// Parts of the words that name help pages in the ten languages, in plain form.
const HELP: &str = "ship deliver return refund exchange faq help support size sizing polic terms warrant guarantee \
    payment contact about customer-service question privacy track \
    envio entrega devoluc reembols ayuda pregunta talla garanti pago politica \
    livraison retour rembours aide taille paiement cgv \
    versand liefer ruckgabe rueckgabe widerruf hilfe grosse groesse zahlung kontakt agb \
    frete troca ajuda duvida pergunta tamanho pagamento contato \
    运送 运费 配送 退货 退换 退款 问题 尺寸 尺码 付款 保固 保修 帮助 须知 政策 联络 联系 \
    送料 返品 交换 质问 サイズ 支払 ガイド ヘルプ 特定商 \
    배송 반품 교환 환불 질문 사이즈 결제 고객센터 이용안내 \
    شحن توصيل ارجاع استرجاع استبدال اسيله مقاس دفع ضمان مساعده سياسه";
/// Path segments of catalogues and blogs, where "plus-size-dress" is no size guide.
const LISTINGS: &str =
    "product products collections category product-category item items p blog blogs news tag tags";
/// Path segments and query names where a visit changes something or shows nothing.
const PRIVATE: &str = "cart basket checkout login logout signin signout sign-out register account my-account \
    wishlist search admin wp-admin cdn-cgi add-to-cart add_to_cart add_to_wishlist";
const NOT_PAGES: &str =
    "jpg jpeg png gif webp avif svg ico pdf zip gz css js json xml rss atom mp3 mp4 woff2 docx xlsx";

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Rank {
    FrontPage,
    /// A link that calls itself help, which says more than a word in an address.
    NamedHelp,
    Help,
    Other,
    Listing,
}

#[derive(Default)]
pub(super) struct Frontier {
    queues: [VecDeque<Url>; 5],
    /// The best rank at which each address waits, or `None` once it is visited.
    known: HashMap<Url, Option<Rank>>,
}

impl Frontier {
    pub fn add_front_page(&mut self, url: Url) {
        self.queue(url, Rank::FrontPage);
    }

    pub fn add(&mut self, mut url: Url, link_text: &str) {
        url.set_fragment(None);
        if let Some(rank) = rank(&url, link_text) {
            self.queue(url, rank);
        }
    }

    fn queue(&mut self, url: Url, rank: Rank) {
        let queue = &mut self.queues[rank as usize];
        let is_news = self.known.get(&url).is_none_or(|known| known.is_some_and(|known| rank < known));
        if is_news && queue.len() < MAX_CRAWL_REQUESTS {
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

fn rank(url: &Url, link_text: &str) -> Option<Rank> {
    if url.as_str().len() > MAX_URL_BYTES {
        return None;
    }
    let path = plain(&fold(&percent_decode_str(url.path()).decode_utf8_lossy()));
    let listed = |list: &str, word: &str| list.split(' ').any(|entry| entry == word);
    let has_segment = |list: &str| path.split('/').any(|segment| listed(list, segment));
    if has_segment(PRIVATE)
        || url.query_pairs().any(|(name, _)| listed(PRIVATE, &name))
        || path.rsplit_once('.').is_some_and(|(_, extension)| listed(NOT_PAGES, extension))
    {
        return None;
    }
    let names_help = |text: &str| HELP.split(' ').any(|word| text.contains(word));
    let is_help_centre = has_segment("help hc faq support");
    Some(if has_segment(LISTINGS) && !is_help_centre {
        Rank::Listing
    } else if names_help(&plain(&fold(link_text))) {
        Rank::NamedHelp
    } else if names_help(&path) {
        Rank::Help
    } else if url.query().is_some() {
        Rank::Listing
    } else {
        Rank::Other
    })
}
