//! The hot-spot study's requests.

use emberlens_protocol::spot::{self, Report};
use emberlens_protocol::{Error, Note, Recipe, Result, SourceInfo};
use js_sys::{Array, Object};
use web_sys::Blob;

use crate::scripting::Options;
use crate::{Dropped, Model, Source, assets};

pub async fn ready_made() -> Result<Model> {
    Model::load(assets::blob(spot::READY_MADE).await?).await
}

pub(crate) async fn material(_: Vec<Source>, _: &Recipe, _: &mut Vec<Note>) -> Result<(Vec<SourceInfo>, Vec<Blob>)> {
    Err(Error::NotAvailable { feature: "The hot-spot study".into() })
}

pub(crate) fn script_report(_: &Report) -> Object {
    Object::new()
}

pub(crate) async fn script_predict(_: &Model, _: Vec<Dropped>, _: &Options) -> Result<Array> {
    Err(Error::NotAModel)
}
