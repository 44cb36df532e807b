//! Who is asking: the sign-in cookie, the widget's short-lived token and payment links, all HMAC-signed.

use base64::{Engine, engine::general_purpose::URL_SAFE_NO_PAD as BASE64};
use hmac::{Hmac, KeyInit, Mac};
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use sha2::Sha256;
use unicode_normalization::UnicodeNormalization;

pub const SESSION_SECONDS: i64 = 7 * 24 * 3600;
/// A new token is minted this often, and each lasts for two such periods.
const TOKEN_PERIOD: i64 = 600;

/// The purpose is signed along with the text, so that a cookie, a token and a link cannot stand in for
/// each other.
#[derive(Clone, Copy)]
pub enum Purpose {
    Session,
    Token,
    CustomerId,
    PayLink,
    McpAuth,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Claims {
    pub customer: String,
    pub name: String,
    pub expires: i64,
}

impl Claims {
    /// Returns the claims of this session's current token, and the seconds until the next token is due.
    ///
    /// Every tab and page load gets the same token within a period. Webnav binds a confirmation to the
    /// token, so minting one for each page would make the shopper confirm again after following a link.
    pub fn current_token(&self, now: Timestamp) -> (Claims, i64) {
        let signed_in = self.expires - SESSION_SECONDS;
        let remaining = TOKEN_PERIOD - (now.as_second() - signed_in).rem_euclid(TOKEN_PERIOD);
        (Claims { expires: now.as_second() + remaining + TOKEN_PERIOD, ..self.clone() }, remaining)
    }
}

pub struct Signer(Hmac<Sha256>);

impl Signer {
    pub fn new(secret: &str) -> Self {
        Self(Hmac::new_from_slice(secret.as_bytes()).expect("HMAC takes a key of any length"))
    }

    fn mac(&self, purpose: Purpose, text: &str) -> Hmac<Sha256> {
        self.0.clone().chain_update([purpose as u8]).chain_update(text)
    }

    pub fn sign(&self, purpose: Purpose, text: &str) -> String {
        BASE64.encode(self.mac(purpose, text).finalize().into_bytes())
    }

    /// Compares in constant time.
    pub fn verify(&self, purpose: Purpose, text: &str, signature: &str) -> bool {
        BASE64.decode(signature).is_ok_and(|bytes| self.mac(purpose, text).verify_slice(&bytes).is_ok())
    }

    /// The demo has no passwords: a name, in any case or width, is an account.
    pub fn sign_in(&self, name: &str, now: Timestamp) -> Claims {
        let mut customer = self.sign(Purpose::CustomerId, &name.nfkc().collect::<String>().to_lowercase());
        customer.truncate(16);
        Claims { customer, name: name.to_owned(), expires: now.as_second() + SESSION_SECONDS }
    }

    pub fn seal(&self, purpose: Purpose, claims: &Claims) -> String {
        let payload = BASE64.encode(serde_json::to_vec(claims).expect("claims are plain data"));
        format!("{payload}.{}", self.sign(purpose, &payload))
    }

    pub fn open(&self, purpose: Purpose, sealed: &str, now: Timestamp) -> Option<Claims> {
        let (payload, signature) = sealed.split_once('.')?;
        if !self.verify(purpose, payload, signature) {
            return None;
        }
        let claims: Claims = serde_json::from_slice(&BASE64.decode(payload).ok()?).ok()?;
        (now.as_second() < claims.expires).then_some(claims)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn at(second: i64) -> Timestamp {
        Timestamp::from_second(1_800_000_123 + second).unwrap()
    }

    #[test]
    fn a_token_is_stable_for_ten_minutes_and_expires_after_twenty() {
        let signer = Signer::new("secret");
        let session = signer.sign_in("shopper", at(0));
        let token = |second| signer.seal(Purpose::Token, &session.current_token(at(second)).0);
        assert_eq!(token(0), token(599));
        assert_ne!(token(0), token(600));
        assert_eq!(session.current_token(at(590)).1, 10);
        assert!(signer.open(Purpose::Token, &token(0), at(1199)).is_some());
        assert_eq!(signer.open(Purpose::Token, &token(0), at(1200)), None);
    }

    #[test]
    fn a_token_with_any_character_changed_is_refused() {
        let signer = Signer::new("secret");
        let token = signer.seal(Purpose::Token, &signer.sign_in("shopper", at(0)));
        let mut random = fastrand::Rng::with_seed(1);
        for index in 0..token.len() {
            let mut changed = token.clone();
            changed.replace_range(index..=index, &random.alphanumeric().to_string());
            assert_eq!(signer.open(Purpose::Token, &changed, at(0)).is_some(), changed == token);
        }
    }

    #[test]
    fn a_proof_holds_only_for_its_purpose_and_secret() {
        let signer = Signer::new("secret");
        let cookie = signer.seal(Purpose::Session, &signer.sign_in("shopper", at(0)));
        assert!(signer.open(Purpose::Session, &cookie, at(0)).is_some());
        assert_eq!(signer.open(Purpose::Token, &cookie, at(0)), None);
        assert_eq!(Signer::new("other").open(Purpose::Session, &cookie, at(0)), None);
    }
}
