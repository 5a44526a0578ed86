//! This worker's one device, and the pretrained weights that the page has handed over.

use std::cell::RefCell;
use std::collections::HashMap;

use emberlens_neural::ComputeDevice;
use emberlens_protocol::{Error, FeatureNetwork, Result};
use emberlens_studies::{Job, Output, Task};
use futures::FutureExt;
use futures::future::{LocalBoxFuture, Shared};
use web_sys::Blob;

use crate::blob;

thread_local! {
    /// WebGPU can be started only once a worker.
    static DEVICE: Shared<LocalBoxFuture<'static, Result<ComputeDevice>>> = start().boxed_local().shared();
    static WEIGHTS: RefCell<HashMap<FeatureNetwork, Blob>> = RefCell::default();
}

async fn start() -> Result<ComputeDevice> {
    #[cfg(feature = "webgpu")]
    let device = ComputeDevice::webgpu().await?;
    #[cfg(not(feature = "webgpu"))]
    let device = ComputeDevice::cpu();
    emberlens_studies::speed::check_against_cpu(&device).await?;
    Ok(device)
}

pub fn provide(network: FeatureNetwork, weights: Blob) {
    WEIGHTS.with_borrow_mut(|held| held.insert(network, weights));
}

/// The device, with a pretrained network loaded if one is named. Weights are loaded on first use.
pub async fn get(network: Option<FeatureNetwork>) -> Result<ComputeDevice> {
    let device = DEVICE.with(Clone::clone).await?;
    if let Some(network) = network.filter(|&network| !device.has_features(network)) {
        let bytes = WEIGHTS.with_borrow(|held| blob::read_all(held.get(&network)?).ok());
        bytes
            .and_then(|bytes| device.load_features(network, &bytes).ok())
            .ok_or_else(|| Error::MissingAsset { asset: network.asset().into() })?;
    }
    Ok(device)
}

pub async fn run(job: Job) -> Output {
    let device = get(job.feature_network()).await.expect("the page provided the weights");
    job.execute(&device).await
}
