//! The pretrained feature networks, read from timm's files.

mod inception;
mod mobilenet;
mod onnx;

use std::collections::HashMap;

use burn::tensor::{Device, Tensor};
use emberlens_kernels::{Convolution, Pool};
use emberlens_protocol::FeatureNetwork;
use safetensors::{Dtype, SafeTensors};

pub use self::onnx::mobilenet_onnx;
use crate::{
    ComputeDevice,
    floats::{Floats, all_finite, upload},
    layer::Layer,
    operations::Operations,
    statistics::standardise,
};

/// What differs between the networks.
struct Architecture {
    /// Of the file's tensor names and shapes; see [`fingerprint`].
    fingerprint: u64,
    /// The inputs' mean and spread, on a scale of 0 to 1.
    mean: [f32; 3],
    spread: [f32; 3],
    epsilon: f32,
    /// The name of the batch norm that follows a convolution, if one does.
    norm: fn(&str) -> Option<String>,
    forward: fn(&Pretrained, Tensor<4>) -> Tensor<4>,
}

impl Architecture {
    /// The mean and the spread, on a scale of 0 to 255.
    fn scaling(&self) -> [[f32; 3]; 2] {
        [self.mean, self.spread].map(|values| values.map(|value| value * 255.0))
    }
}

fn architecture(network: FeatureNetwork) -> Architecture {
    match network {
        FeatureNetwork::Mobilenet => mobilenet::ARCHITECTURE,
        FeatureNetwork::Inception => inception::ARCHITECTURE,
    }
}

/// A convolution with its batch norm folded in.
struct Folded {
    /// Height, width, inputs and outputs.
    shape: [usize; 4],
    filter: Vec<f32>,
    bias: Vec<f32>,
}

fn fold_layers(network: FeatureNetwork, safetensors: &[u8]) -> Option<HashMap<String, Folded>> {
    let (architecture, file) = (architecture(network), SafeTensors::deserialize(safetensors).ok()?);
    if fingerprint(&file) != architecture.fingerprint {
        return None;
    }
    let mut layers = HashMap::new();
    for (name, tensor) in file.iter() {
        let (Some(name), &[outputs, inputs, height, width]) = (name.strip_suffix(".weight"), tensor.shape()) else {
            continue;
        };
        // Inception's second head only ever served its training.
        if name.starts_with("AuxLogits") {
            continue;
        }
        let (factors, bias) = match (architecture.norm)(name) {
            Some(norm) => fold(&file, &norm, architecture.epsilon)?,
            None => (vec![1.0; outputs], read(&file, name, "bias")?.into_vec()),
        };
        let (source, taps) = (read(&file, name, "weight")?, height * width);
        let mut filter = Vec::with_capacity(source.len());
        for place in (0..taps).flat_map(|tap| (0..inputs).map(move |input| input * taps + tap)) {
            filter.extend(
                source[place..].iter().step_by(inputs * taps).zip(&factors).map(|(value, factor)| value * factor),
            );
        }
        layers.insert(name.to_owned(), Folded { shape: [height, width, inputs, outputs], filter, bias });
    }
    Some(layers)
}

pub struct Pretrained {
    network: FeatureNetwork,
    layers: HashMap<String, Layer>,
    operations: Operations,
}

impl Pretrained {
    pub fn load(device: &ComputeDevice, network: FeatureNetwork, safetensors: &[u8]) -> Option<Self> {
        let layer = |(name, Folded { shape, filter, bias })| {
            (
                name,
                Layer::new(
                    upload(filter, shape, &device.inner),
                    upload(bias, [shape[3]], &device.inner),
                    device.operations,
                ),
            )
        };
        let layers = fold_layers(network, safetensors)?.into_iter().map(layer).collect();
        Some(Self { network, layers, operations: device.operations })
    }

    pub fn features(&self, rgb: &[u8], device: &Device) -> Tensor<4> {
        let (architecture, side) = (architecture(self.network), self.network.side());
        let [mean, spread] = architecture.scaling();
        let values = standardise([rgb].into_iter(), &mean, &spread);
        (architecture.forward)(self, upload(values, [rgb.len() / (side * side * 3), side, side, 3], device))
    }

    /// Applies a layer. `convolution` is given the padding that would keep the image's size.
    fn convolve(&self, name: &str, images: Tensor<4>, convolution: impl Fn([usize; 2]) -> Convolution) -> Tensor<4> {
        let layer = &self.layers[name];
        let [height, width, ..] = layer.filter.dims();
        layer.apply(images, convolution([height / 2, width / 2]))
    }

    fn pool(&self, images: Tensor<4>, pool: Pool) -> Tensor<4> {
        self.operations.pool(images, pool)
    }
}

fn read(file: &SafeTensors, layer: &str, part: &str) -> Option<Floats> {
    let tensor = file.tensor(&format!("{layer}.{part}")).ok().filter(|tensor| tensor.dtype() == Dtype::F32)?;
    Floats::from_bytes(tensor.data()).filter(|floats| all_finite(floats))
}

/// A batch norm as a factor for each of the filter's outputs, and a bias.
fn fold(file: &SafeTensors, norm: &str, epsilon: f32) -> Option<(Vec<f32>, Vec<f32>)> {
    let (scale, offset) = (read(file, norm, "weight")?, read(file, norm, "bias")?);
    let (mean, variance) = (read(file, norm, "running_mean")?, read(file, norm, "running_var")?);
    let folded = (0..scale.len()).map(|channel| {
        let factor = scale[channel] / (variance[channel] + epsilon).sqrt();
        (factor, offset[channel] - mean[channel] * factor)
    });
    Some(folded.unzip())
}

/// The sum of the FNV-1a hashes of each tensor's name and shape. A file that matches has every layer that the forward
/// pass asks for, at the right size. MobileNet's classifier is not asked for, and the single file leaves it out.
fn fingerprint(file: &SafeTensors) -> u64 {
    let hash = |text: String| {
        text.bytes()
            .fold(0xcbf2_9ce4_8422_2325, |hash: u64, byte| (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3))
    };
    let used = file.iter().filter(|(name, _)| !name.starts_with("classifier"));
    used.map(|(name, tensor)| hash(format!("{name}{:?}", tensor.shape()))).fold(0, u64::wrapping_add)
}
