//! What the page asks of a worker. A request is a struct that holds its Blobs as fields and names its reply's type.

/// Lists a module's requests, each with its reply's type. The worker matches on the `AnyRequest` that this declares, so
/// a request without a handler does not compile.
macro_rules! requests {
    (Route::$route:ident { $($request:ident -> $reply:ty,)* }) => {
        /// Any one of this module's requests.
        #[derive(serde::Serialize, serde::Deserialize)]
        pub enum AnyRequest {
            $($request(Box<$request>),)*
        }

        $(impl super::Request for $request {
            type Reply = $reply;

            fn into_route(self) -> super::Route {
                super::Route::$route(AnyRequest::$request(Box::new(self)))
            }
        })*
    };
}

pub mod files;
pub mod flame;
pub mod live;
mod message;
pub mod models;
pub mod risk;
pub mod runs;
pub mod sensor;
pub mod spot;
mod table_source;
pub mod tables;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use web_sys::Blob;

use self::message::attachment;
pub use self::message::{Attachments, Message, Response};
pub use self::table_source::TableSource;
use crate::{SourceInfo, for_each_study};

pub trait Request {
    type Reply: Serialize + DeserializeOwned;

    fn into_route(self) -> Route;
}

macro_rules! routes {
    ($($Study:ident($folder:ident), $Short:ident($short:ident);)*) => {
        /// A request as it is sent, under the module that declares it.
        #[derive(Serialize, Deserialize)]
        pub enum Route {
            Files(files::AnyRequest),
            Tables(tables::AnyRequest),
            Models(models::AnyRequest),
            Runs(runs::AnyRequest),
            Live(live::AnyRequest),
            $($Short($short::AnyRequest),)*
        }
    };
}

for_each_study!(routes);

/// A file with its path.
#[derive(Clone, Serialize, Deserialize)]
pub struct NamedBlob {
    pub name: String,
    #[serde(with = "attachment")]
    pub blob: Blob,
}

/// A source with the frame pack that [`SourceInfo`] describes.
#[derive(Clone, Serialize, Deserialize)]
pub struct FramePack {
    pub info: SourceInfo,
    #[serde(with = "attachment")]
    pub blob: Blob,
}

/// A reply that is one file. The page gives it a name and a media type.
#[derive(Serialize, Deserialize)]
pub struct OutputFile(#[serde(with = "attachment")] pub Blob);
