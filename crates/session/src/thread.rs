//! What the shop's staff are told: that their reply has been seen, or that the shopper has moved on.

use webnav_protocol::ChatRequest;

use crate::{Command, Session};

impl Session {
    /// Reports the latest reply once it is in an open panel.
    pub(crate) fn report_seen(&mut self) {
        let progress = &mut self.progress;
        if self.is_shown && !progress.is_restoring && progress.last_reply > progress.reported_reply {
            progress.reported_reply = progress.last_reply;
            let mut request = self.complete(ChatRequest::default());
            request.after = self.progress.last_reply;
            self.command(Command::Seen(request));
        }
    }

    pub(crate) fn leave_thread(&mut self) {
        if self.record.live {
            self.command(Command::Leave(self.complete(ChatRequest::default())));
        }
    }
}
