//! The wire format: a postcard body, with the Blobs and ports that it refers to by index.

use std::cell::RefCell;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use web_sys::{Blob, MessagePort};

use super::{Request, Route};
use crate::{Error, Event, Result};

/// What `postMessage` passes on without copying it into either side's memory.
#[derive(Default)]
pub struct Attachments {
    pub blobs: Vec<Blob>,
    pub ports: Vec<MessagePort>,
}

pub struct Message {
    pub body: Vec<u8>,
    pub attachments: Attachments,
}

/// How each message from a worker begins. A request gets any number of events, then a reply or a failure.
#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub enum Response {
    Event(Event),
    Failure(Error),
    /// The reply itself follows, since only the caller knows its type.
    Reply,
}

thread_local! {
    /// Those of the message that is being encoded or decoded. Serde has no way to pass context to a field.
    static ATTACHMENTS: RefCell<Attachments> = RefCell::default();
}

fn malformed(error: postcard::Error) -> Error {
    Error::WorkerFailed { detail: error.to_string() }
}

impl Message {
    pub fn request(request: impl Request) -> Self {
        Self::encode(&request.into_route())
    }

    pub fn event(event: Event) -> Self {
        Self::encode(&Response::Event(event))
    }

    pub fn failure(error: Error) -> Self {
        Self::encode(&Response::Failure(error))
    }

    pub fn reply<R: Request>(reply: R::Reply) -> Self {
        Self::encode(&(Response::Reply, reply))
    }

    pub fn into_route(self) -> Result<Route> {
        self.decode()
    }

    pub fn response(&self) -> Result<Response> {
        postcard::take_from_bytes(&self.body).map(|(response, _reply)| response).map_err(malformed)
    }

    /// For a message that begins with [`Response::Reply`].
    pub fn into_reply<R: Request>(self) -> Result<R::Reply> {
        self.decode().map(|(_, reply): (Response, R::Reply)| reply)
    }

    fn encode(value: &impl Serialize) -> Self {
        let body = postcard::to_stdvec(value).expect("messages serialise");
        Self { body, attachments: ATTACHMENTS.take() }
    }

    fn decode<T: DeserializeOwned>(self) -> Result<T> {
        ATTACHMENTS.set(self.attachments);
        let value = postcard::from_bytes(&self.body);
        ATTACHMENTS.take();
        value.map_err(malformed)
    }
}

/// `#[serde(with = "attachment")]` for a field that holds Blobs or ports. It works only inside a [`Message`].
pub(super) mod attachment {
    use serde::de::{DeserializeOwned, Error};
    use serde::{Deserialize, Deserializer, Serialize, Serializer};
    use web_sys::{Blob, MessagePort};

    use super::{ATTACHMENTS, Attachments};

    pub fn serialize<T: Attach, S: Serializer>(value: &T, serializer: S) -> Result<S::Ok, S::Error> {
        ATTACHMENTS.with_borrow_mut(|attachments| value.attach(attachments)).serialize(serializer)
    }

    pub fn deserialize<'de, T: Attach, D: Deserializer<'de>>(deserializer: D) -> Result<T, D::Error> {
        let index = T::Index::deserialize(deserializer)?;
        let value = ATTACHMENTS.with_borrow(|attachments| T::resolve(index, attachments));
        value.ok_or_else(|| D::Error::custom("an attachment is missing"))
    }

    pub trait Attach: Sized {
        /// What stands for the value in the body.
        type Index: Serialize + DeserializeOwned;

        fn attach(&self, attachments: &mut Attachments) -> Self::Index;
        fn resolve(index: Self::Index, attachments: &Attachments) -> Option<Self>;
    }

    impl Attach for Blob {
        type Index = usize;

        fn attach(&self, Attachments { blobs, .. }: &mut Attachments) -> usize {
            blobs.push(self.clone());
            blobs.len() - 1
        }

        fn resolve(index: usize, attachments: &Attachments) -> Option<Self> {
            attachments.blobs.get(index).cloned()
        }
    }

    impl Attach for MessagePort {
        type Index = usize;

        fn attach(&self, Attachments { ports, .. }: &mut Attachments) -> usize {
            ports.push(self.clone());
            ports.len() - 1
        }

        fn resolve(index: usize, attachments: &Attachments) -> Option<Self> {
            attachments.ports.get(index).cloned()
        }
    }

    impl<T: Attach> Attach for Option<T> {
        type Index = Option<T::Index>;

        fn attach(&self, attachments: &mut Attachments) -> Self::Index {
            self.as_ref().map(|value| value.attach(attachments))
        }

        fn resolve(index: Self::Index, attachments: &Attachments) -> Option<Self> {
            match index {
                Some(index) => T::resolve(index, attachments).map(Some),
                None => Some(None),
            }
        }
    }

    impl<T: Attach> Attach for Vec<T> {
        type Index = Vec<T::Index>;

        fn attach(&self, attachments: &mut Attachments) -> Self::Index {
            self.iter().map(|value| value.attach(attachments)).collect()
        }

        fn resolve(indices: Self::Index, attachments: &Attachments) -> Option<Self> {
            indices.into_iter().map(|index| T::resolve(index, attachments)).collect()
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::request::files::{Probe, Probed, Zip};
    use crate::request::runs::{AnyRequest, SetPaused};

    #[test]
    fn a_request_arrives_under_its_module() {
        let route = Message::request(SetPaused(true)).into_route();
        assert!(matches!(route, Ok(Route::Runs(AnyRequest::SetPaused(request))) if request.0));
    }

    #[test]
    fn a_reply_follows_its_header() {
        let message = Message::reply::<Probe>(Probed::Table { digest: 7, copy: None });
        assert_eq!(message.response(), Ok(Response::Reply));
        assert!(matches!(message.into_reply::<Probe>(), Ok(Probed::Table { digest: 7, copy: None })));
        assert_eq!(Message::reply::<SetPaused>(()).into_reply::<SetPaused>(), Ok(()));
        assert_eq!(Message::failure(Error::NoFrames).response(), Ok(Response::Failure(Error::NoFrames)));
    }

    #[test]
    fn a_reply_without_its_blob_is_an_error() {
        let message = Message::encode(&(Response::Reply, 0usize));
        assert!(matches!(message.into_reply::<Zip>(), Err(Error::WorkerFailed { .. })));
    }
}
