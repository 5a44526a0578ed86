//! A device, and what is already loaded onto it.

use std::{cell::RefCell, collections::HashMap, rc::Rc};

use burn::tensor::Device;
use emberlens_protocol::{Backend, Error, FeatureNetwork};

use crate::{
    floats::Floats,
    network::{Network, Stack},
    operations::Operations,
    pretrained::Pretrained,
};

/// How many networks stay unpacked: a GAN's two, and one more that is in use beside it.
const RECENT: usize = 3;

/// Runs networks on one device. Clones share what is loaded.
#[derive(Clone)]
pub struct ComputeDevice {
    pub(crate) inner: Device,
    pub(crate) operations: Operations,
    backend: Backend,
    loaded: Rc<RefCell<Loaded>>,
}

#[derive(Default)]
struct Loaded {
    pretrained: HashMap<FeatureNetwork, Rc<Pretrained>>,
    /// The last used comes last.
    recent: Vec<(Floats, Stack)>,
}

impl ComputeDevice {
    fn new(device: Device, backend: Backend) -> Self {
        Self { inner: device, operations: Operations::Fused, backend, loaded: Rc::default() }
    }

    pub fn cpu() -> Self {
        Self::new(Device::flex(), Backend::Cpu)
    }

    /// Starts the WebGPU runtime, which a worker can do once only: clone the device.
    pub async fn webgpu() -> Result<Self, Error> {
        #[cfg(feature = "webgpu")]
        if let Ok(device) = Device::wgpu_options().init_async().await {
            return Ok(Self::new(device, Backend::Webgpu));
        }
        Err(Error::NoWebgpu)
    }

    /// The same device, with nothing loaded, running every network on burn's plain operations: the benchmark's
    /// baseline and the tests' reference.
    pub fn without_kernels(self) -> Self {
        Self { operations: Operations::Plain, loaded: Rc::default(), ..self }
    }

    pub fn backend(&self) -> Backend {
        self.backend
    }

    pub fn has_features(&self, network: FeatureNetwork) -> bool {
        self.loaded.borrow().pretrained.contains_key(&network)
    }

    /// Takes timm's file for the network, unchanged.
    pub fn load_features(&self, network: FeatureNetwork, safetensors: &[u8]) -> Result<(), Error> {
        let pretrained = Pretrained::load(self, network, safetensors)
            .ok_or_else(|| Error::DamagedFile { file: network.asset().to_owned() })?;
        self.loaded.borrow_mut().pretrained.insert(network, Rc::new(pretrained));
        Ok(())
    }

    pub(crate) fn pretrained(&self, network: FeatureNetwork) -> Rc<Pretrained> {
        self.loaded.borrow().pretrained.get(&network).expect("load_features comes before features").clone()
    }

    /// Puts values on the device, unless they are there from another shard of the step or an earlier call.
    pub(crate) fn stack(&self, network: Network, values: &Floats) -> Stack {
        let recent = &mut self.loaded.borrow_mut().recent;
        let known = recent.iter().position(|(known, stack)| stack.network == network && known == values);
        let stack = match known {
            Some(index) => recent.remove(index).1,
            None => Stack::new(network, values.upload(&self.inner), self.operations),
        };
        if recent.len() == RECENT {
            recent.remove(0);
        }
        recent.push((values.clone(), stack.clone()));
        stack
    }
}
