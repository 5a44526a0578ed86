//! The network's values, and their file format.

use emberlens_protocol::Error;
use safetensors::{Dtype, SafeTensors, tensor::TensorView};
use serde::{Deserialize, Serialize};

use super::Design;
use crate::floats::{Floats, all_finite};
use crate::random::{Purpose, keyed, normals};

/// Each layer's filter and then its bias. Cloning shares the values.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Weights {
    pub design: Design,
    pub(super) values: Floats,
}

fn tensors(design: Design) -> impl Iterator<Item = (String, Vec<usize>)> {
    design.layers().into_iter().flat_map(|layer| {
        let name = layer.name;
        [(format!("{name}.filter"), layer.filter.to_vec()), (format!("{name}.bias"), vec![layer.filter[3]])]
    })
}

impl Weights {
    pub fn random(design: Design, seed: u64) -> Self {
        let (config, mut random, mut values) = (design.config(), keyed(seed, Purpose::Weights, 0, 0), Vec::new());
        for layer in design.layers() {
            let [.., outputs] = layer.filter;
            let gain = if layer.name == "head" { 0.3 } else { 1.5 };
            let variance = config.weight_variance.unwrap_or(gain * outputs as f32 / layer.weights() as f32);
            values.extend(normals(&mut random, layer.weights()).map(|value| value * variance.sqrt()));
            values.extend((0..outputs).map(|output| match layer.name.as_str() {
                "gates" if output / design.hidden() == 1 => config.forget_bias,
                "head" => config.head_bias,
                _ => 0.0,
            }));
        }
        Self { design, values: values.into() }
    }

    /// The first layer's filter, and its height, width, inputs and outputs.
    pub fn first_filter(&self) -> (&[f32], [usize; 4]) {
        let first = &self.design.layers()[0];
        (&self.values[..first.weights()], first.filter)
    }

    pub fn to_safetensors(&self) -> Vec<u8> {
        let mut rest = self.values.bytes();
        let views = tensors(self.design).map(|(name, shape)| {
            let bytes = rest.split_off(..4 * shape.iter().product::<usize>()).expect("the values fit their design");
            (name, TensorView::new(Dtype::F32, shape, bytes).expect("the bytes fit the shape"))
        });
        safetensors::serialize(views.collect::<Vec<_>>(), None).expect("the header is small")
    }

    pub fn from_safetensors(design: Design, bytes: &[u8]) -> Result<Self, Error> {
        let file = SafeTensors::deserialize(bytes).map_err(|_| Error::DamagedModel)?;
        let part = |(name, shape): (String, Vec<usize>)| {
            let tensor = file.tensor(&name).ok()?;
            (tensor.dtype() == Dtype::F32 && tensor.shape() == shape).then(|| tensor.data())
        };
        let values =
            tensors(design).map(part).collect::<Option<Vec<_>>>().and_then(|parts| Floats::from_bytes(&parts.concat()));
        Ok(Self { design, values: values.filter(|values| all_finite(values)).ok_or(Error::DamagedModel)? })
    }
}
