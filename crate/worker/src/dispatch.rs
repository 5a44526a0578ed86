//! Hands each request to its handler.

use emberlens_protocol::request::{Message, Request, Route};
use emberlens_protocol::{Event, Result, for_each_study};
use futures::future::LocalBoxFuture;

use crate::{files, glue, live, models, runs, tables};

/// The page's side of one request.
#[derive(Clone, Copy)]
pub struct Caller {
    pub id: u32,
}

impl Caller {
    pub fn emit(self, event: Event) {
        glue::respond(self.id, Message::event(event));
    }
}

/// Boxed, so that a small request does not carry the state of a whole run.
pub type Answer = LocalBoxFuture<'static, Result<Message>>;

pub trait Handler: Request + Sized + 'static {
    async fn handle(self, caller: Caller) -> Result<Self::Reply>;

    fn answer(self, caller: Caller) -> Answer {
        Box::pin(async move { self.handle(caller).await.map(Message::reply::<Self>) })
    }
}

macro_rules! dispatch {
    ($($Study:ident($folder:ident), $Short:ident($short:ident);)*) => {
        pub fn dispatch(route: Route, caller: Caller) -> Answer {
            match route {
                Route::Files(request) => files::dispatch(request, caller),
                Route::Tables(request) => tables::dispatch(request, caller),
                Route::Models(request) => models::dispatch(request, caller),
                Route::Runs(request) => runs::dispatch(request, caller),
                Route::Live(request) => live::dispatch(request, caller),
                $(Route::$Short(request) => crate::$folder::dispatch(request, caller),)*
            }
        }
    };
}

for_each_study!(dispatch);
