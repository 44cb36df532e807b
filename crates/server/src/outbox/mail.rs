//! Plain-text mail through the operator's SMTP server.

use anyhow::{Context, Result, bail};
use lettre::message::header::{ContentType, HeaderName, HeaderValue};
use lettre::message::{Mailbox, Message};
use lettre::transport::smtp::client::{Certificate, CertificateStore, Tls, TlsParameters};
use lettre::transport::smtp::{Error, extension::ClientId};
use lettre::{AsyncSmtpTransport, AsyncTransport, Tokio1Executor};
use percent_encoding::percent_decode_str;
use secrecy::ExposeSecret;
use url::Url;

use super::TIMEOUT;
use crate::base::{Config, random_id};

type Transport = AsyncSmtpTransport<Tokio1Executor>;

/// It never quotes the value, which holds a password.
const BAD_URL: &str = "WEBNAV_SMTP_URL is not of the form smtp://USER:PASSWORD@HOST:587 or smtps://USER:PASSWORD@HOST:465, \
    with any / ? # in the password percent-encoded";

pub struct Mail {
    /// Shown beside the server's own address.
    pub sender_name: String,
    pub to: Vec<String>,
    /// Empty for none.
    pub reply_to: String,
    pub subject: String,
    pub body: String,
}

#[derive(Clone)]
pub struct Mailer {
    transport: Transport,
    from: Mailbox,
}

impl Mailer {
    /// None if the server is to send no mail.
    pub fn new(config: &Config) -> Result<Option<Self>> {
        let (url, from) = match (&config.smtp_url, &config.mail_from) {
            (None, None) => return Ok(None),
            (Some(url), Some(from)) => (url, from),
            _ => bail!("mail needs both WEBNAV_SMTP_URL and WEBNAV_MAIL_FROM"),
        };
        let from = from.parse::<Mailbox>().ok().with_context(|| {
            format!("WEBNAV_MAIL_FROM is {from:?}: expected an address such as chat@shop.example")
        })?;
        let url = Url::parse(url.expose_secret()).ok().context(BAD_URL)?;
        Ok(Some(Self { transport: transport(&url, from.email.domain())?, from }))
    }

    /// The error is a sentence for the merchant.
    pub async fn send(&self, mail: Mail) -> Result<(), String> {
        let message =
            self.compose(mail).map_err(|error| format!("The mail cannot be addressed: {error}."))?;
        match tokio::time::timeout(TIMEOUT, self.transport.send(message)).await {
            Ok(sent) => sent.map(drop).map_err(|error| explained(&error)),
            Err(_) => Err(format!(
                "The mail server did not answer within {} seconds. Check the port in WEBNAV_SMTP_URL: 465 needs smtps://.",
                TIMEOUT.as_secs()
            )),
        }
    }

    fn compose(&self, mail: Mail) -> Result<Message> {
        let one_line = |text: &str| text.replace(char::is_control, " ");
        let mut message = Message::builder()
            .from(Mailbox::new(Some(one_line(&mail.sender_name)), self.from.email.clone()))
            .subject(one_line(&mail.subject))
            .message_id(Some(format!("<{}@{}>", random_id(), self.from.email.domain())))
            // Keeps out-of-office answers away.
            .raw_header(HeaderValue::new(
                HeaderName::new_from_ascii_str("Auto-Submitted"),
                "auto-generated".into(),
            ))
            .header(ContentType::TEXT_PLAIN);
        for address in &mail.to {
            message = message.to(mailbox(address)?);
        }
        if !mail.reply_to.is_empty() {
            message = message.reply_to(mailbox(&mail.reply_to)?);
        }
        Ok(message.body(mail.body)?)
    }
}

/// Spells the domain in ASCII, which every mail server takes.
fn mailbox(address: &str) -> Result<Mailbox> {
    let (user, domain) = address.rsplit_once('@').context("an address has no @")?;
    Ok(Mailbox::new(None, lettre::Address::new(user, url::Host::parse(domain)?.to_string())?))
}

fn transport(url: &Url, own_domain: &str) -> Result<Transport> {
    let (Some(host), "" | "/", None) = (url.host_str(), url.path(), url.fragment()) else { bail!(BAD_URL) };
    let host = host.trim_matches(['[', ']']);
    let (tls, usual_port) = match (url.scheme(), url.query()) {
        ("smtp", None) => (Tls::Required(verified_tls(host)?), 587),
        ("smtps", None) => (Tls::Wrapper(verified_tls(host)?), 465),
        ("smtp", Some("tls=off")) => (Tls::None, 25),
        _ => bail!(BAD_URL),
    };
    let mut builder = Transport::builder_dangerous(host)
        .port(url.port().unwrap_or(usual_port))
        .tls(tls)
        .hello_name(ClientId::Domain(own_domain.to_owned()));
    if let Some(password) = url.password() {
        let decoded = |text| percent_decode_str(text).decode_utf8_lossy();
        builder = builder.credentials((decoded(url.username()), decoded(password)).into());
    }
    Ok(builder.build())
}

/// Trusts the same roots as every other connection that the server makes.
fn verified_tls(host: &str) -> Result<TlsParameters> {
    let mut tls = TlsParameters::builder(host.to_owned()).certificate_store(CertificateStore::None);
    for root in webnav_outbound::machine_roots() {
        tls = tls.add_root_certificate(Certificate::from_der(root.to_vec())?);
    }
    Ok(tls.build()?)
}

fn explained(error: &Error) -> String {
    let cause = error.to_string();
    let fix = match error.status().map(u16::from) {
        Some(530 | 534 | 535) => "Check the user and the password in WEBNAV_SMTP_URL.",
        Some(400..500) => "The mail server asks for another try later.",
        Some(_) => "Check the recipient, and that the mail server may send as WEBNAV_MAIL_FROM.",
        None if cause.contains("STARTTLS") => {
            "Use a port that offers STARTTLS. For a relay on the same machine, end WEBNAV_SMTP_URL with ?tls=off."
        }
        None if cause.contains("certificate") => {
            "Use the host name on the mail server's certificate, or name a private authority in SSL_CERT_FILE."
        }
        None => "Check the host and the port in WEBNAV_SMTP_URL.",
    };
    format!("The mail was not sent: {}. {fix}", cause.trim_end_matches('.'))
}
