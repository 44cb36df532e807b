//! Owners invite staff, who get the inbox and the conversations of their own sites.

use http::Method;

use crate::person::waiting_shopper;
use crate::support::{Merchant, PASSWORD, TestApp};
use crate::takeover::{reply, thread};

/// Spelled out here, so that opening another route to staff has to be meant twice.
const FOR_STAFF: [&str; 11] = [
    "GET /admin",
    "GET /admin/token",
    "GET /admin/sites",
    "GET /admin/sites/{site}/inbox",
    "GET /admin/sites/{site}/inbox/list",
    "GET /admin/sites/{site}/inbox/unread",
    "GET /admin/sites/{site}/inbox/{id}",
    "POST /admin/sites/{site}/inbox/{id}",
    "GET /admin/sites/{site}/inbox/{id}/live",
    "GET /admin/sites/{site}/conversations",
    "GET /admin/sites/{site}/conversations/{id}",
];

async fn account_page(app: &TestApp, name: &str) -> String {
    format!("/admin/staff/{}", app.sql(&format!("SELECT id FROM accounts WHERE name = '{name}'")).await[0])
}

async fn signs_in(app: &TestApp, email: &str, password: &str) -> bool {
    let mut browser = Merchant::stranger(&app.url);
    browser.post("/admin/sign-in", &[("email", email), ("password", password)]).await.status == 200
}

#[tokio::test]
async fn every_route_answers_each_role_as_it_should() {
    let app = TestApp::new().await;
    waiting_shopper(&app).await;
    let (id, mut owner) = (app.sql("SELECT id FROM conversations").await.remove(0), app.merchant().await);
    let site = owner.site.clone();
    let mut staff = owner.invite("Robin", "staff", &site).await;
    let mut second_owner = owner.invite("Sam", "owner", "").await;
    let other =
        owner.post("/admin/sites", &[("address", "other.example")]).await.path.replace("/install", "");
    let mut elsewhere = owner.invite("Kit", "staff", &other).await;

    for route in webnav::admin::guarded_paths().into_iter().filter(|route| *route != "/admin/sign-out") {
        let path = route.replace("/admin/sites/{site}", &site).replace("{id}", &id);
        for method in [Method::GET, Method::POST] {
            let status = async |browser: &mut Merchant| {
                let form = format!("csrf={}", browser.csrf).into();
                browser
                    .send_once(method.clone(), &path, "application/x-www-form-urlencoded", form)
                    .await
                    .status
            };
            let (asked, as_staff) = (format!("{method} {route}"), status(&mut staff).await);
            if FOR_STAFF.contains(&asked.as_str()) {
                assert!([200, 303, 422].contains(&as_staff), "{asked}: {as_staff}");
                let expected = if route.contains("{site}") { 404 } else { as_staff };
                assert_eq!(status(&mut elsewhere).await, expected, "{asked}");
            } else {
                assert!([403, 405].contains(&as_staff), "{asked}: {as_staff}");
                assert_eq!(status(&mut elsewhere).await, as_staff, "{asked}");
            }
            // The conversation must outlast the walk.
            if !asked.ends_with("/conversations/{id}/delete") {
                assert_ne!(status(&mut owner).await, 403, "{asked}");
                assert_ne!(status(&mut second_owner).await, 403, "{asked}");
            }
        }
    }
    assert_eq!(elsewhere.get(&format!("{other}/inbox/{id}")).await.status, 404);
    staff.get("/admin/sites").await.lacks("other.example").lacks("Add site");
    for page in ["/admin".to_owned(), format!("/inbox/{id}"), format!("/conversations/{id}")] {
        for link in staff.get(&page).await.html.split(r#"href=""#).filter(|link| link.starts_with("/admin")) {
            assert_eq!(
                staff.get(link.split('"').next().unwrap()).await.status,
                200,
                "{page} links to {link:.80}"
            );
        }
    }
}

#[tokio::test]
async fn replies_carry_their_author_and_two_people_see_each_other() {
    let app = TestApp::new().await;
    let (mut shopper, mut owner) = (waiting_shopper(&app).await, app.merchant().await);
    let (mut robin, thread) = (owner.invite("Robin", "staff", &owner.site.clone()).await, thread(&app).await);
    owner.get(&thread).await.lacks("open too");
    reply(&mut robin, &thread, "Here I am").await;
    owner.get(&thread).await.says(r#"speaker">Robin<"#).says("Robin</bdi> has this thread open too");
    robin.get(&thread).await.says("Owner</bdi> has this thread open too");
    shopper.resume().await;
    assert_eq!(shopper.entries.values().last().unwrap().author, "Robin");

    app.sql("UPDATE viewers SET at = at - 10000").await;
    owner.get(&thread).await.lacks("open too");
    owner.post(&account_page(&app, "Robin").await, &[("step", "remove")]).await.says("Removed.");
    owner.get(&thread).await.says(r#"speaker">Robin<"#);
}

#[tokio::test]
async fn a_change_of_access_applies_at_once_and_removal_ends_sessions_and_links() {
    let app = TestApp::new().await;
    let mut owner = app.merchant().await;
    let mut robin = owner.invite("Robin", "staff", &owner.site.clone()).await;
    let page = account_page(&app, "Robin").await;
    assert!(
        signs_in(&app, " Ｒobin@Shop.Example", "Robin's password").await
            && signs_in(&app, "", PASSWORD).await
    );
    assert!(
        !signs_in(&app, "robin@shop.example", PASSWORD).await
            && !signs_in(&app, "no@shop.example", PASSWORD).await
    );

    owner
        .post(&page, &[("name", "Robin"), ("email", "robin@shop.example"), ("role", "staff")])
        .await
        .says("Saved.");
    assert_eq!(robin.get("/inbox").await.status, 404);
    robin.get("/admin").await.says("You have no site yet");
    let link = owner.post(&page, &[("step", "link")]).await.set_up_link();
    owner.post(&page, &[("step", "remove")]).await;
    assert!(robin.get("/admin/sites").await.path.starts_with("/admin/sign-in"));
    assert_eq!(robin.get(&link).await.status, 410);
    assert!(!signs_in(&app, "robin@shop.example", "Robin's password").await);
}

#[tokio::test]
async fn there_is_always_an_owner_and_the_command_resets_one_account() {
    let app = TestApp::new().await;
    let mut first = app.merchant().await;
    let own = [("name", "Pat"), ("email", "pat@shop.example"), ("role", "staff")];
    first.post("/admin/staff/first", &own).await.says("Only another owner");
    first.post("/admin/staff/first", &[("step", "remove")]).await.says("Only another owner");
    let mut sam = first.invite("Sam", "owner", "").await;
    let twice = [("name", "Sam again"), ("email", "SAM@shop.example"), ("role", "staff")];
    first.post("/admin/staff", &twice).await.says("already has an account").says("Sam again");
    first.post("/admin/staff", &[("name", "Kit"), ("role", "staff")]).await.says("Enter the email");

    let printed = app.run(&["admin", "reset-password", "Sam@shop.example"]).await;
    sam.clone()
        .post(printed[printed.find("/admin/").unwrap()..].trim(), &[("password", "another password")])
        .await;
    assert!(sam.get("/admin/staff").await.path.starts_with("/admin/sign-in"));
    first.get("/admin/staff").await.says("sam@shop.example");
    assert!(app.refusal(&["admin", "reset-password", "kit@shop.example"]).await.contains("no account"));

    sam.post("/admin/sign-in", &[("email", "sam@shop.example"), ("password", "another password")]).await;
    sam.csrf = sam.get("/admin/token").await.html;
    sam.post("/admin/staff/first", &[("step", "remove")]).await.says("Removed.");
    assert!(app.run(&["admin", "reset-password"]).await.contains("for sam@shop.example"));
}

#[tokio::test]
async fn signing_in_returns_to_the_page_whose_form_was_sent() {
    let app = TestApp::new().await;
    let mut owner = app.merchant().await;
    let editor = format!("{}/help/page?id=7", owner.site);
    owner.headers.insert("referer", format!("{}{editor}", app.url).parse().unwrap());
    app.sql("DELETE FROM passes").await;
    owner.post("/help/page", &[]).await.says(&format!(r#"name="next" value="{editor}""#));
}
