//! The soft-sensor study's requests, and its models as scripts see them.

use emberlens_protocol::Result;
use emberlens_protocol::sensor::Report;
use js_sys::{Array, Object};

use crate::scripting::Options;
use crate::{Dropped, Model};

/// What the contract names, beside the report's own fields.
pub(crate) fn script_report(_report: &Report) -> Object {
    Object::new()
}

pub(crate) async fn script_predict(
    _model: &Model,
    _report: &Report,
    _files: Vec<Dropped>,
    _options: &Options,
) -> Result<Array> {
    Ok(Array::new())
}
