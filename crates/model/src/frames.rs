//! A response body, cut into the JSON frames that it carries.

use std::num::NonZeroUsize;

use bytes::Bytes;
use sse_core::{SseDecoder, SseEvent};

use crate::Error;

const MAX_FRAME_BYTES: NonZeroUsize = NonZeroUsize::new(1 << 20).unwrap();

pub(crate) enum Frames {
    Events(SseDecoder),
    /// One frame a line, with the start of an unfinished line.
    Lines(Vec<u8>),
    /// One frame, from a server that does not stream.
    Whole(Vec<u8>),
}

impl Frames {
    pub(crate) fn events() -> Self {
        Self::Events(SseDecoder::with_limit(MAX_FRAME_BYTES))
    }

    /// Reads the frames that `bytes` completes. `None` is the end of the body, which ends a frame too.
    pub(crate) fn feed(
        &mut self,
        bytes: Option<Bytes>,
        mut read: impl FnMut(&str) -> Result<(), Error>,
    ) -> Result<(), Error> {
        let mut read = |frame: &str| match frame.trim() {
            "" => Ok(()),
            frame => read(frame),
        };
        let is_last = bytes.is_none();
        let mut bytes = bytes.unwrap_or(Bytes::from_static(b"\n\n"));
        match self {
            Self::Events(decoder) => {
                while let Some(event) = decoder.next(&mut bytes) {
                    if let SseEvent::Message(event) = event.map_err(|_| Error::TooLong)? {
                        read(&event.data)?;
                    }
                }
            }
            Self::Lines(line) => {
                for piece in bytes.split_inclusive(|&byte| byte == b'\n') {
                    extend(line, piece)?;
                    if piece.ends_with(b"\n") {
                        read(&String::from_utf8_lossy(line))?;
                        line.clear();
                    }
                }
            }
            Self::Whole(body) if is_last => read(&String::from_utf8_lossy(body))?,
            Self::Whole(body) => extend(body, &bytes)?,
        }
        Ok(())
    }
}

fn extend(frame: &mut Vec<u8>, bytes: &[u8]) -> Result<(), Error> {
    frame.extend_from_slice(bytes);
    if frame.len() > MAX_FRAME_BYTES.get() { Err(Error::TooLong) } else { Ok(()) }
}
