//! Hands each request to its handler.

use emberlens_protocol::request::{Message, Request, Route};
use emberlens_protocol::{Event, Result};

use crate::{emission_risk, files, flame_state, glue, hot_spot, live, models, runs, soft_sensor, tables};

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

pub trait Handler: Request + Sized {
    async fn handle(self, caller: Caller) -> Result<Self::Reply>;

    async fn reply(self, caller: Caller) -> Result<Message> {
        self.handle(caller).await.map(Message::reply::<Self>)
    }
}

pub async fn dispatch(route: Route, caller: Caller) -> Result<Message> {
    match route {
        Route::Files(request) => files::dispatch(request, caller).await,
        Route::Tables(request) => tables::dispatch(request, caller).await,
        Route::Models(request) => models::dispatch(request, caller).await,
        Route::Runs(request) => runs::dispatch(request, caller).await,
        Route::Live(request) => live::dispatch(request, caller).await,
        Route::Flame(request) => flame_state::dispatch(request, caller).await,
        Route::Risk(request) => emission_risk::dispatch(request, caller).await,
        Route::Sensor(request) => soft_sensor::dispatch(request, caller).await,
        Route::Spot(request) => hot_spot::dispatch(request, caller).await,
    }
}
