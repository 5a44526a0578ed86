//! The soft-sensor study's own requests.

use emberlens_protocol::{Reply, Result, sensor};
use web_sys::{Blob, MessagePort};

pub async fn answer(
    _id: u32,
    _request: sensor::Request,
    _blobs: &[Blob],
    _ports: Vec<MessagePort>,
    _returned: &mut Vec<Blob>,
) -> Result<Reply> {
    Ok(Reply::Done)
}
