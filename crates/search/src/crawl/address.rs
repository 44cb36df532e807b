//! What an address, and the text of a link to it, say about a page before it is fetched.

use percent_encoding::percent_decode_str;
use url::Url;

use super::report::Reason;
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
/// Path segments under which everything is help, even a "category".
const HELP_CENTRES: &str = "help hc faq faqs support kb";
/// Path segments of shops' catalogues, where "plus-size-dress" is no size guide.
const PRODUCTS: &str = "product products item items produkt produit producto produto";
const CATEGORIES: &str = "collections category categories product-category product-tag tag tags";
const REVIEWS: &str = "reviews customer-reviews product-reviews testimonials";
/// Path segments that seldom hold help, but may.
const UNLIKELY: &str = "p blog blogs news";
/// Path segments and query names where a visit changes something or shows nothing.
const PRIVATE: &str = "cart basket checkout login logout signin signout sign-out register account my-account \
    wishlist search admin wp-admin cdn-cgi add-to-cart add_to_cart add_to_wishlist";
const ASSETS: &str = "jpg jpeg png gif webp avif svg ico zip gz css js json xml rss atom mp3 mp4 woff2";
const DOCUMENTS: &str = "pdf doc docx xls xlsx";

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Rank {
    FrontPage,
    /// A link that calls itself help, which says more than a word in an address.
    NamedHelp,
    Help,
    Other,
    Unlikely,
}

impl Rank {
    pub fn is_help(self) -> bool {
        matches!(self, Self::NamedHelp | Self::Help)
    }
}

pub(super) enum Prospect {
    Visit(Rank),
    /// The merchant is told.
    Skip(Reason),
    /// Nobody would look for help there.
    Ignore,
}

pub(super) fn prospect(url: &Url, link_text: &str) -> Prospect {
    if url.as_str().len() > MAX_URL_BYTES || !matches!(url.scheme(), "http" | "https") {
        return Prospect::Ignore;
    }
    let path = plain(&fold(&percent_decode_str(url.path()).decode_utf8_lossy()));
    let listed = |list: &str, word: &str| list.split(' ').any(|entry| entry == word);
    let has_segment = |list: &str| path.split('/').any(|segment| listed(list, segment));
    let has_extension = |list| path.rsplit_once('.').is_some_and(|(_, extension)| listed(list, extension));
    if has_segment(PRIVATE)
        || has_extension(ASSETS)
        || url.query_pairs().any(|(name, _)| listed(PRIVATE, &name))
    {
        return Prospect::Ignore;
    }
    if has_extension(DOCUMENTS) {
        return Prospect::Skip(Reason::Document);
    }
    let is_help_centre = has_segment(HELP_CENTRES)
        || url
            .host_str()
            .and_then(|host| host.split('.').next())
            .is_some_and(|name| listed(HELP_CENTRES, name));
    let catalogue = [(REVIEWS, Reason::Reviews), (PRODUCTS, Reason::Product), (CATEGORIES, Reason::Category)];
    if !is_help_centre && let Some((_, reason)) = catalogue.iter().find(|(list, _)| has_segment(list)) {
        return Prospect::Skip(*reason);
    }
    Prospect::Visit(if has_segment(UNLIKELY) && !is_help_centre {
        Rank::Unlikely
    } else if names_help(link_text) {
        Rank::NamedHelp
    } else if names_help(&path) {
        Rank::Help
    } else if url.query().is_some() {
        Rank::Unlikely
    } else {
        Rank::Other
    })
}

pub(super) fn names_help(text: &str) -> bool {
    let text = plain(&fold(text));
    HELP.split(' ').any(|word| text.contains(word))
}

/// Whether help is what a name is mostly about: "Size guide", but not "Plus size dress" or "Friendship ring".
pub(super) fn is_called_help(name: &str) -> bool {
    let name = plain(&fold(&percent_decode_str(name).decode_utf8_lossy()));
    let words: Vec<_> =
        name.split(|c: char| !c.is_alphabetic()).filter(|word| word.len() > 3 || *word == "faq").collect();
    let has_stem =
        |word: &str, stem: &str| if stem.is_ascii() { word.starts_with(stem) } else { word.contains(stem) };
    let helpful = words.iter().filter(|word| HELP.split(' ').any(|stem| has_stem(word, stem))).count();
    helpful > 0 && 2 * helpful >= words.len()
}

pub(super) fn is_front_page(url: &Url) -> bool {
    url.path() == "/" && url.query().is_none()
}
