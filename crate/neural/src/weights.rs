//! A trained network, and its file format.

use std::collections::HashMap;

use emberlens_protocol::Error;
use safetensors::{Dtype, SafeTensors, tensor::TensorView};
use serde::{Deserialize, Serialize};

use crate::{
    floats::{Floats, all_finite},
    network::Network,
    statistics::Statistics,
};

/// The key, in a safetensors file's metadata, of the network's name.
const NETWORK: &str = "network";

/// A classifier or a generator with all that it needs to run. Cloning shares the values.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "Unchecked")]
pub struct Weights {
    pub(crate) network: Network,
    pub(crate) statistics: Statistics,
    pub(crate) values: Floats,
}

#[derive(Deserialize)]
struct Unchecked {
    network: Network,
    statistics: Statistics,
    values: Floats,
}

impl TryFrom<Unchecked> for Weights {
    type Error = &'static str;

    fn try_from(Unchecked { network, statistics, values }: Unchecked) -> Result<Self, Self::Error> {
        let Statistics { mean, spread, envelope, shares } = &statistics;
        let sound = network.is_usable()
            && [mean.len(), spread.len(), envelope.len()] == network.scaling().lengths()
            && [shares.len(), values.len()] == [network.classes(), network.size()]
            && [mean, spread, envelope, shares, &values].iter().all(|floats| all_finite(floats))
            && spread.iter().all(|&spread| spread > 0.0);
        if sound { Ok(Self { network, statistics, values }) } else { Err("the weights do not fit their network") }
    }
}

impl Weights {
    /// How many classes a classifier tells apart, or a generator was trained with.
    pub fn classes(&self) -> usize {
        self.network.classes()
    }

    pub fn is_generator(&self) -> bool {
        matches!(self.network, Network::Generator { .. })
    }

    /// Filters are `[height, width, inputs, outputs]`.
    pub fn to_safetensors(&self) -> Vec<u8> {
        let Statistics { mean, spread, envelope, shares } = &self.statistics;
        let all = [mean, spread, envelope, shares, &self.values].map(Floats::bytes).concat();
        let mut rest = all.as_slice();
        let views = tensors(self.network).into_iter().map(|(name, shape)| {
            let bytes = rest.split_off(..4 * shape.iter().product::<usize>()).expect("the weights fit their network");
            (name, TensorView::new(Dtype::F32, shape, bytes).expect("the bytes fit the shape"))
        });
        let metadata = HashMap::from([(NETWORK.to_owned(), self.network.name())]);
        safetensors::serialize(views.collect::<Vec<_>>(), Some(metadata)).expect("the header is small")
    }

    pub fn from_safetensors(bytes: &[u8]) -> Result<Self, Error> {
        parse(bytes).and_then(|unchecked| unchecked.try_into().ok()).ok_or(Error::DamagedModel)
    }
}

/// The names and shapes of the statistics, then of the values, in the order they are held.
fn tensors(network: Network) -> Vec<(String, Vec<usize>)> {
    let [mean, spread, envelope] = network.scaling().lengths();
    let statistics = [("mean", mean), ("spread", spread), ("envelope", envelope), ("shares", network.classes())];
    let layers = network.layers().into_iter().flat_map(|layer| {
        [
            (format!("{}.filter", layer.name), layer.filter.to_vec()),
            (format!("{}.bias", layer.name), vec![layer.filter[3]]),
        ]
    });
    statistics.into_iter().map(|(name, length)| (name.to_owned(), vec![length])).chain(layers).collect()
}

fn parse(bytes: &[u8]) -> Option<Unchecked> {
    let (_, header) = SafeTensors::read_metadata(bytes).ok()?;
    let network = Network::named(header.metadata().as_ref()?.get(NETWORK)?)?;
    let file = SafeTensors::deserialize(bytes).ok()?;
    let mut parts = tensors(network).into_iter().map(|(name, shape)| {
        let tensor = file.tensor(&name).ok()?;
        (tensor.dtype() == Dtype::F32 && tensor.shape() == shape).then(|| tensor.data())
    });
    let mut next = || Floats::from_bytes(parts.next()??);
    let statistics = Statistics { mean: next()?, spread: next()?, envelope: next()?, shares: next()? };
    let values = Floats::from_bytes(&parts.collect::<Option<Vec<_>>>()?.concat())?;
    Some(Unchecked { network, statistics, values })
}
