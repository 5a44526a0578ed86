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
    static MACHINE: Shared<LocalBoxFuture<'static, Result<ComputeDevice>>> = start().boxed_local().shared();
    static WEIGHTS: RefCell<HashMap<FeatureNetwork, Blob>> = RefCell::default();
}

async fn start() -> Result<ComputeDevice> {
    #[cfg(feature = "webgpu")]
    let machine = ComputeDevice::webgpu().await?;
    #[cfg(not(feature = "webgpu"))]
    let machine = ComputeDevice::cpu();
    emberlens_studies::speed::check_against_cpu(&machine).await?;
    Ok(machine)
}

pub fn provide(network: FeatureNetwork, weights: Blob) {
    WEIGHTS.with_borrow_mut(|held| held.insert(network, weights));
}

/// The device, with a pretrained network loaded if one is named. Weights are loaded on first use.
pub async fn get(network: Option<FeatureNetwork>) -> Result<ComputeDevice> {
    let machine = MACHINE.with(Clone::clone).await?;
    if let Some(network) = network.filter(|&network| !machine.has_features(network)) {
        let bytes = WEIGHTS.with_borrow(|held| blob::read_all(held.get(&network)?).ok());
        bytes
            .and_then(|bytes| machine.load_features(network, &bytes).ok())
            .ok_or_else(|| Error::MissingAsset { asset: network.asset().into() })?;
    }
    Ok(machine)
}

pub async fn run(job: Job) -> Output {
    let machine = get(job.feature_network()).await.expect("the page provided the weights");
    job.execute(&machine).await
}
